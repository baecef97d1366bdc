#include "heap_graph/path_keys.h"

#include "util/containers.h"

enum {
    FEW_KEYS = 8,
};

/* A step shows all of its keys if it has at most so many, and else those with this share. */
static const struct {
    uint32_t keys_max;
    double share;
} rules[] = {
    [SL_KEYS_ALL] = {UINT32_MAX, 0},
    [SL_KEYS_FEW] = {FEW_KEYS, 0.25},
    [SL_KEYS_MAIN] = {1, 0.9},
    [SL_KEYS_SHARED] = {1, 1},
};

typedef struct {
    sl_heap_path_id plain;
    uint32_t key; /* or 0 for the references with none */
} place;

typedef struct {
    place key;
    uint64_t weight;
} key_tally;

typedef struct {
    sl_heap_path_id plain;
    uint32_t key_count;
    uint64_t weight;
} step_tally;

typedef struct {
    sl_heap_path_id start; /* the plain path that the links lead on from */
    uint32_t key_count;    /* one more than there is room for, if they are too many to show */
    uint32_t keys[FEW_KEYS + 1];
} fold_tally;

typedef struct {
    sl_heap_paths *paths;
    sl_key_rule rule;
    sl_vector carriers; /* sl_node_id: the chosen nodes and those on the way, holders first */
    sl_table keys, steps, folds;
} naming;

static sl_heap_path_id plain_path_of(const sl_heap_paths *paths, sl_node_id node)
{
    return sl_heap_paths_plain(paths, paths->of_node[node]);
}

/* ---- Weighing ---- */

/* Each carrier weighs one byte more than it holds, which also marks it as listed. */
static void add_carriers(naming *all, sl_node_id chosen)
{
    sl_heap_paths *paths = all->paths;
    size_t first = all->carriers.count;
    for (sl_node_id node = chosen; node && !paths->weights[node]; node = paths->holder[node]) {
        paths->weights[node] = 1;
        sl_append(&all->carriers, &node);
    }
    sl_node_id *nodes = all->carriers.items;
    for (size_t end = all->carriers.count; first + 1 < end; first++, end--) {
        sl_node_id node = nodes[first];
        nodes[first] = nodes[end - 1];
        nodes[end - 1] = node;
    }
    paths->weights[chosen] += sl_graph_node(paths->graph, chosen)->bytes;
}

static void add_weights_to_holders(const naming *all)
{
    const sl_node_id *nodes = all->carriers.items;
    for (size_t i = all->carriers.count; i-- > 0;) {
        sl_node_id holder = all->paths->holder[nodes[i]];
        if (holder)
            all->paths->weights[holder] += all->paths->weights[nodes[i]];
    }
}

/* ---- Counting keys ---- */

static void tally_step(naming *all, sl_node_id node)
{
    place at = {plain_path_of(all->paths, node), all->paths->key[node]};
    step_tally *step = sl_entry(&all->steps, &at.plain);
    key_tally *key = sl_entry(&all->keys, &at);
    step->key_count += key->weight == 0;
    step->weight += all->paths->weights[node];
    key->weight += all->paths->weights[node];
}

static void add_fold_key(fold_tally *fold, uint32_t key)
{
    for (uint32_t i = 0; i < fold->key_count; i++) {
        if (fold->keys[i] == key)
            return;
    }
    if (fold->key_count <= FEW_KEYS)
        fold->keys[fold->key_count++] = key;
}

/* A fold also stands for the first links, whose own paths are still spelled out. */
static void tally_fold(naming *all, sl_node_id node)
{
    const sl_heap_paths *paths = all->paths;
    sl_heap_path_id start = sl_heap_paths_before(paths, plain_path_of(paths, node));
    do {
        if (paths->key[node])
            add_fold_key(sl_entry(&all->folds, &start), paths->key[node]);
        node = paths->holder[node];
    } while (node && plain_path_of(paths, node) != start &&
             !sl_heap_paths_ends_in_fold(paths, node));
}

/* The runtime's own links share their holder's path. */
static bool is_step(const sl_heap_paths *paths, sl_node_id node)
{
    return plain_path_of(paths, node) != plain_path_of(paths, paths->holder[node]);
}

static void tally(naming *all)
{
    const sl_heap_paths *paths = all->paths;
    SL_FOR_EACH (const sl_node_id, node, &all->carriers) {
        if (sl_heap_paths_ends_in_fold(paths, *node))
            tally_fold(all, *node);
        else if (is_step(paths, *node))
            tally_step(all, *node);
    }
}

/* ---- Naming ---- */

static bool shows_key(const naming *all, place at)
{
    const step_tally *step = sl_table_find_entry(&all->steps, &at.plain);
    const key_tally *key = sl_table_find_entry(&all->keys, &at);
    return step->key_count <= rules[all->rule].keys_max ||
           (double)key->weight >= rules[all->rule].share * (double)step->weight;
}

/* The node's holder has its new path already. */
static sl_heap_path_id path_with_keys(const naming *all, sl_node_id node)
{
    sl_heap_paths *paths = all->paths;
    sl_heap_path_id before = paths->of_node[paths->holder[node]];
    if (!is_step(paths, node))
        return before;
    place at = {plain_path_of(paths, node), paths->key[node]};
    if (!sl_heap_paths_ends_in_fold(paths, node))
        return sl_heap_paths_with_keys(paths, before, at.plain, &at.key,
                                       at.key && shows_key(all, at));
    sl_heap_path_id start = sl_heap_paths_before(paths, at.plain);
    while (before && sl_heap_paths_plain(paths, before) != start)
        before = sl_heap_paths_before(paths, before);
    const fold_tally *fold = sl_table_find_entry(&all->folds, &start);
    bool shows_keys = fold && fold->key_count <= FEW_KEYS;
    return sl_heap_paths_with_keys(paths, before, at.plain, shows_keys ? fold->keys : NULL,
                                   shows_keys ? fold->key_count : 0);
}

void sl_path_keys_name(sl_heap_paths *paths, const sl_node_id *chosen, size_t count,
                       sl_key_rule rule)
{
    if (!paths->key)
        return;
    if (!paths->weights)
        paths->weights = sl_zeroed(sl_graph_size(paths->graph), sizeof *paths->weights);
    naming all = {paths,
                  rule,
                  SL_VECTOR_OF(sl_node_id),
                  SL_TABLE_OF(key_tally, place),
                  SL_TABLE_OF(step_tally, sl_heap_path_id),
                  SL_TABLE_OF(fold_tally, sl_heap_path_id)};
    for (size_t i = 0; i < count; i++) {
        if (paths->of_node[chosen[i]])
            add_carriers(&all, chosen[i]);
    }
    add_weights_to_holders(&all);
    tally(&all);
    SL_FOR_EACH (const sl_node_id, node, &all.carriers) {
        paths->of_node[*node] = path_with_keys(&all, *node);
        paths->weights[*node] = 0;
    }
    sl_vector_free(&all.carriers);
    sl_table_free(&all.keys);
    sl_table_free(&all.steps);
    sl_table_free(&all.folds);
}
