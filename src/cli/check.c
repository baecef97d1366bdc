/* slotlight check */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "cli/choices.h"
#include "cli/command.h"
#include "cli/filter_options.h"
#include "cli/recordings.h"
#include "compare/budget_check.h"
#include "util/alloc.h"

enum {
    EXIT_OVER_BUDGET = 1,
    DEFAULT_TOP = 10,
};

typedef struct {
    sl_budget_check check;
    sl_vector paths; /* char * */
    sl_filter_options filters;
    uint32_t top;
    bool wants_json;
    bool wants_help;
} request;

static const struct option known_options[] = {
    {"budget", required_argument, NULL, 'b'}, {"app", no_argument, NULL, 'a'},
    {"top", required_argument, NULL, 't'},    {"allow-incomplete", no_argument, NULL, 'i'},
    {"json", no_argument, NULL, 'j'},         SL_FILTER_OPTIONS,
    {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs("Usage: slotlight check FILE... --budget BUDGET [options]\n"
          "\n"
          "Exits with 0 if the recordings are within a budget, 1 if they are over it, and 2 if it\n"
          "has a mistake or they can't answer it. Several files, or a folder's, are summed.\n"
          "\n"
          "  # A budget has one limit on each line.\n"
          "  objects    <= 2,000,000\n"
          "  bytes      <= 150 MB  in label endpoint=users#show\n"
          "  objects    <= 20k     in method Cart#total   # with all that it calls\n"
          "  live bytes <= 1.5 MB  in class Session\n"
          "  optional live objects <= 0 in class Tempfile # there may be none at all\n"
          "  gc total   <= 800 ms                         # also gc count and gc longest\n"
          "  gc p99     <= 15 ms\n"
          "\n"
          "  --budget FILE      the limits\n"
          "  --app              list the nearest lines of your own code, not gems or the stdlib\n"
          "  --top N            sites to list for a failure (10), or 0 for all\n"
          "  --allow-incomplete  judge a recording that was cut short or has gaps\n"
          "  --json             one JSON object\n",
          out);
    sl_print_filter_help(out, "sites");
}

static bool apply_option(request *wanted, int option)
{
    wanted->check.to_app |= option == 'a';
    wanted->check.allows_incomplete |= option == 'i';
    wanted->wants_json |= option == 'j';
    wanted->wants_help |= option == 'h';
    if (option == 'b' && wanted->check.budget_name) {
        sl_say("give one --budget; the limits of two can go in one file");
        return false;
    }
    if (option == 'b')
        wanted->check.budget_name = optarg;
    if (option == 't')
        return sl_choose_top(&wanted->top, optarg);
    return option != '?' && sl_filter_options_apply(&wanted->filters, option, optarg);
}

static bool parse(request *wanted, int argc, char **argv)
{
    for (int option = 0; (option = sl_next_option(argc, argv, ":h", known_options)) != -1;) {
        if (!apply_option(wanted, option))
            return false;
    }
    if (!sl_recordings_add_all(&wanted->paths, argv + optind, argc - optind))
        return false;
    if (wanted->wants_help || (wanted->paths.count > 0 && wanted->check.budget_name))
        return true;
    sl_say("name recordings and a budget, as in: slotlight check app.slot --budget budget.txt");
    return false;
}

/* One byte more than a budget may have is enough for the parser to refuse it. */
static sl_budget read_budget(const char *path)
{
    char *bytes = sl_zeroed(SL_BUDGET_BYTES_MAX + 1, 1);
    FILE *in = fopen(path, "re");
    size_t size = in ? fread(bytes, 1, SL_BUDGET_BYTES_MAX + 1, in) : 0;
    sl_budget budget = in && !ferror(in) ? sl_budget_parse(bytes, size)
                                         : (sl_budget){.error = sl_format("%s", strerror(errno))};
    if (in)
        fclose(in);
    free(bytes);
    return budget;
}

static int judge(request *wanted, const sl_budget *budget)
{
    sl_budget_check *check = &wanted->check;
    bool is_fine = sl_budget_check_run(check, budget, wanted->paths.items, wanted->paths.count);
    if (is_fine && wanted->wants_json)
        sl_budget_check_print_json(check, wanted->top, stdout);
    else if (is_fine)
        sl_budget_check_print(check, wanted->top, stdout);
    int status = check->failures ? EXIT_OVER_BUDGET : 0;
    sl_budget_check_free(check);
    return is_fine ? status : SL_EXIT_BAD_USAGE;
}

static int answer(request *wanted)
{
    if (wanted->wants_help) {
        print_help(stdout);
        return 0;
    }
    const char *name = wanted->check.budget_name;
    sl_budget budget = read_budget(name);
    if (budget.error_line)
        sl_say("%s, line %zu: %s", name, budget.error_line, budget.error);
    else if (budget.error)
        sl_say("%s: %s", name, budget.error);
    int status = budget.error ? SL_EXIT_BAD_USAGE : judge(wanted, &budget);
    sl_budget_free(&budget);
    return status;
}

static int run(int argc, char **argv)
{
    request wanted = {
        .check.filter = &wanted.filters.filter, .paths = SL_VECTOR_OF(char *), .top = DEFAULT_TOP};
    int status = parse(&wanted, argc, argv) ? answer(&wanted) : SL_EXIT_BAD_USAGE;
    sl_filter_options_free(&wanted.filters);
    sl_free_texts(&wanted.paths);
    return status;
}

const sl_command sl_check_command = {.name = "check",
                                     .purpose = "fail if recordings are over a budget",
                                     .run = run,
                                     .print_help = print_help,
                                     .options = known_options};
