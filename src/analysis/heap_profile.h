/* Where the memory of any number of recordings is: how full their heaps' pages are, and what their
 * resident memory is made of over time. */
#ifndef SL_ANALYSIS_HEAP_PROFILE_H
#define SL_ANALYSIS_HEAP_PROFILE_H

#include "reader/recording.h"

typedef struct {
    sl_occupancy pages; /* in a total, its slot size is 0 */
    double bytes;
    double survivor_bytes;
    double sparse_bytes;
    /* The pages that would be left empty if the survivors were packed, and are not empty now. */
    double compactable_pages;
    double compactable_bytes;
} sl_heap_row;

/* In the order in which they are fitted into resident memory. */
typedef enum {
    SL_PART_SLOTS,
    SL_PART_PROFILER,
    SL_PART_OWNED,
    SL_PART_MALLOC_FREE,
    SL_PART_REST,
    SL_MEMORY_PARTS,
} sl_memory_part;

/* The parts add up to `resident_bytes`. One that is unknown is NAN, and is within the rest. */
typedef struct {
    uint64_t wall_ns;
    double resident_bytes;
    double parts[SL_MEMORY_PARTS];
} sl_memory_split;

typedef struct {
    uint32_t pid;
    bool has_survey;
    uint64_t survey_ns;
    uint64_t survey_collection;
    sl_vector splits; /* sl_memory_split */
} sl_heap_history;

typedef struct {
    sl_vector rows; /* sl_heap_row; the smallest slots first, once finished */
    sl_heap_row total;
    sl_vector histories; /* sl_heap_history; the most resident at its end first, once finished */
} sl_heap_profile;

sl_heap_profile sl_heap_profile_new(void);

/* The range, on the recording's clock, narrows only the history of resident memory. */
void sl_heap_profile_add(sl_heap_profile *heap, const sl_recording *recording, sl_range range);
void sl_heap_profile_finish(sl_heap_profile *heap);
void sl_heap_profile_free(sl_heap_profile *heap);

#endif
