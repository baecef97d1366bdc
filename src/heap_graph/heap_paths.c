#include "heap_graph/heap_paths.h"

#include <stdlib.h>
#include <string.h>

#include "heap_graph/repetition.h"
#include "util/containers.h"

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
    uint32_t variable; /* in a fold, the set of its links' variables */
    uint32_t identity; /* as by `sl_graph_identity_of` */
    step_role role;
    uint32_t key; /* shown in the place of `variable`; in a fold, the set with its keys added */
} step;

typedef struct {
    step key;
    sl_heap_path_id plain;
} step_entry;

/* A path with its links still marked. Routes that read the same have one path. */
typedef struct {
    step key;
    uint32_t becomes; /* itself, or the route that it is folded into */
    sl_heap_path_id path;
} route;

typedef struct {
    uint32_t before; /* the set without this variable, which is its last by name */
    uint32_t variable;
} variable_set_key;

typedef struct {
    variable_set_key key;
    char *text;
} variable_set;

/* ---- The variables of a fold ---- */

static const variable_set *set_at(const sl_heap_paths *paths, uint32_t set)
{
    return sl_table_entry(&paths->variable_sets, set);
}

static void collect_variables(const sl_heap_paths *paths, step link, sl_vector *variables)
{
    if (link.role != STEP_FOLD && link.variable)
        sl_append(variables, &link.variable);
    for (uint32_t set = link.role == STEP_FOLD ? link.variable : 0; set;
         set = set_at(paths, set)->key.before)
        sl_append(variables, &set_at(paths, set)->key.variable);
}

static int compare_variables(const void *left, const void *right, void *graph)
{
    return strcmp(sl_graph_text(graph, *(const uint32_t *)left),
                  sl_graph_text(graph, *(const uint32_t *)right));
}

/* Returns 0 for no variables. */
static uint32_t intern_variables(sl_heap_paths *paths, sl_vector *variables)
{
    if (variables->count > 1)
        qsort_r(variables->items, variables->count, variables->item_size, compare_variables,
                (void *)paths->graph);
    uint32_t set = 0;
    for (size_t i = 0; i < variables->count; i++) {
        variable_set_key key = {set, *(uint32_t *)sl_vector_at(variables, i)};
        if (set && set_at(paths, set)->key.variable == key.variable)
            continue;
        set = sl_intern(&paths->variable_sets, &key);
        variable_set *entry = sl_table_entry(&paths->variable_sets, set);
        if (!entry->text)
            entry->text =
                sl_format("%s%s%s", key.before ? set_at(paths, key.before)->text : "",
                          key.before ? ", " : "", sl_graph_text(paths->graph, key.variable));
    }
    return set;
}

/* ---- Folding ---- */

static route *route_at(const sl_table *routes, uint32_t id)
{
    return sl_table_entry(routes, id);
}

static sl_heap_path_id intern_step(sl_heap_paths *paths, step wanted, sl_heap_path_id plain)
{
    sl_heap_path_id path = sl_intern(&paths->steps, &wanted);
    ((step_entry *)sl_table_entry(&paths->steps, path))->plain = plain ? plain : path;
    return path;
}

static sl_heap_path_id add_step(sl_heap_paths *paths, step wanted)
{
    step plain = wanted;
    plain.before = sl_heap_paths_plain(paths, wanted.before);
    plain.key = 0;
    bool is_plain = plain.before == wanted.before && !wanted.key;
    return intern_step(paths, wanted, is_plain ? 0 : intern_step(paths, plain, 0));
}

/* The route at which the links up to `last` began, if they have come back to its class. Else 0. */
static uint32_t find_loop_start(const sl_table *routes, step last)
{
    uint32_t start = 0;
    unsigned visits = 0;
    for (step link = last; link.role != STEP_PLAIN; link = route_at(routes, link.before)->key) {
        bool is_same = route_at(routes, link.before)->key.identity == last.identity;
        visits += is_same;
        if (is_same && (link.variable || link.role == STEP_FOLD || visits >= SPELLED_MAX))
            start = link.before;
    }
    return start;
}

static step fold(sl_heap_paths *paths, const sl_table *routes, step last, uint32_t start)
{
    sl_vector variables = SL_VECTOR_OF(uint32_t);
    collect_variables(paths, last, &variables);
    for (uint32_t id = last.before; id != start; id = route_at(routes, id)->key.before)
        collect_variables(paths, route_at(routes, id)->key, &variables);
    step folded = {start, intern_variables(paths, &variables), last.identity, .role = STEP_FOLD};
    sl_vector_free(&variables);
    return folded;
}

static uint32_t add_route(sl_heap_paths *paths, sl_table *routes, step last)
{
    uint32_t id = sl_intern(routes, &last);
    route_at(routes, id)->becomes = id;
    last.before = last.before ? route_at(routes, last.before)->path : 0;
    last.role = last.role == STEP_FOLD ? STEP_FOLD : STEP_PLAIN;
    route_at(routes, id)->path = add_step(paths, last);
    return id;
}

static uint32_t extend(sl_heap_paths *paths, sl_table *routes, step last)
{
    uint32_t id = sl_intern(routes, &last);
    if (!route_at(routes, id)->becomes) {
        uint32_t start = find_loop_start(routes, last);
        uint32_t becomes =
            add_route(paths, routes, start ? fold(paths, routes, last, start) : last);
        route_at(routes, id)->becomes = becomes;
    }
    return route_at(routes, id)->becomes;
}

sl_heap_paths sl_heap_paths_new(const sl_graph *graph)
{
    sl_heap_path_tree tree = sl_heap_path_tree_new(graph);
    bool *is_link = sl_repetition_find(graph, &tree);
    uint32_t *route_of = sl_zeroed(sl_graph_size(graph), sizeof *route_of);
    sl_heap_paths paths = {graph,
                           sl_zeroed(sl_graph_size(graph), sizeof(sl_heap_path_id)),
                           tree.holder,
                           tree.variable,
                           tree.key,
                           NULL,
                           SL_TABLE_OF(step_entry, step),
                           SL_TABLE_OF(variable_set, variable_set_key)};
    sl_table routes = SL_TABLE_OF(route, step);
    route_of[0] = add_route(&paths, &routes, (step){0});
    for (sl_node_id i = 0; i < tree.reached; i++) {
        sl_node_id node = tree.order[i];
        route_of[node] = route_of[tree.holder[node]];
        if (sl_heap_path_tree_is_step(&tree, graph, node))
            route_of[node] = extend(&paths, &routes,
                                    (step){route_of[node], tree.variable[node],
                                           sl_graph_identity_of(graph, node),
                                           .role = is_link[node] ? STEP_LINK : STEP_PLAIN});
        paths.of_node[node] = route_at(&routes, route_of[node])->path;
    }
    sl_table_free(&routes);
    free(route_of);
    free(is_link);
    tree.holder = tree.variable = tree.key = NULL;
    sl_heap_path_tree_free(&tree);
    return paths;
}

void sl_heap_paths_free(sl_heap_paths *paths)
{
    free(paths->of_node);
    free(paths->holder);
    free(paths->variable);
    free(paths->key);
    free(paths->weights);
    sl_table_free(&paths->steps);
    for (uint32_t set = 1; set <= sl_table_last_id(&paths->variable_sets); set++)
        free(set_at(paths, set)->text);
    sl_table_free(&paths->variable_sets);
}

/* ---- Words ---- */

static const step *step_at(const sl_heap_paths *paths, sl_heap_path_id path)
{
    return sl_table_entry(&paths->steps, path);
}

sl_heap_path_id sl_heap_paths_before(const sl_heap_paths *paths, sl_heap_path_id path)
{
    return path > EMPTY_PATH ? step_at(paths, path)->before : 0;
}

sl_heap_path_id sl_heap_paths_plain(const sl_heap_paths *paths, sl_heap_path_id path)
{
    return path ? ((const step_entry *)sl_table_entry(&paths->steps, path))->plain : 0;
}

sl_heap_path_id sl_heap_paths_with_keys(sl_heap_paths *paths, sl_heap_path_id before,
                                        sl_heap_path_id plain, const uint32_t *keys, size_t count)
{
    step last = *step_at(paths, plain);
    if (before == last.before && count == 0)
        return plain;
    last.before = before;
    last.key = count > 0 ? keys[0] : 0;
    if (last.role == STEP_FOLD && count > 0) {
        sl_vector variables = SL_VECTOR_OF(uint32_t);
        collect_variables(paths, last, &variables);
        for (size_t i = 0; i < count; i++)
            sl_append(&variables, &keys[i]);
        last.key = intern_variables(paths, &variables);
        sl_vector_free(&variables);
    }
    return intern_step(paths, last, plain);
}

bool sl_heap_paths_ends_in_fold(const sl_heap_paths *paths, sl_node_id node)
{
    return paths->of_node[node] && step_at(paths, paths->of_node[node])->role == STEP_FOLD;
}

sl_heap_path_id sl_heap_paths_to(sl_heap_paths *paths, sl_node_id node)
{
    sl_heap_path_id path = paths->of_node[node];
    if (path && !sl_graph_is_folded(paths->graph, node))
        return path;
    uint32_t identity = sl_graph_identity(sl_graph_name_of(paths->graph, node), false);
    return add_step(paths, (step){path, 0, identity, .role = STEP_PLAIN});
}

static void add_part(sl_vector *parts, const char *part)
{
    if (*part)
        sl_append(parts, &part);
}

static void reverse(const char **parts, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const char *part = parts[i];
        parts[i] = parts[count - 1 - i];
        parts[count - 1 - i] = part;
    }
}

sl_vector sl_heap_paths_parts(const sl_heap_paths *paths, sl_heap_path_id path)
{
    sl_vector parts = SL_VECTOR_OF(const char *);
    for (; path > EMPTY_PATH; path = step_at(paths, path)->before) {
        const step *last = step_at(paths, path);
        add_part(&parts, sl_graph_text(paths->graph, sl_graph_identity_name(last->identity)));
        uint32_t variable = last->key ? last->key : last->variable;
        add_part(&parts, last->role == STEP_FOLD ? "…" : sl_graph_text(paths->graph, variable));
        if (last->role == STEP_FOLD && variable)
            add_part(&parts, set_at(paths, variable)->text);
    }
    if (path != EMPTY_PATH)
        add_part(&parts, "(no root)");
    reverse(parts.items, parts.count);
    return parts;
}

char *sl_heap_paths_spell(const sl_heap_paths *paths, sl_heap_path_id path)
{
    static const char arrow[] = " → ";
    sl_vector parts = sl_heap_paths_parts(paths, path);
    const char **part = parts.items;
    size_t size = 1;
    for (size_t i = 0; i < parts.count; i++)
        size += strlen(arrow) + strlen(part[i]);
    char *text = sl_zeroed(size, 1);
    char *end = text;
    for (size_t i = 0; i < parts.count; i++)
        end = stpcpy(stpcpy(end, i ? arrow : ""), part[i]);
    sl_vector_free(&parts);
    return text;
}
