/* The heap of a recording's last snapshot, and what holds the objects of some origins in it. */
#ifndef SL_HEAP_GRAPH_LAST_HEAP_H
#define SL_HEAP_GRAPH_LAST_HEAP_H

#include "heap_graph/main_holder.h"
#include "reader/recording.h"

typedef struct {
    sl_graph graph;
    sl_heap_paths paths;
} sl_last_heap;

/* Returns NULL if there is no whole snapshot with allocation sites, or no room for it. */
sl_last_heap *sl_last_heap_read(const sl_recording *recording);
void sl_last_heap_free(sl_last_heap *heap);

/* Finds the main holder of the objects of the chosen origins, given a flag for each of the
 * recording's. Its path is NULL if the heap has none of them. Free it with `sl_site_holder_free`.
 */
sl_site_holder sl_holder_of_origins(sl_last_heap *heap, const bool *is_chosen);

#endif
