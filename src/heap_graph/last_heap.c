#include "heap_graph/last_heap.h"

#include "heap_graph/snapshot.h"
#include "util/containers.h"

sl_last_heap *sl_last_heap_read(const sl_recording *recording)
{
    sl_vector marks = sl_snapshots_list(recording);
    sl_last_heap *heap = sl_zeroed(1, sizeof *heap);
    heap->graph = sl_graph_new();
    bool is_read = marks.count > 0 && recording->interval > 0 &&
                   sl_snapshot_fits(recording, sl_vector_at(&marks, marks.count - 1)) &&
                   sl_snapshot_read(&heap->graph, recording, sl_vector_at(&marks, marks.count - 1),
                                    (sl_grouping){.key = SL_KEY_SITE});
    sl_vector_free(&marks);
    if (is_read) {
        heap->paths = sl_heap_paths_new(&heap->graph);
        return heap;
    }
    sl_graph_free(&heap->graph);
    free(heap);
    return NULL;
}

void sl_last_heap_free(sl_last_heap *heap)
{
    if (!heap)
        return;
    sl_heap_paths_free(&heap->paths);
    sl_graph_free(&heap->graph);
    free(heap);
}

sl_site_holder sl_holder_of_origins(sl_last_heap *heap, const bool *is_chosen)
{
    const sl_graph *graph = &heap->graph;
    sl_vector chosen = SL_VECTOR_OF(sl_node_id);
    for (sl_node_id node = 1; node < sl_graph_size(graph); node++) {
        if (graph->origins[node] && is_chosen[graph->origins[node] - 1])
            sl_append(&chosen, &node);
    }
    sl_site_holder holder = sl_main_holder_find(&heap->paths, &chosen);
    sl_vector_free(&chosen);
    return holder;
}
