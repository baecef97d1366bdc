/* slotlight attach */
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "base/characters.h"
#include "base/os.h"
#include "cli/commands.h"
#include "cli/run_summary.h"
#include "cli/setting_options.h"
#include "cli/shared_options.h"
#include "heap_report/report.h"
#include "remote/attachment.h"
#include "remote/ctl_client.h"
#include "remote/process.h"
#include "util/units.h"

enum {
    TICK_MS = 100,
    TICKS_FOR_A_LINE = 5,
    HOLDERS_SHOWN = 5,
};

static struct {
    uint64_t seconds;
    uint32_t timeout;
    bool workers;
} wanted = {.timeout = SL_CTL_DEFAULT_SECONDS};

static bool take_duration(SL_UNUSED sl_invocation *call, SL_UNUSED const sl_option *option,
                          const char *value)
{
    return (sl_parse_time(value, &wanted.seconds) && wanted.seconds > 0) ||
           SL_FAIL("--for must be a time such as 30s, 15m or 1h, not \"%.*s\"",
                   SL_AT_MOST(200, value));
}

static const sl_option options[] = {
    {"for", "TIME", "how long to record, such as 30s or 5m (default: until Ctrl-C)",
     .take = take_duration},
    {"workers", NULL, "also record its descendants, such as a server's workers",
     .is_given = &wanted.workers},
    SL_OPTION_TIMEOUT(&wanted.timeout),
    {0},
};

/* ---- While it records ---- */

static uint64_t resident_bytes(const sl_attachment *attachment)
{
    uint64_t most = 0;
    SL_FOR_EACH (const sl_attached_process, process, &attachment->processes)
        most = sl_greater_of(most, sl_process_status_of(process->pid).resident_bytes);
    return most;
}

static void announce(const sl_attachment *attachment)
{
    SL_FOR_EACH (const sl_attached_process, process, &attachment->processes) {
        if (process->file)
            sl_say("recording process %d to %s%s", process->pid,
                   process->folder.path ? "its own " : "", process->file);
    }
    char *list = sl_list_pids(&attachment->workers_left);
    if (*list)
        sl_say("it has workers (%s); add --workers to record them too", list);
    free(list);
}

static void show_progress(const sl_attachment *attachment, uint64_t elapsed_ns,
                          uint64_t first_bytes)
{
    uint64_t bytes = resident_bytes(attachment);
    fprintf(stderr, "\r%" PRIu64, elapsed_ns / SL_SECOND_NS);
    if (wanted.seconds)
        fprintf(stderr, " of %" PRIu64, wanted.seconds);
    fprintf(stderr, " s, %s%s resident, from %s; Ctrl-C stops\033[K",
            attachment->processes.count > 1 ? "up to " : "", sl_format_bytes((double)bytes).text,
            sl_format_bytes((double)first_bytes).text);
}

static void await_end(const sl_attachment *attachment, bool is_shown)
{
    uint64_t start_ns = sl_os_monotonic_ns();
    uint64_t first_bytes = resident_bytes(attachment);
    for (unsigned tick = 0; sl_attachment_goes_on(attachment); tick++) {
        uint64_t elapsed_ns = sl_os_monotonic_ns() - start_ns;
        if (wanted.seconds && elapsed_ns >= wanted.seconds * SL_SECOND_NS)
            break;
        if (is_shown && tick % TICKS_FOR_A_LINE == 0)
            show_progress(attachment, elapsed_ns, first_bytes);
        poll(NULL, 0, TICK_MS);
    }
    if (is_shown)
        fputs("\r\033[K", stderr);
}

/* ---- Afterwards ---- */

static uint32_t biggest_process(const sl_attachment *attachment)
{
    sl_process_status biggest = {0};
    SL_FOR_EACH (const sl_attached_process, process, &attachment->processes) {
        sl_process_status status = sl_process_status_of(process->pid);
        if (process->file && status.resident_bytes > biggest.resident_bytes)
            biggest = status;
    }
    return (uint32_t)biggest.inner_pid;
}

/* The summary speaks of what was made while it recorded, and the snapshot of all that is there. */
static void print_holders(const sl_settings *settings, const sl_vector *files, uint32_t pid)
{
    sl_heap_query query = {
        .heap = {files->items, files->count, 0, {.pids = &pid, .pid_count = pid != 0}},
        .style.key = SL_KEY_SITE,
        .top = settings->has_top ? settings->top : HOLDERS_SHOWN};
    sl_heap_report report;
    sl_progress_start();
    if (sl_heap_report_make(&report, query)) {
        putchar('\n');
        sl_heap_report_print(&report, stdout);
    }
    sl_heap_report_free(&report);
}

static void add_journal_files(const sl_settings *settings, sl_vector *files)
{
    FILE *journal = settings->journal[0] ? fopen(settings->journal, "re") : NULL;
    if (!journal)
        return;
    unlink(settings->journal);
    sl_run_read_journal(journal, files);
    fclose(journal);
}

static bool record(sl_attachment *attachment, const sl_settings *settings)
{
    bool has_begun = sl_attachment_begin(attachment);
    if (has_begun && !settings->quiet)
        announce(attachment);
    if (has_begun)
        await_end(attachment, !settings->quiet && isatty(STDERR_FILENO));
    uint32_t biggest = biggest_process(attachment);
    sl_vector files = SL_VECTOR_OF(char *);
    bool has_ended = sl_attachment_end(attachment, &files);
    add_journal_files(settings, &files);
    if (has_begun && !settings->quiet && files.count > 0) {
        sl_run_summarize(settings, &files, "", stdout);
        if (settings->snapshot)
            print_holders(settings, &files, biggest);
    }
    sl_free_texts(&files);
    return has_begun && has_ended;
}

static bool run(sl_invocation *call)
{
    sl_attachment attachment = {.takes_workers = wanted.workers, .timeout = wanted.timeout};
    if (call->arguments.count != 1 || !sl_ctl_parse_pid(sl_argument(call, 0), &attachment.pid))
        return SL_FAIL("name one pid, as in: slotlight attach 4242 --for 60s");
    sl_settings settings;
    if (!sl_settings_load_with_flags(&settings))
        return false;
    if (!sl_settings_anchor_output(&settings))
        return SL_FAIL("%s", settings.error);
    sl_control_begin(&attachment.start, SL_VERB_START);
    if (!sl_add_setting_flags(&attachment.start, SL_VERB_START, "attach"))
        return false;
    attachment.output = settings.output;
    attachment.wants_text_report = settings.report[0];
    attachment.journal = sl_run_create_journal(&settings) ? settings.journal : NULL;
    return record(&attachment, &settings);
}

const sl_command sl_attach_command = {
    .name = "attach",
    .purpose = "record a Ruby process that is already running",
    .usage =
        "Usage: slotlight attach PID [options]\n"
        "\n"
        "Records a running Ruby 3.1 to 4.0 process, which need not have loaded Slotlight, and\n"
        "prints a summary. The process goes on afterwards, with no hook on. Only objects that\n"
        "it makes meanwhile are counted; --snapshot also says what holds those from before.\n"
        "\n"
        "  slotlight attach 4242 --for 60s\n"
        "  slotlight attach 4242 --for 5s --snapshot\n"
        "  sudo slotlight attach 4242 --workers --alloc light -o 'tmp/web-$PID.slot'\n",
    .notes = "--idle, --control and --probes are only for slotlight run.\n"
             "If this command is killed, the recording ends by itself within seconds.\n",
    SL_OPTIONS(options, wanted),
    .add_options = sl_add_setting_options,
    .run = run,
};
