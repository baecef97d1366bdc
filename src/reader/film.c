#include "reader/film.h"

#include <stdlib.h>

#include "reader/fields.h"
#include "util/containers.h"

enum {
    /* A heap of 10 GB. A few bytes of a file can ask for a whole page. */
    SLOTS_HELD_MAX = 1 << 28,
};

sl_film sl_film_open(const sl_recording *recording)
{
    return (sl_film){.looks = SL_VECTOR_OF(sl_look),
                     .pages = SL_VECTOR_OF(sl_film_page),
                     .recording = recording,
                     .position = SL_HEADER_SIZE};
}

static void drop_pages_before(sl_film *film, size_t frame)
{
    for (size_t i = 0; i < film->pages.count; i++) {
        sl_film_page *page = sl_vector_at(&film->pages, i);
        if (page->slots && page->frame < frame) {
            film->slots_held -= page->slot_count;
            free(page->slots);
            page->slots = NULL;
        }
    }
}

void sl_film_free(sl_film *film)
{
    drop_pages_before(film, SIZE_MAX);
    sl_vector_free(&film->pages);
    sl_vector_free(&film->looks);
}

static void read_look(sl_film *film, sl_fields *record)
{
    size_t last_name = film->recording->names.count - 1;
    sl_look look = {.class_name = sl_fields_within(record, 0, last_name)};
    look.type = sl_fields_within(record, 0, last_name);
    look.flags = sl_fields_within(record, 0, UINT32_MAX);
    sl_append(&film->looks, &look);
}

static uint32_t read_slot(const sl_film *film, sl_fields *record)
{
    uint32_t slot = sl_fields_within(record, 0, film->looks.count << 1 | SL_SLOT_DEAD);
    return slot == SL_SLOT_DEAD ? 0 : slot;
}

static void read_runs(const sl_film *film, sl_fields *record, uint32_t *slots, uint32_t slot_count)
{
    for (uint32_t at = 0; at < slot_count && !record->is_invalid;) {
        uint32_t start = sl_fields_within(record, 1 << SL_RUN_KIND_BITS,
                                          ((slot_count - at + 1) << SL_RUN_KIND_BITS) - 1);
        sl_run_kind kind = start & ((1 << SL_RUN_KIND_BITS) - 1);
        uint32_t fill = kind == SL_RUN_FILL ? read_slot(film, record) : 0;
        for (uint32_t end = at + (start >> SL_RUN_KIND_BITS); at < end; at++) {
            if (kind == SL_RUN_DIED && slots[at])
                slots[at] |= SL_SLOT_DEAD;
            if (kind == SL_RUN_FILL || kind == SL_RUN_LIST)
                slots[at] = kind == SL_RUN_FILL ? fill : read_slot(film, record);
        }
    }
}

static void read_page(sl_film *film, sl_fields *record)
{
    uint32_t id = sl_fields_within(record, 1, film->pages.count + 1);
    sl_film_page given = {.slot_size = sl_fields_within(record, 1, UINT16_MAX)};
    given.slot_count = sl_fields_within(record, 1, SL_PAGE_SLOTS_MAX);
    if (record->is_invalid)
        return;
    if (id > film->pages.count)
        sl_append(&film->pages, &given);
    sl_film_page *page = sl_vector_at(&film->pages, id - 1);
    record->is_invalid = page->slot_size != given.slot_size ||
                         page->slot_count != given.slot_count || film->slots_held > SLOTS_HELD_MAX;
    if (record->is_invalid)
        return;
    if (!page->slots) {
        page->slots = sl_zeroed(page->slot_count, sizeof *page->slots);
        film->slots_held += page->slot_count;
    }
    page->frame = film->frame + 1;
    read_runs(film, record, page->slots, page->slot_count);
}

bool sl_film_advance(sl_film *film)
{
    if (film->is_damaged || film->position >= film->recording->good_size)
        return false;
    const uint8_t *bytes = film->recording->bytes.items;
    sl_fields rest = {bytes + film->position, bytes + film->recording->good_size, false};
    sl_fields record = {0};
    sl_tag tag = SL_TAG_NONE;
    while (!record.is_invalid && (tag = sl_fields_record(&rest, &record)) &&
           tag != SL_TAG_HEAP_FRAME) {
        if (tag == SL_TAG_LOOK)
            read_look(film, &record);
        else if (tag == SL_TAG_PAGE)
            read_page(film, &record);
        film->cycle += tag == SL_TAG_CYCLE;
    }
    film->position = (size_t)(rest.at - bytes);
    if (tag == SL_TAG_HEAP_FRAME) {
        film->collection = sl_fields_number(&record);
        film->phase = sl_fields_within(&record, SL_PHASE_START, SL_PHASE_SWEEP_END);
        drop_pages_before(film, ++film->frame);
    }
    film->is_damaged = record.is_invalid;
    return tag == SL_TAG_HEAP_FRAME && !film->is_damaged;
}

uint64_t sl_film_time_ns(const sl_film *film)
{
    const sl_vector *cycles = &film->recording->cycles;
    if (film->cycle == 0 || film->cycle > cycles->count)
        return 0;
    const uint64_t *phase_ns = ((const sl_cycle *)sl_vector_at(cycles, film->cycle - 1))->phase_ns;
    return phase_ns[phase_ns[film->phase] ? film->phase : SL_PHASE_START];
}

bool sl_film_advance_within(sl_film *film, sl_range range)
{
    while (sl_film_advance(film)) {
        if (sl_range_has(range, sl_film_time_ns(film)))
            return true;
    }
    return false;
}
