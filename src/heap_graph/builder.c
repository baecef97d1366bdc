#include "heap_graph/builder.h"

#include "base/hash.h"
#include "util/containers.h"
#include "util/progress.h"

/* In the place of a variable, until the graph is linked. */
#define POSSIBLE_EDGE UINT32_MAX

enum {
    PAGE_SHIFT = 12,
    WORD_SHIFT = 3,
    IDS_MAX = INT32_MAX,
};

sl_builder sl_builder_new(sl_graph *graph)
{
    sl_builder builder = {graph, SL_VECTOR_OF(uint64_t), .targets = SL_VECTOR_OF(uint64_t),
                          .missing = SL_TABLE_OF(uint64_t, uint64_t)};
    sl_builder_add_type(&builder, 0, SL_TYPE_ROOT | SL_TYPE_FOLDED);
    sl_builder_add_node(&builder, 0);
    return builder;
}

void sl_builder_free(sl_builder *builder)
{
    sl_vector_free(&builder->addresses);
    sl_vector_free(&builder->targets);
    sl_table_free(&builder->missing);
    free(builder->buckets);
    free(builder->chained);
}

uint32_t sl_builder_add_type(sl_builder *builder, uint32_t name, unsigned flags)
{
    sl_append(&builder->graph->types, &(sl_graph_type){name, flags});
    return (uint32_t)builder->graph->types.count - 1;
}

/* Millions are added, so the usual case makes no call. */
static inline void *add_to(sl_vector *vector)
{
    if (vector->count < vector->capacity)
        return sl_vector_at(vector, vector->count++);
    return sl_need(vector->count < IDS_MAX ? sl_vector_extend(vector, 1) : NULL);
}

sl_node *sl_builder_add_node(sl_builder *builder, uint64_t address)
{
    *(uint64_t *)add_to(&builder->addresses) = address;
    sl_node *node = add_to(&builder->graph->nodes);
    *node = (sl_node){.first_edge = (uint32_t)builder->targets.count};
    return node;
}

void sl_builder_add_edge(sl_builder *builder, uint64_t target, uint32_t variable)
{
    *(uint64_t *)add_to(&builder->targets) = target;
    *(sl_edge *)add_to(&builder->graph->edges) = (sl_edge){0, variable};
}

void sl_builder_add_possible_edge(sl_builder *builder, uint64_t target)
{
    sl_builder_add_edge(builder, target, POSSIBLE_EDGE);
}

/* Objects mostly refer to their neighbours, so a page's objects get neighbouring buckets. */
static sl_node_id *bucket_of(const sl_builder *builder, uint64_t address)
{
    uint64_t page = sl_hash_add(0, address >> PAGE_SHIFT) >> (64 - builder->bucket_bits);
    return &builder->buckets[(page + (address >> WORD_SHIFT)) &
                             ((UINT64_C(1) << builder->bucket_bits) - 1)];
}

sl_node_id sl_builder_find(const sl_builder *builder, uint64_t address)
{
    const uint64_t *addresses = builder->addresses.items;
    sl_node_id node = *bucket_of(builder, address);
    while (node && addresses[node] != address)
        node = builder->chained[node];
    return node;
}

static void index_addresses(sl_builder *builder)
{
    size_t count = builder->addresses.count;
    for (builder->bucket_bits = 1; UINT64_C(1) << builder->bucket_bits < count;)
        builder->bucket_bits++;
    builder->buckets = sl_zeroed((size_t)1 << builder->bucket_bits, sizeof(sl_node_id));
    builder->chained = sl_zeroed(count, sizeof(sl_node_id));
    const uint64_t *addresses = builder->addresses.items;
    for (sl_node_id id = 1; id < count; id++) {
        sl_node *node = sl_vector_at(&builder->graph->nodes, id);
        if (!sl_graph_is_object(builder->graph, id)) {
            node->bytes = 0;
        } else if (sl_builder_find(builder, addresses[id])) {
            *node = (sl_node){.first_edge = node->first_edge};
            builder->repeated++;
        } else {
            sl_node_id *bucket = bucket_of(builder, addresses[id]);
            builder->chained[id] = *bucket;
            *bucket = id;
        }
    }
}

static void resolve_edges(sl_builder *builder)
{
    sl_graph *graph = builder->graph;
    sl_node *nodes = graph->nodes.items;
    sl_edge *edges = graph->edges.items;
    const uint64_t *targets = builder->targets.items;
    uint32_t kept = 0;
    for (sl_node_id id = 0; id < sl_graph_size(graph); id++) {
        sl_progress_step("Linking", id, sl_graph_size(graph));
        uint32_t edge = nodes[id].first_edge;
        nodes[id].first_edge = kept;
        for (; nodes[id].type && edge < nodes[id + 1].first_edge; edge++) {
            sl_node_id target = sl_builder_find(builder, targets[edge]);
            bool is_certain = edges[edge].variable != POSSIBLE_EDGE;
            if (!target && is_certain)
                sl_intern(&builder->missing, &targets[edge]);
            if (target && target != id)
                edges[kept++] = (sl_edge){target, is_certain ? edges[edge].variable : 0};
        }
    }
    nodes[sl_graph_size(graph)].first_edge = kept;
    graph->edges.count = kept;
}

static void link_roots(sl_graph *graph)
{
    sl_vector roots = SL_VECTOR_OF(sl_edge);
    for (sl_node_id id = 1; id < sl_graph_size(graph); id++) {
        if (sl_graph_node(graph, id)->type && !sl_graph_is_object(graph, id))
            sl_append(&roots, &(sl_edge){id, 0});
    }
    size_t others = graph->edges.count;
    sl_need(sl_vector_extend(&graph->edges, roots.count));
    memmove(sl_vector_at(&graph->edges, roots.count), graph->edges.items, others * sizeof(sl_edge));
    for (size_t i = 0; i < roots.count; i++)
        *(sl_edge *)sl_vector_at(&graph->edges, i) = *(sl_edge *)sl_vector_at(&roots, i);
    for (size_t id = 1; id < graph->nodes.count; id++)
        ((sl_node *)sl_vector_at(&graph->nodes, id))->first_edge += (uint32_t)roots.count;
    sl_vector_free(&roots);
}

void sl_builder_link(sl_builder *builder)
{
    index_addresses(builder);
    sl_builder_add_node(builder, 0);
    resolve_edges(builder);
    sl_vector_free(&builder->targets);
    link_roots(builder->graph);
}
