#include "analysis/call_tree.h"

#include <stdlib.h>

#include "util/alloc.h"

/* In the tree, a method under one parent. Among neighbours, the parent is 0. */
typedef struct {
    sl_stack_label key;
    uint32_t id;
    size_t last_row;
    sl_call call;
} node;

typedef struct {
    sl_table tree;
    sl_table callers;
    sl_table callees;
    sl_call focus;
    size_t row; /* the one being added, from 1 */
    double row_ns;
} builder;

/* A stack counts once for a node, however often it recurses through it. */
static node *charge(const builder *building, sl_table *nodes, uint32_t parent, uint32_t method)
{
    uint32_t id = sl_need_id(sl_table_intern(nodes, &(sl_stack_label){parent, method}));
    node *found = sl_table_entry(nodes, id);
    found->id = id;
    found->call.method = method;
    found->call.total_ns += found->last_row == building->row ? 0 : building->row_ns;
    found->last_row = building->row;
    return found;
}

/* `methods` has the newest first. */
static void add_path(builder *building, const uint32_t *methods, size_t count)
{
    uint32_t parent = 0;
    for (size_t depth = 0; depth < count; depth++) {
        node *found = charge(building, &building->tree, parent, methods[count - 1 - depth]);
        found->call.depth = (uint32_t)depth;
        found->call.self_ns += depth + 1 == count ? building->row_ns : 0;
        parent = found->id;
    }
}

/* Returns how many of the methods there are up to the outermost call of the focus. */
static size_t add_neighbours(builder *building, const uint32_t *methods, size_t count)
{
    size_t outermost = 0;
    for (size_t i = 0; i < count; i++) {
        if (methods[i] != building->focus.method)
            continue;
        outermost = i + 1;
        if (i + 1 < count)
            charge(building, &building->callers, 0, methods[i + 1]);
        if (i > 0)
            charge(building, &building->callees, 0, methods[i - 1]);
        else
            building->focus.self_ns += building->row_ns;
    }
    building->focus.total_ns += outermost ? building->row_ns : 0;
    return outermost;
}

static int compare_siblings(const void *left_node, const void *right_node)
{
    const node *left = left_node;
    const node *right = right_node;
    if (left->key.callers != right->key.callers)
        return left->key.callers < right->key.callers ? -1 : 1;
    if (left->call.total_ns != right->call.total_ns)
        return left->call.total_ns > right->call.total_ns ? -1 : 1;
    return left->id < right->id ? -1 : 1;
}

/* Frees the table. No recursion, since a stack can be as deep as the program likes. */
static sl_vector list_depth_first(sl_table *table)
{
    size_t count = table->count;
    sl_vector_sort(&table->entries, compare_siblings);
    const node *nodes = table->entries.items;
    size_t *next_child = sl_zeroed(count + 1, sizeof *next_child); /* by id; a place from 1 */
    uint32_t *parents = sl_zeroed(count + 1, sizeof *parents);
    for (size_t place = count; place > 0; place--) {
        next_child[nodes[place - 1].key.callers] = place;
        parents[nodes[place - 1].id] = nodes[place - 1].key.callers;
    }
    sl_vector calls = SL_VECTOR_OF(sl_call);
    for (uint32_t at = 0; calls.count < count;) {
        size_t place = next_child[at];
        if (place == 0 || place > count || nodes[place - 1].key.callers != at) {
            at = parents[at];
            continue;
        }
        next_child[at]++;
        sl_need(sl_vector_push(&calls, &nodes[place - 1].call));
        at = nodes[place - 1].id;
    }
    free(parents);
    free(next_child);
    sl_table_free(table);
    return calls;
}

sl_call_tree sl_call_tree_new(sl_ranking *stacks, const char *focus)
{
    const sl_table empty = SL_TABLE_OF(node, sl_stack_label);
    builder building = {empty, empty, empty,
                        .focus.method = focus ? sl_labels_intern(&stacks->labels, focus) : 0};
    for (building.row = 1; building.row <= stacks->rows.count; building.row++) {
        const sl_row *row = sl_ranking_row(stacks, building.row - 1);
        building.row_ns = row->figures.time.self_ns;
        sl_vector methods = sl_labels_methods(&stacks->labels, row->key.label);
        add_path(&building, methods.items,
                 focus ? add_neighbours(&building, methods.items, methods.count) : methods.count);
        sl_vector_free(&methods);
    }
    return (sl_call_tree){list_depth_first(&building.tree), building.focus,
                          list_depth_first(&building.callers), list_depth_first(&building.callees)};
}

void sl_call_tree_free(sl_call_tree *tree)
{
    sl_vector_free(&tree->nodes);
    sl_vector_free(&tree->callers);
    sl_vector_free(&tree->callees);
}
