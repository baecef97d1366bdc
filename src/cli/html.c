/* slotlight html */
#include "base/message.h"
#include "cli/command.h"
#include "cli/filter_options.h"
#include "cli/recordings.h"
#include "cli/saving.h"
#include "config/settings.h"
#include "html/page.h"

enum {
    MEGABYTE = 1000000,
    DEFAULT_MEGABYTES = 10,
    MEGABYTES_MAX = 400,
};

typedef struct {
    sl_page_options options;
    const char *output;
    sl_filter_options filters;
    sl_vector paths; /* char * */
    bool wants_help;
} request;

static const struct option known_options[] = {
    {"source", no_argument, NULL, 's'},       {"max-size", required_argument, NULL, 'm'},
    {"output", required_argument, NULL, 'o'}, SL_FILTER_OPTIONS,
    {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs("Usage: slotlight html FILE... [options] -o OUT.html\n"
          "\n"
          "Writes one page that shows it all, and opens from disk with no network. Several files,\n"
          "or a folder's, are merged.\n"
          "\n"
          "  slotlight run --time wall --alloc exact --heap-map --snapshot -o app.slot -- ruby "
          "app.rb\n"
          "  slotlight html app.slot -o app.html\n"
          "\n"
          "  --source           put the source lines around each site in the page\n"
          "  --max-size MB      prune the page to this size (10)\n"
          "  -o, --output OUT   where it goes; - is standard output\n",
          out);
    sl_print_filter_help(out, "sites");
}

static bool choose_size(sl_page_options *options, const char *text)
{
    uint32_t megabytes = 0;
    bool is_size = sl_parse_count(text, 1, MEGABYTES_MAX, &megabytes);
    if (!is_size)
        sl_say("--max-size must be megabytes from 1 to %d, not \"%s\"", MEGABYTES_MAX, text);
    options->budget = (size_t)megabytes * MEGABYTE;
    return is_size;
}

static void say_warnings(const sl_vector *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        sl_say("warning: %s", *(char **)sl_vector_at(warnings, i));
}

static bool answer(const request *wanted)
{
    if (wanted->wants_help) {
        print_help(stdout);
        return true;
    }
    if (wanted->paths.count == 0 || !wanted->output) {
        sl_say("name recordings and a page, as in: slotlight html app.slot -o app.html");
        return false;
    }
    sl_page page;
    bool is_saved =
        sl_page_make(&page, wanted->paths.items, wanted->paths.count, wanted->options) &&
        sl_save(wanted->output, page.html.items, page.html.count);
    if (is_saved) {
        say_warnings(&page.summary.profile.warnings);
        say_warnings(&page.warnings);
    }
    sl_page_free(&page);
    return is_saved;
}

static bool apply_option(request *wanted, int option)
{
    wanted->wants_help |= option == 'h';
    wanted->options.wants_source |= option == 's';
    if (option == 'o')
        wanted->output = optarg;
    if (option == 'm')
        return choose_size(&wanted->options, optarg);
    return option != '?' && sl_filter_options_apply(&wanted->filters, option, optarg);
}

static int run(int argc, char **argv)
{
    request wanted = {
        .options = {(size_t)DEFAULT_MEGABYTES * MEGABYTE, .filter = &wanted.filters.filter},
        .paths = SL_VECTOR_OF(char *)};
    bool is_fine = true;
    for (int option = 0;
         is_fine && (option = sl_next_option(argc, argv, ":o:h", known_options)) != -1;)
        is_fine = apply_option(&wanted, option);
    is_fine = is_fine && sl_recordings_add_all(&wanted.paths, argv + optind, argc - optind) &&
              answer(&wanted);
    sl_filter_options_free(&wanted.filters);
    sl_free_texts(&wanted.paths);
    return is_fine ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_html_command = {.name = "html",
                                    .purpose = "write one page that shows it all",
                                    .run = run,
                                    .print_help = print_help,
                                    .options = known_options};
