/* Lengauer and Tarjan's algorithm with path compression, in O(edges log nodes). Nothing recurses,
 * since a linked list is as deep as it is long. */
#include "heap_graph/dominators.h"

#include "util/alloc.h"
#include "util/progress.h"

/* A vertex is a node's number in a depth-first search, from 1. */
typedef uint32_t vertex;

typedef struct {
    vertex count;
    vertex surely_held;   /* those up to this one are reached with no conservative root */
    sl_node_id *node;     /* by vertex */
    vertex *parent;       /* in the search; later the forest's ancestor, compressed */
    uint32_t *first_pred; /* by vertex, into `preds` */
    vertex *preds;
    vertex *semi;
    vertex *best;      /* the vertex with the least `semi` on the way to its ancestor */
    vertex *dominator; /* until it is known, the next in its bucket */
    vertex *bucket;
} search;

static uint32_t *new_numbers(size_t count)
{
    return sl_zeroed(count, sizeof(uint32_t));
}

static bool is_conservative(const sl_graph *graph, sl_node_id node)
{
    return sl_graph_type_of(graph, node)->flags & SL_TYPE_CONSERVATIVE;
}

/* Gives a vertex to each node that has none and is reached, with the conservative roots or without.
 */
static void search_from_roots(search *state, const sl_graph *graph, vertex *numbers,
                              bool takes_conservative)
{
    const sl_edge *edges = graph->edges.items;
    uint32_t *next_edge = new_numbers((size_t)sl_graph_size(graph) + 1);
    for (vertex at = 1; at;) {
        uint32_t end = sl_graph_node(graph, state->node[at] + 1)->first_edge;
        uint32_t edge = next_edge[at];
        while (edge < end &&
               (numbers[edges[edge].target] ||
                (at == 1 && !takes_conservative && is_conservative(graph, edges[edge].target))))
            edge++;
        if (edge == end) {
            at = state->parent[at];
            continue;
        }
        next_edge[at] = edge + 1;
        vertex found = numbers[edges[edge].target] = ++state->count;
        sl_progress_step("Searching", found, sl_graph_size(graph));
        state->node[found] = edges[edge].target;
        state->parent[found] = at;
        next_edge[found] = sl_graph_node(graph, edges[edge].target)->first_edge;
        at = found;
    }
    free(next_edge);
}

/* Returns each node's vertex, or 0. */
static vertex *number_nodes(search *state, const sl_graph *graph)
{
    vertex *numbers = new_numbers(sl_graph_size(graph));
    numbers[0] = state->count = 1;
    search_from_roots(state, graph, numbers, false);
    state->surely_held = state->count;
    search_from_roots(state, graph, numbers, true);
    return numbers;
}

/* A stale word, and the garbage that it holds, must not take a big object from its real holder. */
static bool counts(const search *state, vertex from, vertex to)
{
    return from <= state->surely_held || to > state->surely_held;
}

static void list_predecessors(search *state, const sl_graph *graph, const vertex *numbers)
{
    uint32_t *first = state->first_pred = new_numbers((size_t)state->count + 2);
    for (sl_node_id node = 0; node < sl_graph_size(graph); node++) {
        for (const sl_edge *edge = sl_graph_first_edge(graph, node);
             numbers[node] && edge < sl_graph_edges_end(graph, node); edge++)
            first[numbers[edge->target]] += counts(state, numbers[node], numbers[edge->target]);
    }
    for (vertex at = 1; at <= state->count + 1; at++)
        first[at] += first[at - 1];
    state->preds = new_numbers(first[state->count]);
    for (sl_node_id node = 0; node < sl_graph_size(graph); node++) {
        for (const sl_edge *edge = sl_graph_first_edge(graph, node);
             numbers[node] && edge < sl_graph_edges_end(graph, node); edge++) {
            if (counts(state, numbers[node], numbers[edge->target]))
                state->preds[--first[numbers[edge->target]]] = numbers[node];
        }
    }
}

/* The vertices from `linked` on are in the forest. The way up is kept by reversing its links. */
static vertex evaluate(search *state, vertex from, vertex linked)
{
    vertex *ancestor = state->parent;
    if (from < linked)
        return from;
    vertex below = 0;
    vertex at = from;
    while (ancestor[at] >= linked) {
        vertex above = ancestor[at];
        ancestor[at] = below;
        below = at;
        at = above;
    }
    while (below) {
        vertex next = ancestor[below];
        if (state->semi[state->best[at]] < state->semi[state->best[below]])
            state->best[below] = state->best[at];
        ancestor[below] = ancestor[at];
        at = below;
        below = next;
    }
    return state->best[from];
}

static void empty_bucket(search *state, vertex owner, vertex linked)
{
    for (vertex at = state->bucket[owner], next = 0; at; at = next) {
        next = state->dominator[at];
        vertex least = evaluate(state, at, linked);
        state->dominator[at] = state->semi[least] < state->semi[at] ? least : owner;
    }
    state->bucket[owner] = 0;
}

static void find_dominators(search *state)
{
    size_t size = (size_t)state->count + 1;
    state->semi = new_numbers(size);
    state->best = new_numbers(size);
    state->dominator = new_numbers(size);
    state->bucket = new_numbers(size);
    for (vertex at = 1; at <= state->count; at++)
        state->semi[at] = state->best[at] = at;
    for (vertex at = state->count; at > 1; at--) {
        sl_progress_step("Finding dominators", state->count - at, state->count);
        for (uint32_t i = state->first_pred[at]; i < state->first_pred[at + 1]; i++) {
            vertex semi = state->semi[evaluate(state, state->preds[i], at + 1)];
            if (semi < state->semi[at])
                state->semi[at] = semi;
        }
        state->dominator[at] = state->bucket[state->semi[at]];
        state->bucket[state->semi[at]] = at;
        empty_bucket(state, state->parent[at], at);
    }
    state->dominator[1] = 1;
    for (vertex at = 2; at <= state->count; at++) {
        if (state->dominator[at] != state->semi[at])
            state->dominator[at] = state->dominator[state->dominator[at]];
    }
}

/* A vertex comes after its dominator, so sizes add up backwards and places are dealt forwards. */
static sl_node_id *order_by_subtree(const search *state)
{
    uint32_t *sizes = new_numbers((size_t)state->count + 1);
    for (vertex at = state->count; at > 1; at--)
        sizes[state->dominator[at]] += sizes[at] + 1;
    sl_node_id *order = new_numbers(state->count);
    uint32_t *next_place = sizes;
    next_place[1] = 1;
    for (vertex at = 2; at <= state->count; at++) {
        uint32_t place = next_place[state->dominator[at]];
        next_place[state->dominator[at]] += sizes[at] + 1;
        next_place[at] = place + 1;
        order[place] = state->node[at];
    }
    free(sizes);
    return order;
}

static sl_dominators conclude(const search *state, const sl_graph *graph)
{
    sl_node_id size = sl_graph_size(graph);
    sl_dominators result = {new_numbers(size), sl_zeroed(size, sizeof(uint64_t)),
                            order_by_subtree(state), state->count};
    for (sl_node_id node = 1; node < size; node++) {
        result.parent[node] = SL_UNREACHED;
        result.retained[node] = sl_graph_node(graph, node)->bytes;
    }
    for (vertex at = state->count; at > 1; at--) {
        sl_node_id parent = result.parent[state->node[at]] = state->node[state->dominator[at]];
        result.retained[parent] += result.retained[state->node[at]];
    }
    return result;
}

sl_dominators sl_dominators_new(const sl_graph *graph)
{
    size_t size = (size_t)sl_graph_size(graph) + 1;
    search state = {.node = new_numbers(size), .parent = new_numbers(size)};
    vertex *numbers = number_nodes(&state, graph);
    list_predecessors(&state, graph, numbers);
    free(numbers);
    find_dominators(&state);
    vertex *const spent[] = {state.parent, state.first_pred, state.preds,
                             state.semi,   state.best,       state.bucket};
    for (size_t i = 0; i < SL_COUNT_OF(spent); i++)
        free(spent[i]);
    sl_dominators result = conclude(&state, graph);
    free(state.node);
    free(state.dominator);
    return result;
}

void sl_dominators_free(sl_dominators *dominators)
{
    free(dominators->parent);
    free(dominators->retained);
    free(dominators->order);
}
