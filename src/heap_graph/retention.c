#include "heap_graph/retention.h"

#include "util/containers.h"
#include "util/progress.h"

enum {
    /* A holder gives way to its big parts, each a tenth of it, if they make up four fifths. */
    BIG_PART = 10,
    GIVES_WAY_FIFTHS = 4,
    GIVES_WAY_DEPTH_MAX = 8,
    /* A class or a thread gives way to any part that is a hundredth of the heap. */
    NOTABLE_PART = 100,

    /* Of a branch through a list or a tree of several classes, which could go on for ever. */
    REPEATING_DEPTH_MAX = 12,
};

static void weigh(sl_weight *weight, const sl_graph *graph, sl_node_id node, uint64_t retained)
{
    weight->objects++;
    weight->bytes += sl_graph_node(graph, node)->bytes;
    weight->retained += retained;
}

/* ---- Classes ---- */

static int compare_classes(const void *left, const void *right, void *graph)
{
    const sl_class_row *one = left;
    const sl_class_row *other = right;
    int by_size = sl_compare_descending(one->weight.retained, other->weight.retained);
    return by_size ? by_size
                   : strcmp(sl_graph_text(graph, one->name), sl_graph_text(graph, other->name));
}

sl_vector sl_retention_by_class(const sl_graph *graph, const sl_dominators *dominators)
{
    size_t names = (size_t)sl_string_set_count(&graph->texts) + 1;
    sl_weight *weights = sl_zeroed(names, sizeof *weights);
    uint32_t *open = sl_zeroed(names, sizeof *open); /* among the dominators of the node in hand */
    for (sl_node_id i = 1, last = 0; i < dominators->reached; i++) {
        sl_node_id node = dominators->order[i];
        for (; last != dominators->parent[node]; last = dominators->parent[last])
            open[sl_graph_type_of(graph, last)->name]--;
        last = node;
        uint32_t name = sl_graph_type_of(graph, node)->name;
        uint64_t retained = open[name]++ ? 0 : dominators->retained[node];
        if (sl_graph_is_object(graph, node))
            weigh(&weights[name], graph, node, retained);
    }
    for (sl_node_id node = 1; node < sl_graph_size(graph); node++) {
        if (dominators->parent[node] == SL_UNREACHED && sl_graph_is_object(graph, node))
            weigh(&weights[sl_graph_type_of(graph, node)->name], graph, node,
                  dominators->retained[node]);
    }
    sl_vector rows = SL_VECTOR_OF(sl_class_row);
    sl_need(sl_vector_extend(&rows, 0));
    for (uint32_t name = 1; name < names; name++) {
        if (weights[name].objects)
            sl_append(&rows, &(sl_class_row){name, weights[name]});
    }
    free(open);
    free(weights);
    qsort_r(rows.items, rows.count, rows.item_size, compare_classes, (void *)graph);
    return rows;
}

/* ---- Holders ---- */

/* By node, the bytes of the parts that it would give way to. */
static uint64_t *weigh_big_parts(const sl_graph *graph, const sl_dominators *dominators)
{
    uint64_t *parts = sl_zeroed(sl_graph_size(graph), sizeof *parts);
    const uint64_t *retained = dominators->retained;
    for (sl_node_id i = 1; i < dominators->reached; i++) {
        sl_node_id node = dominators->order[i];
        sl_node_id parent = dominators->parent[node];
        if (sl_graph_is_anchor(graph, parent) && retained[node] >= retained[0] / NOTABLE_PART)
            parts[parent] = retained[parent];
        else if (retained[node] >= retained[parent] / BIG_PART &&
                 sl_graph_identity_of(graph, node) != sl_graph_identity_of(graph, parent))
            parts[parent] += retained[node];
    }
    return parts;
}

static int compare_holders(const void *left, const void *right, void *retained)
{
    sl_node_id one = *(const sl_node_id *)left;
    sl_node_id other = *(const sl_node_id *)right;
    int by_size = sl_compare_descending(((uint64_t *)retained)[one], ((uint64_t *)retained)[other]);
    return by_size ? by_size : sl_compare_descending(other, one);
}

/* The top of the dominator tree is the runtime's, so each holder gives way to its parts for as long
 * as a few of them are most of it. */
sl_vector sl_retention_holders(const sl_graph *graph, const sl_dominators *dominators)
{
    uint64_t *parts = weigh_big_parts(graph, dominators);
    uint8_t *depths = sl_zeroed(sl_graph_size(graph), 1); /* from 1, of those that gave way */
    depths[0] = 1;
    sl_vector holders = SL_VECTOR_OF(sl_node_id);
    sl_need(sl_vector_extend(&holders, 0));
    for (sl_node_id i = 1; i < dominators->reached; i++) {
        sl_node_id node = dominators->order[i];
        uint8_t depth = depths[dominators->parent[node]];
        if (!depth)
            continue;
        if (!sl_graph_is_object(graph, node) || sl_graph_is_folded(graph, node))
            depths[node] = depth;
        else if (depth <= GIVES_WAY_DEPTH_MAX && parts[node] &&
                 parts[node] >= dominators->retained[node] / 5 * GIVES_WAY_FIFTHS)
            depths[node] = sl_graph_is_anchor(graph, node) ? depth : depth + 1;
        else
            sl_append(&holders, &node);
    }
    free(depths);
    free(parts);
    qsort_r(holders.items, holders.count, holders.item_size, compare_holders, dominators->retained);
    return holders;
}

/* ---- The tree ---- */

typedef struct {
    uint32_t parent;
    uint32_t variable;
    uint32_t name;
    uint32_t class_name;
} group_key;

typedef struct {
    group_key key;
    uint32_t depth;
    uint32_t hash_key; /* that all of its objects are under, or 0 */
    bool repeats;      /* it or a group above it is further down a list or a tree */
    sl_weight weight;
} group;

static void group_nodes(sl_table *groups, const sl_heap_paths *paths,
                        const sl_dominators *dominators)
{
    const sl_graph *graph = paths->graph;
    uint32_t *group_of = sl_zeroed(sl_graph_size(graph), sizeof *group_of);
    for (sl_node_id i = 1; i < dominators->reached; i++) {
        sl_progress_step("Adding up", i, dominators->reached);
        sl_node_id node = dominators->order[i];
        group_key key = {group_of[dominators->parent[node]], paths->variable[node],
                         sl_graph_name_of(graph, node), sl_graph_type_of(graph, node)->name};
        group *above = key.parent ? sl_table_entry(groups, key.parent) : NULL;
        uint32_t depth = above ? above->depth + 1 : 0;
        group_of[node] = key.parent;
        bool repeats = above && above->repeats;
        if (sl_graph_is_folded(graph, node) || (repeats && depth > REPEATING_DEPTH_MAX))
            continue;
        /* A list or a tree is one branch, but a variable that is no link of one has its own. */
        if (above && above->key.name == key.name && above->key.class_name == key.class_name &&
            (!key.variable || key.variable == above->key.variable ||
             sl_heap_paths_ends_in_fold(paths, node))) {
            weigh(&above->weight, graph, node, 0);
            continue;
        }
        group_of[node] = sl_intern(groups, &key);
        group *own = sl_table_entry(groups, group_of[node]);
        own->depth = depth;
        uint32_t hash_key = paths->key ? paths->key[node] : 0;
        own->hash_key = !own->weight.objects || own->hash_key == hash_key ? hash_key : 0;
        if (!own->weight.objects)
            own->repeats = repeats || sl_heap_paths_ends_in_fold(paths, node);
        weigh(&own->weight, graph, node, dominators->retained[node]);
        if (!sl_graph_is_object(graph, node))
            own->weight.objects = 0;
    }
    free(group_of);
}

static int compare_groups(const void *left, const void *right, void *groups)
{
    uint32_t one = *(const uint32_t *)left;
    uint32_t other = *(const uint32_t *)right;
    int by_size =
        sl_compare_descending(((const group *)sl_table_entry(groups, other))->weight.retained,
                              ((const group *)sl_table_entry(groups, one))->weight.retained);
    return by_size ? by_size : sl_compare_descending(one, other);
}

static void push_children(sl_vector *stack, const sl_table *groups, const sl_vector *ids,
                          uint32_t parent)
{
    SL_FOR_EACH (const uint32_t, id, ids) {
        if (((const group *)sl_table_entry(groups, *id))->key.parent == parent)
            sl_append(stack, id);
    }
}

sl_vector sl_retention_tree(const sl_heap_paths *paths, const sl_dominators *dominators,
                            uint64_t least)
{
    sl_table groups = SL_TABLE_OF(group, group_key);
    group_nodes(&groups, paths, dominators);
    sl_vector big = SL_VECTOR_OF(uint32_t); /* the smallest first, as a stack needs them */
    sl_need(sl_vector_extend(&big, 0));
    for (uint32_t id = 1; id <= sl_table_last_id(&groups); id++) {
        if (((const group *)sl_table_entry(&groups, id))->weight.retained >= least)
            sl_append(&big, &id);
    }
    qsort_r(big.items, big.count, big.item_size, compare_groups, &groups);
    sl_vector branches = SL_VECTOR_OF(sl_branch);
    sl_vector stack = SL_VECTOR_OF(uint32_t);
    for (push_children(&stack, &groups, &big, 0); stack.count > 0;) {
        uint32_t id = *(uint32_t *)sl_vector_at(&stack, --stack.count);
        const group *own = sl_table_entry(&groups, id);
        sl_append(&branches,
                  &(sl_branch){own->hash_key ? own->hash_key : own->key.variable, own->key.name,
                               own->key.class_name, own->depth, own->weight});
        push_children(&stack, &groups, &big, id);
    }
    sl_vector_free(&stack);
    sl_vector_free(&big);
    sl_table_free(&groups);
    return branches;
}
