#include "analysis/leak_overlap.h"

#include <math.h>

#include "analysis/large_buffers.h"
#include "analysis/object_costs.h"

enum {
    /* A smaller container is hardly in a sample of blocks. */
    SAMPLED_CONTAINER_BYTES = 1000000,
    BARE_OBJECT_BYTES = 40,
};

typedef struct {
    uint32_t line;
    uint32_t method;
    sl_name_id label;
} place;

/* The objects of one origin that pile up. Those of a sample that is too small to tell have no
 * bytes. */
typedef struct {
    size_t origin;
    place at;
    sl_name_id class_name;
    double object_bytes; /* of one */
    double bytes;        /* that no blocks have been matched with yet */
    double large_bytes;  /* of those, what the blocks of large buffers have too */
    bool may_wrap;       /* a library's memory */
    bool wraps;
} pile;

typedef struct {
    sl_leaks *leaks;
    const sl_recording *recording;
    const sl_stack_table *stacks;
    const uint32_t *stack_ids;
    sl_vector piles;
} overlap;

static place place_of(const overlap *run, sl_stack_id stack)
{
    uint32_t app = sl_stack_table_stack(run->stacks, run->stack_ids[stack])->app;
    return (place){sl_stack_table_stack(run->stacks, app)->key.frame,
                   sl_stack_table_top(run->stacks, app)->method,
                   sl_stack_at(run->recording, stack)->label};
}

/* The runtime's internal objects have no constant for a name. */
static bool may_wrap(const char *class_name)
{
    return *class_name >= 'A' && *class_name <= 'Z' && strcmp(class_name, "String") != 0 &&
           strcmp(class_name, "Array") != 0 && strcmp(class_name, "Hash") != 0;
}

typedef struct {
    const overlap *run;
    double *bytes; /* by origin */
} small_bytes;

static void add_small_bytes(void *context, const sl_event *event)
{
    const small_bytes *sums = context;
    const sl_leaks *leaks = sums->run->leaks;
    const sl_leak *leak =
        event->kind == SL_EVENT_COLLECTION ? NULL : sl_leak_of(leaks, event->origin);
    if (leak && event->collection <= leaks->survivors.collections[leak->census])
        sums->bytes[event->origin] += sl_live_cost(sums->run->recording, event).amount.size;
}

static void find_large_bytes(overlap *run)
{
    small_bytes sums = {run, sl_zeroed(run->recording->origins.count, sizeof(double))};
    sl_replay_objects(run->recording, add_small_bytes, &sums);
    SL_FOR_EACH (pile, objects, &run->piles)
        objects->large_bytes = fmax(objects->bytes - sums.bytes[objects->origin], 0);
    free(sums.bytes);
}

static void find_piles(overlap *run)
{
    for (size_t i = 0; i < run->recording->origins.count; i++) {
        const sl_leak *leak = sl_leak_of(run->leaks, i);
        bool is_pile = leak && !leak->is_container;
        if (!is_pile && sl_weight_of(run->recording, i)->weight <= 1)
            continue;
        const sl_origin *origin = sl_vector_at(&run->recording->origins, i);
        sl_amount live = run->leaks->survivors.live_of[i][is_pile ? leak->census : SL_AT_END];
        if (live.size > 0)
            sl_append(&run->piles, &(pile){i, place_of(run, origin->stack), origin->class_name,
                                           live.size / fmax(live.count, 1), is_pile ? live.size : 0,
                                           .may_wrap = may_wrap(
                                               sl_name_at(run->recording, origin->class_name))});
    }
}

/* The places of one leak's blocks, each once. The caller frees the table. */
static sl_table find_places(const overlap *run, size_t leak)
{
    sl_table places = SL_TABLE_OF(place, place);
    SL_FOR_EACH (const sl_leaked_block, leaked, &run->leaks->blocks) {
        place at = leaked->leak == leak ? place_of(run, leaked->at.stack) : (place){0};
        if (!at.line)
            continue;
        sl_intern(&places, &(place){.line = at.line});
        sl_intern(&places, &(place){.method = at.method});
        if (at.label)
            sl_intern(&places, &(place){.label = at.label});
    }
    return places;
}

static bool has_place(const sl_table *places, place at)
{
    return sl_table_find(places, &at) != 0;
}

static void match(sl_leak *leak, pile *objects)
{
    double bytes = fmin(leak->amount.size, objects->bytes);
    leak->amount.size -= bytes;
    objects->bytes -= bytes;
}

/* Whether the sample of blocks sizes some objects better than their own sample does. */
static bool is_coarser(const overlap *run, const pile *objects)
{
    double weight = sl_weight_of(run->recording, objects->origin)->weight;
    return objects->bytes > 0 && weight > 1 &&
           weight * objects->object_bytes > 2 * run->recording->native.interval_bytes;
}

/* Leaves the objects of a pile's site only their slots. */
static void cede_bytes(const overlap *run, const pile *objects)
{
    sl_leak *leak = (sl_leak *)sl_leak_of(run->leaks, objects->origin);
    leak->amount.size = fmin(leak->amount.size, fmax(leak->amount.count, 1) * BARE_OBJECT_BYTES);
    /* The growth of sampled strings, arrays and hashes has no large buffers as it is. */
    if (!objects->may_wrap && sl_takes_buffers_from_blocks(run->recording))
        return;
    run->leaks->growth[objects->origin].share_in_blocks =
        fmax(1 - BARE_OBJECT_BYTES / objects->object_bytes, 0);
}

static double large_share_of(const overlap *run, const sl_leak *leak)
{
    double all = 0;
    double large = 0;
    SL_FOR_EACH (const sl_leaked_block, leaked, &run->leaks->blocks) {
        if (sl_vector_at(&run->leaks->of_blocks, leaked->leak) != leak)
            continue;
        all += leaked->block->bytes;
        large += sl_is_large_buffer(run->recording, leaked->block) ? leaked->block->bytes : 0;
    }
    return sl_takes_buffers_from_blocks(run->recording) ? large / fmax(all, 1) : 0;
}

/* As in the measures of objects, a sample of those gives up its large buffers to the blocks. */
static void cede_large_bytes(const overlap *run, pile *objects)
{
    sl_leak *leak = (sl_leak *)sl_leak_of(run->leaks, objects->origin);
    sl_amount *live = &run->leaks->survivors.live_of[objects->origin][leak->census];
    leak->amount.size *= fmax(1 - objects->large_bytes / fmax(leak->live.size, 1), 0);
    leak->live.size -= objects->large_bytes;
    live->size -= objects->large_bytes;
    objects->bytes -= objects->large_bytes;
    objects->large_bytes = 0;
}

/* Buffers are those of the objects that the same method or route made, or else of any that are big
 * enough. A small rest is the samples' error. */
static void match_buffers(overlap *run, sl_leak *leak, const sl_table *places)
{
    double large = leak->is_container ? 0 : large_share_of(run, leak) * leak->amount.size;
    double whole = leak->amount.size -= large;
    double block_bytes = leak->live.size / leak->live.count;
    for (int round = 0; round < 2; round++) {
        SL_FOR_EACH (pile, objects, &run->piles) {
            bool is_near = has_place(places, (place){.method = objects->at.method}) ||
                           has_place(places, (place){.label = objects->at.label});
            bool fits = objects->object_bytes >= block_bytes / 2;
            if (large > 0 && objects->large_bytes > 0 && is_near)
                cede_large_bytes(run, objects);
            if (is_near && fits && !leak->is_container && is_coarser(run, objects))
                cede_bytes(run, objects);
            else if (round == 0 ? is_near && !leak->is_container : fits)
                match(leak, objects);
        }
    }
    leak->amount.size = large + (leak->amount.size < whole / 2 ? 0 : leak->amount.size);
}

/* An object that wraps a library's memory is made by the line that first asks for it. Other lines
 * of the method may add to it. */
static void match_native(overlap *run, size_t index, const sl_table *places, bool is_by_line)
{
    sl_leak *leak = sl_vector_at(&run->leaks->of_blocks, index);
    const pile *holder = NULL;
    SL_FOR_EACH (pile, objects, &run->piles) {
        if (is_by_line
                ? !objects->may_wrap || !has_place(places, (place){.line = objects->at.line})
                : !objects->wraps || !has_place(places, (place){.method = objects->at.method}))
            continue;
        holder = !holder || objects->object_bytes > holder->object_bytes ? objects : holder;
        objects->wraps = true;
        if (is_coarser(run, objects))
            cede_bytes(run, objects);
        else
            match(leak, objects);
    }
    if (!holder)
        return;
    leak->kind = SL_LEAK_WRAPPED;
    SL_FOR_EACH (sl_leaked_block, leaked, &run->leaks->blocks)
        leaked->at.class_name = leaked->leak == index ? holder->class_name : leaked->at.class_name;
}

static void match_piles(overlap *run, bool is_first_round)
{
    for (size_t i = 0; i < run->leaks->of_blocks.count; i++) {
        sl_leak *leak = sl_vector_at(&run->leaks->of_blocks, i);
        sl_table places = find_places(run, i);
        if (leak->kind == SL_LEAK_NATIVE && !leak->is_lost)
            match_native(run, i, &places, is_first_round);
        else if (leak->kind == SL_LEAK_OF_BUFFERS && is_first_round)
            match_buffers(run, leak, &places);
        sl_table_free(&places);
    }
}

/* The objects' sites come in the order of their size. */
static void drop_containers(const overlap *run)
{
    sl_leaks *leaks = run->leaks;
    double bytes = 0;
    SL_FOR_EACH (const sl_leak, leak, &leaks->of_blocks)
        bytes += leak->kind == SL_LEAK_OF_BUFFERS ? leak->amount.size : 0;
    for (size_t i = 0; i < leaks->survivors.sites.count; i++) {
        sl_leak *leak = &leaks->by_site[i];
        if (!leak->is_container || leak->amount.size < SAMPLED_CONTAINER_BYTES ||
            bytes < leak->amount.size / 2)
            continue;
        bytes -= leak->amount.size;
        *leak = (sl_leak){0};
    }
    for (size_t i = 0; i < run->recording->origins.count; i++)
        leaks->growth[i] = sl_leak_of(leaks, i) ? leaks->growth[i] : (sl_growth){0};
}

void sl_leaks_remove_overlap(sl_leaks *leaks, const sl_recording *recording,
                             const sl_stack_table *stacks, const uint32_t *stack_ids)
{
    if (leaks->of_blocks.count == 0)
        return;
    overlap run = {leaks, recording, stacks, stack_ids, SL_VECTOR_OF(pile)};
    find_piles(&run);
    if (sl_takes_buffers_from_blocks(recording))
        find_large_bytes(&run);
    match_piles(&run, true);
    match_piles(&run, false);
    drop_containers(&run);
    sl_vector_free(&run.piles);
}
