/* slotlight check */
#include <errno.h>

#include "cli/commands.h"
#include "cli/filter_options.h"
#include "cli/shared_options.h"
#include "compare/budget_check.h"

enum {
    EXIT_OVER_BUDGET = 1,
};

static struct {
    sl_budget_check check;
    uint32_t top;
    bool json;
} wanted = {.top = 10};

static bool take_budget(SL_UNUSED sl_invocation *call, const sl_option *option, const char *path)
{
    if (wanted.check.budget_name)
        return SL_FAIL("give one --%s; the limits of two can go in one file", option->name);
    wanted.check.budget_name = path;
    return true;
}

static const sl_option options[] = {
    {"budget", "FILE", "the limits", .take = take_budget},
    SL_OPTION_APP(&wanted.check.to_app),
    SL_OPTION_TOP(&wanted.top, NULL, "sites to list for a failure (10), or 0 for all"),
    {"allow-incomplete", NULL, "judge a recording that was cut short or has gaps",
     .is_given = &wanted.check.allows_incomplete},
    {"json", NULL, "one JSON object", .is_given = &wanted.json},
    {0},
};

/* One byte more than a budget may have is enough for the parser to refuse it. */
static bool read_budget(sl_budget *budget, const char *path)
{
    char *bytes = sl_zeroed(SL_BUDGET_BYTES_MAX + 1, 1);
    FILE *in = fopen(path, "re");
    size_t size = in ? fread(bytes, 1, SL_BUDGET_BYTES_MAX + 1, in) : 0;
    bool is_read = in && !ferror(in) ? sl_budget_parse(budget, path, bytes, size)
                                     : SL_FAIL("%s: %s", path, strerror(errno));
    if (in)
        fclose(in);
    free(bytes);
    return is_read;
}

static bool judge(sl_invocation *call, const sl_budget *budget)
{
    sl_budget_check *check = &wanted.check;
    check->filter = &call->filter;
    bool is_judged =
        sl_budget_check_run(check, budget, call->arguments.items, call->arguments.count);
    if (is_judged && wanted.json)
        sl_budget_check_print_json(check, wanted.top, stdout);
    else if (is_judged)
        sl_budget_check_print(check, wanted.top, stdout);
    call->exit_status = check->failures ? EXIT_OVER_BUDGET : 0;
    sl_budget_check_free(check);
    return is_judged;
}

static bool run(sl_invocation *call)
{
    const char *name = wanted.check.budget_name;
    if (call->arguments.count == 0 || !name)
        return SL_FAIL(
            "name recordings and a budget, as in: slotlight check app.slot --budget budget.txt");
    sl_budget budget = {0};
    bool is_judged = read_budget(&budget, name) && judge(call, &budget);
    sl_budget_free(&budget);
    return is_judged;
}

const sl_command sl_check_command = {
    .name = "check",
    .purpose = "fail if recordings are over a budget",
    .usage =
        "Usage: slotlight check FILE... --budget BUDGET [options]\n"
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
        "  gc p99     <= 15 ms\n",
    SL_OPTIONS(options, wanted),
    .add_options = sl_add_filter_options,
    .expands_folders = true,
    .shows_progress = true,
    .run = run,
};
