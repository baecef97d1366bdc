/* Gives the files and lines of two sides their partners: files by their paths from the end, methods
 * by their names or else by their lines, and lines by their order and by what they did. */
#ifndef SL_COMPARE_MATCHING_H
#define SL_COMPARE_MATCHING_H

#include "compare/alignment.h"

/* Both must be finished. */
void sl_code_match(sl_code_index sides[SL_SIDES]);

#endif
