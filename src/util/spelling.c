#include "util/spelling.h"

#include <stdbool.h>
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

static bool is_same_letter(const char *one, const char *other)
{
    return strncasecmp(one, other, 1) == 0;
}

/* Levenshtein's distance with swaps, one row at a time. All of `known` up to a separator is free to
 * drop. */
size_t sl_spelling_distance(const char *known, const char *typed)
{
    size_t size = strlen(typed);
    size_t *rows = sl_zeroed(3 * (size + 1), sizeof *rows);
    size_t *row = rows;
    for (size_t i = 0; i <= size; i++)
        row[i] = i;
    for (size_t k = 0; known[k]; k++) {
        const size_t *above = row;
        const size_t *two_above = rows + (k + 2) % 3 * (size + 1);
        row = rows + (k + 1) % 3 * (size + 1);
        row[0] = strchr(":#.+/", known[k]) ? 0 : above[0] + 1;
        for (size_t i = 1; i <= size; i++) {
            row[i] = least(above[i - 1] + !is_same_letter(&known[k], &typed[i - 1]),
                           least(above[i], row[i - 1]) + 1);
            if (k > 0 && i > 1 && is_same_letter(&known[k], &typed[i - 2]) &&
                is_same_letter(&known[k - 1], &typed[i - 1]))
                row[i] = least(row[i], two_above[i - 2] + 1);
        }
    }
    size_t distance = row[size];
    free(rows);
    return distance;
}

/* A name's first letters are as good as a slip. A name that is a third wrong is another word. */
void sl_spelling_consider(sl_suggestion *best, const char *known)
{
    size_t size = strlen(best->typed);
    bool is_start = size >= 3 && strncasecmp(known, best->typed, size) == 0;
    size_t distance = is_start ? 1 : sl_spelling_distance(known, best->typed);
    if (distance <= (size < 6 ? size > 1 : size / 3) && (!best->name || distance < best->distance))
        *best = (sl_suggestion){best->typed, known, distance};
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
