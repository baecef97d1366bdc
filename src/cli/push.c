/* slotlight push */
#include "base/message.h"
#include "cli/command.h"
#include "config/settings.h"
#include "export/export.h"
#include "export/pprof.h"
#include "push/pusher.h"

enum {
    DEFAULT_TIMEOUT = 30,
    TIMEOUT_MAX = 3600,
    DEFAULT_RETRIES = 5,
    RETRIES_MAX = 100,
};

static const struct option known_options[] = {
    {"url", required_argument, NULL, 'u'},
    {"watch", no_argument, NULL, 'w'},
    {"service", required_argument, NULL, 's'},
    {"tag", required_argument, NULL, 't'},
    {"timeout", required_argument, NULL, 'T'},
    {"retries", required_argument, NULL, 'r'},
    {"retry-refused", no_argument, NULL, 'R'},
    {"state", required_argument, NULL, 'S'},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs("Usage: slotlight push FILE|FOLDER... --url URL [options]\n"
          "\n"
          "Sends finished recordings to Grafana Pyroscope, as pprof. It remembers what it has\n"
          "sent, so it can be run again, or killed and restarted.\n"
          "\n"
          "  slotlight push app.slot --url http://localhost:4040\n"
          "  slotlight push /var/slotlight --watch --url \"$URL\" --service shop --tag env=prod\n"
          "\n"
          "  --url URL          the server\n"
          "  --watch            keep sending as recordings rotate, until SIGINT or SIGTERM\n"
          "  --service NAME     the service_name label (default: the program's name)\n"
          "  --tag KEY=VALUE    one more label; hostname and pid are there already\n"
          "  --timeout SECONDS  for each request (default: 30)\n"
          "  --retries N        of a request that fails for now (default: 5)\n"
          "  --retry-refused    send again what the server refused before\n"
          "  --state DIR        where to note what was sent (default: beside the recordings)\n"
          "  -q, --quiet        say only what is wrong\n"
          "\n"
          "Credentials come from the environment:\n"
          "  PYROSCOPE_BASIC_AUTH_USER and PYROSCOPE_BASIC_AUTH_PASSWORD, or PYROSCOPE_AUTH_TOKEN\n"
          "  PYROSCOPE_TENANT_ID\n",
          out);
}

static bool choose_count(const char *name, uint32_t least, uint32_t most, uint32_t *count)
{
    bool is_number = sl_parse_count(optarg, least, most, count);
    if (!is_number)
        sl_say("%s must be a number from %u to %u, not \"%s\"", name, least, most, optarg);
    return is_number;
}

static bool apply_option(sl_push_options *options, int option)
{
    options->is_watching |= option == 'w';
    options->retries_refused |= option == 'R';
    options->is_quiet |= option == 'q';
    switch (option) {
    case 'u':
        options->url = optarg;
        return true;
    case 'S':
        options->state_folder = *optarg ? optarg : NULL;
        return true;
    case 's':
        return sl_tags_add(&options->tags, "service_name", optarg);
    case 't':
        return sl_tags_add_pair(&options->tags, optarg);
    case 'T':
        return choose_count("--timeout", 1, TIMEOUT_MAX, &options->timeout_seconds);
    case 'r':
        return choose_count("--retries", 0, RETRIES_MAX, &options->retries);
    default:
        return option != '?';
    }
}

static bool answer(sl_push_options *wanted, int argc, char **argv)
{
    for (int option = 0; (option = sl_next_option(argc, argv, ":qh", known_options)) != -1;) {
        if (option == 'h') {
            print_help(stdout);
            return true;
        }
        if (!apply_option(wanted, option))
            return false;
    }
    if (optind == argc || !wanted->url)
        sl_say("name recordings and a server, as in: slotlight push app.slot --url "
               "http://localhost:4040");
    else if (sl_pprof_format.lack)
        sl_say("push needs %s, then install Slotlight again", sl_pprof_format.lack);
    else
        return sl_push(wanted, argv + optind);
    return false;
}

static int run(int argc, char **argv)
{
    sl_push_options wanted = {.timeout_seconds = DEFAULT_TIMEOUT, .retries = DEFAULT_RETRIES};
    bool is_fine = answer(&wanted, argc, argv);
    sl_tags_free(&wanted.tags);
    return is_fine ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_push_command = {.name = "push",
                                    .purpose = "send recordings to Grafana Pyroscope",
                                    .run = run,
                                    .print_help = print_help,
                                    .options = known_options};
