/* slotlight ctl */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/characters.h"
#include "base/os.h"
#include "cli/choices.h"
#include "cli/command.h"
#include "cli/ctl_client.h"
#include "cli/run.h"
#include "config/settings.h"
#include "util/alloc.h"
#include "util/terminal.h"
#include "util/unicode.h"

enum {
    OPTIONS_MAX = 40,
    OPTION_JSON = 256,
    OPTION_ONLY,
    OPTION_TIMEOUT,
};

typedef struct {
    int pid;
    sl_verb verb;
    bool is_json;
    bool is_only;
    uint32_t timeout;
    struct option options[OPTIONS_MAX];
    const char *values[OPTIONS_MAX]; /* of those that are settings */
    sl_control_packet request;
    size_t answers;
    size_t counts[SL_VERB_COUNT]; /* of each kind of answer */
} errand;

static const struct option known_options[] = {
    {"json", no_argument, NULL, OPTION_JSON},
    {"only", no_argument, NULL, OPTION_ONLY},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs(
        "Usage: slotlight ctl PID start|stop|snapshot|status [options]\n"
        "\n"
        "Controls a running process of yours that has Slotlight loaded, and its descendants that\n"
        "have. The gem in a Gemfile is enough, and so is slotlight run --idle.\n"
        "\n"
        "  slotlight ctl 4242 start --alloc light -o 'tmp/web-$PID.slot'\n"
        "  slotlight ctl 4242 snapshot --only -o heap.slot\n"
        "  slotlight ctl 4242 stop\n"
        "\n"
        "  start         begins a recording, with the options of slotlight run\n"
        "  stop          ends it, after a full GC\n"
        "  snapshot      writes every object and reference, for slotlight heap: into the\n"
        "                recording, or into a file of its own if there is none or -o is given;\n"
        "                also takes --snapshot-strings\n"
        "  status        says whether it records, and to which file\n"
        "\n"
        "  --only        leave the descendants alone\n"
        "  --timeout N   the seconds that a process has to begin (default 10); after them the\n"
        "                request is withdrawn\n"
        "  --json        one object, with an entry for each process\n"
        "\n"
        "Relative paths and the default output are in your present directory.\n"
        "SLOTLIGHT_CONTROL=off in a process's environment switches control off.\n",
        out);
}

static void print_choices(const char *option)
{
    if (!*option)
        sl_print_names(sl_verb_names, SL_VERB_BEGUN);
    sl_run_command.print_choices(option);
}

/* ---- The request ---- */

static void list_options(struct option all[OPTIONS_MAX])
{
    size_t count = SL_COUNT_OF(known_options) - 1;
    memcpy(all, known_options, sizeof known_options);
    for (const struct option *each = sl_run_options; each->name && count < OPTIONS_MAX - 1; each++)
        all[count++] = *each;
}

static bool apply_option(errand *task, int letter)
{
    task->is_json |= letter == OPTION_JSON;
    task->is_only |= letter == OPTION_ONLY;
    if (letter == OPTION_TIMEOUT && !sl_parse_count(optarg, 1, 86400, &task->timeout)) {
        sl_say("--timeout must be a number of seconds from 1 to 86400, not \"%.*s\"",
               SL_AT_MOST(200, optarg));
        return false;
    }
    for (size_t i = 0; letter < OPTION_JSON && task->options[i].name; i++) {
        if (task->options[i].val == letter)
            task->values[i] = task->options[i].has_arg ? optarg : "true";
    }
    return letter != '?';
}

static bool takes_option(sl_verb verb, const char *name)
{
    if (verb == SL_VERB_START)
        return strcmp(name, "idle") != 0 && strcmp(name, "probes") != 0;
    return verb == SL_VERB_SNAPSHOT &&
           (strcmp(name, "output") == 0 || strcmp(name, "snapshot-strings") == 0);
}

static bool add_setting(errand *task, const char *name, const char *value)
{
    sl_settings trial = {0};
    if (!takes_option(task->verb, name)) {
        sl_say("%s takes no --%s; see slotlight ctl --help", sl_verb_names[task->verb], name);
        return false;
    }
    if (!sl_settings_set(&trial, name, value) || !sl_settings_anchor_output(&trial)) {
        sl_say("%s%s", trial.output[0] || trial.report[0] ? "" : "--", trial.error);
        return false;
    }
    char *option = sl_format("--%s", name);
    const char *path = trial.output[0] ? trial.output : trial.report;
    bool fits = sl_control_add(&task->request, option, *path ? path : value);
    free(option);
    if (!fits)
        sl_say("the options are too long");
    return fits;
}

static bool write_request(errand *task)
{
    char directory[PATH_MAX];
    sl_control_begin(&task->request, task->verb);
    sl_control_add_number(&task->request, "run", sl_os_random());
    if (getcwd(directory, sizeof directory))
        sl_control_add(&task->request, "directory", directory);
    for (size_t i = 0; task->options[i].name; i++) {
        if (task->values[i] && !add_setting(task, task->options[i].name, task->values[i]))
            return false;
    }
    return true;
}

static bool read_arguments(errand *task, int count, char **arguments)
{
    if (count != 2 || !sl_ctl_parse_pid(arguments[0], &task->pid)) {
        sl_say("name a pid and what it is to do, as in: slotlight ctl 4242 status");
        return false;
    }
    while (task->verb <= SL_VERB_STATUS && strcmp(sl_verb_names[task->verb], arguments[1]) != 0)
        task->verb++;
    if (task->verb > SL_VERB_STATUS)
        sl_say("a process can be told start, stop, snapshot or status, not \"%.*s\"",
               SL_AT_MOST(200, arguments[1]));
    return task->verb <= SL_VERB_STATUS;
}

/* ---- The answers ---- */

/* Here, since `ctl` must work where the command has no json-c. */
static void print_json_member(const char *name, const char *value)
{
    printf(", \"%s\": ", name);
    if (!value) {
        fputs("null", stdout);
        return;
    }
    char *text = sl_unicode_from(value, strlen(value), "");
    putchar('"');
    for (const unsigned char *at = (unsigned char *)text; *at; at++)
        printf(*at < ' ' || *at == 0x7f || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    putchar('"');
    free(text);
}

static void print_json(const errand *task, int pid, const sl_control_message *answer)
{
    static const char *const of_status[] = {"runtime", "state", "alloc", "time"};
    printf("%s\n  { \"pid\": %d", task->answers ? "," : "{ \"schema\": 1, \"processes\": [", pid);
    for (size_t i = 0; task->verb == SL_VERB_STATUS && i < SL_COUNT_OF(of_status); i++)
        print_json_member(of_status[i], sl_control_value(answer, of_status[i], NULL));
    print_json_member("file", sl_control_value(answer, "file", NULL));
    print_json_member(
        "error", answer->verb == SL_VERB_FAILED ? sl_control_value(answer, "message", "") : NULL);
    fputs(" }", stdout);
}

static void put_value(const sl_control_message *answer, const char *before, const char *name)
{
    const char *value = sl_control_value(answer, name, NULL);
    if (!value)
        return;
    char *text = sl_unicode_from(value, strlen(value), "");
    fputs(before, stdout);
    sl_terminal_put(stdout, text);
    free(text);
}

/* The file is the line's last word, for scripts. */
static void print_line(const errand *task, int pid, const sl_control_message *answer)
{
    static const char *const deeds[] = {"recording to ", "stopped, and wrote ", "snapshot in "};
    printf("%d: %s", pid, answer->verb == SL_VERB_NEEDLESS ? "not recording" : "");
    put_value(answer, "", "runtime");
    put_value(answer, ", alloc ", "alloc");
    put_value(answer, ", time ", "time");
    put_value(answer, ", ", "state");
    bool is_recording = sl_control_value(answer, "alloc", NULL);
    const char *of_status = is_recording ? " to " : ", last wrote ";
    put_value(answer, task->verb == SL_VERB_STATUS ? of_status : deeds[task->verb], "file");
    putchar('\n');
    fflush(stdout);
}

static void address(errand *task, int pid)
{
    sl_ctl_answer answer;
    if (!sl_ctl_ask(pid, &task->request, task->timeout, &answer))
        return;
    const char *said = sl_control_value(&answer.message, "message", "");
    bool has_failed = answer.message.verb == SL_VERB_FAILED;
    if (*said || has_failed)
        sl_say("process %d: %s", pid, *said ? said : "it could not; see its stderr");
    if (task->is_json)
        print_json(task, pid, &answer.message);
    else if (!has_failed)
        print_line(task, pid, &answer.message);
    task->answers++;
    task->counts[answer.message.verb]++;
}

/* One at a time, so that a server's workers never all pause together. The parent comes first:
 * a worker that it forks after that follows it anyway. */
static int address_all(errand *task)
{
    address(task, task->pid);
    sl_vector pids = task->is_only ? SL_VECTOR_OF(int) : sl_ctl_descendants(task->pid);
    for (size_t i = 0; i < pids.count; i++)
        address(task, *(int *)sl_vector_at(&pids, i));
    sl_vector_free(&pids);
    if (task->answers == 0)
        sl_ctl_explain_silence(task->pid);
    else if (task->is_json)
        puts("\n] }");
    if (task->answers > 0 && task->counts[SL_VERB_NEEDLESS] == task->answers)
        sl_say("there was no recording to stop");
    return task->counts[SL_VERB_DONE] && !task->counts[SL_VERB_FAILED] ? 0 : SL_EXIT_BAD_USAGE;
}

static int run(int argc, char **argv)
{
    errand task = {.timeout = SL_CTL_DEFAULT_TIMEOUT};
    list_options(task.options);
    for (int letter = 0; (letter = sl_next_option(argc, argv, ":o:qh", task.options)) != -1;) {
        if (letter == 'h') {
            print_help(stdout);
            return 0;
        }
        if (!apply_option(&task, letter))
            return SL_EXIT_BAD_USAGE;
    }
    if (!read_arguments(&task, argc - optind, argv + optind) || !write_request(&task))
        return SL_EXIT_BAD_USAGE;
    return address_all(&task);
}

const sl_command sl_ctl_command = {.name = "ctl",
                                   .purpose = "start, stop or snapshot a running process",
                                   .run = run,
                                   .print_help = print_help,
                                   .options = known_options,
                                   .more_options = sl_run_options,
                                   .print_choices = print_choices};
