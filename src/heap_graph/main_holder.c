#include "heap_graph/main_holder.h"

#include <math.h>

#include "heap_graph/path_keys.h"
#include "util/containers.h"

/* A path that ends in a chosen object, or leads to one. */
typedef struct {
    sl_heap_path_id path;
    uint64_t own_bytes; /* of the chosen objects at its end */
    uint64_t bytes;     /* of the chosen objects at its end or beyond */
    uint64_t carriers;  /* the objects at its end that are chosen, or hold one that is */
    uint32_t heaviest;  /* the id of its continuation with the most bytes, or 0 */
} branch;

typedef struct {
    sl_heap_paths *paths;
    sl_table branches;
    sl_table carriers; /* sl_node_id */
} search;

typedef struct {
    sl_graph_lines lines;
    uint64_t objects;
    sl_node_id example;
} line_count;

static branch *branch_at(const search *all, uint32_t id)
{
    return sl_table_entry(&all->branches, id);
}

/* ---- Weighing the paths ---- */

/* The runtime's own links share their holder's path, and are not counted. */
static bool ends_its_path(const sl_heap_paths *paths, sl_node_id node)
{
    return !sl_graph_is_folded(paths->graph, node) ||
           paths->of_node[node] != paths->of_node[paths->holder[node]];
}

static void add_object(search *all, sl_node_id chosen)
{
    sl_heap_paths *paths = all->paths;
    sl_heap_path_id path =
        paths->of_node[chosen] ? paths->of_node[chosen] : sl_heap_paths_to(paths, chosen);
    ((branch *)sl_entry(&all->branches, &path))->own_bytes +=
        sl_graph_node(paths->graph, chosen)->bytes;
    for (sl_node_id node = chosen; paths->of_node[node] && !sl_table_find(&all->carriers, &node);
         node = paths->holder[node]) {
        sl_intern(&all->carriers, &node);
        ((branch *)sl_entry(&all->branches, &paths->of_node[node]))->carriers +=
            ends_its_path(paths, node);
    }
}

static int compare_longest_first(const void *left, const void *right)
{
    return sl_descending(((const branch *)left)->path, ((const branch *)right)->path);
}

/* Adds each branch's bytes to the one before it. Returns the id of the one before all others. */
static uint32_t sum_branches(search *all)
{
    for (uint32_t id = 1; id <= sl_table_last_id(&all->branches); id++)
        sl_intern(&all->branches,
                  &(sl_heap_path_id){sl_heap_paths_before(all->paths, branch_at(all, id)->path)});
    sl_vector_sort(&all->branches.entries, compare_longest_first);
    sl_table_reindex(&all->branches);
    uint32_t last = sl_table_last_id(&all->branches);
    SL_FOR_EACH (branch, each, &all->branches.entries)
        each->bytes = each->own_bytes;
    for (uint32_t id = 1; id < last; id++) {
        sl_heap_path_id path = sl_heap_paths_before(all->paths, branch_at(all, id)->path);
        branch *before = branch_at(all, sl_table_find(&all->branches, &path));
        before->bytes += branch_at(all, id)->bytes;
        if (!before->heaviest ||
            branch_at(all, id)->bytes >= branch_at(all, before->heaviest)->bytes)
            before->heaviest = id;
    }
    return last;
}

/* ---- The entries ---- */

/* How many objects the next step has for each of this one's. */
static double fan_out(const search *all, const branch *from)
{
    return (double)branch_at(all, from->heaviest)->carriers /
           (double)sl_greater_of(from->carriers, 1);
}

/* The first wide step is the one that grows: what fans out below it is within each entry. A few
 * threads or lists above the container are not wide, since they are few beside the entries. */
static uint32_t find_entries(const search *all, uint32_t start)
{
    double widest = 0;
    for (const branch *at = branch_at(all, start); at->heaviest; at = branch_at(all, at->heaviest))
        widest = fmax(widest, fan_out(all, at));
    for (const branch *at = branch_at(all, start); at->heaviest;
         at = branch_at(all, at->heaviest)) {
        double width = fan_out(all, at);
        if (width >= 2 && width * width >= widest)
            return at->heaviest;
    }
    return 0;
}

static sl_holder_entry describe_entries(const search *all, const branch *entries)
{
    const sl_graph *graph = all->paths->graph;
    sl_table counts = SL_TABLE_OF(line_count, sl_graph_lines);
    line_count most = {0};
    SL_FOR_EACH (const sl_node_id, node, &all->carriers.entries) {
        sl_graph_lines lines = sl_graph_lines_of(graph, *node);
        if (all->paths->of_node[*node] != entries->path || !ends_its_path(all->paths, *node) ||
            !lines.site)
            continue;
        line_count *count = sl_entry(&counts, &lines);
        count->example = *node;
        if (++count->objects > most.objects)
            most = *count;
    }
    sl_table_free(&counts);
    sl_holder_entry entry = {sl_heap_paths_spell(all->paths, entries->path), entries->carriers,
                             .held_bytes = entries->bytes};
    if (most.objects) {
        entry.site = sl_format("%s", sl_graph_text(graph, most.lines.site));
        entry.app_site = sl_format("%s", sl_graph_text(graph, most.lines.app_site));
        entry.origin = graph->origins ? graph->origins[most.example] : 0;
    }
    return entry;
}

/* ---- The holder ---- */

/* Below the entries the path goes on while it keeps nine tenths of their bytes. With no entries it
 * goes on while more bytes lie ahead than at its end. */
static const branch *find_end(const search *all, uint32_t start, uint32_t entries)
{
    const branch *end = branch_at(all, entries ? entries : start);
    uint64_t least = end->bytes - end->bytes / 10;
    while (end->heaviest) {
        const branch *next = branch_at(all, end->heaviest);
        if (next->bytes < (entries ? least : end->own_bytes))
            break;
        end = next;
    }
    return end;
}

sl_site_holder sl_main_holder_find(sl_heap_paths *paths, const sl_vector *chosen)
{
    if (chosen->count == 0)
        return (sl_site_holder){0};
    sl_path_keys_name(paths, chosen->items, chosen->count, SL_KEYS_MAIN);
    search all = {paths, SL_TABLE_OF(branch, sl_heap_path_id), SL_TABLE_OF(sl_node_id, sl_node_id)};
    SL_FOR_EACH (const sl_node_id, node, chosen)
        add_object(&all, *node);
    uint32_t start = sum_branches(&all);
    uint32_t entries = find_entries(&all, start);
    const branch *end = find_end(&all, start, entries);
    sl_site_holder holder = {sl_heap_paths_spell(paths, end->path), end->bytes,
                             .site_bytes = branch_at(&all, start)->bytes};
    if (entries)
        holder.entry = describe_entries(&all, branch_at(&all, entries));
    sl_table_free(&all.branches);
    sl_table_free(&all.carriers);
    return holder;
}

void sl_site_holder_free(sl_site_holder *holder)
{
    free(holder->path);
    free(holder->entry.path);
    free(holder->entry.site);
    free(holder->entry.app_site);
    *holder = (sl_site_holder){0};
}
