/* How near a name that a user typed is to one that exists. */
#ifndef SL_UTIL_SPELLING_H
#define SL_UTIL_SPELLING_H

#include "base/string_set.h"

/* The fewest letters to add, drop, change or swap, whatever their case, for `typed` to be `known`
 * or its last part, such as a class without its namespace. */
size_t sl_spelling_distance(const char *known, const char *typed);

/* The name that a user most likely meant. */
typedef struct {
    const char *typed;
    const char *name; /* NULL while none is near */
    size_t distance;
} sl_suggestion;

/* Takes a name, which must outlive the suggestion, if it is near and the nearest so far. */
void sl_spelling_consider(sl_suggestion *best, const char *known);

/* Lists the three names of a set that are nearest to `typed`, with commas. The caller frees it. */
char *sl_spelling_nearest(const sl_string_set *known, const char *typed,
                          size_t (*distance)(const char *known, const char *typed));

#endif
