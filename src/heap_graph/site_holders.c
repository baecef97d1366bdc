#include "heap_graph/site_holders.h"

#include "heap_graph/snapshot.h"
#include "util/containers.h"

/* Fills a new graph. Returns false if there is no whole snapshot with allocation sites. */
static bool read_last(sl_graph *graph, const sl_recording *recording, const sl_vector *marks,
                      bool to_app)
{
    return marks->count > 0 && recording->interval > 0 &&
           sl_snapshot_read(graph, recording, sl_vector_at(marks, marks->count - 1),
                            (sl_grouping){.key = SL_KEY_SITE, .to_app = to_app});
}

sl_site_holder sl_holder_of_origins(const sl_recording *recording, const bool *is_chosen)
{
    sl_vector marks = sl_snapshots_list(recording);
    sl_graph graph = sl_graph_new();
    sl_site_holder holder = {0};
    if (read_last(&graph, recording, &marks, false)) {
        sl_heap_paths paths = sl_heap_paths_new(&graph);
        sl_vector chosen = SL_VECTOR_OF(sl_node_id);
        for (sl_node_id node = 1; node < sl_graph_size(&graph); node++) {
            if (graph.origins[node] && is_chosen[graph.origins[node] - 1])
                sl_append(&chosen, &node);
        }
        holder = sl_main_holder_find(&paths, &chosen);
        sl_vector_free(&chosen);
        sl_heap_paths_free(&paths);
    }
    sl_graph_free(&graph);
    sl_vector_free(&marks);
    return holder;
}

/* ---- Of each site ---- */

sl_site_holders sl_site_holders_new(void)
{
    return (sl_site_holders){sl_string_set_new(), SL_VECTOR_OF(sl_site_holder), NULL};
}

void sl_site_holders_free(sl_site_holders *holders)
{
    SL_FOR_EACH (sl_site_holder, holder, &holders->holders)
        sl_site_holder_free(holder);
    sl_vector_free(&holders->holders);
    sl_string_set_free(&holders->sites);
    free(holders->file);
}

static void offer(sl_site_holders *holders, const char *site, sl_site_holder holder)
{
    sl_site_holder *best = sl_reach(&holders->holders, sl_intern_text(&holders->sites, site) - 1);
    bool is_better = !best->path || holder.bytes > best->bytes;
    sl_site_holder_free(is_better ? best : &holder);
    if (is_better)
        *best = holder;
}

static void add_graph(sl_site_holders *holders, const sl_graph *graph)
{
    sl_heap_paths paths = sl_heap_paths_new(graph);
    size_t text_count = (size_t)sl_string_set_count(&graph->texts) + 1;
    sl_vector *of_site = sl_zeroed(text_count, sizeof *of_site);
    for (uint32_t site = 0; site < text_count; site++)
        of_site[site] = SL_VECTOR_OF(sl_node_id);
    for (sl_node_id node = 1; node < sl_graph_size(graph); node++) {
        uint32_t site = sl_graph_node(graph, node)->site;
        if (site && !sl_graph_is_folded(graph, node))
            sl_append(&of_site[site], &node);
    }
    for (uint32_t site = 1; site < text_count; site++) {
        if (of_site[site].count > 0)
            offer(holders, sl_graph_text(graph, site), sl_main_holder_find(&paths, &of_site[site]));
        sl_vector_free(&of_site[site]);
    }
    free(of_site);
    sl_heap_paths_free(&paths);
}

void sl_site_holders_add(sl_site_holders *holders, const sl_recording *recording, const char *file,
                         bool to_app)
{
    sl_vector marks = sl_snapshots_list(recording);
    sl_graph graph = sl_graph_new();
    if (marks.count > 0 && !holders->file)
        holders->file = sl_format("%s", file);
    if (read_last(&graph, recording, &marks, to_app))
        add_graph(holders, &graph);
    sl_graph_free(&graph);
    sl_vector_free(&marks);
}

const sl_site_holder *sl_site_holders_find(const sl_site_holders *holders, const char *site)
{
    uint32_t id = sl_string_set_find(&holders->sites, site, strlen(site));
    return id ? sl_vector_at(&holders->holders, id - 1) : NULL;
}
