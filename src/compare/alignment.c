#include "compare/alignment.h"

#include <math.h>
#include <stdlib.h>

#include "reader/memory.h"

enum {
    /* The work grows with the square of this, so a longer method is aligned a part at a time. */
    WINDOW = 1024,
};

/* What speaks for two lines being one. */
#define SAME_DEEDS 4.0
#define SIMILAR_WEIGHT 1.0
#define SAME_WEIGHT 1.0
#define SAME_GAP 0.5
#define SAME_NUMBER 0.25

void sl_lines_pair(sl_code_index sides[SL_SIDES], uint32_t before, uint32_t after)
{
    sl_code_line *old_line = sl_code_line_at(&sides[SL_BEFORE], before);
    sl_code_line *new_line = sl_code_line_at(&sides[SL_AFTER], after);
    if (old_line->partner || new_line->partner)
        return;
    old_line->partner = after;
    new_line->partner = before;
}

static int64_t gap_before(const sl_place *place)
{
    return (int64_t)place->at.number - place[-1].at.number;
}

/* 0 if nothing says that they are the same line. */
static double likeness(const sl_body *before, size_t i, const sl_body *after, size_t j)
{
    const sl_place *one = &before->places[i];
    const sl_place *other = &after->places[j];
    bool is_alone = before->count == 1 && after->count == 1;
    double score = one->at.number == other->at.number || is_alone ? SAME_NUMBER : 0;
    if (i > 0 && j > 0 && gap_before(one) == gap_before(other))
        score += SAME_GAP;
    if (i + 1 < before->count && j + 1 < after->count &&
        gap_before(one + 1) == gap_before(other + 1))
        score += SAME_GAP;
    int shared = __builtin_popcountll(one->deeds & other->deeds);
    if (shared >= 2 || one->deeds == other->deeds)
        score += shared ? SAME_DEEDS * shared / __builtin_popcountll(one->deeds | other->deeds)
                        : SAME_NUMBER;
    if (score == 0)
        return 0;
    return score + (one->weight == other->weight ? SAME_WEIGHT : 0) +
           SIMILAR_WEIGHT * (fmin(one->weight, other->weight) + 1) /
               (fmax(one->weight, other->weight) + 1);
}

static size_t window_of(size_t left)
{
    return left < WINDOW ? left : WINDOW;
}

/* Moves `from` past what it has settled: all, or about half of a window that is not the last. */
static void align_window(sl_code_index sides[SL_SIDES], const sl_body *before, const sl_body *after,
                         size_t from[SL_SIDES])
{
    size_t rows = window_of(before->count - from[SL_BEFORE]);
    size_t columns = window_of(after->count - from[SL_AFTER]);
    /* The best sum for the lines from each row and column on. */
    double(*best)[columns + 1] = sl_zeroed(rows + 1, sizeof *best);
    for (size_t i = rows; i-- > 0;) {
        for (size_t j = columns; j-- > 0;) {
            double own = likeness(before, from[SL_BEFORE] + i, after, from[SL_AFTER] + j);
            best[i][j] = fmax(own + best[i + 1][j + 1], fmax(best[i + 1][j], best[i][j + 1]));
        }
    }
    size_t reach = rows == WINDOW || columns == WINDOW ? WINDOW / 2 : WINDOW;
    size_t i = 0;
    size_t j = 0;
    while (i < rows && j < columns && i < reach && j < reach) {
        double own = likeness(before, from[SL_BEFORE] + i, after, from[SL_AFTER] + j);
        if (own > 0 && own + best[i + 1][j + 1] >= fmax(best[i + 1][j], best[i][j + 1]))
            sl_lines_pair(sides, before->places[from[SL_BEFORE] + i++].key.line,
                          after->places[from[SL_AFTER] + j++].key.line);
        else if (best[i + 1][j] >= best[i][j + 1])
            i++;
        else
            j++;
    }
    from[SL_BEFORE] += i;
    from[SL_AFTER] += j;
    free(best);
}

void sl_bodies_align(sl_code_index sides[SL_SIDES], sl_body *before, sl_body *after)
{
    before->is_matched = after->is_matched = true;
    size_t from[SL_SIDES] = {0, 0};
    while (from[SL_BEFORE] < before->count && from[SL_AFTER] < after->count)
        align_window(sides, before, after, from);
}
