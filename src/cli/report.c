/* slotlight report */
#include "cli/commands.h"
#include "cli/filter_options.h"
#include "cli/shared_options.h"
#include "reader/folders.h"
#include "report/json.h"
#include "report/requests.h"
#include "report/views.h"

static struct {
    uint32_t view, order, top;
    sl_query query;
    bool has_key, has_top, json, timeline, tree;
    const char *focus;
} wanted;

static sl_option_choice view_at(size_t index)
{
    const sl_view *view = sl_views()[index];
    return view ? (sl_option_choice){view->name, view->question} : (sl_option_choice){0};
}

static const sl_option options[] = {
    {"view", "VIEW", "", .number = &wanted.view, .choice_at = view_at, .expected = "one of "},
    SL_OPTION_BY(&wanted.query.key, &wanted.has_key),
    SL_OPTION_APP(&wanted.query.to_app),
    SL_OPTION_SORT(&wanted.order),
    {"tree", NULL, "with --view time or native, the call tree", .is_given = &wanted.tree},
    {"focus", "METHOD", "with --view time or native, that method's callers and callees",
     .text = &wanted.focus},
    SL_OPTION_TOP(&wanted.top, &wanted.has_top, "rows to show, or 0 for all"),
    {"json", NULL, "one JSON object, with all rows unless --top is given",
     .is_given = &wanted.json},
    {"timeline", NULL, "with --json, each collection of --view gc, or sample of time",
     .is_given = &wanted.timeline},
    {0},
};

static bool check_request(const sl_invocation *call, const sl_view *view)
{
    const sl_measure *measure = view->measure;
    if (call->arguments.count == 0)
        return SL_FAIL("this folder has no run, so name a recording, as in: slotlight report "
                       "tmp/app.slot");
    if (view->is_of_whole_processes && (wanted.has_key || sl_filter_picks_cells(&call->filter)))
        return SL_FAIL("--view %s is of whole processes, so it takes only --pid, --from and --to",
                       view->name);
    if (view->is_of_files && wanted.query.key != SL_KEY_FILE && wanted.query.key != SL_KEY_GEM)
        return SL_FAIL("--view %s goes --by file or --by gem", view->name);
    if (!sl_key_suits(wanted.query.key, measure))
        return false;
    if (wanted.timeline && (!view->timeline_parts || !wanted.json))
        return SL_FAIL("--timeline goes with --view gc --json, or --view time --json");
    if ((wanted.tree || wanted.focus) && !view->has_calls)
        return SL_FAIL("--tree and --focus go with --view time or --view native");
    return sl_filter_suits(&call->filter, measure);
}

static bool run(sl_invocation *call)
{
    const sl_view *view = sl_views()[wanted.view];
    wanted.query.order = sl_order_quantity(wanted.order);
    if (!wanted.has_key) {
        wanted.query.key = view->default_key;
        wanted.query.split = view->default_split;
    }
    if (!wanted.has_top && !wanted.json)
        wanted.top = view->default_top;
    if (call->arguments.count == 0)
        sl_folders_add_latest_run(&call->arguments);
    if (!check_request(call, view))
        return false;
    sl_report report;
    sl_report_init(&report, view, wanted.query, &call->filter, wanted.top);
    report.profile.timeline_parts = wanted.timeline ? view->timeline_parts : 0;
    if (wanted.tree || wanted.focus)
        sl_report_ask_for_calls(&report, wanted.tree, wanted.focus);
    bool is_read =
        sl_profile_read(&report.profile, call->arguments.items, call->arguments.count, false);
    sl_report_finish(&report);
    if (is_read && wanted.json) {
        sl_json_writer json = sl_json_begin_view(&report, stdout);
        sl_json_end(&json);
    } else if (is_read) {
        view->print(&report, stdout);
        sl_requests_print(&report.profile, call->filter.match, wanted.top, stdout);
    }
    sl_report_free(&report);
    return is_read;
}

const sl_command sl_report_command = {
    .name = "report",
    .purpose = "report on recordings, as text or JSON",
    .usage =
        "Usage: slotlight report [FILE...] [options]\n"
        "\n"
        "Reports on recordings, finished or still being written. Several files, or a\n"
        "folder's, are merged. With no file it takes the latest run in this folder.\n"
        "\n"
        "  slotlight report app.slot                              what to look at first\n"
        "  slotlight report app.slot --view growth                which lines leak\n"
        "  slotlight report app.slot --view live --by class       what the heap is made of\n"
        "  slotlight report app.slot --view live --class Session  who made those objects\n"
        "  slotlight report app.slot --view allocations --app     which of my lines cost most\n"
        "  slotlight report *.slot --view allocations --by gem    which gems do, in all workers\n"
        "  slotlight report app.slot --view native                what C code holds or has lost\n"
        "  slotlight report app.slot --by label                   what each request costs\n"
        "  slotlight report app.slot --view requires              which gems cost most at boot\n"
        "  slotlight report app.slot --view gc --by method        which code triggers the GC\n"
        "  slotlight report app.slot --view time --focus Cart#total  its callers and callees\n",
    SL_OPTIONS(options, wanted),
    .add_options = sl_add_filter_options,
    .expands_folders = true,
    .shows_progress = true,
    .run = run,
};
