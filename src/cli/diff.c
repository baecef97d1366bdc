/* slotlight diff */
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "cli/choices.h"
#include "cli/command.h"
#include "cli/filter_options.h"
#include "cli/recordings.h"
#include "cli/saving.h"
#include "compare/diff_output.h"
#include "util/alloc.h"

enum {
    NO_OPTION = 1, /* as getopt calls an argument that is none */
    TEXT_TOP = 20,
    /* A page has all rows, but for stacks, which can be millions and have long names. */
    PAGE_STACKS_TOP = 2000,
};

typedef struct {
    sl_diff_request diff;
    sl_vector arguments; /* const char * */
    size_t later;        /* the index of the first after --vs, or 0 */
    bool has_vs;
    bool has_key;
    bool has_top;
    uint32_t top;
    bool wants_json;
    bool wants_help;
    const char *output;
    sl_filter_options filters;
} request;

static const struct option known_options[] = {
    {"view", required_argument, NULL, 'v'},
    {"by", required_argument, NULL, 'b'},
    {"app", no_argument, NULL, 'a'},
    {"sort", required_argument, NULL, 's'},
    {"top", required_argument, NULL, 't'},
    {"json", no_argument, NULL, 'j'},
    {"output", required_argument, NULL, 'o'},
    {"vs", no_argument, NULL, 'V'},
    SL_FILTER_OPTIONS,
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs("Usage: slotlight diff BEFORE AFTER [options]\n"
          "       slotlight diff BEFORE... --vs AFTER... [options]\n"
          "\n"
          "Shows what changed, the biggest change first. Code is matched even if its lines or its\n"
          "folder have moved. A side's files, or its folder's, are summed.\n"
          "\n"
          "  slotlight diff main.slot branch.slot                    which lines allocate more\n"
          "  slotlight diff main.slot branch.slot --view live --by class   what stays alive\n"
          "  slotlight diff monday/ tuesday/ -o diff.html            a differential flame graph\n"
          "\n",
          out);
    char *views = sl_list_measures();
    fprintf(out, "  --view VIEW        %s; the first is the default\n", views);
    free(views);
    fputs("  --by KEY           class, site (the default), method (that of time), file, gem,\n"
          "                     thread, stack or label\n"
          "  --app              charge the nearest line of your own code, not gems or the stdlib\n"
          "  --sort ORDER       bytes (the default) or objects; for time, self or total\n"
          "  --top N            rows to show, or 0 for all\n"
          "  --json             one JSON object, with all rows unless --top is given\n"
          "  -o, --output OUT   write one HTML page instead; - is standard output\n",
          out);
    sl_print_filter_help(out, "rows");
}

static void print_choices(const char *option)
{
    if (strcmp(option, "view") == 0)
        sl_print_measure_choices();
    sl_print_ranking_choices(option);
}

static bool apply_option(request *wanted, int option)
{
    sl_query *query = &wanted->diff.query;
    query->to_app |= option == 'a';
    wanted->wants_json |= option == 'j';
    wanted->wants_help |= option == 'h';
    wanted->has_key |= option == 'b';
    wanted->has_top |= option == 't';
    switch (option) {
    case NO_OPTION:
        sl_need(sl_vector_push(&wanted->arguments, &optarg));
        return true;
    case 'V':
        wanted->later = wanted->has_vs ? 0 : wanted->arguments.count;
        wanted->has_vs = true;
        return true;
    case 'v':
        return sl_choose_measure(&query->measure, optarg);
    case 'b':
        return sl_choose_key(&query->key, optarg);
    case 's':
        return sl_choose_order(&query->order, optarg);
    case 't':
        return sl_choose_top(&wanted->top, optarg);
    case 'o':
        wanted->output = optarg;
        return true;
    default:
        return option != '?' && sl_filter_options_apply(&wanted->filters, option, optarg);
    }
}

static const char *find_problem(const request *wanted)
{
    size_t count = wanted->arguments.count;
    if (!wanted->has_vs && count > 2)
        return "put --vs between the sides, as in: slotlight diff old/*.slot --vs new/*.slot";
    if (wanted->later == 0 || wanted->later >= count)
        return "name two sides, as in: slotlight diff before.slot after.slot";
    if (wanted->diff.query.key == SL_KEY_PATH &&
        !sl_measure_has_key(wanted->diff.query.measure, SL_KEY_PATH))
        return "this view has no allocation path; try --by method";
    if (wanted->wants_json && wanted->output)
        return "-o writes a page, and --json prints; give one of them";
    return NULL;
}

static bool settle(request *wanted)
{
    if (!wanted->has_vs)
        wanted->later = 1;
    if (!wanted->has_key)
        wanted->diff.query.key = wanted->diff.query.measure->subject->default_key;
    uint32_t page_top = wanted->diff.query.key == SL_KEY_STACK ? PAGE_STACKS_TOP : 0;
    if (!wanted->has_top && !wanted->wants_json)
        wanted->top = wanted->output ? page_top : TEXT_TOP;
    wanted->diff.wants_stacks = wanted->output;
    const char *problem = find_problem(wanted);
    if (problem)
        sl_say("%s", problem);
    bool is_fine = !problem && sl_filter_suits(wanted->diff.filter, wanted->diff.query.measure);
    for (size_t i = 0; is_fine && i < wanted->arguments.count; i++)
        is_fine = sl_recordings_add(&wanted->diff.paths[i < wanted->later ? SL_BEFORE : SL_AFTER],
                                    *(char **)sl_vector_at(&wanted->arguments, i));
    return is_fine;
}

static bool parse(request *wanted, int argc, char **argv)
{
    /* The leading "-" keeps the files in their places around --vs. */
    for (int option = 0; (option = sl_next_option(argc, argv, "-:o:h", known_options)) != -1;) {
        if (!apply_option(wanted, option))
            return false;
    }
    for (int i = optind; i < argc; i++)
        sl_need(sl_vector_push(&wanted->arguments, &argv[i]));
    return wanted->wants_help || settle(wanted);
}

static bool save_page(const request *wanted, sl_diff *diff)
{
    sl_vector html = SL_VECTOR_OF(char);
    bool is_saved =
        sl_diff_page(diff, wanted->top, &html) && sl_save(wanted->output, html.items, html.count);
    for (size_t i = 0; is_saved && i < diff->warnings.count; i++)
        sl_say("warning: %s", *(char **)sl_vector_at(&diff->warnings, i));
    sl_vector_free(&html);
    return is_saved;
}

static bool answer(const request *wanted)
{
    if (wanted->wants_help) {
        print_help(stdout);
        return true;
    }
    sl_diff diff;
    bool is_fine = sl_diff_make(&diff, &wanted->diff);
    if (is_fine && wanted->output) {
        is_fine = save_page(wanted, &diff);
    } else if (is_fine && wanted->wants_json) {
        sl_json_writer json = sl_diff_begin_json(&diff, wanted->top, stdout);
        sl_json_end(&json);
    } else if (is_fine) {
        sl_diff_print(&diff, wanted->top, stdout);
    }
    sl_diff_free(&diff);
    return is_fine;
}

static int run(int argc, char **argv)
{
    request wanted = {.diff = {.query.measure = &sl_measures[SL_MEASURE_ALLOCATED],
                               .filter = &wanted.filters.filter,
                               .paths = {SL_VECTOR_OF(char *), SL_VECTOR_OF(char *)}},
                      .arguments = SL_VECTOR_OF(char *)};
    bool is_fine = parse(&wanted, argc, argv) && answer(&wanted);
    for (size_t side = 0; side < SL_SIDES; side++)
        sl_free_texts(&wanted.diff.paths[side]);
    sl_vector_free(&wanted.arguments);
    sl_filter_options_free(&wanted.filters);
    return is_fine ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_diff_command = {.name = "diff",
                                    .purpose = "show what changed between two recordings",
                                    .run = run,
                                    .print_help = print_help,
                                    .options = known_options,
                                    .print_choices = print_choices};
