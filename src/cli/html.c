/* slotlight html */
#include "base/message.h"
#include "cli/command.h"
#include "cli/saving.h"
#include "config/settings.h"
#include "html/page.h"

enum {
    MEGABYTE = 1000000,
    DEFAULT_MEGABYTES = 10,
    MEGABYTES_MAX = 400,
};

static const struct option known_options[] = {
    {"source", no_argument, NULL, 's'},
    {"max-size", required_argument, NULL, 'm'},
    {"output", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs("Usage: slotlight html FILE... [options] -o OUT.html\n"
          "\n"
          "Writes one page that shows it all, and opens from disk with no network. Several files\n"
          "are merged.\n"
          "\n"
          "  slotlight run --time wall --alloc exact --heap-map --snapshot -o app.slot -- ruby "
          "app.rb\n"
          "  slotlight html app.slot -o app.html\n"
          "\n"
          "  --source           put the source lines around each site in the page\n"
          "  --max-size MB      prune the page to this size (10)\n"
          "  -o, --output OUT   where it goes; - is standard output\n",
          out);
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

static bool answer(char *const *paths, size_t count, const char *output, sl_page_options options)
{
    if (count == 0 || !output) {
        sl_say("name recordings and a page, as in: slotlight html app.slot -o app.html");
        return false;
    }
    sl_page page;
    bool is_saved = sl_page_make(&page, paths, count, options) &&
                    sl_save(output, page.html.items, page.html.count);
    if (is_saved) {
        say_warnings(&page.summary.profile.warnings);
        say_warnings(&page.warnings);
    }
    sl_page_free(&page);
    return is_saved;
}

static int run(int argc, char **argv)
{
    sl_page_options wanted = {.budget = (size_t)DEFAULT_MEGABYTES * MEGABYTE};
    const char *output = NULL;
    for (int option = 0; (option = sl_next_option(argc, argv, ":o:h", known_options)) != -1;) {
        if (option == 'h') {
            print_help(stdout);
            return 0;
        }
        wanted.wants_source |= option == 's';
        if (option == 'o')
            output = optarg;
        if (option == '?' || (option == 'm' && !choose_size(&wanted, optarg)))
            return SL_EXIT_BAD_USAGE;
    }
    return answer(argv + optind, (size_t)(argc - optind), output, wanted) ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_html_command = {.name = "html",
                                    .purpose = "write one page that shows it all",
                                    .run = run,
                                    .print_help = print_help,
                                    .options = known_options};
