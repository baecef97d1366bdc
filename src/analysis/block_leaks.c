#include "analysis/block_leaks.h"

#include <math.h>

#include "analysis/block_history.h"
#include "analysis/curves.h"
#include "analysis/resizes.h"

enum {
    /* Less is too few samples, and what is this small matters only where objects show it. */
    LEAK_BYTES_MIN = 3000000,
    RISES_MIN = 6,
    ROOM_PER_OBJECT_BYTES = 100,
    /* More blocks than this for each object that the heap gained are not those objects'. */
    BLOCKS_PER_OBJECT_MAX = 10,
    /* The runtime seldom lets so much that it knows of pile up without a full collection. */
    GARBAGE_BYTES_MAX = 50000000,
};

/* A leak is this many times the standard error of its site's level. */
static const double least_significance = 4;
static const double least_lost_significance = 2.5;
static const double most_early_share = 2.2;
/* Two doublings add less of a container. A bigger step is some other block of the same site. */
static const double most_resize_share = 0.8;
static const double own_label_share = 0.8;

/* Blocks that are no leak by one of these are pooled by the next. */
typedef enum {
    BY_LINE,
    BY_C_CODE,
    BY_METHOD,
    BY_LABEL,
    BY_OWNER, /* only a container, which many methods may grow */
    POOLINGS,
} pooling;

typedef struct {
    uint32_t is_native;
    uint32_t is_lost;
    sl_name_id owner;
    uint32_t names[2];
} site_key;

typedef struct {
    site_key key;
    double kept_bytes;
    sl_vector blocks; /* const sl_malloc_block *; empty unless it keeps enough */
} site;

typedef struct {
    sl_leaks *leaks;
    const sl_recording *recording;
    const sl_stack_table *stacks;
    const uint32_t *stack_ids;
    sl_block_times times;
    sl_vector marked; /* sl_point: the objects that each collection left */
    bool *is_taken;   /* by block */
} search;

/* ---- One site ---- */

static size_t count_rises(const sl_slices *rises)
{
    size_t count = 0;
    for (size_t slice = 0; slice < SL_SLICES; slice++)
        count += rises->at[slice] > 0;
    return count;
}

/* A sample's paces are rough, so what slows down is judged more strictly than objects are. */
static bool goes_on(const sl_slices *rises, const sl_trend *trend)
{
    return count_rises(rises) >= RISES_MIN && trend->is_steady &&
           (trend->early_share <= most_early_share || trend->first_step > 0);
}

static bool is_pile(const sl_block_history *history, sl_leak *leak)
{
    sl_trend trend = sl_trend_of(&history->rises, NULL, history->end);
    leak->bytes = history->rises;
    leak->onset = trend.onset;
    leak->amount.size = sl_slices_total(&leak->bytes) - (leak->is_lost ? 0 : trend.first_step);
    double significance = leak->amount.size / fmax(sqrt(history->variance), 1);
    /* What is lost is no cache, so it only has to have gone on until late. */
    if (leak->is_lost)
        return count_rises(&leak->bytes) >= RISES_MIN && significance >= least_lost_significance &&
               trend.onset < SL_SLICES * 0.8 &&
               sl_slices_sum(&leak->bytes, SL_SLICES * 0.75, SL_SLICES) > 0;
    return significance >= least_significance && goes_on(&leak->bytes, &trend) &&
           history->biggest->size < leak->amount.size / 3;
}

/* A hash has two blocks, and a line may grow several containers. Earlier copies may be garbage. */
static bool is_part_of_container(const sl_block_history *history, const sl_malloc_block *block)
{
    return block == history->biggest ||
           (sl_block_history_keeps(history, block) && history->end == SL_SLICES &&
            block->size >= history->biggest->size / 8);
}

/* A container of objects that are no leak is none either. The heap's own count stands in for those
 * that light mode did not watch, and for the garbage that the runtime's tables hold too. */
static double find_room(const search *run, const site *own)
{
    if (own->key.is_native || run->leaks->has_pile ||
        strcmp(sl_name_at(run->recording, own->key.owner), "String") == 0)
        return 0;
    if (run->recording->watches.count == 0 && own->key.owner)
        return run->leaks->room_of_objects;
    sl_levels marked = sl_levels_of(&run->marked, &run->leaks->clock);
    return (marked.at[SL_SLICES] - marked.at[0]) * ROOM_PER_OBJECT_BYTES;
}

static bool is_growing_container(const search *run, const site *own,
                                 const sl_block_history *history, sl_leak *leak)
{
    leak->is_container = true;
    leak->bytes = history->resizes;
    leak->amount.size = 0;
    SL_FOR_EACH (const sl_malloc_block *, block, &own->blocks)
        leak->amount.size += is_part_of_container(history, *block) ? (*block)->bytes : 0;
    sl_resizes resizes = sl_resizes_from(&history->resizes);
    for (size_t slice = 0; slice < SL_SLICES; slice++) {
        if (history->resizes.at[slice] > most_resize_share * history->biggest->size)
            return false;
        leak->bytes.at[slice] *= leak->amount.size / history->biggest->size;
    }
    sl_trend trend = sl_trend_of(&leak->bytes, NULL, SL_SLICES);
    bool is_replaced = goes_on(&leak->bytes, &trend);
    leak->onset = is_replaced ? trend.onset : resizes.filling.onset;
    return leak->amount.size >= find_room(run, own) &&
           leak->amount.size >= least_significance * sqrt(history->variance) &&
           (is_replaced || sl_resizes_are_filled(&resizes, &run->leaks->resident_rises));
}

static double least_of(const sl_point *from, const sl_point *end)
{
    double least = INFINITY;
    for (const sl_point *point = from; point < end; point++)
        least = fmin(least, point->value);
    return least;
}

/* Whether the runtime's blocks that have no owner piled up while its objects did not. That is a
 * leak in the runtime itself. It goes by the later collections, when the heap has warmed up. */
static bool outgrows_objects(const search *run, const site *own, const sl_leak *leak)
{
    sl_amount all = {0, 0};
    SL_FOR_EACH (const sl_malloc_block *, block, &own->blocks) {
        if ((*block)->at.class_name)
            return false;
        if ((*block)->life.to_ns == SL_NEVER_NS)
            sl_amount_add(&all, (sl_amount){(*block)->bytes, (*block)->count});
    }
    if (run->marked.count < 2)
        return false;
    const sl_work_clock *clock = &run->leaks->clock;
    const sl_point *first = run->marked.items;
    const sl_point *end = first + run->marked.count;
    uint64_t warm_ns = sl_work_wall_ns(clock, leak->onset + (SL_SLICES - leak->onset) / 3);
    while (first + 2 < end && first[1].time_ns <= warm_ns)
        first++;
    const sl_point *late = end - 1 - (end - first) / 8;
    double objects = least_of(late, end) - least_of(first, end);
    double bytes = sl_slices_sum(&leak->bytes, sl_work_position(clock, first->time_ns),
                                 sl_work_position(clock, late->time_ns));
    return all.count * bytes / fmax(all.size, 1) > BLOCKS_PER_OBJECT_MAX * (objects + 1);
}

/* A pile may be garbage until a full collection has spared a fair part of it. A library's counts
 * without one, since the runtime may not know of its bytes, and then none comes. */
static bool is_no_garbage(const search *run, const sl_block_history *history, sl_leak *leak)
{
    bool is_little_collected = history->collected_bytes < leak->amount.size / 2;
    if (leak->is_lost || leak->kind == SL_LEAK_IN_RUNTIME ||
        (run->times.ends_with_full && !history->is_gone))
        leak->is_confirmed = true;
    else if (leak->is_container)
        leak->is_confirmed =
            is_little_collected || history->biggest_survivor >= history->biggest->size / 2;
    else
        leak->is_confirmed = run->times.last_full >= leak->onset + (history->end - leak->onset) / 4;
    bool needs_no_proof = leak->kind == SL_LEAK_NATIVE || leak->amount.size >= GARBAGE_BYTES_MAX;
    return leak->is_confirmed || (needs_no_proof && !history->is_gone && is_little_collected);
}

static bool judge(const search *run, const site *own, const sl_block_history *history, pooling by,
                  sl_leak *leak)
{
    *leak = (sl_leak){.census = history->is_gone ? SL_AT_LAST_OWN : SL_AT_END,
                      .kind = own->key.is_native ? SL_LEAK_NATIVE : SL_LEAK_OF_BUFFERS,
                      .is_lost = own->key.is_lost};
    /* Unrelated tables must not pass for one container. */
    bool may_be_container = by == BY_LINE || own->key.owner;
    bool grows =
        history->biggest && ((by != BY_OWNER && is_pile(history, leak)) ||
                             (may_be_container && is_growing_container(run, own, history, leak)));
    if (grows && leak->kind == SL_LEAK_OF_BUFFERS && !leak->is_container &&
        outgrows_objects(run, own, leak))
        leak->kind = SL_LEAK_IN_RUNTIME;
    bool replaces_older = sl_block_history_most_held(history, leak->onset) >= leak->amount.size / 2;
    return grows && !replaces_older && leak->amount.size >= LEAK_BYTES_MIN &&
           (leak->is_lost || !run->leaks->has_rested) && is_no_garbage(run, history, leak);
}

/* ---- Leaks ---- */

static size_t index_of(const search *run, const sl_malloc_block *block)
{
    return (size_t)(block - (const sl_malloc_block *)run->recording->native.blocks.items);
}

/* The runtime's part of a stack. */
static sl_stack_id without_c_frames(const sl_recording *recording, sl_stack_id stack)
{
    while (stack && sl_frame_is_c(sl_frame_at(recording, sl_stack_at(recording, stack)->frame)))
        stack = sl_stack_at(recording, stack)->callers;
    return stack;
}

static void add_block(search *run, size_t leak, const sl_malloc_block *block)
{
    sl_leaked_block leaked = {block, block->at, leak};
    leaked.at.stack = without_c_frames(run->recording, block->at.stack);
    sl_append(&run->leaks->blocks, &leaked);
    sl_amount_add(&((sl_leak *)sl_vector_at(&run->leaks->of_blocks, leak))->live,
                  (sl_amount){block->bytes, block->count});
}

static sl_name_id label_of(const search *run, const sl_malloc_block *block)
{
    return sl_stack_at(run->recording, block->at.stack)->label;
}

/* Any route may happen to be the one that resizes a container. */
static bool has_one_label(const search *run, const site *own, const sl_malloc_block *last)
{
    double alike = 0;
    SL_FOR_EACH (const sl_malloc_block *, block, &own->blocks)
        alike += label_of(run, *block) == label_of(run, last);
    return alike >= own_label_share * (double)own->blocks.count;
}

static void examine(search *run, const site *own, pooling by)
{
    sl_block_history history = sl_block_history_of(&run->times, &own->blocks);
    sl_leak found;
    if (!judge(run, own, &history, by, &found))
        return;
    sl_leak *leak = sl_append(&run->leaks->of_blocks, &found);
    SL_FOR_EACH (const sl_malloc_block *, block, &own->blocks) {
        run->is_taken[index_of(run, *block)] = true;
        if (leak->is_container ? is_part_of_container(&history, *block)
                               : sl_block_history_keeps(&history, *block))
            add_block(run, run->leaks->of_blocks.count - 1, *block);
    }
    leak->is_of_any_label = leak->is_container && !has_one_label(run, own, history.biggest);
}

/* ---- Sites ---- */

static bool is_candidate(const search *run, const sl_malloc_block *block)
{
    const sl_work_clock *clock = &run->leaks->clock;
    return !block->has_unseen_frees && !block->is_carried && !run->is_taken[index_of(run, block)] &&
           !clock->is_stack_loading[block->at.stack] && block->life.from_ns > clock->loaded_ns;
}

static site_key key_of(const search *run, const sl_malloc_block *block, pooling by)
{
    uint32_t stack = run->stack_ids[without_c_frames(run->recording, block->at.stack)];
    uint32_t app = sl_stack_table_stack(run->stacks, stack)->app;
    const sl_code_frame *line = sl_stack_table_top(run->stacks, app);
    const uint32_t names[POOLINGS][2] = {
        [BY_LINE] = {sl_stack_table_stack(run->stacks, app)->key.frame},
        [BY_C_CODE] = {block->native_stack, block->is_native ? 0 : line->method},
        [BY_METHOD] = {line->method, line->file},
        [BY_LABEL] = {label_of(run, block)},
    };
    return (site_key){block->is_native,
                      block->is_lost,
                      by == BY_METHOD || by == BY_LABEL ? 0 : block->at.class_name,
                      {names[by][0], names[by][1]}};
}

static void examine_sites(search *run, pooling by)
{
    const sl_vector *blocks = &run->recording->native.blocks;
    sl_table sites = SL_TABLE_OF(site, site_key);
    uint32_t *site_of = sl_zeroed(blocks->count, sizeof *site_of);
    SL_FOR_EACH (const sl_malloc_block, block, blocks) {
        if (!is_candidate(run, block))
            continue;
        site_key key = key_of(run, block, by);
        site *own = sl_table_entry(&sites, site_of[index_of(run, block)] = sl_intern(&sites, &key));
        own->kept_bytes += block->life.to_ns >= run->times.closing_ns ? block->bytes : 0;
        own->blocks.item_size = sizeof(const sl_malloc_block *);
    }
    SL_FOR_EACH (const sl_malloc_block, block, blocks) {
        uint32_t id = site_of[index_of(run, block)];
        site *own = id ? sl_table_entry(&sites, id) : NULL;
        if (own && own->kept_bytes >= LEAK_BYTES_MIN)
            sl_append(&own->blocks, &block);
    }
    SL_FOR_EACH (site, own, &sites.entries) {
        if (own->blocks.count > 0)
            examine(run, own, by);
        sl_vector_free(&own->blocks);
    }
    sl_table_free(&sites);
    free(site_of);
}

/* C code that leaks for one line does so for those too that call it too seldom to be judged. */
static void add_strays(search *run)
{
    sl_leaks *leaks = run->leaks;
    size_t *leak_of = sl_zeroed(run->recording->stacks.count, sizeof *leak_of); /* from 1 */
    SL_FOR_EACH (const sl_leaked_block, leaked, &leaks->blocks) {
        if (leaked->block->is_native && leaked->block->native_stack)
            leak_of[leaked->block->native_stack] = leaked->leak + 1;
    }
    SL_FOR_EACH (const sl_malloc_block, block, &run->recording->native.blocks) {
        size_t number = leak_of[block->native_stack];
        if (!number || !block->is_lost || !is_candidate(run, block))
            continue;
        sl_leak *leak = sl_vector_at(&leaks->of_blocks, number - 1);
        leak->amount.size += block->bytes;
        leak->bytes.at[sl_slice_of(sl_work_position(&leaks->clock, block->life.from_ns))] +=
            block->bytes;
        add_block(run, number - 1, block);
    }
    free(leak_of);
}

void sl_block_leaks_find(sl_leaks *leaks, const sl_recording *recording,
                         const sl_stack_table *stacks, const uint32_t *stack_ids)
{
    search run = {leaks,
                  recording,
                  stacks,
                  stack_ids,
                  sl_block_times_of(recording, &leaks->clock),
                  sl_gauge_read(recording, "heap_marked_slots"),
                  sl_zeroed(recording->native.blocks.count, sizeof(bool))};
    for (pooling by = BY_LINE; by < POOLINGS; by++)
        examine_sites(&run, by);
    add_strays(&run);
    sl_vector_free(&run.marked);
    free(run.is_taken);
}
