/* slotlight html */
#include "cli/commands.h"
#include "cli/filter_options.h"
#include "cli/output_file.h"
#include "html/page.h"

static struct {
    bool source;
    uint32_t megabytes;
    const char *output;
} wanted = {.megabytes = 10};

static const sl_option options[] = {
    {"source", NULL, "put the source lines around each site in the page",
     .is_given = &wanted.source},
    {"max-size", "MB", "prune the page to this size (10)", .number = &wanted.megabytes, .least = 1,
     .most = 400, .expected = "megabytes from 1 to 400"},
    {"output", "OUT", "where it goes; - is standard output", 'o', .text = &wanted.output},
    {0},
};

static bool run(sl_invocation *call)
{
    if (call->arguments.count == 0 || !wanted.output)
        return SL_FAIL("name recordings and a page, as in: slotlight html app.slot -o app.html");
    sl_page_options page_options = {.budget = wanted.megabytes * (size_t)1000000,
                                    .wants_source = wanted.source,
                                    .filter = &call->filter};
    sl_page page;
    bool is_saved =
        sl_page_make(&page, call->arguments.items, call->arguments.count, page_options) &&
        sl_output_file_write(wanted.output, page.html.items, page.html.count);
    if (is_saved) {
        sl_say_warnings(&page.summary.profile.warnings);
        sl_say_warnings(&page.warnings);
    }
    sl_page_free(&page);
    return is_saved;
}

const sl_command sl_html_command = {
    .name = "html",
    .purpose = "write one page that shows it all",
    .usage =
        "Usage: slotlight html FILE... [options] -o OUT.html\n"
        "\n"
        "Writes one page that shows it all, and opens from disk with no network. Several files,\n"
        "or a folder's, are merged.\n"
        "\n"
        "  slotlight run --time wall --alloc exact --heap-map --snapshot -o app.slot -- ruby "
        "app.rb\n"
        "  slotlight html app.slot -o app.html\n",
    SL_OPTIONS(options, wanted),
    .add_options = sl_add_filter_options,
    .expands_folders = true,
    .shows_progress = true,
    .run = run,
};
