/* Writes the heap map: each page's slots, as changes from the last frame. Calls need the recorder's
 * lock. */
#ifndef SL_RECORDER_HEAP_MAP_H
#define SL_RECORDER_HEAP_MAP_H

#include "recorder/state.h"

sl_heap_map_writer sl_heap_map_new(uint64_t budget);
void sl_heap_map_free(sl_heap_map_writer *map);

/* Returns the memory that the last frame's copy takes. */
size_t sl_heap_map_bytes(const sl_heap_map_writer *map);

#endif
