#include "recorder/page_occupancy.h"

#include <errno.h>
#include <stdlib.h>

#include "recorder/recorder.h"
#include "recorder/tally.h"

typedef struct {
    uint32_t slot_size;
    uint64_t pages;
    uint64_t slots;
    uint64_t survivors;
    uint64_t empty_pages;
    uint64_t sparse_pages;
    uint64_t stragglers;
} size_sums;

typedef struct {
    uintptr_t start;
    uint32_t bytes;
    uint32_t survivors;
} sparse_page;

enum {
    SIZES_MAX = 128,
};

sl_page_sums sl_page_sums_new(void)
{
    return (sl_page_sums){.sizes = SL_TABLE_OF(size_sums, uint32_t),
                          .sparse_pages = SL_VECTOR_OF(sparse_page)};
}

void sl_page_sums_free(sl_page_sums *all)
{
    sl_table_free(&all->sizes);
    sl_vector_free(&all->sparse_pages);
}

bool sl_survey_begin(sl_recorder *recorder, bool is_needed)
{
    if (!sl_recorder_enter(recorder))
        return false;
    bool begins = is_needed || sl_recorder_can_afford(recorder, recorder->pages.spent_ns);
    recorder->pages.start_ns = sl_os_monotonic_ns();
    sl_recorder_leave(recorder);
    return begins;
}

static bool add_page(sl_page_sums *all, uint32_t slot_size, uint32_t slot_count, sparse_page page)
{
    size_sums *sums = sl_table_intern_entry(&all->sizes, &slot_size);
    if (!sums)
        return false;
    sums->pages++;
    sums->slots += slot_count;
    sums->survivors += page.survivors;
    sums->empty_pages += page.survivors == 0;
    if (page.survivors == 0 || page.survivors > slot_count / SL_SPARSE_SLOTS_PER_SURVIVOR)
        return true;
    sums->sparse_pages++;
    sums->stragglers += page.survivors;
    return sl_vector_push(&all->sparse_pages, &page);
}

sl_status sl_survey_add_page(sl_recorder *recorder, uintptr_t address, uint32_t slot_size,
                             uint32_t slot_count, uint32_t survivors)
{
    if (!SL_ENTER_IF(recorder, slot_size && slot_count && survivors <= slot_count))
        return sl_recorder_refusal(recorder);
    sparse_page page = {address, slot_size * slot_count, survivors};
    sl_recorder_check(recorder,
                      add_page(&recorder->pages, slot_size, slot_count, page) ? 0 : ENOMEM);
    return sl_recorder_leave(recorder);
}

static void tally_unprotected(sl_recorder *recorder, const sl_tracked_list *list,
                              bool (*is_unprotected)(uintptr_t object))
{
    for (size_t i = 0; i < list->count; i++) {
        const sl_tracked *entry = sl_tracked_list_at(list, i);
        sl_tally *tally = !entry->is_buffer && is_unprotected(entry->object)
                              ? sl_tally_of(recorder, entry->origin)
                              : NULL;
        if (tally) {
            tally->born_objects++;
            tally->born_bytes += entry->bytes;
        }
    }
}

sl_status sl_survey_add_unprotected(sl_recorder *recorder, bool (*is_unprotected)(uintptr_t object))
{
    if (!SL_ENTER_IF(recorder,
                     is_unprotected && recorder->pages.start_ns && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    tally_unprotected(recorder, &recorder->survivors.old, is_unprotected);
    tally_unprotected(recorder, &recorder->survivors.young, is_unprotected);
    sl_tally_flush_as(recorder, SL_TAG_UNPROTECTED, 0);
    return sl_recorder_leave(recorder);
}

/* It orders pages, and finds the one that holds an address. */
static int compare_with_page(const void *address_or_page, const void *other)
{
    uintptr_t address = *(const uintptr_t *)address_or_page;
    const sparse_page *page = other;
    return address < page->start ? -1 : address - page->start >= page->bytes;
}

/* Each is charged an equal part of its page. */
static void tally_stragglers(sl_recorder *recorder, const sl_tracked_list *list)
{
    const sl_vector *pages = &recorder->pages.sparse_pages;
    for (size_t i = 0; pages->count > 0 && i < list->count; i++) {
        const sl_tracked *entry = sl_tracked_list_at(list, i);
        const sparse_page *page =
            bsearch(&entry->object, pages->items, pages->count, sizeof *page, compare_with_page);
        sl_tally *tally = page && !entry->is_buffer ? sl_tally_of(recorder, entry->origin) : NULL;
        if (tally) {
            tally->born_objects++;
            tally->born_bytes += page->bytes / page->survivors;
        }
    }
}

/*  | wall time | collection | slot size | pages | slots | survivors | empty | sparse | on those |
 * ... It commits the stragglers before it. */
static void emit_survey(sl_recorder *recorder, uint64_t collection)
{
    const sl_page_sums *all = &recorder->pages;
    sl_record_number(&recorder->record, all->start_ns - recorder->start_ns);
    sl_record_number(&recorder->record, collection);
    for (uint32_t id = 1; id <= all->sizes.count && id <= SIZES_MAX; id++) {
        const size_sums *sums = sl_table_entry(&all->sizes, id);
        const uint64_t fields[] = {sums->slot_size, sums->pages,       sums->slots,
                                   sums->survivors, sums->empty_pages, sums->sparse_pages,
                                   sums->stragglers};
        for (size_t i = 0; i < SL_COUNT_OF(fields); i++)
            sl_record_number(&recorder->record, fields[i]);
    }
    sl_recorder_emit(recorder, SL_TAG_SURVEY);
}

sl_status sl_survey_end(sl_recorder *recorder, uint64_t collection)
{
    if (!SL_ENTER_IF(recorder, recorder->pages.start_ns && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    sl_page_sums *all = &recorder->pages;
    sl_vector_sort(&all->sparse_pages, compare_with_page);
    tally_stragglers(recorder, &recorder->survivors.old);
    tally_stragglers(recorder, &recorder->survivors.young);
    sl_tally_flush_as(recorder, SL_TAG_STRAGGLERS, 0);
    emit_survey(recorder, collection);
    sl_page_sums_free(all);
    all->spent_ns += sl_os_monotonic_ns() - all->start_ns;
    return sl_recorder_leave(recorder);
}
