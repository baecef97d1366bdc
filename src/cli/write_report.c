/* slotlight write-report */
#include <signal.h>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "cli/supervise.h"
#include "cli/text_reports.h"

static struct {
    sl_text_reports reports;
    uint32_t status, fatal_signal;
    bool has_ended, orphans;
} wanted;

static const sl_option options[] = {
    SL_OPTION_TOP(&wanted.reports.top, &wanted.reports.has_top,
                  "methods for each thread (default 25), or 0 for all"),
    {"status", "N", "the process's exit status", .number = &wanted.status,
     .is_given = &wanted.has_ended, .most = UINT8_MAX},
    {"signal", "N", "the signal that killed it", .number = &wanted.fatal_signal,
     .is_given = &wanted.has_ended, .least = 1, .most = NSIG - 1},
    {"orphans", NULL, "also finish those of the run's dead processes, in the same folder",
     .is_given = &wanted.orphans},
    {0},
};

static bool run(sl_invocation *call)
{
    if (call->arguments.count != 1)
        return SL_FAIL("name one report, as in: slotlight write-report profile-1234.txt");
    wanted.reports.wait_status = sl_wait_status((int)wanted.status, (int)wanted.fatal_signal);
    bool is_written =
        sl_text_reports_write(&wanted.reports, sl_argument(call, 0), wanted.has_ended);
    if (wanted.orphans)
        sl_text_reports_adopt_orphans(&wanted.reports, sl_argument(call, 0));
    return is_written;
}

const sl_command sl_write_report_command = {
    .name = "write-report",
    .purpose = "finish a killed process's text report",
    .usage =
        "Usage: slotlight write-report FILE [options]\n"
        "\n"
        "Finishes a file that --report began. Processes and slotlight run do this themselves, so\n"
        "you need it only for one that was killed with no launcher or parent left to see to it.\n"
        "\n"
        "  slotlight write-report profile-1234.txt --signal 9\n",
    SL_OPTIONS(options, wanted),
    .run = run,
};
