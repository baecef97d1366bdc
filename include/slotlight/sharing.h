/* Optional: why a forked child's pages were copied, for `--view sharing`.
 *
 * The recorder takes a sample of the pages that the child inherited, and a hash of each word on
 * them. From then on `sl_recorder_checkpoint` looks for the words that change. The adapter tells it
 * once which objects lie there, and then which of those die. A process has one such sample. */
#ifndef SLOTLIGHT_SHARING_H
#define SLOTLIGHT_SHARING_H

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the first word of a slot means. It must be 0 in a free one, and the second word must be the
 * object's class. */
typedef struct {
    uint64_t age_bits; /* at most two, which the collector sets as an object ages */

    /* Whether the object is one that inline caches point to. Any thread may call it. Or NULL. */
    bool (*is_cache)(uint64_t first_word);
} sl_slot_header;

/* Takes the sample, and takes over what the parent's recorder knows of its objects. Call it in the
 * child, before closing that recorder. */
sl_status sl_sharing_inherit(sl_recorder *inherited, const sl_slot_header *header);

/* Gives the sample to the child's own recorder. All that was copied in between is the profiler's.
 * Returns false if there is no sample, as where /proc has no `pagemap`. */
bool sl_sharing_begin(sl_recorder *recorder);

typedef enum {
    SL_SHARING_PROGRAM = 0,  /* the program has run since the last look */
    SL_SHARING_PROFILER = 1, /* only the profiler has, as in a collection of its own */
    SL_SHARING_LAST = 2,     /* the program has, and what is copied from now on does not count */
    SL_SHARING_MOVED = 3,    /* the latest cycle has moved objects, and rewritten references */
} sl_sharing_moment;

/* Looks at the sample now. */
sl_status sl_sharing_look(sl_recorder *recorder, sl_sharing_moment moment);

/* ---- The objects ---- */

/* Returns an object's class, or 0 for a free slot. It sets `*fate` if the object is known to be old
 * or dead. It may create a name. */
typedef sl_name_id sl_identifier(uintptr_t object, sl_fate *fate);

/* Calls the next two functions for the whole heap. */
typedef void sl_heap_walker(sl_recorder *recorder);

/* Learns which objects lie on the sample. Call it once, no later than the end of the child's first
 * marking. It takes about as long as the walk. */
sl_status sl_sharing_identify(sl_recorder *recorder, sl_heap_walker *walk, sl_identifier *identify);

sl_status sl_sharing_add_slots(sl_recorder *recorder, uintptr_t address, uint32_t slot_size,
                               uint32_t slot_count);

/* Memory that an object has outside its slot. With the object 0, it is the collector's own. */
sl_status sl_sharing_add_buffer(sl_recorder *recorder, uintptr_t object, uintptr_t address,
                                uint64_t size);

/* Asks the judge about the inherited objects in a range of slots, at the end of a marking, so that
 * what takes a dead one's place is not taken for a write to it. */
sl_status sl_sharing_judge(sl_recorder *recorder, uintptr_t start, uintptr_t end, sl_judge *judge);

/* Writes what is known now, if it has changed. Checkpoints and the recording's end do so too. */
sl_status sl_sharing_write(sl_recorder *recorder);

#ifdef __cplusplus
}
#endif

#endif
