/* slotlight heap */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/filter_options.h"
#include "cli/shared_options.h"
#include "config/settings.h"
#include "heap_graph/site_names.h"
#include "heap_report/report.h"
#include "reader/folders.h"

enum {
    DEFAULT_TOP = 10,
    JSON_HOLDERS = 100, /* most objects of a flat heap are holders */
};

static struct {
    sl_heap_query query;
    uint32_t snapshot;
    const char *why, *since;
    bool has_top, json;
} wanted = {.query.style.key = SL_KEY_SITE};

static const sl_option options[] = {
    {"why", "CLASS|FILE:LINE", "the paths to this class's objects, or this line's",
     .text = &wanted.why},
    {"since", "FILE|N", "what is new since that file's heap, or this one's snapshot N",
     .text = &wanted.since},
    SL_OPTION_AT(&wanted.snapshot, "the process's snapshot N, from 1 (default: the last)"),
    {"by", "KEY", "name allocations by site (the default), method, file, gem, thread or stack",
     .number = &wanted.query.style.key, .choices = sl_key_names, .choice_count = SL_KEY_LIBRARY},
    SL_OPTION_APP(&wanted.query.style.to_app),
    SL_OPTION_TOP(&wanted.query.top, &wanted.has_top, "rows to show, or 0 for all"),
    {"json", NULL, "one JSON object", .is_given = &wanted.json},
    {0},
};

static bool answer(sl_heap_query query)
{
    sl_heap_report report;
    bool is_made = sl_heap_report_make(&report, query);
    if (is_made && wanted.json)
        sl_heap_report_print_json(&report, stdout);
    else if (is_made)
        sl_heap_report_print(&report, stdout);
    sl_heap_report_free(&report);
    return is_made;
}

/* In a folder of several processes, the earlier heap is that of the same --pid. */
static bool find_earlier(sl_heap_source *earlier, sl_vector *paths, const sl_filter *filter)
{
    uint32_t number = 0;
    if (access(wanted.since, F_OK) == 0 || !sl_parse_count(wanted.since, 1, UINT32_MAX, &number)) {
        if (!sl_folders_add(paths, wanted.since))
            return false;
    }
    *earlier = (sl_heap_source){
        paths->items,
        paths->count,
        number,
        {.pids = filter->pids, .pid_count = paths->count > 1 ? filter->pid_count : 0}};
    return true;
}

static bool run(sl_invocation *call)
{
    if (call->arguments.count == 0)
        return SL_FAIL(
            "name one recording or dump, or a folder, as in: slotlight heap slotlight-1234.slot");
    if (wanted.why && call->filter.class_name)
        return SL_FAIL("--class is another name for --why here; give one of them");
    const char *why = wanted.why ? wanted.why : call->filter.class_name;
    bool is_site = wanted.why && sl_site_is_line(wanted.why);
    char *class_name = why && !is_site ? sl_class_as_reported(why) : NULL;
    sl_heap_query query = wanted.query;
    query.class_name = class_name;
    query.site = is_site ? why : NULL;
    query.heap = (sl_heap_source){call->arguments.items, call->arguments.count, wanted.snapshot,
                                  call->filter};
    query.heap.filter.class_name = NULL;
    if (!wanted.has_top)
        query.top = !wanted.json ? DEFAULT_TOP : why || wanted.since ? 0 : JSON_HOLDERS;
    sl_vector earlier_paths = SL_VECTOR_OF(char *);
    bool is_answered =
        (!wanted.since || find_earlier(&query.earlier, &earlier_paths, &call->filter)) &&
        answer(query);
    sl_free_texts(&earlier_paths);
    free(class_name);
    return is_answered;
}

const sl_command sl_heap_command = {
    .name = "heap",
    .purpose = "what holds the objects in a snapshot or a dump",
    .usage =
        "Usage: slotlight heap FILE... [options]\n"
        "\n"
        "Says what holds the objects in a recording's snapshot, or in a file that\n"
        "ObjectSpace.dump_all wrote, plain or gzipped. Of several recordings, or a folder's, it\n"
        "takes the one that has a snapshot.\n"
        "\n"
        "  slotlight run --snapshot -o app.slot -- ruby app.rb\n"
        "  slotlight heap app.slot                    the biggest holders and classes\n"
        "  slotlight heap app.slot --why Session      the paths from the roots to those objects\n"
        "  slotlight heap app.slot --why cart.rb:12   the same, for what that line allocated\n"
        "  slotlight heap app.slot --since 1          what is new since its first snapshot\n"
        "  slotlight heap late.json --since early.json\n",
    SL_OPTIONS(options, wanted),
    .notes = "It shows the last snapshot between --from and --to. --class is the same as --why. A "
             "snapshot\n"
             "is of a whole heap, so --thread, --label and --match are refused.\n",
    .add_options = sl_add_heap_filter_options,
    .expands_folders = true,
    .shows_progress = true,
    .run = run,
};
