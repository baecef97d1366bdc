/* The objects and buffers that lie on the sample of inherited pages, with their classes, and the
 * stacks that the parent's recorder has for them. It needs the recorder's lock. */
#ifndef SL_RECORDER_PAGE_OWNERS_H
#define SL_RECORDER_PAGE_OWNERS_H

#include "recorder/page_sample.h"
#include "recorder/state.h"

typedef struct {
    sl_name_id class_name; /* 0 for a free slot, and for the collector's own memory */
    sl_stack_id stack;     /* the parent's */
    uint32_t odds;         /* of the parent's tracking it, or 0 if it did not */
} sl_page_owner;

/* The part of one slot or buffer that is on one page. */
typedef struct {
    uint64_t first : SL_SAMPLE_WORD_BITS;
    uint64_t words : 14;
    uint64_t owner : 24;
    uint64_t has_start : 1;
    uint64_t is_old : 1; /* or known in another way to be from before the fork */
    uint64_t is_dead : 1;
} sl_extent;

typedef struct {
    uint32_t first;
    uint32_t count;
    bool are_slots;
} sl_page_extents;

typedef struct {
    sl_page_sample *sample;
    sl_table owners;         /* sl_page_owner */
    sl_vector extents;       /* sl_extent, each page's together and in order */
    sl_vector pages;         /* sl_page_extents, for each of the sample's; empty until identified */
    sl_vector far_objects;   /* those that start outside their extent, by address */
    sl_identifier *identify; /* set during the walk */
    bool is_last;            /* so only copied pages matter */
    bool is_whole;           /* memory has not run out */
} sl_page_owners;

sl_page_owners sl_page_owners_new(sl_page_sample *sample);
void sl_page_owners_free(sl_page_owners *all);

/* The steps of identifying, in their order. */
void sl_page_owners_begin(sl_page_owners *all, sl_identifier *identify, bool is_last);
void sl_page_owners_add_slots(sl_page_owners *all, uintptr_t address, uint32_t slot_size,
                              uint32_t slot_count);
void sl_page_owners_add_buffer(sl_page_owners *all, uintptr_t object, uintptr_t address,
                               uint64_t size);
void sl_page_owners_end(sl_page_owners *all);

/* What the parent's recorder had. */
typedef struct {
    sl_tracked_list old;
    sl_tracked_list young;
    sl_vector lanes; /* sl_lane_cursor, at the first entry of each */
    sl_table origins;
    uint32_t interval;
} sl_inherited_objects;

/* Gives the owners their stacks. */
void sl_page_owners_add_stacks(sl_page_owners *all, const sl_inherited_objects *inherited);

/* Marks the dead among the objects in a range of slots. An old object that has been written to is
 * left as it is, since that write came first. */
void sl_page_owners_judge(sl_page_owners *all, uintptr_t start, uintptr_t end, sl_judge *judge);

static inline const sl_page_owner *sl_owner_of(const sl_page_owners *all, const sl_extent *extent)
{
    return sl_table_entry(&all->owners, extent->owner);
}

#endif
