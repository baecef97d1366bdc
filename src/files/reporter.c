#include "files/reporter.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <libgen.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/os.h"
#include "files/earlier_reports.h"
#include "files/report_file.h"

/* The gem keeps the command one folder above each adapter. */
#ifndef SL_COMMAND_FROM_ADAPTER
#define SL_COMMAND_FROM_ADAPTER "../slotlight"
#endif

static struct {
    pid_t pid; /* a forked child has no report until it begins its own */
    char path[PATH_MAX];
    char top[24];
    bool has_forked;
} report;

static sl_file_moves last_moves;

void sl_reporter_note_moves(const sl_file_moves *moves)
{
    if (moves->before_exec[0] || moves->archive[0])
        last_moves = *moves;
}

static void note_fork(void)
{
    report.has_forked = true;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, note_fork, NULL);
}

void sl_reporter_begin(sl_reporter_options options, const char *recording)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    report.pid = 0;
    if (!options.pattern[0])
        return;
    sl_earlier_reports_archive(options.pattern, options.run, last_moves.archive);
    const char *problem = sl_report_file_claim(report.path, options.pattern, options.run, recording,
                                               last_moves.before_exec);
    last_moves.before_exec[0] = last_moves.archive[0] = '\0';
    if (problem) {
        sl_say("there will be no report: cannot write %s: %s", report.path, problem);
        return;
    }
    pthread_once(&once, watch_forks);
    report.pid = getpid();
    report.has_forked = false;
    report.top[0] = '\0';
    if (options.has_top)
        snprintf(report.top, sizeof report.top, "--top=%" PRIu32, options.top);
}

static void find_command(char command[PATH_MAX])
{
    Dl_info adapter;
    char *path = dladdr(&report, &adapter) ? realpath(adapter.dli_fname, NULL) : NULL;
    snprintf(command, PATH_MAX, "%s/%s", path ? dirname(path) : "", SL_COMMAND_FROM_ADAPTER);
    free(path);
}

static void run_command(const char *option, int value)
{
    if (report.pid != getpid())
        return;
    char command[PATH_MAX];
    find_command(command);
    char ending[32];
    snprintf(ending, sizeof ending, "--%s=%d", option ? option : "", value);
    const char *arguments[8] = {command, "write-report", report.path};
    size_t count = 3;
    if (option)
        arguments[count++] = ending;
    if (report.top[0])
        arguments[count++] = report.top;
    if (report.has_forked)
        arguments[count] = "--orphans";
    int error = sl_os_run_unseen(arguments);
    if (error)
        sl_say("%s is unfinished: cannot run %s: %s", report.path, command, strerror(error));
}

void sl_reporter_write_now(void)
{
    run_command(NULL, 0);
    report.pid = 0;
}

#ifdef __GLIBC__

static void write_with_status(int status, SL_UNUSED void *unused)
{
    run_command("status", status & 0xff);
}

static bool write_later(void)
{
    return on_exit(write_with_status, NULL) == 0;
}

#else

/* Only glibc tells a handler the exit status. */
static bool write_later(void)
{
    return false;
}

#endif

void sl_reporter_write_at_exit(int fatal_signal)
{
    if (report.pid != getpid())
        return;
    /* A signal runs no exit handler. If the process exits after all, this is written over. */
    bool is_armed = write_later();
    if (fatal_signal || !is_armed)
        run_command(fatal_signal ? "signal" : NULL, fatal_signal);
}
