#include "analysis/bursts.h"

#include <math.h>

#include "analysis/block_costs.h"
#include "analysis/curves.h"
#include "analysis/object_costs.h"
#include "util/containers.h"

enum {
    BURST_BYTES = 3000000,
    BURST_SHARE = 16, /* of the slots that were alive before it */
    /* The size of a burst's slots is a guess, about as good as a sample of this many. */
    SLOT_SAMPLES = 16,
};

/* What one collection left. */
typedef struct {
    double objects;
    double slot_bytes;   /* of one, on average */
    double buffer_bytes; /* the small ones that were born in its cycle */
    const sl_cycle *cycle;
    bool is_by_chance;
} census;

static bool is_small_buffer(const sl_recording *recording, const sl_malloc_block *block)
{
    return block->size < recording->native.least_covered_bytes && sl_block_has_life(block) &&
           !block->is_native && !block->is_ownerless;
}

/* `*next` is the first point that has not been passed. */
static double value_at(const sl_vector *points, size_t *next, uint64_t time_ns)
{
    const sl_point *all = points->items;
    while (*next < points->count && all[*next].time_ns <= time_ns)
        (*next)++;
    return *next ? all[*next - 1].value : 0;
}

/* The heap's bytes are noted at only some collections, and its pages at all. */
static double find_page_bytes(const sl_recording *recording, const sl_vector *pages)
{
    size_t next = 0;
    SL_FOR_EACH (const sl_memory_note, note, &recording->memory_notes) {
        double count = value_at(pages, &next, note->wall_ns);
        if (note->kind == SL_MEMORY_SPLIT && count > 0)
            return note->heap_bytes / count;
    }
    return 0;
}

static void read_gauges(const sl_recording *recording, census *all)
{
    sl_vector marked = sl_gauge_read(recording, "heap_marked_slots");
    sl_vector slots = sl_gauge_read(recording, "heap_available_slots");
    sl_vector pages = sl_gauge_read(recording, "heap_allocated_pages");
    double page_bytes = find_page_bytes(recording, &pages);
    size_t next[3] = {0};
    for (size_t number = 1; number <= recording->collections.count; number++) {
        uint64_t time_ns = sl_collection_ns(recording, number);
        all[number].objects = value_at(&marked, &next[0], time_ns);
        all[number].slot_bytes = page_bytes * value_at(&pages, &next[1], time_ns) /
                                 fmax(value_at(&slots, &next[2], time_ns), 1);
    }
    sl_vector_free(&marked);
    sl_vector_free(&slots);
    sl_vector_free(&pages);
}

/* By collection. The caller frees the array. */
static census *take_censuses(const sl_recording *recording)
{
    census *all = sl_zeroed(recording->collections.count + 2, sizeof *all);
    read_gauges(recording, all);
    const sl_watch *watches = recording->watches.items;
    const sl_cycle *cycles = recording->cycles.items;
    for (size_t number = 1, watch = 0, cycle = 0; number <= recording->collections.count;
         number++) {
        /* A killed process has no record of its last watch. */
        while (watch + 1 < recording->watches.count && watches[watch].collections < number)
            watch++;
        while (cycle < recording->cycles.count &&
               cycles[cycle].phase_ns[SL_PHASE_START] <= sl_collection_ns(recording, number))
            cycle++;
        all[number].is_by_chance = watches[watch].odds > 1;
        all[number].cycle = cycle ? &cycles[cycle - 1] : NULL;
    }
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        sl_buffer_life life = sl_buffer_life_of(recording, block);
        if (life.first < life.end && is_small_buffer(recording, block))
            all[life.first].buffer_bytes += block->bytes;
    }
    return all;
}

/* They live until a collection leaves fewer than half of them. */
static sl_malloc_block slots_of(const sl_recording *recording, const census *all, size_t number)
{
    const census *own = &all[number];
    double count = own->objects - all[number - 1].objects;
    size_t end = number + 1;
    while (end <= recording->collections.count && all[end].objects > own->objects - count / 2)
        end++;
    bool has_ended = end <= recording->collections.count;
    return (sl_malloc_block){.at = {.stack = own->cycle->stack, .thread = own->cycle->thread},
                             .life = {sl_collection_ns(recording, number),
                                      has_ended ? sl_collection_ns(recording, end) : SL_NEVER_NS},
                             .samples = SLOT_SAMPLES,
                             .count = count,
                             .bytes = count * own->slot_bytes,
                             .flags = has_ended ? SL_BLOCK_COLLECTED : 0};
}

sl_bursts sl_bursts_find(const sl_recording *recording)
{
    sl_bursts bursts = {recording, NULL, SL_VECTOR_OF(sl_malloc_block)};
    if (recording->watches.count == 0 || !sl_takes_buffers_from_blocks(recording))
        return bursts;
    bursts.is_burst = sl_zeroed(recording->collections.count + 2, sizeof(bool));
    census *all = take_censuses(recording);
    for (size_t number = 2; number <= recording->collections.count; number++) {
        const census *own = &all[number];
        double before = all[number - 1].objects;
        double bytes = fmax(own->objects - before, 0) * own->slot_bytes + own->buffer_bytes;
        bursts.is_burst[number] =
            own->is_by_chance && own->cycle && before > 0 &&
            bytes >= fmax(BURST_BYTES, before * own->slot_bytes / BURST_SHARE);
        if (bursts.is_burst[number] && own->objects - before > SLOT_SAMPLES) {
            sl_malloc_block slots = slots_of(recording, all, number);
            sl_append(&bursts.slots, &slots);
        }
    }
    free(all);
    return bursts;
}

void sl_bursts_free(sl_bursts *bursts)
{
    free(bursts->is_burst);
    sl_vector_free(&bursts->slots);
}

bool sl_bursts_replace(const sl_bursts *bursts, const sl_event *event)
{
    const sl_recording *recording = bursts->recording;
    if (!bursts->is_burst || event->kind == SL_EVENT_COLLECTION ||
        sl_weight_of(recording, event->origin)->odds <= recording->interval)
        return false;
    int64_t first = sl_live_cost(recording, event).first_collection;
    return first > 0 && bursts->is_burst[first];
}

void sl_bursts_add_lives(const sl_bursts *bursts, sl_vector *lives)
{
    const sl_recording *recording = bursts->recording;
    SL_FOR_EACH (const sl_malloc_block, slots, &bursts->slots) {
        sl_buffer_life life = sl_buffer_life_of(recording, slots);
        life.first--; /* It begins with the collection that counted them. */
        life.is_of_objects = true;
        sl_append(lives, &life);
    }
    if (!bursts->is_burst)
        return;
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        sl_buffer_life life = sl_buffer_life_of(recording, block);
        if (bursts->is_burst[life.first] && life.first < life.end &&
            is_small_buffer(recording, block))
            sl_append(lives, &life);
    }
}
