#include "html/holders.h"

#include <stdlib.h>

#include "heap_graph/holdings.h"
#include "heap_graph/snapshot.h"
#include "util/alloc.h"

enum {
    SMALLEST_BRANCH = 2000, /* parts of the heap */
    /* The page has the paths that retain the most of all, and the most of each class. */
    PATHS_MAX = 300,
    PATHS_OF_CLASS_MAX = 25,
};

typedef struct {
    sl_page_holders *holders;
    sl_string_set *texts;
    uint32_t process;
    sl_graph graph;
    sl_dominators dominators;
    sl_heap_paths paths;
    uint32_t *path_counts; /* by the text of a class's name */
} survey;

sl_page_holders sl_page_holders_new(void)
{
    return (sl_page_holders){
        sl_grid_new("heaps", "process time objects bytes unreachedBytes"),
        sl_grid_new("branches", "process depth variable name objects bytes retained"),
        sl_grid_new("classes", "process name objects bytes retained pathCount"),
        sl_grid_new("paths", "process path class site objects bytes retained")};
}

void sl_page_holders_free(sl_page_holders *holders)
{
    sl_grid_free(&holders->heaps);
    sl_grid_free(&holders->branches);
    sl_grid_free(&holders->classes);
    sl_grid_free(&holders->paths);
}

static double text_of(const survey *heap, uint32_t text)
{
    return sl_intern_text(heap->texts, sl_graph_text(&heap->graph, text));
}

/* Returns their sum. */
static sl_weight add_classes(const survey *heap)
{
    sl_weight total = {0};
    sl_vector rows = sl_retention_by_class(&heap->graph, &heap->dominators);
    for (size_t i = 0; i < rows.count; i++) {
        const sl_class_row *row = sl_vector_at(&rows, i);
        total.objects += row->weight.objects;
        total.bytes += row->weight.bytes;
        sl_grid_add(&heap->holders->classes,
                    (double[]){heap->process, text_of(heap, row->name), (double)row->weight.objects,
                               (double)row->weight.bytes, (double)row->weight.retained,
                               heap->path_counts[row->name]});
    }
    sl_vector_free(&rows);
    return total;
}

static void add_branches(const survey *heap, uint64_t least)
{
    sl_vector rows = sl_retention_tree(&heap->paths, &heap->dominators, least);
    for (size_t i = 0; i < rows.count; i++) {
        const sl_branch *row = sl_vector_at(&rows, i);
        char *name = sl_format("%s%s", sl_branch_keyword(&heap->graph, row),
                               sl_graph_text(&heap->graph, row->name));
        sl_grid_add(&heap->holders->branches,
                    (double[]){heap->process, row->depth, text_of(heap, row->variable),
                               sl_intern_text(heap->texts, name), (double)row->weight.objects,
                               (double)row->weight.bytes, (double)row->weight.retained});
        free(name);
    }
    sl_vector_free(&rows);
}

static void add_paths(survey *heap)
{
    sl_vector rows = sl_holdings_new(&heap->paths, &heap->dominators,
                                     (sl_object_selection){.is_class_by_class = true});
    for (size_t i = 0; i < rows.count; i++) {
        const sl_holding *row = sl_vector_at(&rows, i);
        uint32_t rank = heap->path_counts[sl_graph_intern(&heap->graph, row->class_name)]++;
        if (i >= PATHS_MAX && rank >= PATHS_OF_CLASS_MAX)
            continue;
        const sl_site_count *sites = row->sites.items;
        uint32_t path = sl_intern_text(heap->texts, row->path);
        uint32_t class_name = sl_intern_text(heap->texts, row->class_name);
        uint32_t site = sl_intern_text(heap->texts, row->sites.count ? sites->name : "");
        sl_grid_add(&heap->holders->paths,
                    (double[]){heap->process, path, class_name, site, (double)row->weight.objects,
                               (double)row->weight.bytes, (double)row->weight.retained});
    }
    sl_holdings_free(&rows);
}

static void add_heap(survey *heap, const sl_snapshot_mark *mark)
{
    heap->dominators = sl_dominators_new(&heap->graph);
    heap->paths = sl_heap_paths_new(&heap->graph);
    heap->path_counts =
        sl_zeroed((size_t)sl_string_set_count(&heap->graph.texts) + 1, sizeof(uint32_t));
    add_paths(heap);
    sl_weight total = add_classes(heap);
    add_branches(heap, total.bytes / SMALLEST_BRANCH + 1);
    sl_grid_add(&heap->holders->heaps,
                (double[]){heap->process, (double)mark->wall_ns, (double)total.objects,
                           (double)total.bytes,
                           (double)total.bytes - (double)heap->dominators.retained[0]});
    free(heap->path_counts);
    sl_heap_paths_free(&heap->paths);
    sl_dominators_free(&heap->dominators);
}

static void warn(sl_vector *warnings, const sl_recording *recording, const char *text)
{
    char *warning = sl_format("pid %u: %s", (unsigned)recording->pid, text);
    sl_need(sl_vector_push(warnings, &warning));
}

void sl_page_holders_add(sl_page_holders *holders, sl_string_set *texts,
                         const sl_recording *recording, uint32_t process, sl_vector *warnings)
{
    sl_vector marks = sl_snapshots_list(recording);
    survey heap = {.holders = holders, .texts = texts, .process = process, .graph = sl_graph_new()};
    const sl_snapshot_mark *last = marks.count ? sl_vector_at(&marks, marks.count - 1) : NULL;
    if (last &&
        sl_snapshot_read(&heap.graph, recording, last, (sl_grouping){.key = SL_KEY_SITE, false}))
        add_heap(&heap, last);
    else if (last)
        warn(warnings, recording, "its snapshot is damaged, and is left out");
    for (size_t i = 0; i < heap.graph.warnings.count; i++)
        warn(warnings, recording, *(char **)sl_vector_at(&heap.graph.warnings, i));
    sl_graph_free(&heap.graph);
    sl_vector_free(&marks);
}

void sl_page_holders_pack(const sl_page_holders *holders, sl_vector *html)
{
    sl_pack_grid(html, &holders->heaps);
    sl_pack_grid(html, &holders->branches);
    sl_pack_grid(html, &holders->classes);
    sl_pack_grid(html, &holders->paths);
}
