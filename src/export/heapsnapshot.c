/* V8's heap snapshot, as HeapSnapshotLoader.ts of Chrome's DevTools reads it. That is no general
 * JSON parser: it wants the members in this order, and the strings last.
 *
 * Nodes and edges are flat lists of numbers. A node's edges follow those of the node before it, and
 * an edge's target is the position of its first number. */
#include "export/export.h"

/* The types are V8's whole lists, since some readers go by number. */
static const char meta[] =
    "{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\",\"trace_node_id\","
    "\"detachedness\"],"
    "\"node_types\":[[\"hidden\",\"array\",\"string\",\"object\",\"code\",\"closure\",\"regexp\","
    "\"number\",\"native\",\"synthetic\",\"concatenated string\",\"sliced string\",\"symbol\","
    "\"bigint\"],\"string\",\"number\",\"number\",\"number\",\"number\",\"number\"],"
    "\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],"
    "\"edge_types\":[[\"context\",\"element\",\"property\",\"internal\",\"hidden\",\"shortcut\","
    "\"weak\"],\"string_or_number\",\"node\"],"
    "\"trace_function_info_fields\":[\"function_id\",\"name\",\"script_name\",\"script_id\","
    "\"line\",\"column\"],"
    "\"trace_node_fields\":[\"id\",\"function_info_index\",\"count\",\"size\",\"children\"],"
    "\"sample_fields\":[\"timestamp_us\",\"last_assigned_id\"],"
    "\"location_fields\":[\"object_index\",\"script_id\",\"line\",\"column\"]}";

enum {
    NODE_FIELDS = 7,
    NODE_OBJECT = 3,
    NODE_SYNTHETIC = 9,
    EDGE_ELEMENT = 1,
    EDGE_PROPERTY = 2,
};

/* The strings are the graph's texts, and then a name for each object with a title. */
static bool has_own_name(const sl_graph *graph, sl_node_id node)
{
    return sl_graph_is_object(graph, node) && sl_graph_node(graph, node)->title;
}

static void put_nodes(sl_json_writer *json, const sl_graph *graph)
{
    int64_t last_string = sl_string_set_count(&graph->texts);
    sl_json_open(json, "nodes", '[');
    for (sl_node_id node = 0; node < sl_graph_size(graph); node++) {
        sl_json_integer(json, NULL, sl_graph_is_object(graph, node) ? NODE_OBJECT : NODE_SYNTHETIC);
        sl_json_integer(json, NULL,
                        has_own_name(graph, node) ? ++last_string : sl_graph_name_of(graph, node));
        /* V8 gives the objects of its own heap odd ids. */
        sl_json_integer(json, NULL, 2 * (int64_t)node + 1);
        sl_json_integer(json, NULL, (int64_t)sl_graph_node(graph, node)->bytes);
        sl_json_integer(json, NULL,
                        sl_graph_edges_end(graph, node) - sl_graph_first_edge(graph, node));
        sl_json_literal(json, NULL, "0,0\n");
    }
    sl_json_close(json, ']');
}

static void put_edges(sl_json_writer *json, const sl_graph *graph)
{
    sl_json_open(json, "edges", '[');
    for (sl_node_id node = 0; node < sl_graph_size(graph); node++) {
        int64_t unnamed = 0;
        const sl_edge *end = sl_graph_edges_end(graph, node);
        for (const sl_edge *edge = sl_graph_first_edge(graph, node); edge < end; edge++) {
            sl_json_integer(json, NULL, edge->variable ? EDGE_PROPERTY : EDGE_ELEMENT);
            sl_json_integer(json, NULL, edge->variable ? edge->variable : unnamed++);
            sl_json_integer(json, NULL, (int64_t)edge->target * NODE_FIELDS);
        }
    }
    sl_json_close(json, ']');
}

/* DevTools groups a name in angle brackets by its first word, as it does HTML's elements. So
 * `<Class Session>` is told from other classes in a path, and still counted with them. */
static void put_strings(sl_json_writer *json, const sl_graph *graph)
{
    sl_json_open(json, "strings", '[');
    for (uint32_t text = 0; text <= sl_string_set_count(&graph->texts); text++)
        sl_json_text(json, NULL, sl_graph_text(graph, text));
    for (sl_node_id node = 0; node < sl_graph_size(graph); node++) {
        if (has_own_name(graph, node))
            sl_json_owned_text(json, NULL,
                               sl_format("<%s %s>",
                                         sl_graph_text(graph, sl_graph_type_of(graph, node)->name),
                                         sl_graph_text(graph, sl_graph_node(graph, node)->title)));
    }
    sl_json_close(json, ']');
}

static void write_heap(const sl_export *export, FILE *out)
{
    const sl_graph *graph = &export->graph;
    sl_json_writer json = {out, false};
    sl_json_open(&json, NULL, '{');
    sl_json_open(&json, "snapshot", '{');
    sl_json_literal(&json, "meta", meta);
    sl_json_integer(&json, "node_count", sl_graph_size(graph));
    sl_json_integer(&json, "edge_count", (int64_t)graph->edges.count);
    sl_json_integer(&json, "trace_function_count", 0);
    sl_json_close(&json, '}');
    put_nodes(&json, graph);
    put_edges(&json, graph);
    sl_json_literal(&json, NULL,
                    "\"trace_function_infos\":[],\"trace_tree\":[],\"samples\":[],"
                    "\"locations\":[]");
    put_strings(&json, graph);
    sl_json_end(&json);
}

const sl_export_format sl_heapsnapshot_format = {
    .name = "heapsnapshot",
    .purpose = "a snapshot or a dump, for the Memory panel of Chrome's DevTools",
    .only_measures = 1U << SL_MEASURE_LIVE,
    .has_graph = true,
    .write = write_heap,
};
