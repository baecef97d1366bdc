/* How near a name that a user typed is to one that exists. */
#ifndef SL_UTIL_SPELLING_H
#define SL_UTIL_SPELLING_H

#include "base/string_set.h"

/* The fewest letters to add, drop or change, whatever their case, for `typed` to be `known` or its
 * last part, such as a class without its namespace. */
size_t sl_spelling_distance(const char *known, const char *typed);

/* Lists the three names of a set that are nearest to `typed`, with commas. The caller frees it. */
char *sl_spelling_nearest(const sl_string_set *known, const char *typed,
                          size_t (*distance)(const char *known, const char *typed));

#endif
