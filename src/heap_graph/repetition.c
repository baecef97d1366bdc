#include "heap_graph/repetition.h"

#include <stdlib.h>
#include <string.h>

#include "util/containers.h"

enum {
    /* A step that one path takes this often is a link. Twice can be chance. */
    REPEATS_MIN = 3,
    FAN_OUT_MIN = 8,
};

typedef struct {
    /* A step that repeats under one variable of one class or root says nothing of others. */
    uint32_t start;
    uint32_t start_variable;

    uint32_t from;
    uint32_t variable;
    uint32_t to;
} kind_key;

typedef struct {
    kind_key key;
    uint32_t on_path; /* steps of the kind on the way to the node in hand */
    bool repeats;
} kind;

typedef struct {
    const sl_graph *graph;
    const sl_heap_path_tree *tree;
    sl_table kinds;
    uint32_t *kind_of; /* by node: that of the last step on its path, or 0 */
} finder;

static void sort_into_kinds(finder *state)
{
    const sl_heap_path_tree *tree = state->tree;
    kind_key last = {0};
    for (sl_node_id i = 1, last_id = 0; i < tree->reached; i++) {
        sl_node_id node = tree->order[i];
        uint32_t before = state->kind_of[node] = state->kind_of[tree->holder[node]];
        if (!sl_heap_path_tree_is_step(tree, state->graph, node))
            continue;
        kind_key above =
            before ? ((kind *)sl_table_entry(&state->kinds, before))->key : (kind_key){0};
        uint32_t to = sl_graph_identity_of(state->graph, node);
        uint32_t variable = tree->variable[node];
        kind_key key = {before ? above.start : to,
                        above.to == above.start ? variable : above.start_variable, above.to,
                        variable, to};
        if (!last_id || memcmp(&key, &last, sizeof key) != 0)
            last_id = sl_intern(&state->kinds, &key);
        last = key;
        state->kind_of[node] = last_id;
    }
}

/* NULL if the node is no step. */
static kind *kind_at(const finder *state, sl_node_id node)
{
    return sl_heap_path_tree_is_step(state->tree, state->graph, node)
               ? sl_table_entry(&state->kinds, state->kind_of[node])
               : NULL;
}

/* Walks the tree depth first, with no stack, since a list may be millions long. */
static void count_on_paths(finder *state)
{
    const sl_heap_path_tree *tree = state->tree;
    sl_node_id *next_child = sl_zeroed(sl_graph_size(state->graph), sizeof *next_child);
    sl_node_id *sibling = sl_zeroed(sl_graph_size(state->graph), sizeof *sibling);
    for (sl_node_id i = 1; i < tree->reached; i++) {
        sl_node_id node = tree->order[i];
        sibling[node] = next_child[tree->holder[node]];
        next_child[tree->holder[node]] = node;
    }
    for (sl_node_id at = 0; at || next_child[0];) {
        sl_node_id child = next_child[at];
        kind *step = kind_at(state, child ? child : at);
        if (child)
            next_child[at] = sibling[child];
        if (step && child)
            step->repeats |= ++step->on_path >= REPEATS_MIN;
        else if (step)
            step->on_path--;
        at = child ? child : tree->holder[at];
    }
    free(sibling);
    free(next_child);
}

/* 0 for a few, and then one more for each doubling. */
static uint8_t width_of(uint32_t children)
{
    uint8_t width = 0;
    for (; children >= FAN_OUT_MIN; children /= 2)
        width++;
    return width;
}

/* A wide tree fans out at every level, so a link shows only if it is wider than those before it. */
static bool *choose_foldable(const finder *state)
{
    const sl_heap_path_tree *tree = state->tree;
    sl_node_id size = sl_graph_size(state->graph);
    uint32_t *children = sl_zeroed(size, sizeof *children);
    for (sl_node_id i = 1; i < tree->reached; i++)
        children[tree->holder[tree->order[i]]]++;
    uint8_t *widest = sl_zeroed(size, sizeof *widest); /* of the links that lead to the node */
    bool *is_foldable = sl_zeroed(size, sizeof *is_foldable);
    for (sl_node_id i = 1; i < tree->reached; i++) {
        sl_node_id node = tree->order[i];
        const kind *step = kind_at(state, node);
        if (step && !step->repeats)
            continue;
        uint8_t before = widest[tree->holder[node]];
        uint8_t width = step ? width_of(children[tree->holder[node]]) : 0;
        is_foldable[node] = width <= before;
        widest[node] = width > before ? width : before;
    }
    free(widest);
    free(children);
    return is_foldable;
}

bool *sl_repetition_find(const sl_graph *graph, const sl_heap_path_tree *tree)
{
    finder state = {graph, tree, SL_TABLE_OF(kind, kind_key),
                    sl_zeroed(sl_graph_size(graph), sizeof(uint32_t))};
    sort_into_kinds(&state);
    count_on_paths(&state);
    bool *is_foldable = choose_foldable(&state);
    free(state.kind_of);
    sl_table_free(&state.kinds);
    return is_foldable;
}
