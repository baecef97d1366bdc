/* slotlight top */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/characters.h"
#include "base/compiler.h"
#include "base/os.h"
#include "cli/commands.h"
#include "cli/ctl_client.h"
#include "cli/shared_options.h"
#include "cli/top_screen.h"
#include "config/settings.h"
#include "util/alloc.h"
#include "util/terminal.h"

enum {
    PLAIN_ROWS = 20,
    /* A reading is followed by a rest of this many times the CPU time that it took. */
    REST_FACTOR = 19,
    SEARCH_PERIOD_SECONDS = 5,
    STATUS_SECONDS = 2,
};

static const char KEYS[] =
    "q quit  s site  c class  m method  l label  a app  sort: o b v(live) g(growth)";
static const char key_letters[] = "scml";
static const sl_key keys[] = {SL_KEY_SITE, SL_KEY_CLASS, SL_KEY_METHOD, SL_KEY_LABEL};
static const char order_letters[] = "obvg";
static const char *const order_names[] = {"objects", "bytes", "live", "growth"};
static const sl_top_column orders[] = {SL_TOP_OBJECT_RATE, SL_TOP_BYTE_RATE, SL_TOP_LIVE_BYTES,
                                       SL_TOP_GROWTH};

typedef struct {
    int pid; /* or 0 for a file */
    sl_vector paths;
    uint64_t search_ns; /* when to ask the processes for their files again */
    sl_top_meter meter;
    sl_top_layout layout;
    uint64_t due_ns;
} watch;

static struct {
    uint32_t key, order, rows, delay;
    bool to_app, has_top, once;
} wanted = {.delay = 1};

static sl_option_word key_at(size_t index)
{
    return (sl_option_word){.name = index < SL_COUNT_OF(keys) ? sl_key_names[keys[index]] : NULL};
}

static const sl_option options[] = {
    {"by", "KEY", "site (the default), class, method or label; keys s, c, m, l",
     .number = &wanted.key, .word_at = key_at},
    {"sort", "ORDER", "objects (the default), bytes, live or growth; keys o, b, v, g",
     .number = &wanted.order, .words = order_names, .word_count = SL_COUNT_OF(order_names)},
    {"app", NULL, "charge the nearest frame of the application; key a", .is_given = &wanted.to_app},
    SL_OPTION_TOP(&wanted.rows, &wanted.has_top, "rows (default: the screen's, or 20; 0 for all)"),
    {"delay", "N", "seconds between frames (default 1; longer for a big file)",
     .number = &wanted.delay, .least = 1, .most = 1000000},
    {"once", NULL, "print one plain frame, with rates over all that was recorded",
     .is_given = &wanted.once},
    {0},
};

/* ---- Files ---- */

typedef struct {
    sl_vector paths;
    size_t idle;
    char *failure; /* the first, or NULL */
} findings;

static void ask_for_file(findings *found, int pid)
{
    sl_control_packet request;
    sl_ctl_answer answer;
    sl_control_begin(&request, SL_VERB_STATUS);
    if (!sl_ctl_ask(pid, &request, STATUS_SECONDS, &answer))
        return;
    const sl_control_message *status = &answer.message;
    if (strcmp(sl_control_value(status, "state", ""), "recording") == 0)
        sl_need(sl_vector_push(&found->paths,
                               &(char *){sl_format("%s", sl_control_value(status, "file", ""))}));
    else if (status->verb == SL_VERB_DONE)
        found->idle++;
    else if (!found->failure)
        found->failure = sl_format("process %d: %s", pid, sl_control_value(status, "message", ""));
}

static void explain_lack(int pid, const findings *found)
{
    if (found->failure)
        sl_say("%s", found->failure);
    else if (found->idle)
        sl_say("process %d is not recording; begin with: slotlight ctl %d start", pid, pid);
    else
        sl_ctl_explain_silence(pid);
}

/* When none records any more, the last files stay. Returns the failure to ask one, or NULL. */
static char *search(watch *view)
{
    findings found = {.paths = SL_VECTOR_OF(char *)};
    ask_for_file(&found, view->pid);
    sl_vector pids = sl_ctl_descendants(view->pid);
    for (size_t i = 0; i < pids.count; i++)
        ask_for_file(&found, *(int *)sl_vector_at(&pids, i));
    sl_vector_free(&pids);
    if (found.paths.count > 0) {
        sl_free_texts(&view->paths);
        view->paths = found.paths;
    } else if (view->paths.count == 0) {
        explain_lack(view->pid, &found);
    }
    if (!found.failure)
        view->search_ns = sl_os_monotonic_ns() + SEARCH_PERIOD_SECONDS * SL_SECOND_NS;
    return found.failure;
}

static void take_reading(watch *view)
{
    uint64_t start_ns = sl_os_thread_cpu_ns(0);
    char *failure = view->pid && sl_os_monotonic_ns() >= view->search_ns ? search(view) : NULL;
    sl_top_meter_read(&view->meter, &view->paths);
    if (failure)
        sl_need(sl_vector_push(&view->meter.warnings, &failure));
    uint64_t rest_ns = (sl_os_thread_cpu_ns(0) - start_ns) * REST_FACTOR;
    uint64_t delay_ns = wanted.delay * SL_SECOND_NS;
    view->due_ns = sl_os_monotonic_ns() + (rest_ns > delay_ns ? rest_ns : delay_ns);
}

/* ---- Showing ---- */

static void print_frames(watch *view)
{
    view->layout.width = sl_terminal_width(stdout);
    view->layout.rows = wanted.has_top ? view->layout.rows : PLAIN_ROWS;
    for (;;) {
        sl_top_frame_print(&view->meter, view->layout, stdout);
        if (wanted.once || !view->meter.running || putchar('\n') == EOF || fflush(stdout) != 0)
            return;
        struct timespec due = {(time_t)(view->due_ns / SL_SECOND_NS),
                               (long)(view->due_ns % SL_SECOND_NS)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        take_reading(view);
    }
}

static void regroup(watch *view, sl_key key, bool to_app)
{
    sl_top_meter_free(&view->meter);
    view->meter = sl_top_meter_new(key, to_app);
    take_reading(view);
}

static void obey_key(watch *view, char letter)
{
    const char *key = strchr(key_letters, letter);
    const char *order = strchr(order_letters, letter);
    if (order)
        view->layout.order = orders[order - order_letters];
    else if (key)
        regroup(view, keys[key - key_letters], view->meter.to_app);
    else if (letter == 'a')
        regroup(view, view->meter.key, !view->meter.to_app);
}

static bool show_live(watch *view)
{
    if (!sl_top_screen_open())
        return false;
    for (int key = 0; key != 'q';) {
        if (sl_os_monotonic_ns() >= view->due_ns)
            take_reading(view);
        uint64_t now_ns = sl_os_monotonic_ns();
        uint64_t left_ms = view->due_ns > now_ns ? (view->due_ns - now_ns) / 1000000 : 0;
        key = sl_top_screen_show(&view->meter, view->layout, KEYS, (int)left_ms + 1);
        if (key >= 'a' && key <= 'z')
            obey_key(view, (char)key);
    }
    sl_top_screen_close();
    return true;
}

static bool show(watch *view, const char *target)
{
    if (!sl_ctl_parse_pid(target, &view->pid))
        sl_need(sl_vector_push(&view->paths, &(char *){sl_format("%s", target)}));
    take_reading(view);
    if (view->meter.processes == 0) {
        if (view->paths.count > 0)
            sl_say("%s", *(char **)sl_vector_at(&view->meter.warnings, 0));
        return false;
    }
    if (!wanted.once && isatty(STDOUT_FILENO) && isatty(STDIN_FILENO))
        return show_live(view);
    print_frames(view);
    return true;
}

static bool run(sl_invocation *call)
{
    if (call->arguments.count != 1)
        return SL_FAIL("name one pid or one recording, as in: slotlight top 4242");
    watch view = {.paths = SL_VECTOR_OF(char *),
                  .meter = sl_top_meter_new(keys[wanted.key], wanted.to_app),
                  .layout = {orders[wanted.order], wanted.rows}};
    bool is_shown = show(&view, sl_argument(call, 0));
    sl_top_meter_free(&view.meter);
    sl_free_texts(&view.paths);
    return is_shown;
}

const sl_command sl_top_command = {
    .name = "top",
    .purpose = "a live view of allocation rate, growth and GC",
    .usage =
        "Usage: slotlight top PID|FILE [options]\n"
        "\n"
        "A live view of allocation rate, growth and GC. It follows a file through its rotations,\n"
        "or the recordings of a process and its descendants. Where the output is no terminal, it\n"
        "prints plain frames until the recording ends.\n",
    SL_OPTIONS(options, wanted),
    .run = run,
};
