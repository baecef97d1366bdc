#include "heap_graph/paths.h"

#include <stdlib.h>
#include <string.h>

#include "heap_graph/repetition.h"
#include "util/alloc.h"

enum {
    EMPTY_PATH = 1,
    /* Links with no variable, as in an array of arrays, are spelled out for this many objects. */
    SPELLED_MAX = 3,
};

typedef enum {
    STEP_PLAIN,
    STEP_LINK, /* of a list or a tree; it may yet be folded */
    STEP_FOLD, /* any number of links, which lead back to the class that they began at */
} step_role;

typedef struct {
    uint32_t before;
    uint32_t label;    /* in a fold, the set of its links' labels */
    uint32_t identity; /* as by `sl_graph_identity_of` */
    step_role role;
} step;

/* A path with its links still marked. Routes that read the same have one path. */
typedef struct {
    step key;
    uint32_t becomes; /* itself, or the route that it is folded into */
    sl_path_id path;
} route;

typedef struct {
    uint32_t before; /* the set without this label, which is its last by name */
    uint32_t label;
} label_set_key;

typedef struct {
    label_set_key key;
    char *text;
} label_set;

/* ---- The variables of a fold ---- */

static const label_set *set_at(const sl_paths *paths, uint32_t set)
{
    return sl_table_entry(&paths->label_sets, set);
}

static void collect_labels(const sl_paths *paths, step link, sl_vector *labels)
{
    if (link.role != STEP_FOLD && link.label)
        sl_need(sl_vector_push(labels, &link.label));
    for (uint32_t set = link.role == STEP_FOLD ? link.label : 0; set;
         set = set_at(paths, set)->key.before)
        sl_need(sl_vector_push(labels, &set_at(paths, set)->key.label));
}

static int compare_labels(const void *left, const void *right, void *graph)
{
    return strcmp(sl_graph_text(graph, *(const uint32_t *)left),
                  sl_graph_text(graph, *(const uint32_t *)right));
}

/* Returns 0 for no labels. */
static uint32_t intern_labels(sl_paths *paths, sl_vector *labels)
{
    if (labels->count > 1)
        qsort_r(labels->items, labels->count, labels->item_size, compare_labels,
                (void *)paths->graph);
    uint32_t set = 0;
    for (size_t i = 0; i < labels->count; i++) {
        label_set_key key = {set, *(uint32_t *)sl_vector_at(labels, i)};
        if (set && set_at(paths, set)->key.label == key.label)
            continue;
        set = sl_need_id(sl_table_intern(&paths->label_sets, &key));
        label_set *entry = sl_table_entry(&paths->label_sets, set);
        if (!entry->text)
            entry->text = sl_format("%s%s%s", key.before ? set_at(paths, key.before)->text : "",
                                    key.before ? ", " : "", sl_graph_text(paths->graph, key.label));
    }
    return set;
}

/* ---- Folding ---- */

static route *route_at(const sl_table *routes, uint32_t id)
{
    return sl_table_entry(routes, id);
}

static sl_path_id add_step(sl_paths *paths, step wanted)
{
    return sl_need_id(sl_table_intern(&paths->steps, &wanted));
}

/* The route at which the links up to `last` began, if they have come back to its class. Else 0. */
static uint32_t find_loop_start(const sl_table *routes, step last)
{
    uint32_t start = 0;
    unsigned visits = 0;
    for (step link = last; link.role != STEP_PLAIN; link = route_at(routes, link.before)->key) {
        bool is_same = route_at(routes, link.before)->key.identity == last.identity;
        visits += is_same;
        if (is_same && (link.label || link.role == STEP_FOLD || visits >= SPELLED_MAX))
            start = link.before;
    }
    return start;
}

static step fold(sl_paths *paths, const sl_table *routes, step last, uint32_t start)
{
    sl_vector labels = SL_VECTOR_OF(uint32_t);
    collect_labels(paths, last, &labels);
    for (uint32_t id = last.before; id != start; id = route_at(routes, id)->key.before)
        collect_labels(paths, route_at(routes, id)->key, &labels);
    step folded = {start, intern_labels(paths, &labels), last.identity, STEP_FOLD};
    sl_vector_free(&labels);
    return folded;
}

static uint32_t add_route(sl_paths *paths, sl_table *routes, step last)
{
    uint32_t id = sl_need_id(sl_table_intern(routes, &last));
    route_at(routes, id)->becomes = id;
    last.before = last.before ? route_at(routes, last.before)->path : 0;
    last.role = last.role == STEP_FOLD ? STEP_FOLD : STEP_PLAIN;
    route_at(routes, id)->path = add_step(paths, last);
    return id;
}

static uint32_t extend(sl_paths *paths, sl_table *routes, step last)
{
    uint32_t id = sl_need_id(sl_table_intern(routes, &last));
    if (!route_at(routes, id)->becomes) {
        uint32_t start = find_loop_start(routes, last);
        uint32_t becomes =
            add_route(paths, routes, start ? fold(paths, routes, last, start) : last);
        route_at(routes, id)->becomes = becomes;
    }
    return route_at(routes, id)->becomes;
}

sl_paths sl_paths_new(const sl_graph *graph)
{
    sl_path_tree tree = sl_path_tree_new(graph);
    bool *is_link = sl_repetition_find(graph, &tree);
    uint32_t *route_of = sl_zeroed(sl_graph_size(graph), sizeof *route_of);
    sl_paths paths = {graph, sl_zeroed(sl_graph_size(graph), sizeof(sl_path_id)), tree.label,
                      SL_TABLE_OF(step, step), SL_TABLE_OF(label_set, label_set_key)};
    sl_table routes = SL_TABLE_OF(route, step);
    route_of[0] = add_route(&paths, &routes, (step){0});
    for (sl_node_id i = 0; i < tree.reached; i++) {
        sl_node_id node = tree.order[i];
        route_of[node] = route_of[tree.holder[node]];
        if (sl_path_tree_is_step(&tree, graph, node))
            route_of[node] =
                extend(&paths, &routes,
                       (step){route_of[node], tree.label[node], sl_graph_identity_of(graph, node),
                              is_link[node] ? STEP_LINK : STEP_PLAIN});
        paths.of_node[node] = route_at(&routes, route_of[node])->path;
    }
    sl_table_free(&routes);
    free(route_of);
    free(is_link);
    tree.label = NULL;
    sl_path_tree_free(&tree);
    return paths;
}

void sl_paths_free(sl_paths *paths)
{
    free(paths->of_node);
    free(paths->label);
    sl_table_free(&paths->steps);
    for (uint32_t set = 1; set <= sl_table_last_id(&paths->label_sets); set++)
        free(set_at(paths, set)->text);
    sl_table_free(&paths->label_sets);
}

/* ---- Words ---- */

static const step *step_at(const sl_paths *paths, sl_path_id path)
{
    return sl_table_entry(&paths->steps, path);
}

bool sl_paths_ends_in_fold(const sl_paths *paths, sl_node_id node)
{
    return paths->of_node[node] && step_at(paths, paths->of_node[node])->role == STEP_FOLD;
}

sl_path_id sl_paths_to(sl_paths *paths, sl_node_id node)
{
    sl_path_id path = paths->of_node[node];
    if (path && !sl_graph_is_folded(paths->graph, node))
        return path;
    uint32_t identity = sl_graph_identity(sl_graph_name_of(paths->graph, node), false);
    return add_step(paths, (step){path, 0, identity, STEP_PLAIN});
}

static void add_word(sl_vector *words, const char *word)
{
    if (*word)
        sl_need(sl_vector_push(words, &word));
}

static void reverse(const char **words, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const char *word = words[i];
        words[i] = words[count - 1 - i];
        words[count - 1 - i] = word;
    }
}

sl_vector sl_paths_words(const sl_paths *paths, sl_path_id path)
{
    sl_vector words = SL_VECTOR_OF(const char *);
    for (; path > EMPTY_PATH; path = step_at(paths, path)->before) {
        const step *last = step_at(paths, path);
        add_word(&words, sl_graph_text(paths->graph, sl_graph_identity_name(last->identity)));
        add_word(&words, last->role == STEP_FOLD ? "…" : sl_graph_text(paths->graph, last->label));
        if (last->role == STEP_FOLD && last->label)
            add_word(&words, set_at(paths, last->label)->text);
    }
    if (path != EMPTY_PATH)
        add_word(&words, "(no root)");
    reverse(words.items, words.count);
    return words;
}

char *sl_paths_spell(const sl_paths *paths, sl_path_id path)
{
    static const char arrow[] = " → ";
    sl_vector words = sl_paths_words(paths, path);
    const char **word = words.items;
    size_t size = 1;
    for (size_t i = 0; i < words.count; i++)
        size += strlen(arrow) + strlen(word[i]);
    char *text = sl_zeroed(size, 1);
    char *end = text;
    for (size_t i = 0; i < words.count; i++)
        end = stpcpy(stpcpy(end, i ? arrow : ""), word[i]);
    sl_vector_free(&words);
    return text;
}
