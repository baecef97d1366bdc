/* The files of viewer/, which are compiled into the command. */
#ifndef SL_HTML_VIEWER_H
#define SL_HTML_VIEWER_H

#include <stdbool.h>

#include "base/vector.h"

/* Appends the start of a page to a vector of char. Returns false, after one line on stderr, if this
 * build can't make pages. */
bool sl_viewer_begin(sl_vector *html);

/* These append the code of a report or of a comparison, which goes after the page's data. */
void sl_viewer_end(sl_vector *html);
void sl_viewer_end_diff(sl_vector *html);

#endif
