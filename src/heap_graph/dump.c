#include "heap_graph/dump.h"

#include <inttypes.h>

#include "format/format.h"
#include "heap_graph/dump_c_types.h"
#include "heap_graph/dump_types.h"
#include "util/errors.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    /* A file that starts with more bad lines than this is of another kind. */
    OPENING_LINES_MAX = 1000,
    LINES_NAMED = 3,
};

typedef struct {
    uint64_t line;
    uint64_t file;
} site_key;

typedef struct {
    site_key key;
    uint32_t text;
} site_entry;

typedef struct {
    sl_builder builder;
    sl_dump_types types;
    sl_vector references; /* uint64_t */
    sl_vector on_stack;   /* uint64_t: what the machine stack refers to */
    sl_string_set files;
    sl_table sites;
    size_t lines;
    size_t skipped[LINES_NAMED];
    bool is_last_skipped;
    bool has_root;
} dump_reader;

static uint32_t site_of(dump_reader *reader, const sl_dump_line *line)
{
    uint32_t file_id =
        sl_need_id(sl_string_set_intern(&reader->files, line->file.at, line->file.size));
    site_entry *entry = sl_entry(&reader->sites, &(site_key){line->line, file_id});
    if (!entry->text) {
        char *file = sl_span_text(line->file);
        entry->text = sl_graph_keep_text(reader->builder.graph,
                                         sl_format("%s:%" PRId32, file, (int32_t)line->line));
        free(file);
    }
    return entry->text;
}

static bool is_no_object(sl_span type)
{
    return sl_span_is(type, "NONE") || sl_span_is(type, "SHAPE") || sl_span_is(type, "ZOMBIE") ||
           sl_span_is(type, "MOVED");
}

static bool add_record(dump_reader *reader, const sl_dump_line *line)
{
    if (is_no_object(line->type))
        return true;
    bool is_root = sl_span_is(line->type, "ROOT");
    if ((!is_root && !line->address) || line->bytes > SL_OBJECT_BYTES_MAX)
        return false;
    reader->has_root |= is_root;
    sl_node *node = sl_builder_add_node(&reader->builder, line->address);
    node->bytes = line->bytes;
    node->site = line->file.at ? site_of(reader, line) : 0;
    sl_dump_types_describe(&reader->types, line, node);
    /* An internal object's "class" is whatever is in that word, and a call cache's is weak. */
    if (line->class_address && !sl_span_is(line->type, "IMEMO"))
        sl_builder_add_edge(&reader->builder, line->class_address, 0);
    else if (line->class_address && !sl_span_is(line->kind, "callcache"))
        sl_builder_add_possible_edge(&reader->builder, line->class_address);
    bool is_stack = is_root && sl_span_is(line->kind, "machine_context");
    uint32_t c_type = reader->references.count ? sl_dump_c_type(reader->builder.graph, line) : 0;
    SL_FOR_EACH (const uint64_t, target, &reader->references) {
        sl_builder_add_edge(&reader->builder, *target, c_type);
        if (is_stack)
            sl_append(&reader->on_stack, target);
    }
    return true;
}

static void read_line(dump_reader *reader, const char *at, const char *end)
{
    size_t mark_size = strlen(BYTE_ORDER_MARK);
    if (reader->lines++ == 0 && strncmp(at, BYTE_ORDER_MARK, mark_size) == 0)
        at += mark_size;
    if (*at != '{' && at + strspn(at, " \t\r") == end)
        return;
    sl_dump_line line;
    reader->is_last_skipped =
        !sl_dump_line_parse(&line, &reader->references, at, end) || !add_record(reader, &line);
    size_t *skipped = &reader->builder.graph->skipped_lines;
    if (reader->is_last_skipped && (*skipped)++ < LINES_NAMED)
        reader->skipped[*skipped - 1] = reader->lines;
}

static bool is_foreign(const dump_reader *reader)
{
    const sl_graph *graph = reader->builder.graph;
    return graph->nodes.count == 1 && graph->skipped_lines > OPENING_LINES_MAX;
}

/* No newline is among the first `searched` bytes. Leaves the start of the next line. */
static void read_whole_lines(dump_reader *reader, sl_vector *bytes, size_t searched)
{
    char *start = bytes->items;
    char *limit = start + bytes->count;
    for (char *end = NULL, *from = start + searched;
         (end = memchr(from, '\n', (size_t)(limit - from))); from = start = end + 1)
        read_line(reader, start, end);
    bytes->count = (size_t)(limit - start);
    if (start != bytes->items)
        memmove(bytes->items, start, bytes->count);
}

/* Returns whether the file ends in the middle of a line. */
static bool read_lines(dump_reader *reader, sl_input *input)
{
    size_t searched = 0;
    do {
        read_whole_lines(reader, &input->bytes, searched);
        searched = input->bytes.count;
    } while (!is_foreign(reader) && sl_input_read(input));
    if (searched == 0)
        return false;
    reader->is_last_skipped = false;
    sl_append(&input->bytes, "\n");
    read_whole_lines(reader, &input->bytes, searched);
    return reader->is_last_skipped;
}

static char *describe_skipped(const dump_reader *reader, size_t count)
{
    const size_t *lines = reader->skipped;
    if (count == 1)
        return sl_format("skipped 1 line that is no whole record: line %zu", lines[0]);
    char *third = count > 2 ? sl_format(", %zu%s", lines[2], count > 3 ? " and more" : "") : NULL;
    char *text = sl_format("skipped %zu lines that are no whole records: lines %zu, %zu%s", count,
                           lines[0], lines[1], third ? third : "");
    free(third);
    return text;
}

/* A dump has no mark at its end, but one that is whole has every object that it refers to. The
 * exception is the string or file that it was written to, which is on the machine stack. */
static size_t count_missing(const dump_reader *reader)
{
    const sl_table *missing = &reader->builder.missing;
    for (size_t i = 0; missing->count == 1 && i < reader->on_stack.count; i++) {
        if (sl_table_find(missing, sl_vector_at(&reader->on_stack, i)))
            return 0;
    }
    return missing->count;
}

static void warn(const dump_reader *reader, bool is_cut, bool lacks_classes)
{
    const sl_graph *graph = reader->builder.graph;
    sl_vector *warnings = &reader->builder.graph->warnings;
    if (graph->skipped_lines)
        sl_append_text(warnings, describe_skipped(reader, graph->skipped_lines));
    if (is_cut)
        sl_append_format(warnings,
                         "the dump is cut off at line %zu, so objects and the paths "
                         "through them are missing",
                         reader->lines);
    else if (reader->has_root && count_missing(reader) > graph->skipped_lines)
        sl_append_format(warnings,
                         "the dump is cut off at line %zu, or lines were taken out: it lacks "
                         "%zu of the objects that it refers to, and the paths through them",
                         reader->lines, count_missing(reader));
    if (!reader->has_root)
        sl_append_format(warnings, "the dump has no roots, as with since:, so nothing is known "
                                   "to hold its objects");
    if (lacks_classes)
        sl_append_format(warnings, "some classes are not in the dump, so their objects are named "
                                   "by their built-in type, such as String, or are (unknown)");
    if (reader->builder.repeated)
        sl_append_format(warnings,
                         "left out %zu objects at addresses that came before; is this "
                         "two dumps in one file?",
                         reader->builder.repeated);
}

static bool check_lines(const dump_reader *reader, const sl_input *input)
{
    const sl_graph *graph = reader->builder.graph;
    if (input->error)
        return SL_FAIL("%s: %s, after line %zu", input->path, input->error, reader->lines);
    if (graph->nodes.count == 1 && graph->skipped_lines)
        return SL_FAIL("%s: not a recording, and line %zu is not as ObjectSpace.dump_all writes it",
                       input->path, reader->skipped[0]);
    return graph->nodes.count > 1 || SL_FAIL("%s: the file has no objects", input->path);
}

bool sl_dump_read(sl_graph *graph, sl_input *input)
{
    dump_reader reader = {sl_builder_new(graph), .references = SL_VECTOR_OF(uint64_t),
                          .on_stack = SL_VECTOR_OF(uint64_t), .files = sl_string_set_new(),
                          .sites = SL_TABLE_OF(site_entry, site_key)};
    reader.types = sl_dump_types_new(&reader.builder);
    bool is_cut = read_lines(&reader, input) || input->is_cut;
    bool is_read = check_lines(&reader, input);
    if (is_read) {
        sl_builder_link(&reader.builder);
        warn(&reader, is_cut, sl_dump_types_finish(&reader.types));
    }
    sl_dump_types_free(&reader.types);
    sl_vector_free(&reader.on_stack);
    sl_table_free(&reader.sites);
    sl_string_set_free(&reader.files);
    sl_vector_free(&reader.references);
    sl_builder_free(&reader.builder);
    return is_read;
}
