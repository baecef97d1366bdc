#include "graph/paths.h"

#include <stdlib.h>
#include <string.h>

#include "graph/progress.h"
#include "reader/memory.h"

/* In the place of a label: any number of steps like those before. */
#define REPEATED UINT32_MAX

enum {
    DEPTH_MAX = 24,
    EMPTY_PATH = 1,
};

typedef struct {
    sl_path_id before;
    uint32_t label;
    uint32_t name; /* 0 for a folded node */
} step_key;

typedef struct {
    step_key key;
    uint32_t depth;
} step;

typedef struct {
    step_key key;
    sl_path_id path;
} turn;

typedef struct {
    sl_node_id from;
    sl_edge edge;
} put_off;

typedef struct {
    sl_paths *paths;
    sl_node_id *queue;
    size_t queued;
    sl_vector last_resorts; /* put_off */
} search;

/* ---- Paths as a trie ---- */

static const step *step_of(const sl_paths *paths, sl_path_id path)
{
    return sl_table_entry(&paths->steps, path);
}

static sl_path_id add_step(sl_paths *paths, step_key key)
{
    uint32_t depth = key.before ? step_of(paths, key.before)->depth + 1 : 0;
    sl_path_id path = sl_need_id(sl_table_intern(&paths->steps, &key));
    ((step *)sl_table_entry(&paths->steps, path))->depth = depth;
    return path;
}

static sl_path_id add_repeat(sl_paths *paths, sl_path_id after, uint32_t name)
{
    step_key last = step_of(paths, after)->key;
    return add_step(paths,
                    (step_key){last.label == REPEATED ? last.before : after, REPEATED, name});
}

static uint32_t name_at(const sl_paths *paths, sl_path_id path)
{
    return path ? step_of(paths, path)->key.name : 0;
}

/* Every node of a list or a tree would have a path of its own. So a field that leads to the same
 * class, or a step that the path has taken before, goes back to where that began. */
static sl_path_id choose_step(sl_paths *paths, step_key wanted)
{
    uint32_t from = name_at(paths, wanted.before);
    if (wanted.label && wanted.name && wanted.name == from &&
        step_of(paths, wanted.before)->depth > 1)
        return add_repeat(paths, wanted.before, wanted.name);
    for (sl_path_id at = wanted.before; at; at = step_of(paths, at)->key.before) {
        step_key taken = step_of(paths, at)->key;
        if (taken.name == wanted.name && taken.label == wanted.label &&
            name_at(paths, taken.before) == from)
            return add_repeat(paths, at, wanted.name);
    }
    if (step_of(paths, wanted.before)->depth >= DEPTH_MAX)
        return add_repeat(paths, wanted.before, wanted.name);
    return add_step(paths, wanted);
}

static sl_path_id extend(sl_paths *paths, step_key wanted)
{
    uint32_t id = sl_need_id(sl_table_intern(&paths->turns, &wanted));
    turn *known = sl_table_entry(&paths->turns, id);
    if (!known->path)
        known->path = choose_step(paths, wanted);
    return known->path;
}

/* ---- The search ---- */

static void reach(search *state, sl_path_id before, sl_edge edge)
{
    sl_paths *paths = state->paths;
    const sl_graph *graph = paths->graph;
    uint32_t name =
        sl_graph_is_folded(graph, edge.target) ? 0 : sl_graph_name_of(graph, edge.target);
    paths->of_node[edge.target] =
        name || edge.label ? extend(paths, (step_key){before, edge.label, name}) : before;
    paths->label[edge.target] = edge.label;
    state->queue[state->queued++] = edge.target;
}

/* What a thread holds with no name is on its stack. */
static bool is_last_resort(const sl_graph *graph, sl_node_id from, sl_edge edge)
{
    if (sl_graph_type_of(graph, edge.target)->flags & SL_TYPE_LAST_RESORT)
        return true;
    return graph->has_labels && !edge.label && sl_graph_is_anchor(graph, from) &&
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
    sl_paths *paths = state->paths;
    const sl_graph *graph = paths->graph;
    for (size_t i = 0; i < state->queued; i++) {
        sl_node_id from = state->queue[i];
        for (const sl_edge *edge = sl_graph_first_edge(graph, from);
             edge < sl_graph_edges_end(graph, from); edge++) {
            if (paths->of_node[edge->target] || is_last_resort(graph, from, *edge))
                continue;
            if (sl_graph_is_anchor(graph, edge->target))
                reach(state, EMPTY_PATH, (sl_edge){edge->target, 0});
            else if (sl_graph_is_folded(graph, edge->target))
                reach(state, paths->of_node[from], *edge);
        }
    }
    qsort_r(state->queue, state->queued, sizeof *state->queue, compare_nodes, (void *)graph);
}

static void follow_edges(search *state, sl_node_id from)
{
    const sl_paths *paths = state->paths;
    for (const sl_edge *edge = sl_graph_first_edge(paths->graph, from);
         edge < sl_graph_edges_end(paths->graph, from); edge++) {
        if (paths->of_node[edge->target])
            continue;
        if (is_last_resort(paths->graph, from, *edge))
            sl_need(sl_vector_push(&state->last_resorts, &(put_off){from, *edge}));
        else
            reach(state, paths->of_node[from], *edge);
    }
}

static void take_last_resorts(search *state)
{
    const sl_path_id *of_node = state->paths->of_node;
    for (size_t i = 0; i < state->last_resorts.count; i++) {
        const put_off *waiting = sl_vector_at(&state->last_resorts, i);
        if (!of_node[waiting->edge.target])
            reach(state, of_node[waiting->from], waiting->edge);
    }
    state->last_resorts.count = 0;
}

sl_paths sl_paths_new(const sl_graph *graph)
{
    sl_node_id size = sl_graph_size(graph);
    sl_paths paths = {graph, sl_zeroed(size, sizeof(sl_path_id)), sl_zeroed(size, sizeof(uint32_t)),
                      SL_TABLE_OF(step, step_key), SL_TABLE_OF(turn, step_key)};
    search state = {&paths, sl_zeroed(size, sizeof(sl_node_id)), 1, SL_VECTOR_OF(put_off)};
    paths.of_node[0] = add_step(&paths, (step_key){0});
    reach_anchors(&state);
    for (size_t i = 0; i < state.queued; i++) {
        sl_progress_step("Finding paths", i, size);
        follow_edges(&state, state.queue[i]);
        if (i + 1 == state.queued)
            take_last_resorts(&state);
    }
    free(state.queue);
    sl_vector_free(&state.last_resorts);
    return paths;
}

void sl_paths_free(sl_paths *paths)
{
    free(paths->of_node);
    free(paths->label);
    sl_table_free(&paths->steps);
    sl_table_free(&paths->turns);
}

/* ---- Words ---- */

sl_path_id sl_paths_to(sl_paths *paths, sl_node_id node)
{
    sl_path_id path = paths->of_node[node];
    if (path && !sl_graph_is_folded(paths->graph, node))
        return path;
    return add_step(paths, (step_key){path, 0, sl_graph_name_of(paths->graph, node)});
}

static void prepend(sl_vector *words, const char *word)
{
    if (!*word)
        return;
    sl_need(sl_vector_extend(words, 1));
    memmove(sl_vector_at(words, 1), words->items, (words->count - 1) * words->item_size);
    *(const char **)words->items = word;
}

sl_vector sl_paths_words(const sl_paths *paths, sl_path_id path)
{
    sl_vector words = SL_VECTOR_OF(const char *);
    for (; path > EMPTY_PATH; path = step_of(paths, path)->key.before) {
        step_key key = step_of(paths, path)->key;
        prepend(&words, sl_graph_text(paths->graph, key.name));
        prepend(&words, key.label == REPEATED ? "…" : sl_graph_text(paths->graph, key.label));
    }
    if (path != EMPTY_PATH)
        prepend(&words, "(no root)");
    return words;
}

char *sl_paths_spell(const sl_paths *paths, sl_path_id path)
{
    sl_vector words = sl_paths_words(paths, path);
    char *text = sl_format("%s", "");
    for (size_t i = 0; i < words.count; i++) {
        char *longer = sl_format("%s%s%s", text, i ? " → " : "", *(char **)sl_vector_at(&words, i));
        free(text);
        text = longer;
    }
    sl_vector_free(&words);
    return text;
}
