/* The Firefox Profiler's processed format, from src/types/profile.ts of firefox-devtools/profiler.
 * Its other format, Gecko's, has no weights. The profiler upgrades every older version.
 *
 * A table is an object of equally long lists. Indices count from 0, and times are milliseconds. */
#include "export/firefox_tracks.h"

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

static void put_notes(sl_json_writer *json, const sl_export *export)
{
    sl_json_open(json, "extra", '[');
    sl_json_open(json, NULL, '{');
    sl_json_text(json, "label", "Slotlight");
    sl_json_open(json, "entries", '[');
    for (size_t i = 0; i <= export->notes.count; i++) {
        sl_json_open(json, NULL, '{');
        sl_json_text(json, "label", i ? "Warning" : "Weights");
        sl_json_text(json, "format", "string");
        sl_json_text(json, "value",
                     i ? sl_export_note(export, i - 1)
                       : export->column.measure->export_titles[export->column.quantity]);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
    sl_json_close(json, '}');
    sl_json_close(json, ']');
}

static void put_meta(sl_json_writer *json, const sl_export *export)
{
    sl_json_open(json, "meta", '{');
    sl_json_integer(json, "version", GECKO_VERSION);
    sl_json_integer(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    sl_json_text(json, "product", sl_profile_process(&export->profile, 0)->title);
    sl_firefox_put_time(json, "startTime", sl_export_start_ns(export) / 1000 * 1000);
    sl_firefox_put_time(json, "interval", sl_firefox_period_ns(export));
    sl_json_integer(json, "profilingStartTime", 0);
    sl_firefox_put_time(json, "profilingEndTime", sl_firefox_end_ns(export));
    sl_json_literal(json, NULL,
                    "\"processType\":0,\"stackwalk\":0,\"importedFrom\":\"Slotlight\","
                    "\"symbolicated\":true,\"symbolicationNotSupported\":true,"
                    "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true");
    sl_json_literal(json, "sampleUnits",
                    "{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"}");
    sl_json_literal(json, "categories", categories);
    sl_json_literal(json, "markerSchema", sl_firefox_marker_schemas);
    put_notes(json, export);
    sl_json_close(json, '}');
}

/* ---- The shared tables ---- */

typedef struct {
    uint32_t method;
    uint32_t file;
} function_key;

/* Ids count from 1. Those of functions and sources are given as the table before needs them. */
typedef struct {
    sl_json_writer *json;
    const sl_stack_table *stacks;
    sl_table functions; /* function_key */
    sl_table sources;   /* a file's text */
    sl_table strings;   /* a text, after the markers' names */
} shared_tables;

/* Gives a cell, or a negative number for null. */
typedef int64_t cell_reader(shared_tables *shared, uint32_t id);

static void put_column(shared_tables *shared, const char *key, uint32_t length, cell_reader *read)
{
    sl_json_open(shared->json, key, '[');
    for (uint32_t id = 1; id <= length; id++) {
        int64_t cell = read(shared, id);
        if (cell < 0)
            sl_json_literal(shared->json, NULL, "null");
        else
            sl_json_integer(shared->json, NULL, cell);
    }
    sl_json_close(shared->json, ']');
}

static int64_t string_of(shared_tables *shared, uint32_t text)
{
    return SL_MARKER_NAMES + (int64_t)sl_intern(&shared->strings, &text) - 1;
}

static int64_t frame_of_stack(shared_tables *shared, uint32_t id)
{
    return sl_stack_table_stack(shared->stacks, id)->key.frame - 1;
}

static int64_t prefix_of_stack(shared_tables *shared, uint32_t id)
{
    return (int64_t)sl_stack_table_callers(shared->stacks, id) - 1;
}

static void put_stacks(shared_tables *shared)
{
    uint32_t length = shared->stacks->stacks.count;
    sl_firefox_open_table(shared->json, "stackTable", length);
    put_column(shared, "frame", length, frame_of_stack);
    put_column(shared, "prefix", length, prefix_of_stack);
    sl_json_close(shared->json, '}');
}

static int64_t function_of_frame(shared_tables *shared, uint32_t id)
{
    const sl_code_frame *frame = sl_stack_table_frame(shared->stacks, id);
    return sl_intern(&shared->functions, &(function_key){frame->method, frame->file}) - 1;
}

static int64_t line_of_frame(shared_tables *shared, uint32_t id)
{
    int32_t line = sl_stack_table_frame(shared->stacks, id)->line;
    return line ? line : -1;
}

static int64_t category_of_frame(shared_tables *shared, uint32_t id)
{
    static const sl_firefox_category by_kind[] = {[SL_CODE_APP] = SL_FIREFOX_APP,
                                                  [SL_CODE_PACKAGE] = SL_FIREFOX_GEM,
                                                  [SL_CODE_STDLIB] = SL_FIREFOX_STDLIB,
                                                  [SL_CODE_BUILTIN] = SL_FIREFOX_BUILTIN};
    const sl_code_frame *frame = sl_stack_table_frame(shared->stacks, id);
    const char *name = sl_text_at(shared->stacks->texts, frame->method);
    if (!frame->file && *name == '(')
        return strcmp(name, "(GC)") == 0 ? SL_FIREFOX_GC : SL_FIREFOX_OTHER;
    return by_kind[frame->kind];
}

static void put_frames(shared_tables *shared)
{
    sl_json_writer *json = shared->json;
    uint32_t length = shared->stacks->frames.count;
    sl_firefox_open_table(json, "frameTable", length);
    put_column(shared, "func", length, function_of_frame);
    put_column(shared, "line", length, line_of_frame);
    put_column(shared, "category", length, category_of_frame);
    sl_firefox_put_same(json, "subcategory", length, "0");
    sl_firefox_put_same(json, "address", length, "-1");
    sl_firefox_put_same(json, "inlineDepth", length, "0");
    sl_firefox_put_same(json, "nativeSymbol", length, "null");
    sl_firefox_put_same(json, "innerWindowID", length, "0");
    sl_firefox_put_same(json, "column", length, "null");
    sl_json_close(json, '}');
}

static int64_t name_of_function(shared_tables *shared, uint32_t id)
{
    return string_of(shared, ((function_key *)sl_table_entry(&shared->functions, id))->method);
}

static int64_t source_of_function(shared_tables *shared, uint32_t id)
{
    uint32_t file = ((function_key *)sl_table_entry(&shared->functions, id))->file;
    return file ? (int64_t)sl_intern(&shared->sources, &file) - 1 : -1;
}

static void put_functions(shared_tables *shared)
{
    sl_json_writer *json = shared->json;
    uint32_t length = shared->functions.count;
    sl_firefox_open_table(json, "funcTable", length);
    put_column(shared, "name", length, name_of_function);
    put_column(shared, "source", length, source_of_function);
    sl_firefox_put_same(json, "isJS", length, "false");
    sl_firefox_put_same(json, "relevantForJS", length, "false");
    sl_firefox_put_same(json, "resource", length, "-1");
    sl_firefox_put_same(json, "lineNumber", length, "null");
    sl_firefox_put_same(json, "columnNumber", length, "null");
    sl_json_close(json, '}');
}

static int64_t name_of_source(shared_tables *shared, uint32_t id)
{
    return string_of(shared, *(uint32_t *)sl_table_entry(&shared->sources, id));
}

static void put_sources(shared_tables *shared)
{
    sl_json_writer *json = shared->json;
    uint32_t length = shared->sources.count;
    sl_firefox_open_table(json, "sources", length);
    put_column(shared, "filename", length, name_of_source);
    sl_firefox_put_same(json, "id", length, "null");
    sl_firefox_put_same(json, "startLine", length, "1");
    sl_firefox_put_same(json, "startColumn", length, "1");
    sl_firefox_put_same(json, "sourceMapURL", length, "null");
    sl_json_close(json, '}');
}

static void put_shared(sl_json_writer *json, const sl_stack_table *stacks)
{
    shared_tables shared = {json, stacks, SL_TABLE_OF(function_key, function_key),
                            SL_TABLE_OF(uint32_t, uint32_t), SL_TABLE_OF(uint32_t, uint32_t)};
    sl_json_open(json, "shared", '{');
    put_stacks(&shared);
    put_frames(&shared);
    put_functions(&shared);
    put_sources(&shared);
    sl_json_literal(json, "resourceTable",
                    "{\"length\":0,\"lib\":[],\"name\":[],\"host\":[],\"type\":[]}");
    sl_json_literal(
        json, "nativeSymbols",
        "{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],\"functionSize\":[]}");
    sl_json_open(json, "stringArray", '[');
    for (size_t name = 0; name < SL_MARKER_NAMES; name++)
        sl_json_text(json, NULL, sl_firefox_marker_names[name]);
    SL_FOR_EACH (const uint32_t, text, &shared.strings.entries)
        sl_json_text(json, NULL, sl_text_at(stacks->texts, *text));
    sl_json_close(json, ']');
    sl_json_close(json, '}');
    sl_table_free(&shared.functions);
    sl_table_free(&shared.sources);
    sl_table_free(&shared.strings);
}

static void write_profile(const sl_export *export, FILE *out)
{
    sl_json_writer json = {out, false};
    sl_json_open(&json, NULL, '{');
    put_meta(&json, export);
    sl_json_literal(&json, "libs", "[]");
    put_shared(&json, &export->stacks.table);
    sl_firefox_put_tracks(&json, export);
    sl_json_end(&json);
}

const sl_export_format sl_firefox_format = {
    .name = "firefox",
    .purpose = "for the Firefox Profiler, with the GC as markers",
    .detail = SL_DETAIL_LINE,
    .columns = SL_COLUMNS_ONE,
    .timeline_parts = SL_TRACK_PARTS,
    .write = write_profile,
};
