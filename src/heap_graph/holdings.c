#include "heap_graph/holdings.h"

#include <stdlib.h>
#include <string.h>

#include "heap_graph/path_keys.h"
#include "util/containers.h"
#include "util/progress.h"

typedef struct {
    sl_heap_path_id path;
    uint32_t class_name;
} row_key;

typedef struct {
    row_key key;
    uint32_t row;
} row_entry;

typedef struct {
    sl_table by_path; /* row_entry */
    sl_string_set by_text;
    bool is_compared;
} row_index;

typedef struct {
    uint32_t row;
    uint32_t site;
} site_key;

typedef struct {
    site_key key;
    uint64_t objects;
} site_entry;

static char *copy(const char *text)
{
    return sl_need(strdup(text));
}

static bool *choose_types(const sl_graph *graph, const char *class_name)
{
    bool *chosen = sl_zeroed(graph->types.count, sizeof *chosen);
    for (size_t i = 0; i < graph->types.count; i++) {
        const sl_graph_type *type = sl_vector_at(&graph->types, i);
        chosen[i] = !(type->flags & SL_TYPE_ROOT) &&
                    (!class_name || strcmp(sl_graph_text(graph, type->name), class_name) == 0);
    }
    return chosen;
}

sl_vector sl_objects_select(const sl_graph *graph, sl_object_selection choice)
{
    sl_vector chosen = SL_VECTOR_OF(sl_node_id);
    bool *types = choose_types(graph, choice.class_name);
    uint32_t site =
        choice.site ? sl_string_set_find(&graph->texts, choice.site, strlen(choice.site)) : 0;
    for (sl_node_id node = 1; node < sl_graph_size(graph); node++) {
        sl_graph_lines lines = sl_graph_lines_of(graph, node);
        if (types[sl_graph_node(graph, node)->type] &&
            (!choice.site || (site && (lines.site == site || lines.app_site == site))) &&
            (!choice.is_by_age || (graph->ages[node] && graph->ages[node] <= choice.age_max)))
            sl_append(&chosen, &node);
    }
    free(types);
    return chosen;
}

static sl_holding new_holding(const sl_heap_paths *paths, row_key key)
{
    sl_holding holding = {.path = sl_heap_paths_spell(paths, key.path),
                          .parts = sl_heap_paths_parts(paths, key.path),
                          .class_name = copy(sl_graph_text(paths->graph, key.class_name)),
                          .sites = SL_VECTOR_OF(sl_site_count)};
    for (size_t i = 0; i < holding.parts.count; i++)
        *(char **)sl_vector_at(&holding.parts, i) = copy(*(char **)sl_vector_at(&holding.parts, i));
    return holding;
}

static void free_holding(sl_holding *holding)
{
    free(holding->path);
    free(holding->plain_path);
    sl_free_texts(&holding->parts);
    free(holding->class_name);
    free(holding->example);
    for (size_t i = 0; i < holding->sites.count; i++)
        free(((sl_site_count *)sl_vector_at(&holding->sites, i))->name);
    sl_vector_free(&holding->sites);
}

/* Two paths read the same if one goes through a link that has no name, as an extension's hidden
 * array has none. They get one row. */
static uint32_t find_row(sl_vector *holdings, row_index *rows, const sl_heap_paths *paths,
                         row_key key)
{
    sl_holding added = new_holding(paths, key);
    if (rows->is_compared)
        added.plain_path = sl_heap_paths_spell(paths, sl_heap_paths_plain(paths, key.path));
    const char *text = rows->is_compared ? added.plain_path : added.path;
    uint32_t row =
        sl_intern_owned_text(&rows->by_text, sl_format("%u %s", (unsigned)key.class_name, text));
    if (row > holdings->count)
        sl_append(holdings, &added);
    else
        free_holding(&added);
    return row;
}

/* Returns the row's number, from 1. */
static uint32_t add_object(sl_vector *holdings, row_index *rows, sl_heap_paths *paths,
                           sl_node_id id, uint64_t retained)
{
    const sl_graph *graph = paths->graph;
    row_key key = {sl_heap_paths_to(paths, id), sl_graph_type_of(graph, id)->name};
    row_entry *entry = sl_entry(&rows->by_path, &key);
    if (!entry->row)
        entry->row = find_row(holdings, rows, paths, key);
    uint32_t row = entry->row;
    sl_holding *holding = sl_vector_at(holdings, row - 1);
    const sl_node *node = sl_graph_node(graph, id);
    holding->weight.objects++;
    holding->weight.bytes += node->bytes;
    holding->weight.retained += retained;
    if (node->title && !holding->example && !sl_graph_is_anchor(graph, id))
        holding->example = copy(sl_graph_text(graph, node->title));
    return row;
}

/* Takes what each chosen object retains off the row of the nearest one that dominates it. */
static void remove_nested(sl_vector *holdings, const sl_graph *graph,
                          const sl_dominators *dominators, const uint32_t *row_of, bool by_class)
{
    /* By class, the row of the nearest chosen dominator of the node in hand. */
    uint32_t *nearest = sl_zeroed((size_t)sl_string_set_count(&graph->texts) + 1, sizeof *nearest);
    uint32_t *outer = sl_zeroed(sl_graph_size(graph), sizeof *outer);
    for (sl_node_id i = 1, last = 0; i < dominators->reached; i++) {
        sl_node_id node = dominators->order[i];
        for (; last != dominators->parent[node]; last = dominators->parent[last])
            nearest[by_class ? sl_graph_type_of(graph, last)->name : 0] = outer[last];
        last = node;
        uint32_t *row = &nearest[by_class ? sl_graph_type_of(graph, node)->name : 0];
        outer[node] = *row;
        if (row_of[node] && *row)
            ((sl_holding *)sl_vector_at(holdings, *row - 1))->weight.retained -=
                dominators->retained[node];
        if (row_of[node])
            *row = row_of[node];
    }
    free(outer);
    free(nearest);
}

static int compare_sites(const void *left, const void *right)
{
    const sl_site_count *one = left;
    const sl_site_count *other = right;
    int by_count = sl_compare_descending(one->objects, other->objects);
    return by_count ? by_count : strcmp(one->name, other->name);
}

static void add_sites(sl_vector *holdings, const sl_graph *graph, const sl_table *sites)
{
    for (uint32_t id = 1; id <= sl_table_last_id(sites); id++) {
        const site_entry *entry = sl_table_entry(sites, id);
        sl_site_count count = {copy(sl_graph_text(graph, entry->key.site)), entry->objects};
        sl_append(&((sl_holding *)sl_vector_at(holdings, entry->key.row - 1))->sites, &count);
    }
    for (size_t i = 0; i < holdings->count; i++)
        sl_vector_sort(&((sl_holding *)sl_vector_at(holdings, i))->sites, compare_sites);
}

static int compare_names(const void *left, const void *right)
{
    const sl_holding *one = left;
    const sl_holding *other = right;
    int by_path = strcmp(one->path, other->path);
    return by_path ? by_path : strcmp(one->class_name, other->class_name);
}

static int compare_plain_names(const void *left, const void *right)
{
    const sl_holding *one = left;
    const sl_holding *other = right;
    int by_path = strcmp(one->plain_path, other->plain_path);
    return by_path ? by_path : strcmp(one->class_name, other->class_name);
}

static int compare_retained(const void *left, const void *right)
{
    int by_size =
        sl_compare_descending(sl_holding_gain(left).retained, sl_holding_gain(right).retained);
    return by_size ? by_size : compare_names(left, right);
}

static uint32_t class_of(const sl_graph *graph, sl_node_id node)
{
    return sl_graph_type_of(graph, node)->name;
}

/* Puts each class's objects together, in the order that they had. */
static void sort_by_class(const sl_graph *graph, sl_vector *chosen)
{
    size_t names = (size_t)sl_string_set_count(&graph->texts) + 1;
    size_t *next = sl_zeroed(names + 1, sizeof *next);
    sl_node_id *sorted = sl_zeroed(chosen->count, sizeof *sorted);
    SL_FOR_EACH (const sl_node_id, node, chosen)
        next[class_of(graph, *node) + 1]++;
    for (size_t name = 1; name < names; name++)
        next[name] += next[name - 1];
    SL_FOR_EACH (const sl_node_id, node, chosen)
        sorted[next[class_of(graph, *node)]++] = *node;
    for (size_t i = 0; i < chosen->count; i++)
        *(sl_node_id *)sl_vector_at(chosen, i) = sorted[i];
    free(sorted);
    free(next);
}

/* Names the keys for the objects from `first` on that are listed together. Returns their end. */
static size_t name_keys(sl_heap_paths *paths, const sl_vector *chosen, size_t first,
                        sl_object_selection choice)
{
    const sl_node_id *nodes = chosen->items;
    size_t end = choice.is_class_by_class ? first : chosen->count;
    while (end < chosen->count &&
           class_of(paths->graph, nodes[end]) == class_of(paths->graph, nodes[first]))
        end++;
    sl_path_keys_name(paths, nodes + first, end - first,
                      choice.is_compared ? SL_KEYS_SHARED : SL_KEYS_FEW);
    return end;
}

sl_vector sl_holdings_new(sl_heap_paths *paths, const sl_dominators *dominators,
                          sl_object_selection choice)
{
    const sl_graph *graph = paths->graph;
    sl_vector holdings = SL_VECTOR_OF(sl_holding);
    row_index rows = {SL_TABLE_OF(row_entry, row_key), sl_string_set_new(), choice.is_compared};
    sl_table sites = SL_TABLE_OF(site_entry, site_key);
    sl_vector chosen = sl_objects_select(graph, choice);
    uint32_t *row_of = sl_zeroed(sl_graph_size(graph), sizeof *row_of);
    if (choice.is_class_by_class)
        sort_by_class(graph, &chosen);
    for (size_t i = 0, named = 0; i < chosen.count; i++) {
        sl_progress_step("Grouping", i, chosen.count);
        if (i == named)
            named = name_keys(paths, &chosen, i, choice);
        sl_node_id node = *(sl_node_id *)sl_vector_at(&chosen, i);
        row_of[node] = add_object(&holdings, &rows, paths, node, dominators->retained[node]);
        site_key key = {row_of[node], sl_graph_node(graph, node)->site};
        uint32_t site = key.site ? sl_intern(&sites, &key) : 0;
        if (site)
            ((site_entry *)sl_table_entry(&sites, site))->objects++;
    }
    remove_nested(&holdings, graph, dominators, row_of, choice.is_class_by_class);
    add_sites(&holdings, graph, &sites);
    sl_vector_sort(&holdings, compare_retained);
    free(row_of);
    sl_vector_free(&chosen);
    sl_table_free(&sites);
    sl_table_free(&rows.by_path);
    sl_string_set_free(&rows.by_text);
    return holdings;
}

static uint64_t excess(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

sl_weight sl_holding_gain(const sl_holding *holding)
{
    return (sl_weight){excess(holding->weight.objects, holding->earlier.objects),
                       excess(holding->weight.bytes, holding->earlier.bytes),
                       excess(holding->weight.retained, holding->earlier.retained)};
}

void sl_holdings_compare(sl_vector *holdings, const sl_vector *earlier)
{
    sl_vector_sort(holdings, compare_plain_names);
    for (size_t i = 0; i < earlier->count && holdings->count > 0; i++) {
        const sl_holding *before = sl_vector_at(earlier, i);
        sl_holding *same = bsearch(before, holdings->items, holdings->count, holdings->item_size,
                                   compare_plain_names);
        if (same)
            same->earlier = before->weight;
    }
    size_t kept = 0;
    SL_FOR_EACH (sl_holding, holding, holdings) {
        sl_weight gain = sl_holding_gain(holding);
        if (gain.objects || gain.bytes)
            *(sl_holding *)sl_vector_at(holdings, kept++) = *holding;
        else
            free_holding(holding);
    }
    holdings->count = kept;
    sl_vector_sort(holdings, compare_retained);
}

void sl_holdings_free(sl_vector *holdings)
{
    for (size_t i = 0; i < holdings->count; i++)
        free_holding(sl_vector_at(holdings, i));
    sl_vector_free(holdings);
}
