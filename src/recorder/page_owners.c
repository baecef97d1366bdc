#include "recorder/page_owners.h"

#include "base/hash.h"
#include "recorder/lane.h"

enum {
    WORD = sizeof(uint64_t),
    FILTER_BITS = 20,
    /* glibc maps a block of this size by itself, and puts it this far into its first page. */
    MAPPED_BLOCK_BYTES = 128 * 1024,
    MAPPED_BLOCK_OFFSET = 16,
};

typedef struct {
    uintptr_t object;
    uint32_t extent;
} far_object;

sl_page_owners sl_page_owners_new(sl_page_sample *sample)
{
    return (sl_page_owners){sample,
                            SL_TABLE_OF(sl_page_owner, sl_page_owner),
                            SL_VECTOR_OF(sl_extent),
                            SL_VECTOR_OF(sl_page_extents),
                            SL_VECTOR_OF(far_object),
                            .is_whole = true};
}

void sl_page_owners_free(sl_page_owners *all)
{
    sl_table_free(&all->owners);
    sl_vector_free(&all->extents);
    sl_vector_free(&all->pages);
    sl_vector_free(&all->far_objects);
}

/* ---- The walk ---- */

void sl_page_owners_begin(sl_page_owners *all, sl_identifier *identify, bool is_last)
{
    all->identify = identify;
    all->is_last = is_last;
    all->is_whole = sl_vector_extend(&all->pages, all->sample->count) != NULL;
}

static bool matters(const sl_page_owners *all, uint32_t page)
{
    return all->is_whole && (!all->is_last || all->sample->pages[page].state == SL_PAGE_COPIED);
}

static void set_owner(sl_page_owners *all, sl_extent *extent, sl_page_owner owner)
{
    uint32_t id = sl_table_intern(&all->owners, &owner);
    all->is_whole &= id != 0;
    extent->owner = id & 0xffffff;
}

static sl_extent *add_extent(sl_page_owners *all, uint32_t page, uintptr_t object, uintptr_t start,
                             uintptr_t end)
{
    const sl_page_sample *sample = all->sample;
    uintptr_t base = sample->pages[page].address;
    uint64_t first = (sl_greater_of(start, base) - base) / WORD;
    uint64_t last = (sl_lesser_of(end - base, sample->page_size) + WORD - 1) / WORD;
    sl_fate fate = SL_FATE_YOUNG;
    sl_name_id class_name = object ? all->identify(object, &fate) : 0;
    sl_extent extent = {.first = ((uint64_t)page * sample->page_words + first) & 0xfffff,
                        .words = (last - first) & 0x3fff,
                        .has_start = start >= base,
                        .is_old = fate == SL_FATE_OLD,
                        .is_dead = fate == SL_FATE_DEAD};
    set_owner(all, &extent, (sl_page_owner){.class_name = class_name});
    if (class_name && (object != start || start < base))
        all->is_whole &=
            sl_vector_push(&all->far_objects,
                           &(far_object){object, (uint32_t)all->extents.count}) != NULL;
    sl_extent *added = sl_vector_push(&all->extents, &extent);
    all->is_whole &= added != NULL;
    ((sl_page_extents *)all->pages.items)[page].count++;
    return added;
}

void sl_page_owners_add_slots(sl_page_owners *all, uintptr_t address, uint32_t slot_size,
                              uint32_t slot_count)
{
    const sl_page_sample *sample = all->sample;
    uintptr_t end = address + (uintptr_t)slot_size * slot_count;
    for (uint32_t page = sl_page_sample_find(sample, address);
         page < sample->count && sample->pages[page].address < end; page++) {
        if (!matters(all, page))
            continue;
        uintptr_t base = sample->pages[page].address;
        uintptr_t slot = base > address ? base - (base - address) % slot_size : address;
        for (; slot < end && slot < base + sample->page_size; slot += slot_size)
            add_extent(all, page, slot, slot, slot + slot_size);
        ((sl_page_extents *)all->pages.items)[page].are_slots = true;
    }
}

/* A block with a mapping of its own can't lie in memory that was free at the fork. */
void sl_page_owners_add_buffer(sl_page_owners *all, uintptr_t object, uintptr_t address,
                               uint64_t size)
{
    const sl_page_sample *sample = all->sample;
    for (uint32_t page = sl_page_sample_find(sample, address);
         page < sample->count && sample->pages[page].address < address + size; page++) {
        sl_extent *extent =
            matters(all, page) ? add_extent(all, page, object, address, address + size) : NULL;
        if (extent && size >= MAPPED_BLOCK_BYTES &&
            address % sample->page_size == MAPPED_BLOCK_OFFSET)
            extent->is_old = true;
    }
}

static int compare_far_objects(const void *left, const void *right)
{
    return sl_ascending(((const far_object *)left)->object, ((const far_object *)right)->object);
}

/* Puts each page's extents together, in the order in which they came. */
static void group_by_page(sl_page_owners *all, sl_extent *grouped)
{
    sl_page_extents *pages = all->pages.items;
    uint32_t first = 0;
    SL_FOR_EACH (sl_page_extents, page, &all->pages) {
        page->first = first;
        first += page->count;
        page->count = 0;
    }
    far_object *far = all->far_objects.items;
    size_t next_far = 0;
    for (uint32_t i = 0; i < all->extents.count; i++) {
        const sl_extent *extent = sl_vector_at(&all->extents, i);
        sl_page_extents *page = &pages[extent->first / all->sample->page_words];
        uint32_t place = page->first + page->count++;
        grouped[place] = *extent;
        if (next_far < all->far_objects.count && far[next_far].extent == i)
            far[next_far++].extent = place;
    }
}

void sl_page_owners_end(sl_page_owners *all)
{
    all->identify = NULL;
    sl_vector grouped = SL_VECTOR_OF(sl_extent);
    if (all->extents.count > 0)
        all->is_whole = all->is_whole && sl_vector_extend(&grouped, all->extents.count);
    if (!all->is_whole)
        return;
    group_by_page(all, grouped.items);
    sl_vector_free(&all->extents);
    all->extents = grouped;
    sl_vector_sort(&all->far_objects, compare_far_objects);
}

/* ---- From an object to its extents ---- */

static size_t find_far_object(const sl_page_owners *all, uintptr_t object)
{
    const far_object *far = all->far_objects.items;
    size_t low = 0;
    for (size_t high = all->far_objects.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (far[middle].object < object)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uintptr_t address_of(const sl_page_sample *sample, const sl_extent *extent)
{
    return sample->pages[extent->first / sample->page_words].address +
           (uintptr_t)(extent->first % sample->page_words) * WORD;
}

/* The slots after a page's first one are evenly spaced. */
static sl_extent *find_slot(const sl_page_owners *all, uintptr_t object)
{
    uint32_t index = sl_page_sample_find(all->sample, object);
    const sl_page_extents *page =
        index < all->pages.count ? sl_vector_at(&all->pages, index) : NULL;
    if (!page || !page->are_slots || page->count == 0)
        return NULL;
    sl_extent *extents = sl_vector_at(&all->extents, page->first);
    size_t place = 0;
    if (page->count > 1 && object >= address_of(all->sample, &extents[1]))
        place = 1 + (object - address_of(all->sample, &extents[1])) / WORD / extents[1].words;
    return place < page->count && extents[place].has_start &&
                   address_of(all->sample, &extents[place]) == object
               ? &extents[place]
               : NULL;
}

/* ---- Stacks ---- */

/* The parent may have millions of objects, so a filter has a bit for each page of slots and for
 * each far object. */
typedef struct {
    sl_page_owners *all;
    const sl_inherited_objects *inherited;
    uint64_t *filter;
} matcher;

static uint32_t filter_bit(uintptr_t address)
{
    return (uint32_t)(address * SL_HASH_MULTIPLIER >> (64 - FILTER_BITS));
}

static void add_to_filter(uint64_t *filter, uintptr_t address)
{
    filter[filter_bit(address) / 64] |= UINT64_C(1) << filter_bit(address) % 64;
}

/* A shared buffer has the stack of its first owner, and not that of its holder. */
static void give_stack(const matcher *match, sl_extent *extent, const sl_tracked *entry)
{
    sl_page_owner owner = *sl_owner_of(match->all, extent);
    const sl_origin_entry *origin = sl_table_entry(&match->inherited->origins, entry->origin);
    if (!owner.class_name || (owner.odds && !entry->is_buffer))
        return;
    owner.stack = origin->key.origin.stack;
    owner.odds = origin->key.odds ? origin->key.odds : match->inherited->interval;
    set_owner(match->all, extent, owner);
}

static void match_entry(const matcher *match, const sl_tracked *entry)
{
    sl_page_owners *all = match->all;
    uintptr_t page = entry->object & -(uintptr_t)all->sample->page_size;
    sl_extent *slot = sl_word_is_in(match->filter, filter_bit(page)) && all->is_whole
                          ? find_slot(all, entry->object)
                          : NULL;
    if (slot)
        give_stack(match, slot, entry);
    if (!sl_word_is_in(match->filter, filter_bit(entry->object)))
        return;
    const far_object *far = all->far_objects.items;
    for (size_t i = find_far_object(all, entry->object);
         all->is_whole && i < all->far_objects.count && far[i].object == entry->object; i++)
        give_stack(match, sl_vector_at(&all->extents, far[i].extent), entry);
}

static void match_all(const matcher *match)
{
    const sl_inherited_objects *inherited = match->inherited;
    for (size_t i = 0; i < inherited->old.count; i++)
        match_entry(match, sl_tracked_list_at(&inherited->old, i));
    for (size_t i = 0; i < inherited->young.count; i++)
        match_entry(match, sl_tracked_list_at(&inherited->young, i));
    SL_FOR_EACH (const sl_lane_cursor, start, &inherited->lanes) {
        sl_lane_cursor cursor = *start;
        sl_tracked *entries = NULL;
        for (uint32_t count = 0; (count = sl_lane_cursor_advance(&cursor, &entries));) {
            for (uint32_t i = 0; i < count; i++)
                match_entry(match, &entries[i]);
        }
    }
}

void sl_page_owners_add_stacks(sl_page_owners *all, const sl_inherited_objects *inherited)
{
    const size_t filter_size = (1 << FILTER_BITS) / 8;
    uint64_t *filter = all->is_whole ? sl_os_pages_allocate(filter_size) : NULL;
    all->is_whole = filter != NULL;
    if (!filter)
        return;
    for (uint32_t i = 0; i < all->pages.count; i++) {
        if (((const sl_page_extents *)all->pages.items)[i].are_slots)
            add_to_filter(filter, all->sample->pages[i].address);
    }
    SL_FOR_EACH (const far_object, far, &all->far_objects)
        add_to_filter(filter, far->object);
    match_all(&(matcher){all, inherited, filter});
    sl_os_pages_free(filter, filter_size);
}

/* ---- Deaths ---- */

static void judge_one(sl_page_owners *all, sl_extent *extent, uintptr_t object, sl_judge *judge)
{
    if (extent->is_dead || judge(object, &(uint64_t){0}) != SL_FATE_DEAD)
        return;
    uint32_t first = extent->first + (extent->has_start && extent->words > 1 ? 1U : 0U);
    if (extent->is_old &&
        sl_page_sample_count_changes(all->sample, first, extent->first + extent->words - first))
        return;
    extent->is_dead = true;
    all->sample->changes++;
}

void sl_page_owners_judge(sl_page_owners *all, uintptr_t start, uintptr_t end, sl_judge *judge)
{
    const sl_page_sample *sample = all->sample;
    for (uint32_t index = sl_page_sample_find(sample, start);
         index < all->pages.count && sample->pages[index].address < end; index++) {
        const sl_page_extents *page = sl_vector_at(&all->pages, index);
        for (uint32_t i = 0; page->are_slots && i < page->count; i++) {
            sl_extent *extent = sl_vector_at(&all->extents, page->first + i);
            uintptr_t object = address_of(sample, extent);
            if (extent->has_start && object >= start && object < end)
                judge_one(all, extent, object, judge);
        }
    }
    const far_object *far = all->far_objects.items;
    for (size_t i = find_far_object(all, start); i < all->far_objects.count && far[i].object < end;
         i++)
        judge_one(all, sl_vector_at(&all->extents, far[i].extent), far[i].object, judge);
}
