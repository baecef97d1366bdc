#include "heap_graph/site_holders.h"

#include <stdlib.h>
#include <string.h>

#include "heap_graph/heap_paths.h"
#include "heap_graph/snapshot.h"
#include "util/containers.h"

typedef struct {
    uint32_t site;
    sl_heap_path_id path;
} pair_key;

typedef struct {
    pair_key key;
    uint64_t bytes;
} pair;

sl_site_holders sl_site_holders_new(void)
{
    return (sl_site_holders){sl_string_set_new(), SL_VECTOR_OF(sl_site_holder), NULL};
}

void sl_site_holders_free(sl_site_holders *holders)
{
    for (size_t i = 0; i < holders->holders.count; i++)
        free(((sl_site_holder *)sl_vector_at(&holders->holders, i))->path);
    sl_vector_free(&holders->holders);
    sl_string_set_free(&holders->sites);
    free(holders->file);
}

static void offer(sl_site_holders *holders, const sl_heap_paths *paths, const pair *held,
                  uint64_t site_bytes)
{
    const char *site = sl_graph_text(paths->graph, held->key.site);
    uint32_t id = sl_intern_text(&holders->sites, site);
    if (id > holders->holders.count)
        sl_need(sl_vector_extend(&holders->holders, 1));
    sl_site_holder *best = sl_vector_at(&holders->holders, id - 1);
    if (best->path && held->bytes <= best->bytes)
        return;
    free(best->path);
    *best = (sl_site_holder){sl_heap_paths_spell(paths, held->key.path), held->bytes, site_bytes};
}

static void add_graph(sl_site_holders *holders, const sl_graph *graph)
{
    sl_heap_paths paths = sl_heap_paths_new(graph);
    sl_table pairs = SL_TABLE_OF(pair, pair_key);
    uint64_t *totals = sl_zeroed((size_t)sl_string_set_count(&graph->texts) + 1, sizeof *totals);
    for (sl_node_id node = 1; node < sl_graph_size(graph); node++) {
        uint32_t site = sl_graph_node(graph, node)->site;
        if (!site || sl_graph_is_folded(graph, node))
            continue;
        uint32_t id = sl_intern(&pairs, &(pair_key){site, sl_heap_paths_to(&paths, node)});
        ((pair *)sl_table_entry(&pairs, id))->bytes += sl_graph_node(graph, node)->bytes;
        totals[site] += sl_graph_node(graph, node)->bytes;
    }
    for (uint32_t id = 1; id <= sl_table_last_id(&pairs); id++) {
        const pair *held = sl_table_entry(&pairs, id);
        offer(holders, &paths, held, totals[held->key.site]);
    }
    free(totals);
    sl_table_free(&pairs);
    sl_heap_paths_free(&paths);
}

void sl_site_holders_add(sl_site_holders *holders, const sl_recording *recording, const char *file,
                         bool to_app)
{
    sl_vector marks = sl_snapshots_list(recording);
    sl_graph graph = sl_graph_new();
    if (marks.count > 0 && !holders->file)
        holders->file = sl_need(strdup(file));
    if (marks.count > 0 && recording->interval > 0 &&
        sl_snapshot_read(&graph, recording, sl_vector_at(&marks, marks.count - 1),
                         (sl_grouping){.key = SL_KEY_SITE, to_app}))
        add_graph(holders, &graph);
    sl_graph_free(&graph);
    sl_vector_free(&marks);
}

const sl_site_holder *sl_site_holders_find(const sl_site_holders *holders, const char *site)
{
    for (uint32_t id = 1; id <= holders->holders.count; id++) {
        if (strcmp(sl_string_set_at(&holders->sites, id), site) == 0)
            return sl_vector_at(&holders->holders, id - 1);
    }
    return NULL;
}
