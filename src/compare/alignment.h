/* Finds which lines of a method are the same before and after, with no source to read. */
#ifndef SL_COMPARE_ALIGNMENT_H
#define SL_COMPARE_ALIGNMENT_H

#include "compare/code_index.h"

enum {
    SL_BEFORE,
    SL_AFTER,
    SL_SIDES,
};

/* Makes partners of the two lines, unless either has one. */
void sl_lines_pair(sl_code_index sides[SL_SIDES], uint32_t before, uint32_t after);

/* Pairs the lines that the two have at least this claim to, and that have no partner yet: first
 * those that can be told in any order, and then the rest in their order, so that the pairs are as
 * alike as they can be. */
void sl_bodies_align(sl_code_index sides[SL_SIDES], const sl_body *before, const sl_body *after,
                     sl_claim claim);

#endif
