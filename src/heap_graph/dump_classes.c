#include "heap_graph/dump_classes.h"

#include "util/containers.h"

enum {
    ANCESTORS_MAX = 1000,
};

sl_dump_classes sl_dump_classes_new(sl_builder *builder)
{
    return (sl_dump_classes){builder, SL_TABLE_OF(sl_dump_class, uint64_t), false};
}

void sl_dump_classes_free(sl_dump_classes *classes)
{
    sl_table_free(&classes->by_address);
}

static sl_dump_class *class_at(const sl_dump_classes *classes, uint64_t address)
{
    return address ? sl_table_find_entry(&classes->by_address, &address) : NULL;
}

/* Without the addresses in names such as "#<Class:0x00007f...>::Inner". Takes `text` over. */
static uint32_t keep_name(sl_graph *graph, char *text)
{
    for (char *at = text, *end = NULL; (at = strstr(at, ":0x")) && (end = strchr(at, '>'));)
        memmove(at, end, strlen(end) + 1);
    /* That is what 2.7 calls one with no name. */
    if (strcmp(text, "#<Class>") == 0 || strcmp(text, "#<Module>") == 0)
        *text = '\0';
    return sl_graph_keep_text(graph, text);
}

uint32_t sl_dump_classes_add(sl_dump_classes *classes, const sl_dump_line *line)
{
    sl_graph *graph = classes->builder->graph;
    sl_dump_class *entry = sl_entry(&classes->by_address, &line->address);
    *entry = (sl_dump_class){line->address,
                             line->class_address,
                             line->superclass,
                             keep_name(graph, sl_span_unescaped_text(line->name)),
                             keep_name(graph, sl_span_text(line->real_class_name)),
                             sl_span_is(line->type, "CLASS"),
                             line->is_singleton,
                             sl_span_is(line->type, "ICLASS")};
    classes->has_superclasses |= line->superclass != 0;
    return entry->name;
}

/* ---- What a dump before 3.1 leaves out ---- */

static uint64_t address_of(const sl_dump_classes *classes, sl_node_id node)
{
    return *(const uint64_t *)sl_vector_at(&classes->builder->addresses, node);
}

/* An object's first edge is to its class. */
static bool is_of_class(const sl_graph *graph, sl_node_id node, sl_node_id class_node)
{
    const sl_edge *first = sl_graph_first_edge(graph, node);
    return first < sl_graph_edges_end(graph, node) && first->target == class_node;
}

/* The collector marks a superclass before any constant or variable. */
static uint64_t find_superclass(const sl_dump_classes *classes, const sl_dump_class *entry)
{
    const sl_graph *graph = classes->builder->graph;
    sl_node_id node = sl_builder_find(classes->builder, entry->address);
    for (const sl_edge *edge = sl_graph_first_edge(graph, node);
         node && edge < sl_graph_edges_end(graph, node); edge++) {
        const sl_dump_class *other = class_at(classes, address_of(classes, edge->target));
        if (other && other->address != entry->metaclass &&
            (other->is_class || other->is_included_module))
            return other->address;
    }
    return 0;
}

/* One of its own instances that the class refers to, or 0. */
static sl_node_id find_held_instance(const sl_dump_classes *classes, uint64_t address)
{
    const sl_graph *graph = classes->builder->graph;
    sl_node_id node = sl_builder_find(classes->builder, address);
    for (const sl_edge *edge = sl_graph_first_edge(graph, node);
         node && edge < sl_graph_edges_end(graph, node); edge++) {
        if (is_of_class(graph, edge->target, node) && !sl_graph_is_folded(graph, edge->target))
            return edge->target;
    }
    return 0;
}

/* A singleton class refers to its one object. So may a real class, through a constant, but that has
 * a metaclass of its own, and an object's singleton class borrows one. */
static bool is_singleton(const sl_dump_classes *classes, const sl_dump_class *entry)
{
    sl_node_id attached = find_held_instance(classes, entry->address);
    if (!attached)
        return false;
    const sl_dump_class *superclass = class_at(classes, entry->superclass);
    /* 2.7 gives a singleton class the name of its real class. */
    if (entry->name && superclass && superclass->name && superclass->name != entry->name)
        return false;
    return class_at(classes, address_of(classes, attached)) ||
           find_held_instance(classes, entry->metaclass) !=
               sl_builder_find(classes->builder, entry->address);
}

void sl_dump_classes_finish(sl_dump_classes *classes)
{
    for (uint32_t id = 1;
         !classes->has_superclasses && id <= sl_table_last_id(&classes->by_address); id++) {
        sl_dump_class *entry = sl_table_entry(&classes->by_address, id);
        entry->superclass = find_superclass(classes, entry);
        entry->is_singleton |= entry->is_class && is_singleton(classes, entry);
    }
}

/* ---- Names ---- */

uint32_t sl_dump_classes_name_instances(const sl_dump_classes *classes, uint64_t address)
{
    sl_graph *graph = classes->builder->graph;
    const sl_dump_class *own = class_at(classes, address);
    const sl_dump_class *entry = own;
    bool is_anonymous = false;
    for (unsigned steps = 0; entry && steps < ANCESTORS_MAX; steps++) {
        if (entry->name && !is_anonymous)
            return entry->name;
        if (entry->name)
            return sl_graph_keep_text(
                graph, sl_format("(anonymous %s)", sl_graph_text(graph, entry->name)));
        is_anonymous |= !entry->is_singleton && !entry->is_included_module;
        entry = class_at(classes, entry->superclass);
    }
    return is_anonymous ? sl_graph_intern(graph, "(anonymous)") : own ? own->real_name : 0;
}
