/* The Firefox Profiler's processed format, from src/types/profile.ts of firefox-devtools/profiler.
 * Its other format, Gecko's, has no weights. The profiler upgrades every older version.
 *
 * A table is an object of equally long lists. Indices count from 0, and times are milliseconds. */
#include <string.h>

#include "export/export.h"
#include "export/firefox_tracks.h"
#include "util/alloc.h"

enum {
    PROCESSED_VERSION = 62,
    GECKO_VERSION = 34,
};

/* In the order of sl_firefox_category. The grey one is the default. */
static const char categories[] =
    "[{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]},"
    "{\"name\":\"App\",\"color\":\"yellow\",\"subcategories\":[\"Other\"]},"
    "{\"name\":\"Gem\",\"color\":\"green\",\"subcategories\":[\"Other\"]},"
    "{\"name\":\"Standard library\",\"color\":\"lightblue\",\"subcategories\":[\"Other\"]},"
    "{\"name\":\"Built in\",\"color\":\"blue\",\"subcategories\":[\"Other\"]},"
    "{\"name\":\"GC\",\"color\":\"orange\",\"subcategories\":[\"Other\"]}]";

static void put_notes(sl_json_stream *json, const sl_export *export)
{
    sl_stream_open(json, "extra", '[');
    sl_stream_open(json, NULL, '{');
    sl_stream_text(json, "label", "Slotlight");
    sl_stream_open(json, "entries", '[');
    for (size_t i = 0; i <= export->notes.count; i++) {
        sl_stream_open(json, NULL, '{');
        sl_stream_text(json, "label", i ? "Warning" : "Weights");
        sl_stream_text(json, "format", "string");
        sl_stream_text(json, "value",
                       i ? sl_export_note(export, i - 1) : sl_column_title(export->column));
        sl_stream_close(json, '}');
    }
    sl_stream_close(json, ']');
    sl_stream_close(json, '}');
    sl_stream_close(json, ']');
}

static void put_meta(sl_json_stream *json, const sl_export *export)
{
    sl_stream_open(json, "meta", '{');
    sl_stream_integer(json, "version", GECKO_VERSION);
    sl_stream_integer(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    sl_stream_text(json, "product", sl_export_program(export, 0));
    sl_firefox_put_time(json, "startTime", sl_export_start_ns(export) / 1000 * 1000);
    sl_firefox_put_time(json, "interval", sl_firefox_period_ns(export));
    sl_stream_integer(json, "profilingStartTime", 0);
    sl_firefox_put_time(json, "profilingEndTime", sl_firefox_end_ns(export));
    sl_stream_literal(json, NULL,
                      "\"processType\":0,\"stackwalk\":0,\"importedFrom\":\"Slotlight\","
                      "\"symbolicated\":true,\"symbolicationNotSupported\":true,"
                      "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true");
    sl_stream_literal(json, "sampleUnits",
                      "{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"}");
    sl_stream_literal(json, "categories", categories);
    sl_stream_literal(json, "markerSchema", sl_firefox_marker_schemas);
    put_notes(json, export);
    sl_stream_close(json, '}');
}

/* ---- The shared tables: a row for each of the stack set's ---- */

/* Gives a cell, or a negative number for null. */
typedef int64_t cell_reader(const sl_stack_set *set, uint32_t id);

static void put_column(sl_json_stream *json, const char *key, const sl_stack_set *set,
                       uint32_t length, cell_reader *read)
{
    sl_stream_open(json, key, '[');
    for (uint32_t id = 1; id <= length; id++) {
        int64_t cell = read(set, id);
        if (cell < 0)
            sl_stream_literal(json, NULL, "null");
        else
            sl_stream_integer(json, NULL, cell);
    }
    sl_stream_close(json, ']');
}

static int64_t frame_of_stack(const sl_stack_set *set, uint32_t id)
{
    return sl_stack_set_stack(set, id)->place - 1;
}

static int64_t prefix_of_stack(const sl_stack_set *set, uint32_t id)
{
    return (int64_t)sl_stack_set_stack(set, id)->callers - 1;
}

static void put_stacks(sl_json_stream *json, const sl_stack_set *set)
{
    uint32_t length = set->stacks.count;
    sl_firefox_open_table(json, "stackTable", length);
    put_column(json, "frame", set, length, frame_of_stack);
    put_column(json, "prefix", set, length, prefix_of_stack);
    sl_stream_close(json, '}');
}

static int64_t function_of_frame(const sl_stack_set *set, uint32_t id)
{
    return sl_stack_set_place(set, id)->function - 1;
}

static int64_t line_of_frame(const sl_stack_set *set, uint32_t id)
{
    int32_t line = sl_stack_set_place(set, id)->line;
    return line ? line : -1;
}

static int64_t category_of_frame(const sl_stack_set *set, uint32_t id)
{
    static const sl_firefox_category by_kind[] = {[SL_CODE_APP] = SL_FIREFOX_APP,
                                                  [SL_CODE_PACKAGE] = SL_FIREFOX_GEM,
                                                  [SL_CODE_STDLIB] = SL_FIREFOX_STDLIB,
                                                  [SL_CODE_BUILTIN] = SL_FIREFOX_BUILTIN};
    const sl_function *function = sl_stack_set_function(set, sl_stack_set_place(set, id)->function);
    const char *name = sl_stack_set_text(set, function->key.name);
    if (!function->key.file && *name == '(')
        return strcmp(name, "(GC)") == 0 ? SL_FIREFOX_GC : SL_FIREFOX_OTHER;
    return by_kind[function->kind];
}

static void put_frames(sl_json_stream *json, const sl_stack_set *set)
{
    uint32_t length = set->places.count;
    sl_firefox_open_table(json, "frameTable", length);
    put_column(json, "func", set, length, function_of_frame);
    put_column(json, "line", set, length, line_of_frame);
    put_column(json, "category", set, length, category_of_frame);
    sl_firefox_put_same(json, "subcategory", length, "0");
    sl_firefox_put_same(json, "address", length, "-1");
    sl_firefox_put_same(json, "inlineDepth", length, "0");
    sl_firefox_put_same(json, "nativeSymbol", length, "null");
    sl_firefox_put_same(json, "innerWindowID", length, "0");
    sl_firefox_put_same(json, "column", length, "null");
    sl_stream_close(json, '}');
}

static int64_t name_of_function(const sl_stack_set *set, uint32_t id)
{
    return sl_firefox_string(sl_stack_set_function(set, id)->key.name);
}

static void put_sources(sl_json_stream *json, const sl_table *files)
{
    sl_firefox_open_table(json, "sources", files->count);
    sl_stream_open(json, "filename", '[');
    for (uint32_t id = 1; id <= files->count; id++)
        sl_stream_integer(json, NULL, sl_firefox_string(*(uint32_t *)sl_table_entry(files, id)));
    sl_stream_close(json, ']');
    sl_firefox_put_same(json, "id", files->count, "null");
    sl_firefox_put_same(json, "startLine", files->count, "1");
    sl_firefox_put_same(json, "startColumn", files->count, "1");
    sl_firefox_put_same(json, "sourceMapURL", files->count, "null");
    sl_stream_close(json, '}');
}

static void put_functions(sl_json_stream *json, const sl_stack_set *set)
{
    uint32_t length = set->functions.count;
    sl_table files = SL_TABLE_OF(uint32_t, uint32_t);
    sl_firefox_open_table(json, "funcTable", length);
    put_column(json, "name", set, length, name_of_function);
    sl_stream_open(json, "source", '[');
    for (uint32_t id = 1; id <= length; id++) {
        uint32_t file = sl_stack_set_function(set, id)->key.file;
        if (file)
            sl_stream_integer(json, NULL, sl_need_id(sl_table_intern(&files, &file)) - 1);
        else
            sl_stream_literal(json, NULL, "null");
    }
    sl_stream_close(json, ']');
    sl_firefox_put_same(json, "isJS", length, "false");
    sl_firefox_put_same(json, "relevantForJS", length, "false");
    sl_firefox_put_same(json, "resource", length, "-1");
    sl_firefox_put_same(json, "lineNumber", length, "null");
    sl_firefox_put_same(json, "columnNumber", length, "null");
    sl_stream_close(json, '}');
    put_sources(json, &files);
    sl_table_free(&files);
}

static void put_shared(sl_json_stream *json, const sl_stack_set *set)
{
    sl_stream_open(json, "shared", '{');
    put_stacks(json, set);
    put_frames(json, set);
    put_functions(json, set);
    sl_stream_literal(json, "resourceTable",
                      "{\"length\":0,\"lib\":[],\"name\":[],\"host\":[],\"type\":[]}");
    sl_stream_literal(
        json, "nativeSymbols",
        "{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],\"functionSize\":[]}");
    sl_stream_open(json, "stringArray", '[');
    for (size_t name = 0; name < SL_MARKER_NAMES; name++)
        sl_stream_text(json, NULL, sl_firefox_marker_names[name]);
    for (uint32_t text = 1; text <= sl_string_set_count(&set->texts); text++)
        sl_stream_text(json, NULL, sl_stack_set_text(set, text));
    sl_stream_close(json, ']');
    sl_stream_close(json, '}');
}

static void write_profile(const sl_export *export, FILE *out)
{
    sl_json_stream json = {out, false};
    sl_stream_open(&json, NULL, '{');
    put_meta(&json, export);
    sl_stream_literal(&json, "libs", "[]");
    put_shared(&json, &export->stacks);
    sl_firefox_put_threads(&json, export);
    sl_firefox_put_counters(&json, export);
    sl_stream_close(&json, '}');
    fputc('\n', out);
}

const sl_export_format sl_firefox_format = {
    .name = "firefox",
    .purpose = "for the Firefox Profiler, with the GC as markers",
    .lack = SL_JSON_LACK,
    .views = SL_EVERY_VIEW,
    .detail = SL_DETAIL_LINE,
    .columns = SL_COLUMNS_ONE,
    .has_timeline = true,
    .has_process_tracks = true,
    .write = write_profile,
};
