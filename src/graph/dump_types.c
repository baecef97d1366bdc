#include "graph/dump_types.h"

#include <ctype.h>
#include <stdlib.h>

#include "launch/ruby_names.h"
#include "reader/memory.h"

enum {
    ANCESTORS_MAX = 1000,
};

typedef struct {
    uint64_t class_address; /* or 0, if the name is known */
    uint32_t name;
    uint32_t flags;
} type_key;

typedef struct {
    type_key key;
    uint32_t id;
} type_entry;

typedef struct {
    uint64_t address;
    uint64_t superclass;
    uint32_t name; /* a singleton class has that of its real class */
} class_entry;

sl_dump_types sl_dump_types_new(sl_builder *builder)
{
    return (sl_dump_types){builder, SL_TABLE_OF(type_entry, type_key),
                           SL_TABLE_OF(class_entry, uint64_t)};
}

/* Without the addresses in names such as "#<Class:0x00007f...>::Inner". */
static uint32_t name_class(sl_graph *graph, sl_span name)
{
    char *text = sl_span_text(name);
    for (char *at = text, *end = NULL; (at = strstr(at, ":0x")) && (end = strchr(at, '>'));)
        memmove(at, end, strlen(end) + 1);
    return sl_graph_keep_text(graph, text);
}

static const class_entry *note_class(sl_dump_types *types, const sl_dump_line *line)
{
    sl_graph *graph = types->builder->graph;
    uint32_t id = sl_need_id(sl_table_intern(&types->classes, &line->address));
    class_entry *entry = sl_table_entry(&types->classes, id);
    entry->superclass = line->superclass;
    entry->name = name_class(graph, line->name.size ? line->name : line->real_class_name);
    return entry;
}

static type_key describe_class(sl_dump_types *types, const sl_dump_line *line, sl_node *node)
{
    sl_graph *graph = types->builder->graph;
    const class_entry *entry = note_class(types, line);
    /* Before 3.0 a metaclass is not marked, and has the name of its real class. */
    if (line->is_singleton || sl_span_is(line->name, "Class") || sl_span_is(line->name, "Module"))
        return (type_key){0, sl_graph_intern(graph, "Class"), SL_TYPE_FOLDED};
    node->title = line->name.size ? entry->name : 0;
    if (sl_span_is(line->type, "MODULE") && line->class_address)
        return (type_key){line->class_address, 0, SL_TYPE_ANCHOR};
    return (type_key){0, sl_graph_intern(graph, "Class"), SL_TYPE_ANCHOR};
}

static type_key describe_root(sl_graph *graph, const sl_dump_line *line, sl_node *node)
{
    char *category = sl_span_text(line->kind);
    sl_ruby_root root = sl_ruby_root_of(category);
    free(category);
    node->title = sl_graph_intern(graph, root.name);
    return (type_key){0, 0, root.flags};
}

static type_key describe_internal(sl_graph *graph, const sl_dump_line *line)
{
    bool is_memo = sl_span_is(line->type, "IMEMO");
    sl_span word = is_memo ? line->kind : line->type;
    char kind[32] = "";
    for (size_t i = 0; i < word.size && i < sizeof kind - 1; i++)
        kind[i] = (char)(isalnum((uint8_t)word.at[i]) ? tolower((uint8_t)word.at[i]) : '_');
    char name[sizeof kind + sizeof "(VM )"];
    stpcpy(stpcpy(stpcpy(name, "(VM "), kind), ")");
    return (type_key){0, sl_graph_intern(graph, name),
                      is_memo ? sl_ruby_flags_of_internal(kind) : SL_TYPE_FOLDED};
}

static type_key describe(sl_dump_types *types, const sl_dump_line *line, sl_node *node)
{
    sl_graph *graph = types->builder->graph;
    if (sl_span_is(line->type, "CLASS") || sl_span_is(line->type, "MODULE"))
        return describe_class(types, line, node);
    if (sl_span_is(line->type, "ROOT"))
        return describe_root(graph, line, node);
    if (sl_span_is(line->type, "ICLASS"))
        note_class(types, line);
    if (!line->class_address || sl_span_is(line->type, "IMEMO") || sl_span_is(line->type, "ICLASS"))
        return describe_internal(graph, line);
    return (type_key){line->class_address, 0,
                      sl_span_is(line->kind, "fiber")    ? SL_TYPE_LAST_RESORT
                      : sl_span_is(line->kind, "ractor") ? SL_TYPE_FOLDED
                                                         : 0};
}

void sl_dump_types_describe(sl_dump_types *types, const sl_dump_line *line, sl_node *node)
{
    type_key key = describe(types, line, node);
    uint32_t id = sl_need_id(sl_table_intern(&types->types, &key));
    type_entry *entry = sl_table_entry(&types->types, id);
    if (!entry->id)
        entry->id = sl_builder_add_type(types->builder, key.name, key.flags);
    node->type = entry->id;
}

static uint32_t name_instances(sl_dump_types *types, uint64_t address)
{
    sl_graph *graph = types->builder->graph;
    uint32_t id = sl_table_find(&types->classes, &address);
    if (!id)
        return sl_graph_intern(graph, "(unknown)");
    for (unsigned steps = 0; id && steps < ANCESTORS_MAX; steps++) {
        const class_entry *entry = sl_table_entry(&types->classes, id);
        if (entry->name && steps == 0)
            return entry->name;
        if (entry->name)
            return sl_graph_keep_text(
                graph, sl_format("(anonymous %s)", sl_graph_text(graph, entry->name)));
        id = sl_table_find(&types->classes, &entry->superclass);
    }
    return sl_graph_intern(graph, "(anonymous)");
}

void sl_dump_types_finish(sl_dump_types *types)
{
    for (uint32_t id = 1; id <= sl_table_last_id(&types->types); id++) {
        const type_entry *entry = sl_table_entry(&types->types, id);
        if (entry->key.class_address)
            ((sl_graph_type *)sl_vector_at(&types->builder->graph->types, entry->id))->name =
                name_instances(types, entry->key.class_address);
    }
    sl_table_free(&types->types);
    sl_table_free(&types->classes);
}
