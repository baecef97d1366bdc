/* slotlight run */
#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/commands.h"
#include "cli/preload.h"
#include "cli/setting_options.h"
#include "cli/supervise.h"
#include "cli/text_reports.h"
#include "files/journal.h"
#include "reader/moved_files.h"
#include "report/summary.h"

/* Without a journal there is no summary, but still a recording. */
static bool create_journal(sl_settings *settings)
{
    const char *directory = getenv("TMPDIR");
    snprintf(settings->journal, sizeof settings->journal, "%s/slotlight-XXXXXX",
             directory && *directory == '/' ? directory : "/tmp");
    int fd = mkostemp(settings->journal, O_CLOEXEC);
    if (fd >= 0)
        return close(fd) == 0;
    if (!settings->quiet)
        sl_say("there will be no summary: %s: %s", settings->journal, strerror(errno));
    settings->journal[0] = '\0';
    return false;
}

/* Adds the files that the processes made, in order. A name that passed on at an exec is there
 * twice, and counts where it came last. */
static void read_journal(FILE *journal, sl_vector *files)
{
    sl_vector paths = SL_VECTOR_OF(char *);
    char *entry = NULL;
    size_t capacity = 0;
    while (getdelim(&entry, &capacity, '\0', journal) > 0) {
        char *rest = NULL;
        uint64_t run = strtoull(entry, &rest, 16);
        char *path = *rest == ' ' ? sl_moved_file_find(rest + 1, run) : NULL;
        if (path)
            sl_append(&paths, &path);
    }
    free(entry);
    sl_string_set later = sl_string_set_new();
    char **all = paths.items;
    for (size_t i = paths.count; i-- > 0;) {
        uint32_t count = sl_string_set_count(&later);
        if (sl_intern_text(&later, all[i]) <= count)
            all[i][0] = '\0';
    }
    for (size_t i = 0; i < paths.count; i++) {
        if (all[i][0])
            sl_append_text(files, sl_format("%s", all[i]));
    }
    sl_string_set_free(&later);
    sl_free_texts(&paths);
}

static void summarize(const sl_settings *settings, const sl_vector *files)
{
    sl_query query = {.key = sl_summary_view.default_key};
    uint32_t top = settings->has_top ? settings->top : sl_summary_view.default_top;
    sl_report report;
    sl_report_init(&report, &sl_summary_view, query, NULL, top);
    sl_report_add_own_files(&report, files, true);
    sl_report_finish(&report);
    if (report.profile.processes.count > 0) {
        setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
        fputs("\nslotlight: ", stderr);
        sl_summary_view.print(&report, stderr);
        fflush(stderr);
    }
    sl_report_free(&report);
}

/* In a process of its own, so that nothing that goes wrong in it can change the exit status. */
static void report_apart(const sl_settings *settings, const sl_vector *files, sl_outcome outcome)
{
    pid_t child = fork();
    if (child == 0) {
        sl_os_die_with_parent();
        sl_text_reports reports = {settings->run, settings->has_top, settings->top, outcome.pid,
                                   outcome.wait_status};
        if (settings->report[0])
            sl_text_reports_adopt_orphans(&reports, settings->report);
        if (!settings->quiet)
            summarize(settings, files);
        _exit(0);
    }
    if (child > 0)
        waitpid(child, NULL, 0);
}

typedef struct {
    const char *ruby;
    const char *mono;
} obstacles;

/* Mono runs on in silence when it can't load a profiler. */
static void explain_silence(obstacles known)
{
    sl_say("nothing was recorded: %s; %s",
           known.ruby ? known.ruby
                      : "the command ran no Ruby program, or ran it without RUBYOPT (as sudo, "
                        "env -i and --disable=rubyopt do)",
           known.mono ? known.mono
                      : "no Mono attached either, which takes Mono 6, MONO_ENV_OPTIONS and "
                        "LD_LIBRARY_PATH");
}

static void conclude(const sl_settings *settings, FILE *journal, obstacles known,
                     sl_outcome outcome)
{
    sl_vector files = SL_VECTOR_OF(char *);
    struct stat status;
    read_journal(journal, &files);
    if (fstat(fileno(journal), &status) == 0 && !(status.st_mode & SL_JOURNAL_SEEN_MODE) &&
        status.st_size == 0)
        explain_silence(known);
    if (files.count > 0 && (settings->report[0] || !settings->quiet))
        report_apart(settings, &files, outcome);
    sl_free_texts(&files);
}

static int launch(sl_settings *settings, char **command)
{
    settings->run = sl_os_random();
    bool has_journal = create_journal(settings);
    obstacles known = {sl_preload_ruby(), sl_preload_mono()};
    sl_need(sl_settings_export(settings) ? settings : NULL);
    sl_outcome outcome = sl_supervise(command);
    FILE *journal = has_journal ? fopen(settings->journal, "re") : NULL;
    if (journal) {
        unlink(settings->journal);
        if (outcome.has_started)
            conclude(settings, journal, known, outcome);
        fclose(journal);
    }
    return sl_outcome_pass_on(outcome);
}

static bool run(sl_invocation *call)
{
    sl_settings settings;
    if (!sl_settings_load(&settings))
        return SL_FAIL("%s", settings.error);
    if (call->arguments.count == 0)
        return SL_FAIL("name a command to record, as in: slotlight run -- ruby app.rb");
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++) {
        if (sl_setting_flag_value(setting))
            sl_settings_set(&settings, setting->name, sl_setting_flag_value(setting));
    }
    /* If this fails, each process meets the same failure and says so. */
    sl_settings_anchor_output(&settings);
    sl_append_text(&call->arguments, NULL);
    call->exit_status = launch(&settings, call->arguments.items);
    return true;
}

const sl_command sl_run_command = {
    .name = "run",
    .purpose = "record a command, and every Ruby and Mono that it starts",
    .usage =
        "Usage: slotlight run [options] -- COMMAND...\n"
        "\n"
        "Records every Ruby and Mono process that the command starts, one file each, and prints a\n"
        "summary on stderr. Input, output, signals and the exit status pass through.\n"
        "\n"
        "  slotlight run -- ruby import.rb\n"
        "  slotlight run -- mono app.exe\n"
        "  slotlight run -o test.slot -- bundle exec rake test\n"
        "  slotlight run --time wall --report 'profile-$PID.txt' -- bin/worker\n"
        "  slotlight run --alloc light --max-disk 500MB -o 'tmp/web-$PID.slot' -- bundle exec "
        "puma\n",
    .notes = "Each option is also a variable, such as SLOTLIGHT_MAX_STACKS, and a keyword of\n"
             "Slotlight.record, Slotlight.start and mono --profile=slotlight:KEY=VALUE,...\n",
    .add_options = sl_add_setting_options,
    .takes_a_command = true,
    .run = run,
};
