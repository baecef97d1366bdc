/* slotlight report */
#include "base/message.h"
#include "cli/choices.h"
#include "cli/command.h"
#include "cli/filter_options.h"
#include "cli/recordings.h"
#include "report/json.h"
#include "report/time_view.h"
#include "report/views.h"

typedef struct {
    const sl_view *view;
    sl_query query;
    bool has_key;
    bool has_top;
    uint32_t top;
    bool wants_json;
    bool wants_timeline;
    bool wants_help;
    bool wants_tree;
    const char *focus;
    sl_filter_options filters;
    sl_vector paths; /* char * */
} request;

static const struct option known_options[] = {
    {"view", required_argument, NULL, 'v'}, {"by", required_argument, NULL, 'b'},
    {"app", no_argument, NULL, 'a'},        {"sort", required_argument, NULL, 's'},
    {"top", required_argument, NULL, 't'},  {"json", no_argument, NULL, 'j'},
    {"timeline", no_argument, NULL, 'l'},   {"focus", required_argument, NULL, 'f'},
    {"tree", no_argument, NULL, 'T'},       SL_FILTER_OPTIONS,
    {"help", no_argument, NULL, 'h'},       {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs("Usage: slotlight report FILE... [options]\n"
          "\n"
          "Reports on recordings, finished or still being written. Several files, or a\n"
          "folder's, are merged.\n"
          "\n"
          "  slotlight report app.slot                              what to look at first\n"
          "  slotlight report app.slot --view growth                which lines leak\n"
          "  slotlight report app.slot --view live --by class       what the heap is made of\n"
          "  slotlight report app.slot --view live --class Session  who made those objects\n"
          "  slotlight report app.slot --view allocations --app     which of my lines cost most\n"
          "  slotlight report *.slot --view allocations --by gem    which gems do, in all workers\n"
          "  slotlight report app.slot --view gc --by method        which code triggers the GC\n"
          "  slotlight report app.slot --view time --focus Cart#total  its callers and callees\n"
          "\n"
          "  --view VIEW\n",
          out);
    for (const sl_view *const *view = sl_views(); *view; view++)
        fprintf(out, "      %-14s %s\n", (*view)->name, (*view)->question);
    fputs("  --by KEY           class, site (the default), method (that of time), file, gem,\n"
          "                     thread, stack or label\n"
          "  --app              charge the nearest line of your own code, not gems or the stdlib\n"
          "  --sort ORDER       bytes (the default) or objects; for time, self or total\n"
          "  --tree             with --view time, the call tree\n"
          "  --focus METHOD     with --view time, that method's callers and callees\n"
          "  --top N            rows to show, or 0 for all\n"
          "  --json             one JSON object, with all rows unless --top is given\n"
          "  --timeline         with --json, each collection of --view gc, or sample of time\n",
          out);
    sl_print_filter_help(out, "rows");
}

static void print_choices(const char *option)
{
    for (const sl_view *const *view = sl_views(); *view && strcmp(option, "view") == 0; view++)
        puts((*view)->name);
    sl_print_ranking_choices(option);
}

static bool apply_option(request *wanted, int option)
{
    wanted->query.to_app |= option == 'a';
    wanted->wants_json |= option == 'j';
    wanted->wants_timeline |= option == 'l';
    wanted->wants_tree |= option == 'T';
    wanted->wants_help |= option == 'h';
    switch (option) {
    case 'v':
        return sl_choose_view(&wanted->view, optarg);
    case 'b':
        wanted->has_key = true;
        return sl_choose_key(&wanted->query.key, optarg);
    case 's':
        return sl_choose_order(&wanted->query.order, optarg);
    case 't':
        wanted->has_top = true;
        return sl_choose_top(&wanted->top, optarg);
    case 'f':
        wanted->focus = optarg;
        return true;
    default:
        return option != '?' && sl_filter_options_apply(&wanted->filters, option, optarg);
    }
}

static const char *find_problem(const request *wanted, int file_count)
{
    const sl_measure *measure = wanted->view->measure;
    sl_key key = sl_grouping_of(measure, wanted->query.key, false).key;
    if (file_count == 0)
        return "name a recording, as in: slotlight report slotlight-1234.slot";
    if (!sl_measure_has_key(measure, key))
        return sl_measure_has_key(measure, SL_KEY_STACK)
                   ? "time has no allocation path; try --view time --by method"
                   : "this view is known only by method, class, file or gem";
    if (wanted->wants_timeline && (!wanted->view->timeline_parts || !wanted->wants_json))
        return "--timeline goes with --view gc --json, or --view time --json";
    if ((wanted->wants_tree || wanted->focus) && wanted->view != &sl_time_view)
        return "--tree and --focus go with --view time";
    return NULL;
}

static bool parse(request *wanted, int argc, char **argv)
{
    for (int option = 0; (option = sl_next_option(argc, argv, ":h", known_options)) != -1;) {
        if (!apply_option(wanted, option))
            return false;
    }
    if (!wanted->has_key)
        wanted->query.key = wanted->view->default_key;
    if (!wanted->has_top)
        wanted->top = wanted->wants_json ? 0 : wanted->view->default_top;
    if (wanted->wants_help)
        return true;
    const char *problem = find_problem(wanted, argc - optind);
    if (problem)
        sl_say("%s", problem);
    return !problem && sl_filter_suits(&wanted->filters.filter, wanted->view->measure) &&
           sl_recordings_add_all(&wanted->paths, argv + optind, argc - optind);
}

static bool answer(const request *wanted)
{
    if (wanted->wants_help) {
        print_help(stdout);
        return true;
    }
    sl_report report;
    sl_report_init(&report, wanted->view, wanted->query, &wanted->filters.filter, wanted->top);
    report.profile.timeline_parts = wanted->wants_timeline ? wanted->view->timeline_parts : 0;
    if (wanted->wants_tree || wanted->focus)
        sl_report_ask_for_calls(&report, wanted->wants_tree, wanted->focus);
    bool is_fine =
        sl_profile_read(&report.profile, wanted->paths.items, wanted->paths.count, false);
    sl_report_finish(&report);
    if (is_fine && wanted->wants_json) {
        sl_json_writer json = sl_json_begin_view(&report, stdout);
        sl_json_end(&json);
    } else if (is_fine) {
        wanted->view->print(&report, stdout);
    }
    sl_report_free(&report);
    return is_fine;
}

static int run(int argc, char **argv)
{
    request wanted = {.view = sl_views()[0], .paths = SL_VECTOR_OF(char *)};
    bool is_fine = parse(&wanted, argc, argv) && answer(&wanted);
    sl_filter_options_free(&wanted.filters);
    sl_free_texts(&wanted.paths);
    return is_fine ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_report_command = {.name = "report",
                                      .purpose = "report on recordings, as text or JSON",
                                      .run = run,
                                      .print_help = print_help,
                                      .options = known_options,
                                      .print_choices = print_choices};
