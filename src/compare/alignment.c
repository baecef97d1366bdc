#include "compare/alignment.h"

#include <math.h>

enum {
    /* The work grows with the square of this, so a longer method is aligned a part at a time. */
    WINDOW = 1024,
};

/* What speaks for two lines being one. */
#define SAME_SIGNATURE 4.0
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

typedef struct {
    sl_code_index *sides;
    const sl_body *bodies[SL_SIDES];
    sl_claim claim;
} alignment;

static uint32_t partner_of(const alignment *work, size_t side, const sl_place *place)
{
    return sl_code_line_at(&work->sides[side], place->key.line)->partner;
}

static bool is_open(const alignment *work, size_t side, const sl_place *place)
{
    return place->claim <= work->claim && !partner_of(work, side, place);
}

/* ---- Lines in any order ---- */

typedef struct {
    uint64_t signature;
    double weight;
    double bytes;
} likeness_key;

/* The lines that have one key. */
typedef struct {
    likeness_key key;
    size_t counts[SL_SIDES];
    uint32_t lines[SL_SIDES]; /* the last */
    size_t unchanged;         /* pairs of them that have the same amounts too */
} line_group;

static void count_line(sl_table *groups, likeness_key key, size_t side, const sl_place *place)
{
    line_group *group = sl_entry(groups, &key);
    group->counts[side]++;
    group->lines[side] = place->key.line;
}

static size_t count_pairs(const line_group *group)
{
    return group->counts[group->counts[SL_AFTER] < group->counts[SL_BEFORE]];
}

static void pair_if_alone(const alignment *work, const line_group *group)
{
    if (group->counts[SL_BEFORE] == 1 && group->counts[SL_AFTER] == 1)
        sl_lines_pair(work->sides, group->lines[SL_BEFORE], group->lines[SL_AFTER]);
}

/* A line is known by what it did if no other did the same. Amounts tell such others apart only if
 * none has changed: 100 and 200 that became 200 and 400 have not moved. */
static void pair_distinct_lines(const alignment *work)
{
    sl_table by_signature = SL_TABLE_OF(line_group, likeness_key);
    sl_table by_amounts = SL_TABLE_OF(line_group, likeness_key);
    for (size_t side = 0; side < SL_SIDES; side++) {
        for (size_t i = 0; i < work->bodies[side]->count; i++) {
            const sl_place *place = &work->bodies[side]->places[i];
            if (!place->signature || !is_open(work, side, place))
                continue;
            count_line(&by_signature, (likeness_key){place->signature, 0, 0}, side, place);
            count_line(&by_amounts, (likeness_key){place->signature, place->weight, place->bytes},
                       side, place);
        }
    }
    SL_FOR_EACH (const line_group, same, &by_amounts.entries) {
        line_group *similar = sl_entry(&by_signature, &(likeness_key){same->key.signature, 0, 0});
        similar->unchanged += count_pairs(same);
    }
    SL_FOR_EACH (const line_group, same, &by_amounts.entries) {
        const line_group *similar =
            sl_entry(&by_signature, &(likeness_key){same->key.signature, 0, 0});
        pair_if_alone(work, similar->unchanged == count_pairs(similar) ? same : similar);
    }
    sl_table_free(&by_amounts);
    sl_table_free(&by_signature);
}

/* ---- Lines in their order ---- */

static int64_t gap_before(const sl_place *place)
{
    return (int64_t)place->at.number - place[-1].at.number;
}

/* 0 if nothing says that they are the same line. */
static double likeness(const alignment *work, size_t i, size_t j)
{
    const sl_body *before = work->bodies[SL_BEFORE];
    const sl_body *after = work->bodies[SL_AFTER];
    const sl_place *one = &before->places[i];
    const sl_place *other = &after->places[j];
    /* Lines that are partners already keep the others in step. */
    if (partner_of(work, SL_BEFORE, one) != other->key.line &&
        !(is_open(work, SL_BEFORE, one) && is_open(work, SL_AFTER, other)))
        return 0;
    bool is_alone = before->count == 1 && after->count == 1;
    double score = one->at.number == other->at.number || is_alone ? SAME_NUMBER : 0;
    if (i > 0 && j > 0 && gap_before(one) == gap_before(other))
        score += SAME_GAP;
    if (i + 1 < before->count && j + 1 < after->count &&
        gap_before(one + 1) == gap_before(other + 1))
        score += SAME_GAP;
    int shared = __builtin_popcountll(one->signature & other->signature);
    if (shared >= 2 || one->signature == other->signature)
        score += shared ? SAME_SIGNATURE * shared /
                              __builtin_popcountll(one->signature | other->signature)
                        : SAME_NUMBER;
    if (score == 0)
        return 0;
    return score + (one->weight == other->weight ? SAME_WEIGHT : 0) +
           SIMILAR_WEIGHT * (fmin(one->weight, other->weight) + 1) /
               (fmax(one->weight, other->weight) + 1);
}

/* Moves `from` past what it has settled: all, or about half of a window that is not the last. */
static void align_window(const alignment *work, size_t from[SL_SIDES])
{
    const sl_body *before = work->bodies[SL_BEFORE];
    const sl_body *after = work->bodies[SL_AFTER];
    size_t rows = sl_lesser_of(WINDOW, before->count - from[SL_BEFORE]);
    size_t columns = sl_lesser_of(WINDOW, after->count - from[SL_AFTER]);
    /* The best sum for the lines from each row and column on. */
    double(*best)[columns + 1] = sl_zeroed(rows + 1, sizeof *best);
    for (size_t i = rows; i-- > 0;) {
        for (size_t j = columns; j-- > 0;) {
            double own = likeness(work, from[SL_BEFORE] + i, from[SL_AFTER] + j);
            best[i][j] = fmax(own + best[i + 1][j + 1], fmax(best[i + 1][j], best[i][j + 1]));
        }
    }
    size_t reach = rows == WINDOW || columns == WINDOW ? WINDOW / 2 : WINDOW;
    size_t i = 0;
    size_t j = 0;
    while (i < rows && j < columns && i < reach && j < reach) {
        double own = likeness(work, from[SL_BEFORE] + i, from[SL_AFTER] + j);
        if (own > 0 && own + best[i + 1][j + 1] >= fmax(best[i + 1][j], best[i][j + 1]))
            sl_lines_pair(work->sides, before->places[from[SL_BEFORE] + i++].key.line,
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

static bool has_open_line(const alignment *work, size_t side)
{
    for (size_t i = 0; i < work->bodies[side]->count; i++) {
        if (is_open(work, side, &work->bodies[side]->places[i]))
            return true;
    }
    return false;
}

void sl_bodies_align(sl_code_index sides[SL_SIDES], const sl_body *before, const sl_body *after,
                     sl_claim claim)
{
    alignment work = {sides, {before, after}, claim};
    pair_distinct_lines(&work);
    if (!has_open_line(&work, SL_BEFORE) || !has_open_line(&work, SL_AFTER))
        return;
    size_t from[SL_SIDES] = {0, 0};
    while (from[SL_BEFORE] < before->count && from[SL_AFTER] < after->count)
        align_window(&work, from);
}
