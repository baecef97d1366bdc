/* slotlight diff */
#include "compare/diff.h"
#include "cli/commands.h"
#include "cli/filter_options.h"
#include "cli/output_file.h"
#include "cli/shared_options.h"
#include "reader/folders.h"

enum {
    TEXT_TOP = 20,
    /* A page has all rows, but for stacks, which can be millions and have long names. */
    PAGE_STACKS_TOP = 2000,
};

static struct {
    uint32_t view, order, top;
    sl_query query;
    size_t before_count; /* of the arguments, or 0 if --vs is out of place */
    bool has_vs, has_key, has_top, json;
    const char *output;
} wanted = {.before_count = 1};

static bool take_vs(sl_invocation *call, SL_UNUSED const sl_option *option,
                    SL_UNUSED const char *value)
{
    wanted.before_count = wanted.has_vs ? 0 : call->arguments.count;
    return wanted.has_vs = true;
}

static const sl_option options[] = {
    {"vs", .take = take_vs},
    {"view", "VIEW", "what to compare, by default the first of:", .number = &wanted.view,
     .choice_at = sl_exported_measure_choice},
    SL_OPTION_BY(&wanted.query.key, &wanted.has_key),
    SL_OPTION_APP(&wanted.query.to_app),
    SL_OPTION_SORT(&wanted.order),
    SL_OPTION_TOP(&wanted.top, &wanted.has_top, "rows to show, or 0 for all"),
    {"json", NULL, "one JSON object, with all rows unless --top is given",
     .is_given = &wanted.json},
    {"output", "OUT", "write one HTML page instead; - is standard output", 'o',
     .text = &wanted.output},
    {0},
};

static bool check_request(const sl_invocation *call)
{
    const sl_query *query = &wanted.query;
    if (!wanted.has_vs && call->arguments.count > 2)
        return SL_FAIL(
            "put --vs between the sides, as in: slotlight diff old/*.slot --vs new/*.slot");
    if (wanted.before_count == 0 || wanted.before_count >= call->arguments.count)
        return SL_FAIL("name two sides, as in: slotlight diff before.slot after.slot");
    if (!sl_key_suits(query->key, query->measure))
        return false;
    if (wanted.json && wanted.output)
        return SL_FAIL("-o writes a page, and --json prints; give one of them");
    return sl_filter_suits(&call->filter, query->measure);
}

static bool save_page(sl_diff *diff)
{
    sl_vector html = SL_VECTOR_OF(char);
    bool is_saved = sl_diff_page(diff, wanted.top, &html) &&
                    sl_output_file_write(wanted.output, html.items, html.count);
    if (is_saved)
        sl_say_warnings(&diff->warnings);
    sl_vector_free(&html);
    return is_saved;
}

static bool compare(const sl_diff_request *request)
{
    sl_diff diff;
    bool is_fine = sl_diff_make(&diff, request);
    if (is_fine && wanted.output) {
        is_fine = save_page(&diff);
    } else if (is_fine && wanted.json) {
        sl_json_writer json = sl_diff_begin_json(&diff, wanted.top, stdout);
        sl_json_end(&json);
    } else if (is_fine) {
        sl_diff_print(&diff, wanted.top, stdout);
    }
    sl_diff_free(&diff);
    return is_fine;
}

static bool run(sl_invocation *call)
{
    wanted.query.measure = sl_exported_measure(wanted.view);
    wanted.query.order = sl_order_quantity(wanted.order);
    if (!wanted.has_key)
        wanted.query.key = wanted.query.measure->subject->default_key;
    uint32_t page_top = wanted.query.key == SL_KEY_STACK ? PAGE_STACKS_TOP : 0;
    if (!wanted.has_top && !wanted.json)
        wanted.top = wanted.output ? page_top : TEXT_TOP;
    sl_diff_request request = {.query = wanted.query,
                               .filter = &call->filter,
                               .wants_stacks = wanted.output,
                               .paths = {SL_VECTOR_OF(char *), SL_VECTOR_OF(char *)}};
    bool is_fine = check_request(call);
    for (size_t i = 0; is_fine && i < call->arguments.count; i++)
        is_fine = sl_folders_add(&request.paths[i < wanted.before_count ? SL_BEFORE : SL_AFTER],
                                 sl_argument(call, i));
    is_fine = is_fine && compare(&request);
    for (size_t side = 0; side < SL_SIDES; side++)
        sl_free_texts(&request.paths[side]);
    return is_fine;
}

const sl_command sl_diff_command = {
    .name = "diff",
    .purpose = "show what changed between two recordings",
    .usage =
        "Usage: slotlight diff BEFORE AFTER [options]\n"
        "       slotlight diff BEFORE... --vs AFTER... [options]\n"
        "\n"
        "Shows what changed, the biggest change first. Code is matched even if its lines or its\n"
        "folder have moved. A side's files, or its folder's, are summed.\n"
        "\n"
        "  slotlight diff main.slot branch.slot                    which lines allocate more\n"
        "  slotlight diff main.slot branch.slot --view live --by class   what stays alive\n"
        "  slotlight diff monday/ tuesday/ -o diff.html            a differential flame graph\n",
    SL_OPTIONS(options, wanted),
    .add_options = sl_add_filter_options,
    .shows_progress = true,
    .run = run,
};
