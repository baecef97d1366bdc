/* slotlight export */
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "cli/choices.h"
#include "cli/command.h"
#include "cli/filter_options.h"
#include "cli/recordings.h"
#include "cli/saving.h"
#include "config/settings.h"
#include "export/formats.h"

typedef struct {
    sl_export_options options;
    const char *output;
    sl_filter_options filters;
    sl_vector paths; /* char * */
    bool wants_help;
} request;

static const struct option known_options[] = {
    {"format", required_argument, NULL, 'f'},
    {"view", required_argument, NULL, 'v'},
    {"sort", required_argument, NULL, 's'},
    {"at", required_argument, NULL, 'n'},
    {"rusage", no_argument, NULL, 'r'},
    {"output", required_argument, NULL, 'o'},
    SL_FILTER_OPTIONS,
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs("Usage: slotlight export FILE... --format FORMAT [--view VIEW] [-o OUT]\n"
          "\n"
          "Writes recordings in another tool's format, to OUT or else to standard output.\n"
          "Several files, or a folder's, are merged.\n"
          "\n"
          "  slotlight export app.slot --format pprof -o app.pb.gz\n"
          "  slotlight export app.slot --format collapsed --view live | flamegraph.pl >live.svg\n"
          "  slotlight export *.slot --format firefox -o app.json\n"
          "  slotlight export dump.json --format heapsnapshot -o app.heapsnapshot\n"
          "\n"
          "  --format FORMAT\n",
          out);
    for (const sl_export_format *const *format = sl_export_formats; *format; format++)
        fprintf(out, "      %-13s %s\n", (*format)->name, (*format)->purpose);
    char *views = sl_list_measures();
    fprintf(out, "  --view VIEW        %s\n", views);
    free(views);
    fputs(
        "                     (default: time if it was recorded, or else allocations)\n"
        "  --sort MEASURE     bytes (the default) or objects; for gc and time, nanoseconds or a "
        "count\n"
        "  --at N             in heapsnapshot, the file's snapshot N, from 1 (default: the last)\n"
        "  --rusage           in gc-tsv, add the columns of getrusage\n"
        "  -o, --output OUT\n",
        out);
    sl_print_filter_help(out, "stacks");
}

static void print_choices(const char *option)
{
    for (size_t i = 0; sl_export_formats[i] && strcmp(option, "format") == 0; i++)
        puts(sl_export_formats[i]->name);
    if (strcmp(option, "view") == 0)
        sl_print_measure_choices();
    if (strcmp(option, "sort") == 0)
        puts("bytes\nobjects");
}

static bool choose_format(sl_export_options *options, const char *name)
{
    for (const sl_export_format *const *format = sl_export_formats; *format; format++) {
        options->format = *format;
        if (strcmp((*format)->name, name) == 0)
            return true;
    }
    sl_say("there is no format \"%s\"; see slotlight export --help", name);
    return false;
}

static bool choose_quantity(sl_export_options *options, const char *name)
{
    options->column.quantity = strcmp(name, "objects") == 0 ? SL_COUNT : SL_SIZE;
    options->has_quantity = options->column.quantity == SL_COUNT || strcmp(name, "bytes") == 0;
    if (!options->has_quantity)
        sl_say("--sort must be bytes or objects, not \"%s\"", name);
    return options->has_quantity;
}

static bool choose_snapshot(sl_export_options *options, const char *text)
{
    uint32_t number = 0;
    bool is_number = sl_parse_count(text, 1, UINT32_MAX, &number);
    if (!is_number)
        sl_say("--at must be the number of a snapshot, from 1, not \"%s\"", text);
    options->snapshot = number;
    return is_number;
}

static bool apply_option(request *wanted, int option)
{
    wanted->wants_help |= option == 'h';
    wanted->options.wants_rusage |= option == 'r';
    switch (option) {
    case 'f':
        return choose_format(&wanted->options, optarg);
    case 'v':
        return sl_choose_measure(&wanted->options.column.measure, optarg);
    case 's':
        return choose_quantity(&wanted->options, optarg);
    case 'n':
        return choose_snapshot(&wanted->options, optarg);
    case 'o':
        wanted->output = strcmp(optarg, "-") == 0 ? NULL : optarg;
        return true;
    default:
        return option != '?' && sl_filter_options_apply(&wanted->filters, option, optarg);
    }
}

/* A heap's export can be bigger than its graph, so it is not held in memory. */
static bool save(const sl_export *export, const char *path)
{
    FILE *out = sl_save_open(path);
    if (out)
        export->options.format->write(export, out);
    return out && sl_save_close(out, path);
}

static const char *find_problem(const request *wanted)
{
    const sl_export_options *options = &wanted->options;
    if (wanted->paths.count == 0 || !options->format)
        return "name recordings and a format, as in: slotlight export app.slot --format pprof -o "
               "app.pb.gz";
    if (options->format->is_binary && !wanted->output && isatty(STDOUT_FILENO))
        return "this format is not text; name a file with -o";
    if (options->snapshot && !options->format->has_graph)
        return "--at goes with --format heapsnapshot";
    if (options->has_quantity && options->format->columns == SL_COLUMNS_NONE)
        return "--sort picks what stacks weigh, and this format has no choice of that";
    return NULL;
}

static bool answer(const request *wanted)
{
    if (wanted->wants_help) {
        print_help(stdout);
        return true;
    }
    const char *problem = find_problem(wanted);
    if (problem) {
        sl_say("%s", problem);
        return false;
    }
    sl_export export;
    bool is_fine =
        sl_export_read(&export, wanted->options, wanted->paths.items, wanted->paths.count);
    for (size_t i = 0; is_fine && i < export.notes.count; i++)
        sl_say("warning: %s", sl_export_note(&export, i));
    is_fine = is_fine && save(&export, wanted->output);
    sl_export_free(&export);
    return is_fine;
}

static int run(int argc, char **argv)
{
    request wanted = {.paths = SL_VECTOR_OF(char *)};
    bool is_fine = true;
    for (int option = 0;
         is_fine && (option = sl_next_option(argc, argv, ":o:h", known_options)) != -1;)
        is_fine = apply_option(&wanted, option);
    wanted.options.filter = wanted.filters.filter;
    is_fine = is_fine && sl_recordings_add_all(&wanted.paths, argv + optind, argc - optind) &&
              answer(&wanted);
    sl_filter_options_free(&wanted.filters);
    sl_free_texts(&wanted.paths);
    return is_fine ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_export_command = {.name = "export",
                                      .purpose = "write recordings in other tools' formats",
                                      .run = run,
                                      .print_help = print_help,
                                      .options = known_options,
                                      .print_choices = print_choices};
