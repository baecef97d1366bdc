#include "heap_graph/path_tree.h"

#include <stdlib.h>
#include <string.h>

#include "util/containers.h"
#include "util/progress.h"

typedef struct {
    sl_node_id from;
    sl_edge edge;
} put_off;

typedef struct {
    const sl_graph *graph;
    sl_heap_path_tree tree;
    bool *is_reached;
    sl_vector last_resorts; /* put_off */
} search;

static void reach(search *state, sl_node_id from, sl_edge edge)
{
    state->is_reached[edge.target] = true;
    state->tree.holder[edge.target] = from;
    bool is_key = sl_graph_is_key(state->graph, from, edge.variable);
    if (is_key && !state->tree.key)
        state->tree.key = sl_zeroed(sl_graph_size(state->graph), sizeof(uint32_t));
    (is_key ? state->tree.key : state->tree.variable)[edge.target] = edge.variable;
    state->tree.order[state->tree.reached++] = edge.target;
}

/* What a thread holds with no name is on its stack. */
static bool is_last_resort(const sl_graph *graph, sl_node_id from, sl_edge edge)
{
    if (sl_graph_type_of(graph, edge.target)->flags & SL_TYPE_LAST_RESORT)
        return true;
    return graph->has_variables && !edge.variable && sl_graph_is_anchor(graph, from) &&
           sl_graph_is_object(graph, from) && !sl_graph_is_anchor(graph, edge.target) &&
           !sl_graph_is_folded(graph, edge.target);
}

static int compare_nodes(const void *left, const void *right, void *graph)
{
    sl_node_id one = *(const sl_node_id *)left;
    sl_node_id other = *(const sl_node_id *)right;
    int by_kind = sl_graph_is_folded(graph, one) - sl_graph_is_folded(graph, other);
    if (by_kind)
        return by_kind;
    /* By name, so that a tie goes the same way in every process. */
    int by_name = strcmp(sl_graph_text(graph, sl_graph_name_of(graph, one)),
                         sl_graph_text(graph, sl_graph_name_of(graph, other)));
    return by_name ? by_name : (one > other) - (one < other);
}

/* Paths start at the classes and threads that the runtime holds by itself. One that only the
 * program's objects hold, such as a class that was reloaded, is a step like any other. */
static void reach_anchors(search *state)
{
    const sl_graph *graph = state->graph;
    for (size_t i = 0; i < state->tree.reached; i++) {
        sl_node_id from = state->tree.order[i];
        for (const sl_edge *edge = sl_graph_first_edge(graph, from);
             edge < sl_graph_edges_end(graph, from); edge++) {
            if (state->is_reached[edge->target] || is_last_resort(graph, from, *edge))
                continue;
            if (sl_graph_is_anchor(graph, edge->target))
                reach(state, 0, (sl_edge){edge->target, 0});
            else if (sl_graph_is_folded(graph, edge->target))
                reach(state, from, *edge);
        }
    }
}

static void follow_edges(search *state, sl_node_id from)
{
    for (const sl_edge *edge = sl_graph_first_edge(state->graph, from);
         edge < sl_graph_edges_end(state->graph, from); edge++) {
        if (state->is_reached[edge->target])
            continue;
        if (is_last_resort(state->graph, from, *edge))
            sl_append(&state->last_resorts, &(put_off){from, *edge});
        else
            reach(state, from, *edge);
    }
}

static void follow_starts(search *state)
{
    size_t count = state->tree.reached;
    sl_node_id *starts = sl_zeroed(count, sizeof *starts);
    memcpy(starts, state->tree.order, count * sizeof *starts);
    qsort_r(starts, count, sizeof *starts, compare_nodes, (void *)state->graph);
    for (size_t i = 0; i < count; i++)
        follow_edges(state, starts[i]);
    free(starts);
}

/* A frame's variables say more than the stack that it is on, so they go first. */
static bool names_variables(const sl_graph *graph, sl_node_id node)
{
    const sl_edge *first = sl_graph_first_edge(graph, node);
    return !sl_graph_is_object(graph, node) && first < sl_graph_edges_end(graph, node) &&
           first->variable;
}

/* Returns whether any reached something new. */
static bool take_last_resorts(search *state)
{
    sl_node_id before = state->tree.reached;
    SL_FOR_EACH (const put_off, waiting, &state->last_resorts) {
        sl_node_id target = waiting->edge.target;
        if (!state->is_reached[target] && names_variables(state->graph, target))
            reach(state, waiting->from, waiting->edge);
    }
    if (state->tree.reached > before)
        return true;
    SL_FOR_EACH (const put_off, waiting, &state->last_resorts) {
        if (!state->is_reached[waiting->edge.target])
            reach(state, waiting->from, waiting->edge);
    }
    state->last_resorts.count = 0;
    return state->tree.reached > before;
}

sl_heap_path_tree sl_heap_path_tree_new(const sl_graph *graph)
{
    sl_node_id size = sl_graph_size(graph);
    search state = {graph,
                    {sl_zeroed(size, sizeof(sl_node_id)), sl_zeroed(size, sizeof(uint32_t)), NULL,
                     sl_zeroed(size, sizeof(sl_node_id)), 0},
                    sl_zeroed(size, sizeof(bool)),
                    SL_VECTOR_OF(put_off)};
    reach(&state, 0, (sl_edge){0});
    reach_anchors(&state);
    sl_node_id next = state.tree.reached;
    follow_starts(&state);
    for (; next < state.tree.reached || take_last_resorts(&state); next++) {
        sl_progress_step("Finding paths", next, size);
        follow_edges(&state, state.tree.order[next]);
    }
    free(state.is_reached);
    sl_vector_free(&state.last_resorts);
    return state.tree;
}

void sl_heap_path_tree_free(sl_heap_path_tree *tree)
{
    free(tree->holder);
    free(tree->variable);
    free(tree->key);
    free(tree->order);
}
