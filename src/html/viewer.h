/* The files of viewer/, which are compiled into the command. */
#ifndef SL_HTML_VIEWER_H
#define SL_HTML_VIEWER_H

#include "base/vector.h"

/* These append to a vector of char. The page's data goes between them. */
void sl_viewer_begin(sl_vector *html);
void sl_viewer_end(sl_vector *html);
void sl_viewer_end_diff(sl_vector *html);

#endif
