/* Dominators, against their definition and on graphs that are as deep as they are big. */
#include <stdlib.h>

#include "heap_graph/builder.h"
#include "heap_graph/holdings.h"
#include "toy_runtime.h"

enum {
    NODES_MAX = 60,
    LIST_LENGTH = 10 * 1000 * 1000,
    WORD = 8,
};

/* Node N has the address of word N, and node 1 is the one root. */
static sl_builder start_graph(sl_graph *graph)
{
    *graph = sl_graph_new();
    sl_builder builder = sl_builder_new(graph);
    sl_builder_add_type(&builder, 0, SL_TYPE_ROOT);
    sl_builder_add_type(&builder, sl_graph_intern(graph, "Even"), 0);
    sl_builder_add_type(&builder, sl_graph_intern(graph, "Odd"), 0);
    sl_node *root = sl_builder_add_node(&builder, 0);
    root->type = 1;
    root->title = sl_graph_intern(graph, "$root");
    sl_builder_add_edge(&builder, 2 * (uint64_t)WORD, 0);
    return builder;
}

static void add_object(sl_builder *builder, uint64_t node, bool is_odd)
{
    sl_node *added = sl_builder_add_node(builder, node * WORD);
    added->type = 2 + is_odd;
    added->bytes = node;
}

static void finish_graph(sl_builder *builder)
{
    sl_builder_link(builder);
    sl_builder_free(builder);
}

/* Edges that stay near make deep trees, and far ones make flat trees. */
static void make_random_graph(sl_graph *graph, unsigned seed)
{
    sl_builder builder = start_graph(graph);
    int size = 3 + rand_r(&seed) % (NODES_MAX - 3);
    int reach = 2 + rand_r(&seed) % size;
    int degree = 1 + rand_r(&seed) % 4;
    for (int node = 2; node < size; node++) {
        add_object(&builder, (uint64_t)node, node % 2);
        for (int edges = 1 + rand_r(&seed) % degree; edges > 0; edges--) {
            int target = (node + size - reach / 3 + rand_r(&seed) % reach) % size;
            sl_builder_add_edge(&builder, (uint64_t)target * WORD, 0);
        }
    }
    finish_graph(&builder);
}

static void reach_without(const sl_graph *graph, sl_node_id removed, bool reached[NODES_MAX])
{
    reached[0] = removed != 0;
    for (sl_node_id round = 0; round < sl_graph_size(graph); round++) {
        for (sl_node_id node = 0; node < sl_graph_size(graph); node++) {
            for (const sl_edge *edge = sl_graph_first_edge(graph, node);
                 reached[node] && edge < sl_graph_edges_end(graph, node); edge++)
                reached[edge->target] |= edge->target != removed;
        }
    }
}

static bool is_above(const sl_dominators *dominators, sl_node_id upper, sl_node_id node)
{
    while (node != upper && node != 0 && node != SL_UNREACHED)
        node = dominators->parent[node];
    return node == upper;
}

static void check_against_removal(const sl_graph *graph, const sl_dominators *dominators)
{
    bool alive[NODES_MAX] = {0};
    reach_without(graph, NODES_MAX, alive);
    uint64_t by_class[2] = {0};
    bool is_counted[2][NODES_MAX] = {0};
    for (sl_node_id upper = 2; upper < sl_graph_size(graph); upper++) {
        bool left[NODES_MAX] = {0};
        reach_without(graph, upper, left);
        uint64_t freed = 0;
        for (sl_node_id node = 2; node < sl_graph_size(graph); node++) {
            bool goes = node == upper || (alive[node] && !left[node]);
            assert_int_equal(is_above(dominators, upper, node), goes);
            freed += goes ? node : 0;
            by_class[upper % 2] += goes && !is_counted[upper % 2][node] ? node : 0;
            is_counted[upper % 2][node] |= goes;
        }
        assert_int_equal(dominators->retained[upper], freed);
        assert_int_equal(dominators->parent[upper] != SL_UNREACHED, alive[upper]);
    }
    sl_vector classes = sl_retention_by_class(graph, dominators);
    for (size_t i = 0; i < classes.count; i++) {
        const sl_class_row *row = sl_vector_at(&classes, i);
        assert_int_equal(row->weight.retained, by_class[*sl_graph_text(graph, row->name) == 'O']);
    }
    sl_vector_free(&classes);
}

static void a_node_dominates_what_goes_when_it_is_removed(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 1000; seed++) {
        sl_graph graph;
        make_random_graph(&graph, seed);
        sl_dominators dominators = sl_dominators_new(&graph);
        check_against_removal(&graph, &dominators);
        sl_dominators_free(&dominators);
        sl_graph_free(&graph);
    }
}

/* The last node refers to the first, which makes the longest path to compress. */
static void a_list_of_ten_million_overflows_no_stack(void **state)
{
    (void)state;
    sl_graph graph;
    sl_builder builder = start_graph(&graph);
    uint32_t next = sl_graph_intern(&graph, "@next");
    uint64_t bytes = 0;
    for (uint64_t node = 2; node < LIST_LENGTH + 2; bytes += node++) {
        add_object(&builder, node, false);
        sl_builder_add_edge(&builder, (node + 1) * WORD, next);
        if (node == LIST_LENGTH + 1)
            sl_builder_add_edge(&builder, 2 * (uint64_t)WORD, 0);
    }
    finish_graph(&builder);
    sl_dominators dominators = sl_dominators_new(&graph);
    sl_heap_paths paths = sl_heap_paths_new(&graph);
    sl_vector holders = sl_retention_holders(&graph, &dominators);
    sl_vector tree = sl_retention_tree(&paths, &dominators, 1);
    sl_vector holdings = sl_holdings_new(&paths, &dominators, (sl_object_selection){0});

    assert_int_equal(dominators.retained[2], bytes);
    assert_int_equal(dominators.parent[LIST_LENGTH + 1], LIST_LENGTH);
    assert_int_equal(holders.count, 1);
    assert_int_equal(tree.count, 2);
    assert_int_equal(holdings.count, 2);
    assert_string_equal(((sl_holding *)holdings.items)->path, "$root → Even → @next → … → Even");
    sl_holdings_free(&holdings);
    sl_vector_free(&tree);
    sl_vector_free(&holders);
    sl_heap_paths_free(&paths);
    sl_dominators_free(&dominators);
    sl_graph_free(&graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_dominates_what_goes_when_it_is_removed),
        cmocka_unit_test(a_list_of_ten_million_overflows_no_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
