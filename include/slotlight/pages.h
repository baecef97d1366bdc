/* Optional: the heap's pages, for `--view fragmentation`, `--view memory` and `slotlight heapmap`.
 */
#ifndef SLOTLIGHT_PAGES_H
#define SLOTLIGHT_PAGES_H

#include "timeline.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Fragmentation ---- */

/* A survey counts the survivors on each page, directly after `sl_recorder_collect`, and finds the
 * tracked ones on nearly empty pages. One thread at a time. Unless `is_needed`, this returns false
 * while earlier surveys have had their share of the run's time. */
bool sl_survey_begin(sl_recorder *recorder, bool is_needed);
sl_status sl_survey_add_page(sl_recorder *recorder, uintptr_t address, uint32_t slot_size,
                             uint32_t slot_count, uint32_t survivors);
/* Counts the tracked survivors that have no write barrier, and so can't be left out of a minor
 * collection. It is optional. The callback must not call the recorder. */
sl_status sl_survey_add_unprotected(sl_recorder *recorder,
                                    bool (*is_unprotected)(uintptr_t object));
sl_status sl_survey_end(sl_recorder *recorder, uint64_t collection);

/* Notes what resident memory is made of, given the size of the runtime's own heap. Call it directly
 * after `sl_recorder_collect`, while the dead still have their memory. Asking malloc can be slow,
 * so `is_needed` is as for a survey. */
sl_status sl_recorder_note_memory(sl_recorder *recorder, uint64_t heap_bytes, bool is_needed);

/* ---- What resident memory is made of ---- */

#define SL_BIG_BUFFER_BYTES 262144

/* What the runtime knows of its own memory, in bytes. It takes in objects of any age. */
typedef struct {
    uint64_t heap;        /* its pages, which must not come from malloc */
    uint64_t live;        /* the part of those that objects fill */
    uint64_t buffers;     /* what objects have from malloc, without the big ones */
    uint64_t big_buffers; /* of SL_BIG_BUFFER_BYTES or more; read only if `is_whole` */
    uint64_t code;        /* compiled code, from malloc */
    uint64_t jit_data;    /* what a JIT has from malloc */

    /* What sampled blocks show to be in use and not resident, or 0. */
    uint64_t untouched; /* of the runtime and its objects */
    uint64_t untouched_native;

    bool is_whole; /* or else it is scaled up from a part of the heap */
    bool is_first; /* recording has just begun, and not by a fork */
    bool is_last;  /* the program has ended, and the runtime has yet to shut down */
} sl_heap_census;

/* A breakdown adds what the kernel and malloc know to a census, which is taken between these two
 * calls, on one thread at a time. Unless `is_needed`, this returns false while none is due. */
bool sl_breakdown_begin(sl_recorder *recorder, bool is_needed);
sl_status sl_breakdown_end(sl_recorder *recorder, const sl_heap_census *census);

/* ---- The heap map ---- */

/* What a used slot looks like. */
typedef struct {
    sl_name_id class_name;
    sl_name_id type;
    uint32_t flags;
} sl_look;

/* These values are stored in recordings. */
enum {
    SL_LOOK_OLD = 1,
    SL_LOOK_PINNED = 2,

    /* A slot is 0 if it is free, or else its look's value, plus this if it was found dead. */
    SL_SLOT_DEAD = 1,
    SL_PAGE_SLOTS_MAX = 2048,
};

uint32_t sl_look_intern(sl_recorder *recorder, const sl_look *look);

/* Whether to give the frames of the collection with this number. As the frames' budget fills, ever
 * fewer collections are wanted, and the recording warns of that. */
bool sl_heap_map_wants(sl_recorder *recorder, uint64_t collection);

/* Adds a page to the frame that the next `sl_heap_map_end_frame` ends. One thread at a time. */
sl_status sl_heap_map_add_page(sl_recorder *recorder, uintptr_t address, uint32_t slot_size,
                               const uint32_t *slots, uint32_t slot_count);
sl_status sl_heap_map_end_frame(sl_recorder *recorder, uint64_t collection, sl_phase phase);

#ifdef __cplusplus
}
#endif

#endif
