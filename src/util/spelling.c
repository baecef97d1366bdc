#include "util/spelling.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/containers.h"

enum {
    NEAREST_MAX = 3,
};

typedef struct {
    const char *name;
    size_t distance;
    size_t size_gap; /* to the name that was typed */
} candidate;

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

static int compare_candidates(const void *left, const void *right)
{
    const candidate *one = left;
    const candidate *other = right;
    if (one->distance != other->distance)
        return one->distance < other->distance ? -1 : 1;
    if (one->size_gap != other->size_gap)
        return one->size_gap < other->size_gap ? -1 : 1;
    return strcmp(one->name, other->name);
}

char *sl_spelling_nearest(const sl_string_set *known, const char *typed,
                          size_t (*distance)(const char *known, const char *typed))
{
    sl_vector candidates = SL_VECTOR_OF(candidate);
    for (uint32_t id = 1; id <= sl_string_set_count(known); id++) {
        const char *name = sl_string_set_at(known, id);
        size_t size_gap = (size_t)labs((long)strlen(name) - (long)strlen(typed));
        sl_append(&candidates, &(candidate){name, distance(name, typed), size_gap});
    }
    sl_vector_sort(&candidates, compare_candidates);
    const candidate *nearest = candidates.items;
    sl_draft list;
    sl_draft_open(&list);
    for (size_t i = 0; i < candidates.count && i < NEAREST_MAX; i++)
        fprintf(list.out, "%s%s", i ? ", " : "", nearest[i].name);
    sl_vector_free(&candidates);
    return sl_draft_close(&list);
}
