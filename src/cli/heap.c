/* slotlight heap */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "config/settings.h"
#include "report/graph_report.h"

enum {
    DEFAULT_TOP = 10,
    JSON_HOLDERS = 100, /* most objects of a flat heap are holders */
};

static struct {
    sl_graph_query query;
    uint32_t snapshot;
    const char *why, *since;
    bool has_top, json;
} wanted = {.query.style.key = SL_KEY_SITE};

static const sl_option options[] = {
    {"why", "CLASS", "the paths to this class's objects", .text = &wanted.why},
    {"since", "FILE|N", "what is new since that file's heap, or this one's snapshot N",
     .text = &wanted.since},
    SL_OPTION_AT(&wanted.snapshot, "the process's snapshot N, from 1 (default: the last)"),
    {"by", "KEY", "name allocations by site (the default), method, file, gem, thread or stack",
     .number = &wanted.query.style.key, .words = sl_key_names, .word_count = SL_KEY_OWNER},
    SL_OPTION_APP(&wanted.query.style.to_app),
    SL_OPTION_TOP(&wanted.query.top, &wanted.has_top, "rows to show, or 0 for all"),
    {"json", NULL, "one JSON object", .is_given = &wanted.json},
    {0},
};

static bool answer(sl_graph_query query)
{
    sl_progress_start();
    sl_graph_report report;
    bool is_made = sl_graph_report_make(&report, query);
    if (is_made && wanted.json)
        sl_graph_report_print_json(&report, stdout);
    else if (is_made)
        sl_graph_report_print(&report, stdout);
    sl_graph_report_free(&report);
    return is_made;
}

static bool run(sl_invocation *call)
{
    if (call->arguments.count != 1)
        return SL_FAIL("name one recording or dump, as in: slotlight heap slotlight-1234.slot");
    sl_graph_query query = wanted.query;
    uint32_t earlier = 0;
    if (wanted.since &&
        (access(wanted.since, F_OK) == 0 || !sl_parse_count(wanted.since, 1, UINT32_MAX, &earlier)))
        query.earlier_path = wanted.since;
    if (!wanted.has_top)
        query.top = !wanted.json ? DEFAULT_TOP : wanted.why || wanted.since ? 0 : JSON_HOLDERS;
    char *class_name = wanted.why ? sl_class_as_reported(wanted.why) : NULL;
    query.path = sl_argument(call, 0);
    query.class_name = class_name;
    query.number = wanted.snapshot;
    query.earlier_number = earlier;
    bool is_answered = answer(query);
    free(class_name);
    return is_answered;
}

const sl_command sl_heap_command = {
    .name = "heap",
    .purpose = "what holds the objects in a snapshot or a dump",
    .usage =
        "Usage: slotlight heap FILE [options]\n"
        "\n"
        "Says what holds the objects in a recording's snapshot, or in a file that\n"
        "ObjectSpace.dump_all wrote, plain or gzipped.\n"
        "\n"
        "  slotlight run --snapshot -o app.slot -- ruby app.rb\n"
        "  slotlight heap app.slot                    the biggest holders and classes\n"
        "  slotlight heap app.slot --why Session      the paths from the roots to those objects\n"
        "  slotlight heap app.slot --since 1          what is new since its first snapshot\n"
        "  slotlight heap late.json --since early.json\n",
    SL_OPTIONS(options, wanted),
    .run = run,
};
