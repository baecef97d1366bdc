/* The objects of one heap and the references between them, from a snapshot or a dump.
 *
 * Nodes are numbered. Node 0 refers to every root, and a root is a node too, but no object.
 * All text is valid UTF-8, and has an id in `texts`, where 0 stands for none. */
#ifndef SL_HEAP_GRAPH_GRAPH_H
#define SL_HEAP_GRAPH_GRAPH_H

#include "base/string_set.h"
#include "slotlight/slotlight.h"

typedef uint32_t sl_node_id;

typedef struct {
    uint32_t name;
    unsigned flags; /* SL_TYPE_ROOT and so on */
} sl_graph_type;

typedef struct {
    uint64_t bytes;
    uint32_t type;
    uint32_t first_edge; /* its edges run up to the next node's first */
    uint32_t title;
    uint32_t site; /* where it was allocated */
} sl_node;

typedef struct {
    sl_node_id target;
    uint32_t variable; /* or the constant, field, key or C type that holds it, or 0 */
} sl_edge;

/* The texts of where an object was allocated, as FILE:LINE, or 0 if that is not known. */
typedef struct {
    uint32_t site;
    uint32_t app_site; /* the application's line that led to it, or else `site` */
} sl_graph_lines;

typedef struct {
    sl_string_set texts;
    sl_vector types;    /* sl_graph_type */
    sl_vector nodes;    /* sl_node, and one more that ends the last one's edges */
    sl_vector edges;    /* sl_edge */
    sl_vector warnings; /* char * */
    uint32_t *ages;     /* by node: 1 + the collections since its first, or 0; NULL in a dump */
    uint32_t *origins;  /* by node: 1 + its index among the recording's, or 0; NULL in a dump */
    sl_vector lines;    /* sl_graph_lines, by that index */
    bool has_variables;
    size_t skipped_lines;
} sl_graph;

sl_graph sl_graph_new(void);
void sl_graph_free(sl_graph *graph);

/* Interns a text, and frees it. */
uint32_t sl_graph_keep_text(sl_graph *graph, char *text);

uint32_t sl_graph_intern(sl_graph *graph, const char *text);

static inline const char *sl_graph_text(const sl_graph *graph, uint32_t text)
{
    return text ? sl_string_set_at(&graph->texts, text) : "";
}

static inline sl_node_id sl_graph_size(const sl_graph *graph)
{
    return (sl_node_id)graph->nodes.count - 1;
}

static inline const sl_node *sl_graph_node(const sl_graph *graph, sl_node_id node)
{
    return (const sl_node *)graph->nodes.items + node;
}

static inline sl_graph_lines sl_graph_lines_of(const sl_graph *graph, sl_node_id node)
{
    if (!graph->origins)
        return (sl_graph_lines){sl_graph_node(graph, node)->site, sl_graph_node(graph, node)->site};
    return graph->origins[node]
               ? *(const sl_graph_lines *)sl_vector_at(&graph->lines, graph->origins[node] - 1)
               : (sl_graph_lines){0};
}

static inline const sl_edge *sl_graph_first_edge(const sl_graph *graph, sl_node_id node)
{
    return (const sl_edge *)graph->edges.items + sl_graph_node(graph, node)->first_edge;
}

static inline const sl_edge *sl_graph_edges_end(const sl_graph *graph, sl_node_id node)
{
    return sl_graph_first_edge(graph, node + 1);
}

static inline const sl_graph_type *sl_graph_type_of(const sl_graph *graph, sl_node_id node)
{
    return (const sl_graph_type *)graph->types.items + sl_graph_node(graph, node)->type;
}

static inline bool sl_graph_is_object(const sl_graph *graph, sl_node_id node)
{
    return !(sl_graph_type_of(graph, node)->flags & SL_TYPE_ROOT);
}

static inline bool sl_graph_is_folded(const sl_graph *graph, sl_node_id node)
{
    return sl_graph_type_of(graph, node)->flags & SL_TYPE_FOLDED;
}

/* Whether a variable of one of the node's edges is a key, as of a hash. */
static inline bool sl_graph_is_key(const sl_graph *graph, sl_node_id node, uint32_t variable)
{
    return variable && sl_graph_type_of(graph, node)->flags & SL_TYPE_KEYED &&
           *sl_graph_text(graph, variable) == '[';
}

/* Whether a node is a root, or a class or a thread with a name. */
static inline bool sl_graph_is_anchor(const sl_graph *graph, sl_node_id node)
{
    return sl_graph_type_of(graph, node)->flags & (SL_TYPE_ROOT | SL_TYPE_ANCHOR) &&
           sl_graph_node(graph, node)->title;
}

/* What a heap path calls a node: an anchor's own name, or else its class. */
static inline uint32_t sl_graph_name_of(const sl_graph *graph, sl_node_id node)
{
    return sl_graph_is_anchor(graph, node) ? sl_graph_node(graph, node)->title
                                           : sl_graph_type_of(graph, node)->name;
}

/* A name that tells a class from its instances, which a path calls the same. */
static inline uint32_t sl_graph_identity(uint32_t name, bool is_anchor)
{
    return name << 1 | is_anchor;
}

static inline uint32_t sl_graph_identity_name(uint32_t identity)
{
    return identity >> 1;
}

/* A node's name as `sl_graph_identity` has it, or 0 for a folded node. */
static inline uint32_t sl_graph_identity_of(const sl_graph *graph, sl_node_id node)
{
    return sl_graph_is_folded(graph, node)
               ? 0
               : sl_graph_identity(sl_graph_name_of(graph, node), sl_graph_is_anchor(graph, node));
}

/* "class " or "module " if the objects of this class are those, and else "". */
const char *sl_graph_keyword(const sl_graph *graph, uint32_t class_name);

#endif
