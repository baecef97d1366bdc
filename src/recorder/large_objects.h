/* The entries of the largest objects. They are sized in every epoch, since in a big heap their
 * turn would come only every few seconds. Calls need the recorder's lock. */
#ifndef SL_RECORDER_LARGE_OBJECTS_H
#define SL_RECORDER_LARGE_OBJECTS_H

#include "recorder/state.h"

enum {
    SL_LARGE_OBJECT_BYTES = 32768,
};

/* Lists an entry if it is large and there is room. */
static inline void sl_large_objects_offer(sl_large_objects *large, sl_tracked *entry,
                                          sl_generation generation)
{
    if (SL_UNLIKELY(entry->bytes >= SL_LARGE_OBJECT_BYTES) && large->count < SL_LARGE_OBJECTS_MAX)
        large->items[large->count++] = (sl_large_object){entry, generation};
}

/* Forgets the entries of a generation and the younger ones, which are about to move. */
static inline void sl_large_objects_forget(sl_large_objects *large, sl_generation oldest)
{
    size_t kept = 0;
    for (size_t i = 0; i < large->count; i++) {
        if (large->items[i].generation > oldest)
            large->items[kept++] = large->items[i];
    }
    large->count = kept;
}

#endif
