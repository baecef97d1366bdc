/* slotlight export */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/filter_options.h"
#include "cli/output_file.h"
#include "cli/shared_options.h"
#include "export/export.h"

static struct {
    sl_export_options options;
    uint32_t view, order, snapshot;
    bool has_view;
    const char *output;
    uint32_t format;
    bool has_format;
} wanted = {.output = "-"};

static sl_option_choice format_at(size_t index)
{
    const sl_export_format *format = sl_export_formats[index];
    return format ? (sl_option_choice){format->name, format->purpose} : (sl_option_choice){0};
}

static const sl_option options[] = {
    {"format", "FORMAT", "", .number = &wanted.format, .is_given = &wanted.has_format,
     .choice_at = format_at},
    {"view", "VIEW", "by default time if it was recorded, or else the first of:",
     .number = &wanted.view, .is_given = &wanted.has_view, .choice_at = sl_exported_measure_choice},
    {"sort", "MEASURE", "bytes (the default) or objects; for gc and time, nanoseconds or a count",
     .number = &wanted.order, .is_given = &wanted.options.has_quantity, .choices = sl_order_names,
     .choice_count = 2},
    SL_OPTION_AT(&wanted.snapshot,
                 "in heapsnapshot, the process's snapshot N, from 1 (default: the last)"),
    {"rusage", NULL, "in gc-tsv, add the columns of getrusage",
     .is_given = &wanted.options.wants_rusage},
    {"output", "OUT", "where it goes", 'o', .text = &wanted.output},
    {0},
};

static bool check_request(const sl_invocation *call)
{
    const sl_export_format *format = wanted.options.format;
    if (call->arguments.count == 0 || !format)
        return SL_FAIL("name recordings and a format, as in: slotlight export app.slot --format "
                       "pprof -o app.pb.gz");
    if (format->is_binary && strcmp(wanted.output, "-") == 0 && isatty(STDOUT_FILENO))
        return SL_FAIL("this format is not text; name a file with -o");
    if (wanted.snapshot && !format->has_graph)
        return SL_FAIL("--at goes with --format heapsnapshot");
    if (wanted.options.has_quantity && format->columns == SL_COLUMNS_NONE)
        return SL_FAIL("--sort picks what stacks weigh, and this format has no choice of that");
    return true;
}

/* A heap's export can be bigger than its graph, so it is not held in memory. */
static bool save(const sl_export *export, const char *path)
{
    FILE *out = sl_output_file_open(path);
    if (out)
        export->options.format->write(export, out);
    return out && sl_output_file_close(out, path);
}

static bool run(sl_invocation *call)
{
    wanted.options.format = wanted.has_format ? sl_export_formats[wanted.format] : NULL;
    if (!check_request(call))
        return false;
    wanted.options.filter = call->filter;
    wanted.options.snapshot = wanted.snapshot;
    wanted.options.column = (sl_column){wanted.has_view ? sl_exported_measure(wanted.view) : NULL,
                                        sl_order_quantity(wanted.order)};
    sl_export export;
    bool is_read =
        sl_export_read(&export, wanted.options, call->arguments.items, call->arguments.count);
    if (is_read)
        sl_say_warnings(&export.notes);
    bool is_saved = is_read && save(&export, wanted.output);
    sl_export_free(&export);
    return is_saved;
}

const sl_command sl_export_command = {
    .name = "export",
    .purpose = "write recordings in other tools' formats",
    .usage =
        "Usage: slotlight export FILE... --format FORMAT [--view VIEW] [-o OUT]\n"
        "\n"
        "Writes recordings in another tool's format, to OUT or else to standard output.\n"
        "Several files, or a folder's, are merged.\n"
        "\n"
        "  slotlight export app.slot --format pprof -o app.pb.gz\n"
        "  slotlight export app.slot --format collapsed --view live | flamegraph.pl >live.svg\n"
        "  slotlight export *.slot --format firefox -o app.json\n"
        "  slotlight export dump.json --format heapsnapshot -o app.heapsnapshot\n",
    SL_OPTIONS(options, wanted),
    .add_options = sl_add_filter_options,
    .expands_folders = true,
    .shows_progress = true,
    .run = run,
};
