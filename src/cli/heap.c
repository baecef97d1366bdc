/* slotlight heap */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "cli/choices.h"
#include "cli/command.h"
#include "config/settings.h"
#include "report/graph_report.h"
#include "util/progress.h"

enum {
    DEFAULT_TOP = 10,
    JSON_HOLDERS = 100, /* most objects of a flat heap are holders */
};

typedef struct {
    sl_graph_query query;
    char *class_name;
    bool has_top;
    bool wants_json;
    bool wants_help;
} request;

static const struct option known_options[] = {
    {"why", required_argument, NULL, 'w'},
    {"since", required_argument, NULL, 's'},
    {"at", required_argument, NULL, 'n'},
    {"by", required_argument, NULL, 'b'},
    {"app", no_argument, NULL, 'a'},
    {"top", required_argument, NULL, 't'},
    {"json", no_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs("Usage: slotlight heap FILE [options]\n"
          "\n"
          "Says what holds the objects in a recording's snapshot, or in a file that\n"
          "ObjectSpace.dump_all wrote, plain or gzipped.\n"
          "\n"
          "  slotlight run --snapshot -o app.slot -- ruby app.rb\n"
          "  slotlight heap app.slot                    the biggest holders and classes\n"
          "  slotlight heap app.slot --why Session      the paths from the roots to those objects\n"
          "  slotlight heap app.slot --since 1          what is new since its first snapshot\n"
          "  slotlight heap late.json --since early.json\n"
          "\n"
          "  --why CLASS      the paths to this class's objects\n"
          "  --since FILE|N   what is new since that file's heap, or this one's snapshot N\n"
          "  --at N           this file's snapshot N, from 1 (default: the last)\n"
          "  --by KEY         name allocations by site (the default), method, file, gem, thread or "
          "stack\n"
          "  --app            by the nearest line of your own code, not gems or the stdlib\n"
          "  --top N          rows to show, or 0 for all\n"
          "  --json           one JSON object\n",
          out);
}

static void print_choices(const char *option)
{
    sl_print_ranking_choices(option);
}

static bool choose_snapshot(size_t *number, const char *text)
{
    uint32_t parsed = 0;
    bool is_number = sl_parse_count(text, 1, UINT32_MAX, &parsed);
    *number = parsed;
    return is_number;
}

static bool apply_option(request *wanted, int option)
{
    sl_graph_query *query = &wanted->query;
    query->style.to_app |= option == 'a';
    wanted->wants_json |= option == 'j';
    wanted->wants_help |= option == 'h';
    wanted->has_top |= option == 't';
    switch (option) {
    case 'w':
        query->class_name = sl_choose_class(&wanted->class_name, optarg);
        return true;
    case 's':
        query->earlier_number = 0;
        query->earlier_path =
            access(optarg, F_OK) != 0 && choose_snapshot(&query->earlier_number, optarg) ? NULL
                                                                                         : optarg;
        return true;
    case 'n':
        if (!choose_snapshot(&query->number, optarg))
            sl_say("--at must be the number of a snapshot, from 1, not \"%s\"", optarg);
        return query->number > 0;
    case 'b':
        return sl_choose_key(&query->style.key, optarg);
    case 't':
        return sl_choose_top(&query->top, optarg);
    default:
        return option != '?';
    }
}

static bool parse(request *wanted, int argc, char **argv)
{
    for (int option = 0; (option = sl_next_option(argc, argv, ":h", known_options)) != -1;) {
        if (!apply_option(wanted, option))
            return false;
    }
    sl_graph_query *query = &wanted->query;
    bool has_paths = query->class_name || query->earlier_path || query->earlier_number;
    if (!wanted->has_top)
        query->top = !wanted->wants_json ? DEFAULT_TOP : has_paths ? 0 : JSON_HOLDERS;
    query->path = argv[optind];
    if (argc - optind != 1 && !wanted->wants_help)
        sl_say("name one recording or dump, as in: slotlight heap slotlight-1234.slot");
    return argc - optind == 1 || wanted->wants_help;
}

static bool answer(const request *wanted)
{
    if (wanted->wants_help) {
        print_help(stdout);
        return true;
    }
    sl_progress_start();
    sl_graph_report report;
    bool is_fine = sl_graph_report_make(&report, wanted->query);
    if (is_fine && wanted->wants_json)
        sl_graph_report_print_json(&report, stdout);
    else if (is_fine)
        sl_graph_report_print(&report, stdout);
    sl_graph_report_free(&report);
    return is_fine;
}

static int run(int argc, char **argv)
{
    request wanted = {.query.style.key = SL_KEY_SITE};
    bool is_fine = parse(&wanted, argc, argv) && answer(&wanted);
    free(wanted.class_name);
    return is_fine ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_heap_command = {.name = "heap",
                                    .purpose = "what holds the objects in a snapshot or a dump",
                                    .run = run,
                                    .print_help = print_help,
                                    .options = known_options,
                                    .print_choices = print_choices};
