/* slotlight report */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "cli/choices.h"
#include "cli/command.h"
#include "report/json.h"
#include "report/time_view.h"
#include "util/alloc.h"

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
    char *class_name;
    const char *pattern;
} request;

static const struct option known_options[] = {
    {"view", required_argument, NULL, 'v'},  {"by", required_argument, NULL, 'b'},
    {"class", required_argument, NULL, 'c'}, {"match", required_argument, NULL, 'm'},
    {"app", no_argument, NULL, 'a'},         {"sort", required_argument, NULL, 's'},
    {"top", required_argument, NULL, 't'},   {"json", no_argument, NULL, 'j'},
    {"timeline", no_argument, NULL, 'l'},    {"thread", required_argument, NULL, 'r'},
    {"focus", required_argument, NULL, 'f'}, {"tree", no_argument, NULL, 'T'},
    {"help", no_argument, NULL, 'h'},        {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs("Usage: slotlight report FILE... [options]\n"
          "\n"
          "Reports on recordings, finished or still being written. Several files are merged.\n"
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
    for (const sl_view *const *view = sl_views; *view; view++)
        fprintf(out, "      %-14s %s\n", (*view)->name, (*view)->question);
    fputs(
        "  --by KEY         class, site (the default), method (that of time), file, gem, thread,\n"
        "                   stack or label\n"
        "  --class NAME     only objects of this class\n"
        "  --thread NAME    only threads of this name\n"
        "  --match REGEX    only rows whose name matches (a POSIX extended expression)\n"
        "  --app            charge the nearest line of your own code, not gems or the stdlib\n"
        "  --sort ORDER     bytes (the default) or objects; for time, self (the default) or total\n"
        "  --tree           with --view time, the call tree\n"
        "  --focus METHOD   with --view time, that method's callers and callees\n"
        "  --top N          rows to show, or 0 for all\n"
        "  --json           one JSON object, with all rows unless --top is given\n"
        "  --timeline       with --json, every collection of --view gc, or sample of --view time\n",
        out);
}

static void print_choices(const char *option)
{
    for (const sl_view *const *view = sl_views; *view && strcmp(option, "view") == 0; view++)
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
        return sl_choose_order(&wanted->query.sorts_by_objects, optarg);
    case 't':
        wanted->has_top = true;
        return sl_choose_top(&wanted->top, optarg);
    case 'c':
        wanted->query.only_class = sl_choose_class(&wanted->class_name, optarg);
        return true;
    case 'r':
        wanted->query.only_thread = optarg;
        return true;
    case 'f':
        wanted->focus = optarg;
        return true;
    case 'm':
        wanted->pattern = optarg;
        return true;
    default:
        return option != '?';
    }
}

static const char *find_problem(const request *wanted, int file_count)
{
    sl_subject subject = wanted->view->subject;
    if (file_count == 0)
        return "name a recording, as in: slotlight report slotlight-1234.slot";
    if (subject != SL_OF_OBJECTS && wanted->query.only_class)
        return "--class picks objects, and this view has none; try --by class --match REGEX";
    if (subject == SL_OF_COMPILATIONS &&
        (wanted->query.only_thread ||
         !(sl_key_is_code(wanted->query.key) || wanted->query.key == SL_KEY_CLASS)))
        return "compile time is known only by method, class, file or gem";
    if (subject == SL_OF_TIME && wanted->query.key == SL_KEY_PATH)
        return "time has no allocation path; try --view time --by method";
    if (wanted->wants_timeline &&
        ((subject != SL_OF_COLLECTIONS && subject != SL_OF_TIME) || !wanted->wants_json))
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
    const char *problem = wanted->wants_help ? NULL : find_problem(wanted, argc - optind);
    if (problem)
        sl_say("%s", problem);
    return !problem;
}

static bool compile(regex_t *expression, const char *pattern)
{
    /* Rubyists type these, and regcomp would take them for plain letters and match nothing. */
    for (const char *at = pattern; (at = strchr(at, '\\')) && at[1]; at += 2) {
        if (strchr("dDhHAzZ", at[1])) {
            sl_say("--match takes a POSIX expression, which has no \\%c; use [0-9], ^ and $",
                   at[1]);
            return false;
        }
    }
    setlocale(LC_CTYPE, "C.UTF-8");
    int error = regcomp(expression, pattern, REG_EXTENDED | REG_NOSUB);
    if (error) {
        char reason[128];
        regerror(error, expression, reason, sizeof reason);
        sl_say("--match \"%s\": %s", pattern, reason);
    }
    return !error;
}

static bool print(const request *wanted, int file_count, char **files)
{
    sl_report report = sl_report_new(wanted->view, wanted->query, wanted->top);
    report.profile.gc.keeps_timeline = report.profile.time.keeps_timeline = wanted->wants_timeline;
    if (wanted->wants_tree || wanted->focus)
        sl_report_ask_for_calls(&report, wanted->wants_tree, wanted->focus);
    bool is_fine = sl_report_add_files(&report, files, (size_t)file_count, false);
    sl_report_finish(&report);
    if (is_fine && wanted->wants_json)
        is_fine = sl_json_print(&report, stdout);
    else if (is_fine)
        wanted->view->print(&report, stdout);
    sl_report_free(&report);
    return is_fine;
}

static bool answer(request wanted, int file_count, char **files)
{
    if (wanted.wants_help) {
        print_help(stdout);
        return true;
    }
    if (!wanted.pattern)
        return print(&wanted, file_count, files);
    regex_t expression;
    if (!compile(&expression, wanted.pattern))
        return false;
    wanted.query.match = &expression;
    bool is_fine = print(&wanted, file_count, files);
    regfree(&expression);
    return is_fine;
}

static int run(int argc, char **argv)
{
    request wanted = {.view = sl_views[0]};
    bool is_fine = parse(&wanted, argc, argv) && answer(wanted, argc - optind, argv + optind);
    free(wanted.class_name);
    return is_fine ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_report_command = {.name = "report",
                                      .purpose = "report on recordings, as text or JSON",
                                      .run = run,
                                      .print_help = print_help,
                                      .options = known_options,
                                      .print_choices = print_choices};
