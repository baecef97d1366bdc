#include "analysis/peak.h"

#include <math.h>

#include "analysis/block_costs.h"
#include "analysis/bursts.h"
#include "analysis/object_costs.h"
#include "util/containers.h"

enum {
    /* Blocks are a sample, so a moment must pass the highest collection by this much. */
    LEAST_LEAD_BYTES = 8000000,
    /* A runtime collects before it has made more garbage than this. */
    CHURN_MAX_BYTES = 64000000,
};

static const double least_lead_share = 0.05;
/* Of a peak: the youngest part, whose fate tells what the rest was. */
static const double youngest_share = 0.05;

/* ---- What counts ---- */

typedef struct {
    const sl_bursts *bursts;
    sl_event_visitor *visit;
    void *context;
} object_reader;

static void visit_unless_replaced(void *context, const sl_event *event)
{
    const object_reader *own = context;
    if (event->kind != SL_EVENT_COLLECTION && !sl_bursts_replace(own->bursts, event))
        own->visit(own->context, event);
}

/* Replays the objects that count in a peak of this kind. */
static void replay(const sl_bursts *bursts, const sl_peak *peak, sl_event_visitor *visit,
                   void *context)
{
    object_reader own = {bursts, visit, context};
    if (peak->is_of_blocks)
        sl_recording_replay_uncovered(bursts->recording, visit_unless_replaced, &own);
    else
        sl_replay_objects(bursts->recording, visit_unless_replaced, &own);
}

static bool counts_between_collections(const sl_recording *recording, const sl_malloc_block *block)
{
    return block->is_native || sl_is_large_buffer(recording, block);
}

/* Returns an sl_buffer_life for each block that counts in a peak of this kind. */
static sl_vector find_lives(const sl_bursts *bursts, const sl_peak *peak)
{
    const sl_recording *recording = bursts->recording;
    sl_vector lives =
        peak->is_of_blocks ? SL_VECTOR_OF(sl_buffer_life) : sl_buffer_lives(recording);
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        if (peak->is_of_blocks && sl_block_has_life(block) &&
            counts_between_collections(recording, block)) {
            sl_buffer_life life = sl_buffer_life_of(recording, block);
            sl_append(&lives, &life);
        }
    }
    sl_bursts_add_lives(bursts, &lives);
    return lives;
}

static bool is_collected(const sl_buffer_life *life)
{
    return life->block->flags & SL_BLOCK_COLLECTED;
}

/* ---- Levels ---- */

static void add_to_collection(void *changes, const sl_event *event)
{
    double sign = event->kind == SL_EVENT_FREED ? -1 : 1;
    ((double *)changes)[event->collection] += sign * event->bytes + event->gained_bytes;
}

/* At one time a loss comes first, as in a realloc. */
static int compare_changes(const void *left_change, const void *right_change)
{
    const sl_peak_level *left = left_change;
    const sl_peak_level *right = right_change;
    if (left->time_ns != right->time_ns)
        return left->time_ns < right->time_ns ? -1 : 1;
    return sl_descending(right->bytes, left->bytes);
}

static void add_moments(sl_vector *changes, const sl_recording *recording,
                        const sl_buffer_life *life, bool waits_for_sweep)
{
    sl_range time = life->block->life;
    if (is_collected(life) && !waits_for_sweep)
        time.to_ns = sl_collection_ns(recording, life->end);
    if (time.to_ns <= time.from_ns)
        return;
    sl_append(changes, &(sl_peak_level){time.from_ns, life->block->bytes, 0});
    if (time.to_ns != SL_NEVER_NS)
        sl_append(changes, &(sl_peak_level){time.to_ns, -life->block->bytes, 0});
}

static sl_vector find_levels(const sl_bursts *bursts, const sl_peak *peak, bool waits_for_sweep)
{
    const sl_recording *recording = bursts->recording;
    size_t count = recording->collections.count;
    double *changes = sl_zeroed(count + 2, sizeof *changes);
    replay(bursts, peak, add_to_collection, changes);
    sl_vector levels = SL_VECTOR_OF(sl_peak_level);
    sl_vector lives = find_lives(bursts, peak);
    SL_FOR_EACH (const sl_buffer_life, life, &lives) {
        if (peak->is_of_blocks) {
            add_moments(&levels, recording, life, waits_for_sweep);
        } else {
            changes[life->first] += life->block->bytes;
            changes[sl_lesser_of(life->end, count + 1)] -= life->block->bytes;
        }
    }
    for (size_t number = 0; number <= count; number++)
        sl_append(&levels,
                  &(sl_peak_level){sl_collection_ns(recording, number), changes[number], number});
    if (peak->is_of_blocks)
        sl_vector_sort(&levels, compare_changes);
    sl_peak_level *all = levels.items;
    for (size_t i = 1; i < levels.count; i++) {
        all[i].bytes += all[i - 1].bytes;
        all[i].collections = sl_greater_of(all[i].collections, all[i - 1].collections);
    }
    sl_vector_free(&lives);
    free(changes);
    return levels;
}

sl_vector sl_peak_levels(const sl_recording *recording, const sl_peak *peak)
{
    sl_bursts bursts = sl_bursts_find(recording);
    sl_vector levels = find_levels(&bursts, peak, false);
    sl_bursts_free(&bursts);
    return levels;
}

/* ---- The highest ---- */

static sl_peak find_highest(const sl_bursts *bursts, bool is_of_blocks)
{
    sl_peak peak = {.is_of_blocks = is_of_blocks};
    sl_vector levels = find_levels(bursts, &peak, true);
    SL_FOR_EACH (const sl_peak_level, level, &levels) {
        if (level->bytes >= peak.bytes && (is_of_blocks || level->collections > 0))
            peak = (sl_peak){level->collections, level->time_ns, level->bytes,
                             .is_of_blocks = is_of_blocks};
    }
    sl_vector_free(&levels);
    return peak;
}

static bool is_at_peak(const sl_buffer_life *life, const sl_peak *peak)
{
    return peak->is_of_blocks ? sl_range_has(life->block->life, peak->time_ns)
                              : life->first <= peak->collection && peak->collection < life->end;
}

/* The buffers of a moment that no collection left alive, as far as any two cycles have as many. */
static double find_churn(const sl_recording *recording, const sl_peak *peak)
{
    double at_peak = 0;
    double others = 0;
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        sl_buffer_life life = sl_buffer_life_of(recording, block);
        if (!is_collected(&life) || (life.first < life.end && !block->is_brief) ||
            !counts_between_collections(recording, block))
            continue;
        *(sl_block_has_life(block) && is_at_peak(&life, peak) ? &at_peak : &others) += block->bytes;
    }
    double usual = others / fmax((double)recording->collections.count - 1, 1);
    return fmin(fmin(at_peak, 2 * usual), CHURN_MAX_BYTES);
}

sl_peak sl_peak_find(const sl_recording *recording)
{
    sl_bursts bursts = sl_bursts_find(recording);
    sl_peak collection = find_highest(&bursts, false);
    sl_peak moment = recording->native.blocks.count ? find_highest(&bursts, true) : collection;
    sl_bursts_free(&bursts);
    moment.churn_bytes = find_churn(recording, &moment);
    double lead = moment.bytes - moment.churn_bytes - collection.bytes;
    return lead > fmax(least_lead_share * collection.bytes, LEAST_LEAD_BYTES) ? moment : collection;
}

/* ---- Garbage ----
 *
 * Only a full collection finds old garbage. If the first one after the peak finds something dead
 * while most of what the peak gained last is still alive, that was no part of the work in hand.
 * Where all dies together, it counts as held. */

/* What was alive at the peak and had met one collection first. */
typedef struct {
    double bytes;
    double kept_bytes; /* by the full collection */
} cohort;

typedef struct {
    const sl_cost_reader *reader;
    const sl_peak *peak;
    sl_bursts bursts;
    const sl_peak_level *start; /* or NULL */
    size_t full;                /* the first such collection after the peak, or 0 */
    cohort *cohorts;
    size_t youngest; /* the cohorts before this one can be garbage */
} peak_reader;

static size_t cohort_of(const sl_cost *cost)
{
    return cost->first_collection > 0 ? (size_t)cost->first_collection : 0;
}

static void add_to_cohort(void *context, const sl_event *event)
{
    const peak_reader *own = context;
    if (event->collection > own->full)
        return;
    sl_cost cost = sl_live_cost(own->reader->recording, event);
    if (cohort_of(&cost) > own->peak->collection)
        return;
    cohort *sum = &own->cohorts[cohort_of(&cost)];
    sum->bytes += event->collection <= own->peak->collection ? cost.amount.size : 0;
    sum->kept_bytes += cost.amount.size;
}

static void find_youngest(peak_reader *own, const sl_vector *lives)
{
    const sl_recording *recording = own->reader->recording;
    const sl_collection *collections = recording->collections.items;
    size_t peak = own->peak->collection;
    if (!own->peak->is_of_blocks && (peak == 0 || collections[peak - 1].is_full))
        return;
    for (size_t number = recording->collections.count; number > peak; number--)
        own->full = collections[number - 1].is_full ? number : own->full;
    if (!own->full)
        return;
    own->cohorts = sl_zeroed(peak + 2, sizeof(cohort));
    replay(&own->bursts, own->peak, add_to_cohort, own);
    SL_FOR_EACH (const sl_buffer_life, life, lives) {
        if (!is_at_peak(life, own->peak))
            continue;
        cohort *sum = &own->cohorts[sl_lesser_of(life->first, peak + 1)];
        sum->bytes += life->block->bytes;
        sum->kept_bytes += life->end > own->full ? life->block->bytes : 0;
    }
    cohort last = {0, 0};
    size_t first = peak + 2;
    while (first > 0 && last.bytes < youngest_share * own->peak->bytes) {
        last.bytes += own->cohorts[--first].bytes;
        last.kept_bytes += own->cohorts[first].kept_bytes;
    }
    own->youngest = last.kept_bytes > last.bytes / 2 ? first : 0;
    free(own->cohorts);
}

/* ---- Costs ---- */

static void take_garbage(const sl_cost_reader *reader, const sl_cost *whole, sl_amount amount)
{
    reader->take(reader, &(sl_cost){.at = whole->at,
                                    .origin = whole->origin,
                                    .part = SL_PART_GARBAGE,
                                    .part_value = amount.size,
                                    .basis = amount.count});
}

static void take_object(void *context, const sl_event *event)
{
    const peak_reader *own = context;
    sl_cost cost = sl_live_cost(own->reader->recording, event);
    size_t since =
        event->collection <= own->peak->collection ? event->collection : cohort_of(&cost);
    if (own->start && since <= own->start->collections)
        return;
    if (event->collection <= own->peak->collection)
        own->reader->take(own->reader, &cost);
    else if (event->kind == SL_EVENT_FREED && event->collection == own->full &&
             cohort_of(&cost) < own->youngest)
        take_garbage(own->reader, &cost, (sl_amount){-cost.amount.size, event->objects});
}

static void take_block(const peak_reader *own, const sl_buffer_life *life)
{
    const sl_malloc_block *block = life->block;
    const sl_recording *recording = own->reader->recording;
    sl_cost cost = sl_block_birth_cost(block, life->is_of_objects ? SL_BLOCK_BYTES_AND_COUNT
                                                                  : SL_BLOCK_BYTES_ONLY);
    if (block->is_native && !cost.at.class_name)
        cost.at.class_name = recording->native.class_name;
    /* Among objects, it stands at the line that led to it, if there is one. */
    sl_stack_id stack = cost.at.stack;
    while (stack && sl_frame_at(recording, sl_stack_at(recording, stack)->frame)->address)
        stack = sl_stack_at(recording, stack)->callers;
    cost.at.stack = stack ? stack : cost.at.stack;
    own->reader->take(own->reader, &cost);
    bool awaits_sweep = life->end <= own->peak->collection;
    if (is_collected(life) &&
        (awaits_sweep || (life->end == own->full && life->first < own->youngest)))
        take_garbage(own->reader, &cost, cost.amount);
}

void sl_read_peak_since(const sl_cost_reader *reader, const sl_peak_level *start)
{
    peak_reader own = {reader, &reader->peak, sl_bursts_find(reader->recording), .start = start};
    sl_vector lives = find_lives(&own.bursts, own.peak);
    find_youngest(&own, &lives);
    replay(&own.bursts, own.peak, take_object, &own);
    SL_FOR_EACH (const sl_buffer_life, life, &lives) {
        if (is_at_peak(life, own.peak) && (!start || life->block->life.from_ns > start->time_ns))
            take_block(&own, life);
    }
    sl_bursts_free(&own.bursts);
    sl_vector_free(&lives);
}

/* The peaks of two runs of one process's pieces would not add up. */
void sl_read_peak(const sl_cost_reader *reader)
{
    if (!reader->is_replaced || reader->recording->ending != SL_ENDING_ROTATED)
        sl_read_peak_since(reader, NULL);
}
