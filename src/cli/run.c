/* slotlight run */
#include <sys/wait.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/commands.h"
#include "cli/missing_outputs.h"
#include "cli/preload.h"
#include "cli/run_summary.h"
#include "cli/setting_options.h"
#include "cli/supervise.h"
#include "cli/text_reports.h"
#include "files/journal.h"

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
        setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
        if (!settings->quiet)
            sl_run_summarize(settings, files, "\nslotlight: ", stderr);
        fflush(stderr);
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
    sl_run_read_journal(journal, &files);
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
    bool has_journal = sl_run_create_journal(settings);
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
    if (!sl_settings_load_with_flags(&settings))
        return false;
    if (call->arguments.count == 0)
        return SL_FAIL("name a command to record, as in: slotlight run -- ruby app.rb");
    /* If this fails, each process meets the same failure and says so. */
    sl_settings_anchor_output(&settings);
    if (!settings.quiet)
        sl_say_missing_outputs();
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
