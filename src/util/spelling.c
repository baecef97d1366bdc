#include "util/spelling.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/alloc.h"

static size_t least(size_t one, size_t other)
{
    return one < other ? one : other;
}

/* Levenshtein's distance, one row at a time. All of `known` up to a separator is free to drop. */
size_t sl_spelling_distance(const char *known, const char *typed)
{
    size_t size = strlen(typed);
    size_t *row = sl_zeroed(size + 1, sizeof *row);
    for (size_t i = 0; i <= size; i++)
        row[i] = i;
    for (; *known; known++) {
        size_t diagonal = row[0];
        row[0] = strchr(":#.+/", *known) ? 0 : row[0] + 1;
        for (size_t i = 1; i <= size; i++) {
            size_t changed = diagonal + (strncasecmp(known, &typed[i - 1], 1) != 0);
            diagonal = row[i];
            row[i] = least(changed, least(row[i], row[i - 1]) + 1);
        }
    }
    size_t distance = row[size];
    free(row);
    return distance;
}
