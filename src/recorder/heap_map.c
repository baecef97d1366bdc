#include "recorder/heap_map.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/recorder.h"

typedef struct {
    uint64_t address;
    uint32_t slot_size;
    uint32_t slot_count;
} page_key;

/* A page that leaves the heap keeps its id, and so its row if it comes back. */
typedef struct {
    page_key key;
    uint32_t *slots; /* as in the last frame, or NULL if it was not in that */
    uint64_t frame;
} page;

enum {
    /* A shorter run costs more than listing its slots. */
    RUN_MIN = 3,
    THINNING_MAX = 40,
};

sl_heap_map_writer sl_heap_map_new(uint64_t budget)
{
    return (sl_heap_map_writer){.looks = SL_TABLE_OF(sl_look, sl_look),
                                .pages = SL_TABLE_OF(page, page_key),
                                .frame = 1,
                                .budget = budget};
}

static void forget_pages_before(sl_heap_map_writer *map, uint64_t frame)
{
    SL_FOR_EACH (page, known, &map->pages.entries) {
        if (known->slots && known->frame < frame) {
            map->slots_held -= known->key.slot_count;
            free(known->slots);
            known->slots = NULL;
        }
    }
}

void sl_heap_map_free(sl_heap_map_writer *map)
{
    forget_pages_before(map, UINT64_MAX);
    sl_table_free(&map->pages);
    sl_table_free(&map->looks);
}

size_t sl_heap_map_bytes(const sl_heap_map_writer *map)
{
    return map->slots_held * sizeof(uint32_t);
}

static void emit(sl_recorder *recorder, sl_tag tag)
{
    uint64_t size_before = recorder->sink.size;
    sl_recorder_emit(recorder, tag);
    recorder->heap_map.spent += recorder->sink.size - size_before;
}

/*  | class name | type name | flags | */
uint32_t sl_look_intern(sl_recorder *recorder, const sl_look *look)
{
    if (!SL_ENTER_IF(recorder, look && sl_knows_name(recorder, look->class_name) &&
                                   sl_knows_name(recorder, look->type) &&
                                   look->flags <= (SL_LOOK_OLD | SL_LOOK_PINNED)))
        return 0;
    sl_table *looks = &recorder->heap_map.looks;
    uint32_t count_before = looks->count;
    uint32_t id = sl_table_intern(looks, look);
    if (sl_recorder_check(recorder, id ? 0 : ENOMEM) && id > count_before) {
        sl_record_number(&recorder->record, look->class_name);
        sl_record_number(&recorder->record, look->type);
        sl_record_number(&recorder->record, look->flags);
        emit(recorder, SL_TAG_LOOK);
    }
    sl_recorder_leave(recorder);
    return id << 1;
}

/* Each time that half of what was left is spent, frames come a quarter as often. So every step
 * lasts twice as long as the one before, and the budget holds for a run of any length. */
static void thin_if_due(sl_recorder *recorder)
{
    sl_heap_map_writer *map = &recorder->heap_map;
    unsigned before = map->thinning;
    while (map->thinning < THINNING_MAX &&
           map->spent >= map->budget - (map->budget >> (map->thinning / 2 + 1)))
        map->thinning += 2;
    if (map->thinning == before)
        return;
    char text[192] =
        "the heap map has spent its budget, and has no later frames; raise --heap-map-budget";
    if (map->thinning < THINNING_MAX)
        snprintf(text, sizeof text,
                 "to fit its budget, the heap map was thinned, in the end to one GC in %" PRIu64
                 "; raise --heap-map-budget",
                 UINT64_C(1) << map->thinning);
    sl_recorder_warn(recorder, "heap map", text);
}

bool sl_heap_map_wants(sl_recorder *recorder, uint64_t collection)
{
    if (!sl_recorder_enter(recorder))
        return false;
    sl_heap_map_writer *map = &recorder->heap_map;
    if (recorder->rotation.number && !map->last_wanted) {
        sl_recorder_warn(recorder, "heap map", "a recording that is rotated can have no heap map");
        map->last_wanted = UINT64_MAX;
    } else if (collection != map->last_wanted && !recorder->rotation.number) {
        thin_if_due(recorder);
        if ((collection - map->last_wanted) >> map->thinning)
            map->last_wanted = collection;
    }
    bool is_wanted = collection == map->last_wanted;
    sl_recorder_leave(recorder);
    return is_wanted;
}

typedef struct {
    sl_run_kind kind;
    uint32_t count;
} run;

static bool continues(sl_run_kind kind, uint32_t before, uint32_t now, uint32_t first)
{
    if (kind == SL_RUN_FILL)
        return now == first;
    return now == (kind == SL_RUN_DIED && before ? before | SL_SLOT_DEAD : before);
}

/* Most slots that change start no run, and this tells so without a branch. */
static bool starts_a_run(const uint32_t *before, const uint32_t *now)
{
    uint32_t changed = (before[0] ^ now[0]) | (before[1] ^ now[1]) | (before[2] ^ now[2]);
    return (changed <= SL_SLOT_DEAD) | (((now[0] ^ now[1]) | (now[0] ^ now[2])) == 0);
}

/* The longest run that starts here, looking no further than `limit` slots. */
static run best_run(const uint32_t *before, const uint32_t *now, uint32_t limit)
{
    run best = {SL_RUN_SAME, 0};
    for (sl_run_kind kind = SL_RUN_SAME; kind < SL_RUN_LIST; kind++) {
        uint32_t count = 0;
        while (count < limit && continues(kind, before[count], now[count], now[0]))
            count++;
        if (count > best.count)
            best = (run){kind, count};
    }
    return best;
}

static void encode_run(sl_record *record, run found, const uint32_t *now)
{
    if (found.count == 0)
        return;
    sl_record_number(record, (uint64_t)found.count << SL_RUN_KIND_BITS | found.kind);
    uint32_t values = found.kind == SL_RUN_LIST ? found.count : found.kind == SL_RUN_FILL;
    for (uint32_t i = 0; i < values; i++)
        sl_record_number(record, now[i]);
}

static void encode_slots(sl_record *record, const uint32_t *before, const uint32_t *now,
                         uint32_t count)
{
    uint32_t listed = 0;
    for (uint32_t at = 0; at < count;) {
        run found = {SL_RUN_LIST, 0};
        if (count - at >= RUN_MIN && starts_a_run(before + at, now + at))
            found = best_run(before + at, now + at, count - at);
        if (found.count < RUN_MIN) {
            listed++;
            at++;
            continue;
        }
        encode_run(record, (run){SL_RUN_LIST, listed}, now + at - listed);
        encode_run(record, found, now + at);
        at += found.count;
        listed = 0;
    }
    encode_run(record, (run){SL_RUN_LIST, listed}, now + count - listed);
}

/*  | page id | slot size | slot count | runs ... | */
static bool write_page(sl_recorder *recorder, const page_key *key, const uint32_t *slots)
{
    sl_heap_map_writer *map = &recorder->heap_map;
    uint32_t id = sl_table_intern(&map->pages, key);
    page *known = id ? sl_table_entry(&map->pages, id) : NULL;
    if (known && !known->slots) {
        known->slots = calloc(key->slot_count, sizeof *slots);
        map->slots_held += key->slot_count;
    }
    if (!known || !known->slots)
        return false;
    sl_record_number(&recorder->record, id);
    sl_record_number(&recorder->record, key->slot_size);
    sl_record_number(&recorder->record, key->slot_count);
    encode_slots(&recorder->record, known->slots, slots, key->slot_count);
    emit(recorder, SL_TAG_PAGE);
    memcpy(known->slots, slots, key->slot_count * sizeof *slots);
    known->frame = map->frame;
    return true;
}

static bool are_valid(const sl_heap_map_writer *map, const uint32_t *slots, uint32_t count)
{
    if (!slots || count == 0 || count > SL_PAGE_SLOTS_MAX)
        return false;
    bool are_known = true;
    for (uint32_t i = 0; i < count; i++)
        are_known &= slots[i] != SL_SLOT_DEAD && slots[i] >> 1 <= map->looks.count;
    return are_known;
}

sl_status sl_heap_map_add_page(sl_recorder *recorder, uintptr_t address, uint32_t slot_size,
                               const uint32_t *slots, uint32_t slot_count)
{
    if (!SL_ENTER_IF(recorder, slot_size && are_valid(&recorder->heap_map, slots, slot_count)))
        return sl_recorder_refusal(recorder);
    bool is_written = write_page(recorder, &(page_key){address, slot_size, slot_count}, slots);
    sl_recorder_check(recorder, is_written ? 0 : ENOMEM);
    return sl_recorder_leave(recorder);
}

/*  | the runtime's number for the collection | phase |    It commits the pages before it. */
sl_status sl_heap_map_end_frame(sl_recorder *recorder, uint64_t collection, sl_phase phase)
{
    if (!SL_ENTER_IF(recorder, phase <= SL_PHASE_SWEEP_END))
        return sl_recorder_refusal(recorder);
    sl_record_number(&recorder->record, collection);
    sl_record_number(&recorder->record, phase);
    emit(recorder, SL_TAG_HEAP_FRAME);
    forget_pages_before(&recorder->heap_map, recorder->heap_map.frame++);
    return sl_recorder_leave(recorder);
}
