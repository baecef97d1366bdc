#include "analysis/watched_cycles.h"

#include <math.h>

#include "reader/weights.h"
#include "util/containers.h"

enum {
    NUMBERS_MAX = 256,
};

/* The watches that a watched one stands for, and the objects that were made in them. */
typedef struct {
    uint32_t number;
    size_t first;
    size_t end;
    double objects;
} block;

/* A watch ends a little after its collection, so its last objects meet the next one. */
static size_t *map_watches(const sl_recording *recording)
{
    const sl_watch *watches = recording->watches.items;
    size_t count = recording->watches.count;
    size_t *watch_of = sl_zeroed(recording->collections.count + 2, sizeof *watch_of);
    for (size_t met = 1, at = 0, watched = 0; met <= recording->collections.count + 1; met++) {
        for (; at < count && watches[at].collections < met; at++)
            watched = watches[at].is_watched ? at : watched;
        watch_of[met] = at == count || watches[at].is_watched ? at : watched;
    }
    return watch_of;
}

/* One cycle is watched in each block of `odds`, and blocks follow each other. But a recording can
 * begin and end within one, and a growing heap cuts one short. So a block is moved to hold its
 * watched cycle, and takes in any gap beside it. */
static void place_blocks(block *blocks, const sl_watch *watches, size_t first, size_t end)
{
    block *last = NULL;
    for (size_t at = first, next = first; at < end; at++) {
        if (at > first && watches[at].odds != watches[at - 1].odds)
            next = at;
        if (!watches[at].is_watched)
            continue;
        size_t length = sl_lesser_of(watches[at].odds, end - first);
        size_t covered = last ? last->end : first;
        next = sl_lesser_of(sl_greater_of(sl_lesser_of(next, at) + length, at + 1), end);
        last = &blocks[at];
        *last = (block){.first = sl_lesser_of(covered, next - length), .end = next};
    }
    if (last)
        last->end = end;
}

sl_watched_cycles sl_watched_cycles_new(const sl_recording *recording)
{
    const sl_watch *watches = recording->watches.items;
    size_t count = recording->watches.count;
    sl_watched_cycles cycles = {recording, map_watches(recording), SL_VECTOR_OF(block)};
    sl_reach(&cycles.blocks, count);
    block *blocks = cycles.blocks.items;
    /* A cycle that was watched for certain stands for itself, and no other does for it. */
    for (size_t first = 0, end = 0; first < count; first = ++end) {
        while (end < count && watches[end].odds > 1)
            end++;
        place_blocks(blocks, watches, first, end);
    }
    for (size_t at = 0, watched = 0; at <= count; at++) {
        for (size_t covered = blocks[at].first; covered < blocks[at].end; covered++)
            blocks[at].objects += watches[covered].objects;
        if (at > 0 && blocks[at].end == 0)
            blocks[at] = blocks[at - 1];
        blocks[at].number = 1 + watched % NUMBERS_MAX;
        watched += at < count && watches[at].is_watched;
    }
    return cycles;
}

void sl_watched_cycles_free(sl_watched_cycles *cycles)
{
    free(cycles->watch_of);
    sl_vector_free(&cycles->blocks);
}

static const sl_origin_weight *weight_of(const sl_watched_cycles *cycles, const sl_cost *cost)
{
    return sl_weight_of(cycles->recording, sl_origin_index(cycles->recording, cost));
}

static const block *block_of(const sl_watched_cycles *cycles, const sl_cost *cost)
{
    size_t met =
        sl_lesser_of((size_t)cost->first_collection, cycles->recording->collections.count + 1);
    return sl_vector_at(&cycles->blocks, cycles->watch_of[met]);
}

uint32_t sl_watched_cycles_number(const sl_watched_cycles *cycles, const sl_cost *cost)
{
    if (!cost->origin || cycles->recording->watches.count == 0 ||
        weight_of(cycles, cost)->odds <= cycles->recording->interval)
        return 0;
    /* Before the first piece, each collection is taken to end a cycle. */
    if (cost->first_collection <= 0)
        return NUMBERS_MAX + 1 + (uint32_t)(-cost->first_collection % NUMBERS_MAX);
    return block_of(cycles, cost)->number;
}

/* Moves a cost to objects that were made in another watch, and are of the same age. What befalls
 * objects older than their block is long, such as a late major GC, keeps its own time. */
static void move_to_watch(const sl_recording *recording, const block *own, size_t at, bool is_level,
                          sl_cost *cost)
{
    const sl_watch *watches = recording->watches.items;
    size_t before = at ? watches[at - 1].collections : 0;
    size_t born = sl_greater_of(watches[at].collections, before + 1);
    size_t until = born + cost->age;
    if (cost->age > own->end - own->first) {
        until = sl_greater_of(born, (size_t)cost->first_collection + cost->age);
        before = until - 1;
    } else {
        before += cost->age;
    }
    size_t last = recording->collections.count + !is_level;
    cost->first_collection = (int64_t)sl_lesser_of(born, last);
    cost->time.to_ns = sl_collection_ns(recording, sl_lesser_of(until, last));
    cost->time.from_ns = is_level
                             ? cost->time.to_ns
                             : sl_lesser_of(sl_collection_ns(recording, before), cost->time.to_ns);
}

/* Each cycle gets whole parts of the weight, so that births and deaths still cancel exactly. */
void sl_watched_cycles_spread(const sl_watched_cycles *cycles, const sl_cost *cost, bool is_level,
                              const sl_cost_reader *reader)
{
    const block *own = cost->cycle && cost->first_collection > 0 ? block_of(cycles, cost) : NULL;
    double weight = own ? weight_of(cycles, cost)->weight : 0;
    if (!own || weight <= 0 || own->objects <= 0) {
        reader->take(reader, cost);
        return;
    }
    const sl_watch *watches = cycles->recording->watches.items;
    double objects = 0;
    double given = 0;
    for (size_t at = own->first; at < own->end; at++) {
        objects += watches[at].objects;
        double reached =
            round(weight * SL_WEIGHT_PARTS * (objects / own->objects)) / SL_WEIGHT_PARTS;
        double share = reached - given;
        given = reached;
        sl_cost part = *cost;
        part.amount =
            (sl_amount){cost->amount.size / weight * share, cost->amount.count / weight * share};
        part.basis = cost->basis / weight * share;
        part.steps = cost->steps * share;
        move_to_watch(cycles->recording, own, at, is_level, &part);
        if (share > 0)
            reader->take(reader, &part);
    }
}
