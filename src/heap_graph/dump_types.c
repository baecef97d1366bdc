#include "heap_graph/dump_types.h"

#include <ctype.h>

#include "config/ruby_names.h"
#include "util/containers.h"

/* What a record's type, or the name of its C struct, says of an object whose class is missing. */
static const struct {
    const char *word;
    const char *name;
} core_classes[] = {
    {"STRING", "String"},
    {"ARRAY", "Array"},
    {"HASH", "Hash"},
    {"REGEXP", "Regexp"},
    {"SYMBOL", "Symbol"},
    {"FLOAT", "Float"},
    {"BIGNUM", "Integer"},
    {"RATIONAL", "Rational"},
    {"COMPLEX", "Complex"},
    {"MATCH", "MatchData"},
    {"FILE", "IO"},
    {"MODULE", "Module"},
    {"STRUCT", "(unknown Struct)"},
    {"proc", "Proc"},
    {"binding", "Binding"},
    {"method", "Method"},
    {"time", "Time"},
    {"mutex", "Thread::Mutex"},
    {"VM/thread", "Thread"},
    {"fiber", "Fiber"},
    {"enumerator", "Enumerator"},
    {"set", "Set"},
    {"backtrace", "Thread::Backtrace"},
};

typedef struct {
    uint64_t class_address; /* or 0, if the name is known */
    uint32_t name;          /* with a class, 1 + a row of `core_classes`, or 0 */
    uint32_t flags;
} type_key;

typedef struct {
    type_key key;
    uint32_t id;
} type_entry;

sl_dump_types sl_dump_types_new(sl_builder *builder)
{
    return (sl_dump_types){builder, SL_TABLE_OF(type_entry, type_key),
                           sl_dump_classes_new(builder)};
}

void sl_dump_types_free(sl_dump_types *types)
{
    sl_table_free(&types->types);
    sl_dump_classes_free(&types->classes);
}

static type_key describe_instance(const sl_dump_line *line, unsigned flags)
{
    sl_span word = sl_span_is(line->type, "DATA") ? line->kind : line->type;
    for (uint32_t i = 0; i < SL_COUNT_OF(core_classes); i++) {
        if (sl_span_is(word, core_classes[i].word))
            return (type_key){line->class_address, i + 1, flags};
    }
    return (type_key){line->class_address, 0, flags};
}

static type_key describe_class(sl_dump_types *types, const sl_dump_line *line, sl_node *node)
{
    node->title = sl_dump_classes_add(&types->classes, line);
    if (sl_span_is(line->type, "MODULE") && line->class_address)
        return describe_instance(line, SL_TYPE_ANCHOR);
    return (type_key){0, sl_graph_intern(types->builder->graph, "Class"), SL_TYPE_ANCHOR};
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
        sl_dump_classes_add(&types->classes, line);
    if (!line->class_address || sl_span_is(line->type, "IMEMO") || sl_span_is(line->type, "ICLASS"))
        return describe_internal(graph, line);
    return describe_instance(line, sl_span_is(line->kind, "fiber")    ? SL_TYPE_LAST_RESORT
                                   : sl_span_is(line->kind, "ractor") ? SL_TYPE_FOLDED
                                                                      : 0);
}

void sl_dump_types_describe(sl_dump_types *types, const sl_dump_line *line, sl_node *node)
{
    type_key key = describe(types, line, node);
    type_entry *entry = sl_entry(&types->types, &key);
    if (!entry->id)
        entry->id =
            sl_builder_add_type(types->builder, key.class_address ? 0 : key.name, key.flags);
    node->type = entry->id;
}

static void fold_singleton_classes(sl_dump_types *types)
{
    sl_graph *graph = types->builder->graph;
    uint32_t folded = 0;
    SL_FOR_EACH (const sl_dump_class, entry, &types->classes.by_address.entries) {
        sl_node_id found = sl_builder_find(types->builder, entry->address);
        if (!entry->is_singleton || !found)
            continue;
        if (!folded)
            folded = sl_builder_add_type(types->builder, sl_graph_intern(graph, "Class"),
                                         SL_TYPE_FOLDED);
        sl_node *node = sl_vector_at(&graph->nodes, found);
        node->type = folded;
        node->title = 0;
    }
}

bool sl_dump_types_finish(sl_dump_types *types)
{
    sl_graph *graph = types->builder->graph;
    sl_dump_classes_finish(&types->classes);
    fold_singleton_classes(types);
    bool lacks_classes = false;
    SL_FOR_EACH (const type_entry, entry, &types->types.entries) {
        if (!entry->key.class_address)
            continue;
        uint32_t name = sl_dump_classes_name_instances(&types->classes, entry->key.class_address);
        lacks_classes |= !name;
        if (!name)
            name = sl_graph_intern(graph, entry->key.name ? core_classes[entry->key.name - 1].name
                                                          : "(unknown)");
        ((sl_graph_type *)sl_vector_at(&graph->types, entry->id))->name = name;
    }
    return lacks_classes;
}
