/* slotlight write-report */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include "cli/command.h"
#include "cli/supervise.h"
#include "cli/text_reports.h"
#include "config/settings.h"

static const struct option known_options[] = {
    {"top", required_argument, NULL, 't'},    {"status", required_argument, NULL, 'x'},
    {"signal", required_argument, NULL, 'k'}, {"orphans", no_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs(
        "Usage: slotlight write-report FILE [options]\n"
        "\n"
        "Finishes a file that --report began. Processes and slotlight run do this themselves, so\n"
        "you need it only for one that was killed with no launcher or parent left to see to it.\n"
        "\n"
        "  slotlight write-report profile-1234.txt --signal 9\n"
        "\n"
        "  --top N      methods for each thread (default 25), or 0 for all\n"
        "  --status N   the process's exit status\n"
        "  --signal N   the signal that killed it\n"
        "  --orphans    also finish those of the run's dead processes, in the same folder\n",
        out);
}

static bool parse_number(const char *option, uint32_t least, uint32_t most, uint32_t *number)
{
    bool is_fine = sl_parse_count(optarg, least, most, number);
    if (!is_fine)
        sl_say("--%s must be a number from %u to %u, not \"%s\"", option, least, most, optarg);
    return is_fine;
}

static int run(int argc, char **argv)
{
    sl_text_reports reports = {0};
    uint32_t status = 0;
    uint32_t fatal_signal = 0;
    bool has_ended = false;
    bool wants_orphans = false;
    for (int option = 0; (option = sl_next_option(argc, argv, ":h", known_options)) != -1;) {
        if (option == 'h') {
            print_help(stdout);
            return 0;
        }
        if (option == '?' || (option == 't' && !parse_number("top", 0, UINT32_MAX, &reports.top)) ||
            (option == 'x' && !parse_number("status", 0, UINT8_MAX, &status)) ||
            (option == 'k' && !parse_number("signal", 1, NSIG - 1, &fatal_signal)))
            return SL_EXIT_BAD_USAGE;
        reports.has_top |= option == 't';
        has_ended |= option == 'x' || option == 'k';
        wants_orphans |= option == 'o';
    }
    if (argc - optind != 1) {
        sl_say("name one report, as in: slotlight write-report profile-1234.txt");
        return SL_EXIT_BAD_USAGE;
    }
    reports.wait_status = sl_wait_status((int)status, (int)fatal_signal);
    bool is_written = sl_text_reports_write(&reports, argv[optind], has_ended);
    if (wants_orphans)
        sl_text_reports_adopt_orphans(&reports, argv[optind]);
    return is_written ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_write_report_command = {.name = "write-report",
                                            .purpose = "finish a killed process's text report",
                                            .run = run,
                                            .print_help = print_help,
                                            .options = known_options};
