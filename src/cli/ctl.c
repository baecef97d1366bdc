/* slotlight ctl */
#include <unistd.h>

#include "base/characters.h"
#include "base/os.h"
#include "cli/commands.h"
#include "cli/setting_options.h"
#include "cli/shared_options.h"
#include "remote/ctl_client.h"
#include "remote/process.h"
#include "util/json_writer.h"
#include "util/terminal.h"
#include "util/unicode.h"

static struct {
    bool json, only;
    uint32_t timeout;
} wanted = {.timeout = SL_CTL_DEFAULT_SECONDS};

static const sl_option options[] = {
    {"only", NULL, "leave the descendants alone", .is_given = &wanted.only},
    SL_OPTION_TIMEOUT(&wanted.timeout),
    {"json", NULL, "one object, with an entry for each process", .is_given = &wanted.json},
    {0},
};

/* One request to a process and its descendants, and the answers so far. */
typedef struct {
    sl_verb verb;
    sl_control_packet packet;
    sl_json_writer json;
    size_t answers;
    size_t counts[SL_VERB_COUNT]; /* of each kind of answer */
} request;

/* ---- The request ---- */

static bool write_request(request *asking, const char *verb)
{
    while (asking->verb < SL_VERB_BEGUN && strcmp(sl_verb_names[asking->verb], verb) != 0)
        asking->verb++;
    if (asking->verb == SL_VERB_BEGUN)
        return SL_FAIL("a process can be told start, stop, snapshot or status, not \"%.*s\"",
                       SL_AT_MOST(200, verb));
    char directory[PATH_MAX];
    sl_control_begin(&asking->packet, asking->verb);
    sl_control_add_number(&asking->packet, "run", sl_os_random());
    if (getcwd(directory, sizeof directory))
        sl_control_add(&asking->packet, "directory", directory);
    return sl_add_setting_flags(&asking->packet, asking->verb, "ctl");
}

/* ---- The answers ---- */

static void put_json_member(sl_json_writer *json, const char *name, const char *value)
{
    if (value)
        sl_json_owned_text(json, name, sl_unicode_from(value, strlen(value), ""));
    else
        sl_json_literal(json, name, "null");
}

static void put_json(request *asking, int pid, const sl_control_message *answer)
{
    static const char *const of_status[] = {"runtime", "state", "alloc", "time"};
    sl_json_writer *json = &asking->json;
    if (asking->answers == 0) {
        sl_json_open(json, NULL, '{');
        sl_json_integer(json, "schema", 1);
        sl_json_open(json, "processes", '[');
    }
    sl_json_open(json, NULL, '{');
    sl_json_integer(json, "pid", pid);
    for (size_t i = 0; asking->verb == SL_VERB_STATUS && i < SL_COUNT_OF(of_status); i++)
        put_json_member(json, of_status[i], sl_control_value(answer, of_status[i], NULL));
    put_json_member(json, "file", sl_control_value(answer, "file", NULL));
    put_json_member(json, "error",
                    answer->verb == SL_VERB_FAILED ? sl_control_value(answer, "message", "")
                                                   : NULL);
    sl_json_close(json, '}');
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
static void print_line(const request *asking, int pid, const sl_control_message *answer)
{
    static const char *const outcomes[] = {"recording to ", "stopped, and wrote ", "snapshot in "};
    printf("%d: %s", pid, answer->verb == SL_VERB_NEEDLESS ? "not recording" : "");
    put_value(answer, "", "runtime");
    put_value(answer, ", alloc ", "alloc");
    put_value(answer, ", time ", "time");
    put_value(answer, ", ", "state");
    bool is_recording = sl_control_value(answer, "alloc", NULL);
    const char *of_status = is_recording ? " to " : ", last wrote ";
    put_value(answer, asking->verb == SL_VERB_STATUS ? of_status : outcomes[asking->verb], "file");
    putchar('\n');
    fflush(stdout);
}

static void ask(request *asking, int pid)
{
    sl_ctl_answer answer;
    if (!sl_ctl_ask(pid, &asking->packet, wanted.timeout, &answer))
        return;
    bool has_failed = !sl_ctl_pass_on(pid, &answer);
    if (wanted.json)
        put_json(asking, pid, &answer.message);
    else if (!has_failed)
        print_line(asking, pid, &answer.message);
    asking->answers++;
    asking->counts[answer.message.verb]++;
}

/* One at a time, so that a server's workers never all pause together. The parent comes first:
 * a worker that it forks after that follows it anyway. */
static bool ask_all(request *asking, int pid)
{
    ask(asking, pid);
    sl_vector descendants = wanted.only ? SL_VECTOR_OF(int) : sl_process_descendants(pid);
    SL_FOR_EACH (const int, descendant, &descendants)
        ask(asking, *descendant);
    sl_vector_free(&descendants);
    if (asking->answers == 0)
        return sl_ctl_explain_silence(pid, "attach");
    if (wanted.json) {
        sl_json_close(&asking->json, ']');
        sl_json_end(&asking->json);
    }
    if (asking->counts[SL_VERB_NEEDLESS] == asking->answers)
        return SL_FAIL("there was no recording to stop");
    return asking->counts[SL_VERB_DONE] && !asking->counts[SL_VERB_FAILED];
}

static bool run(sl_invocation *call)
{
    int pid = 0;
    if (call->arguments.count != 2 || !sl_ctl_parse_pid(sl_argument(call, 0), &pid))
        return SL_FAIL("name a pid and what it is to do, as in: slotlight ctl 4242 status");
    request asking = {.json.out = stdout};
    return write_request(&asking, sl_argument(call, 1)) && ask_all(&asking, pid);
}

const sl_command sl_ctl_command = {
    .name = "ctl",
    .purpose = "start, stop or snapshot a running process",
    .usage =
        "Usage: slotlight ctl PID start|stop|snapshot|status [options]\n"
        "\n"
        "Controls a running process of yours that has Slotlight loaded, and its descendants that\n"
        "have. The gem in a Gemfile is enough, and so is slotlight run --idle.\n"
        "\n"
        "  slotlight ctl 4242 start --alloc light -o 'tmp/web-$PID.slot'\n"
        "  slotlight ctl 4242 snapshot --only -o heap.slot\n"
        "  slotlight ctl 4242 stop\n"
        "\n"
        "  start         begins a recording, with the options below from --output on\n"
        "  stop          ends it, after a full GC\n"
        "  snapshot      writes every object and reference, for slotlight heap: into the\n"
        "                recording, or into a file of its own if there is none or -o is given;\n"
        "                also takes --snapshot-strings\n"
        "  status        says whether it records, and to which file\n",
    .notes = "--idle, --control and --probes are only for slotlight run.\n"
             "Relative paths and the default output are in your present directory.\n"
             "SLOTLIGHT_CONTROL=off in a process's environment switches control off.\n",
    SL_OPTIONS(options, wanted),
    .add_options = sl_add_setting_options,
    .argument = &(const sl_option){.choices = sl_verb_names, .choice_count = SL_VERB_BEGUN},
    .run = run,
};
