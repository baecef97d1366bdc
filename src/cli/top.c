/* slotlight top */
#include <time.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/commands.h"
#include "cli/filter_options.h"
#include "cli/shared_options.h"
#include "config/settings.h"
#include "remote/attachment.h"
#include "remote/ctl_client.h"
#include "remote/process.h"
#include "top/screen.h"
#include "util/terminal.h"

enum {
    PLAIN_ROWS = 20,
    /* A reading is followed by a rest of this many times the CPU time that it took. */
    REST_FACTOR = 19,
    SEARCH_PERIOD_SECONDS = 5,
    STATUS_SECONDS = 2,
};

static const char KEYS[] =
    "q quit  s site  c class  m method  l label  a app  sort: o b v(live) g n(native)";
static const char key_letters[] = "scml";
static const sl_key keys[] = {SL_KEY_SITE, SL_KEY_CLASS, SL_KEY_METHOD, SL_KEY_LABEL};
static const char order_letters[] = "obvgn";
static const char *const order_names[] = {"objects", "bytes", "live", "growth", "native"};
static const sl_top_column orders[] = {SL_TOP_OBJECT_RATE, SL_TOP_BYTE_RATE, SL_TOP_LIVE_BYTES,
                                       SL_TOP_GROWTH, SL_TOP_NATIVE_BYTES};

typedef struct {
    int pid; /* or 0 for files and folders */
    sl_vector paths;
    uint64_t search_ns; /* when to ask the processes for their files again */
    sl_monitor monitor;
    sl_top_layout layout;
    uint64_t due_ns;
    const sl_attachment *attachment; /* or NULL */
} watch;

static struct {
    uint32_t key, order, rows, delay;
    bool to_app, has_top, once, attach;
} wanted = {.delay = 1};

static sl_option_choice key_at(size_t index)
{
    return (sl_option_choice){.name = index < SL_COUNT_OF(keys) ? sl_key_names[keys[index]] : NULL};
}

static const sl_option options[] = {
    {"by", "KEY", "site (the default), class, method or label; keys s, c, m, l",
     .number = &wanted.key, .choice_at = key_at},
    {"sort", "ORDER", "objects (the default), bytes, live, growth or native; keys o, b, v, g, n",
     .number = &wanted.order, .choices = order_names, .choice_count = SL_COUNT_OF(order_names)},
    {"app", NULL, "charge the nearest frame of the application; key a", .is_given = &wanted.to_app},
    SL_OPTION_TOP(&wanted.rows, &wanted.has_top, "rows (default: the screen's, or 20; 0 for all)"),
    {"delay", "N", "seconds between frames (default 1; longer for a big file)",
     .number = &wanted.delay, .least = 1, .most = 1000000},
    {"once", NULL, "print one plain frame, with rates over all that was recorded",
     .is_given = &wanted.once},
    {"attach", NULL, "if the pid is not recording, record it and its workers until you quit",
     .is_given = &wanted.attach},
    {0},
};

/* ---- Files ---- */

typedef struct {
    sl_vector paths;
    size_t idle;
    char *failure; /* the first, or NULL */
} file_search;

static void ask_for_file(file_search *found, int pid)
{
    sl_control_packet request;
    sl_ctl_answer answer;
    sl_control_begin(&request, SL_VERB_STATUS);
    if (!sl_ctl_ask(pid, &request, STATUS_SECONDS, &answer))
        return;
    const sl_control_message *status = &answer.message;
    if (strcmp(sl_control_value(status, "state", ""), "recording") == 0)
        sl_append_format(&found->paths, "%s", sl_control_value(status, "file", ""));
    else if (status->verb == SL_VERB_DONE)
        found->idle++;
    else if (!found->failure)
        found->failure = sl_format("process %d: %s", pid, sl_control_value(status, "message", ""));
}

static void explain_lack(int pid, const file_search *found)
{
    if (found->failure)
        sl_say("%s", found->failure);
    else if (found->idle)
        sl_say("process %d is not recording; begin with: slotlight ctl %d start, or add --attach",
               pid, pid);
    else
        sl_ctl_explain_silence(pid, "top --attach");
}

static file_search ask_family(int pid)
{
    file_search found = {.paths = SL_VECTOR_OF(char *)};
    ask_for_file(&found, pid);
    sl_vector descendants = sl_process_descendants(pid);
    SL_FOR_EACH (const int, descendant, &descendants)
        ask_for_file(&found, *descendant);
    sl_vector_free(&descendants);
    return found;
}

/* When none records any more, the last files stay. Returns the failure to ask one, or NULL. */
static char *search(watch *view)
{
    file_search found = ask_family(view->pid);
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
    sl_monitor_read(&view->monitor, &view->paths);
    if (failure)
        sl_append(&view->monitor.shown.warnings, &failure);
    uint64_t rest_ns = (sl_os_thread_cpu_ns(0) - start_ns) * REST_FACTOR;
    view->due_ns = sl_os_monotonic_ns() + sl_greater_of(rest_ns, wanted.delay * SL_SECOND_NS);
}

/* ---- Showing ---- */

static void print_frames(watch *view)
{
    view->layout.width = sl_terminal_width(stdout);
    view->layout.rows = wanted.has_top ? view->layout.rows : PLAIN_ROWS;
    for (;;) {
        sl_top_frame_print(&view->monitor, view->layout, stdout);
        if (wanted.once || !view->monitor.shown.running || putchar('\n') == EOF ||
            fflush(stdout) != 0)
            return;
        struct timespec due = {(time_t)(view->due_ns / SL_SECOND_NS),
                               (long)(view->due_ns % SL_SECOND_NS)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        if (view->attachment && !sl_attachment_goes_on(view->attachment))
            return;
        take_reading(view);
    }
}

static void regroup(watch *view, sl_key key, bool to_app)
{
    sl_filter filter = view->monitor.query.filter;
    sl_monitor_free(&view->monitor);
    view->monitor = sl_monitor_new(&filter, key, to_app);
    take_reading(view);
}

static void handle_key(watch *view, char letter)
{
    const char *key = strchr(key_letters, letter);
    const char *order = strchr(order_letters, letter);
    if (order)
        view->layout.order = orders[order - order_letters];
    else if (key)
        regroup(view, keys[key - key_letters], view->monitor.query.to_app);
    else if (letter == 'a')
        regroup(view, view->monitor.query.key, !view->monitor.query.to_app);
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
        key = sl_top_screen_show(&view->monitor, view->layout, KEYS, (int)left_ms + 1);
        if (key >= 'a' && key <= 'z')
            handle_key(view, (char)key);
    }
    sl_top_screen_close();
    return true;
}

static bool read_once(watch *view)
{
    char *failure = view->pid ? search(view) : NULL;
    if (failure)
        sl_append_text(&view->monitor.shown.warnings, failure);
    return view->paths.count > 0 && sl_monitor_read_once(&view->monitor, &view->paths, view->pid);
}

static bool read_first(watch *view)
{
    const sl_activity *shown = &view->monitor.shown;
    const sl_filter *filter = &view->monitor.query.filter;
    take_reading(view);
    if (shown->processes > 0 || view->paths.count == 0)
        return shown->processes > 0;
    if (shown->warnings.count == 0 && filter->pid_count > 0)
        return SL_FAIL("--pid %u is in none of these recordings", (unsigned)filter->pids[0]);
    return SL_FAIL("%s", shown->warnings.count ? *(char **)shown->warnings.items
                                               : "nothing is recorded there");
}

static bool show(watch *view)
{
    if (!(wanted.once ? read_once(view) : read_first(view)))
        return false;
    if (!wanted.once && isatty(STDOUT_FILENO) && isatty(STDIN_FILENO))
        return show_live(view);
    print_frames(view);
    return true;
}

/* ---- Attaching ---- */

static bool is_recording(int pid)
{
    file_search found = ask_family(pid);
    bool has_files = found.paths.count > 0;
    sl_free_texts(&found.paths);
    free(found.failure);
    return has_files;
}

/* The first frame comes after one delay, so that it has something to show. */
static bool attach_and_show(watch *view)
{
    sl_settings settings = {.output = SL_DEFAULT_OUTPUT};
    if (!sl_settings_anchor_output(&settings))
        return SL_FAIL("%s", settings.error);
    sl_attachment attachment = {.pid = view->pid,
                                .takes_workers = true,
                                .timeout = SL_CTL_DEFAULT_SECONDS,
                                .output = settings.output};
    sl_control_begin(&attachment.start, SL_VERB_START);
    bool is_shown = sl_attachment_begin(&attachment);
    if (is_shown) {
        sl_attachment_add_live_paths(&attachment, &view->paths);
        view->pid = 0;
        view->attachment = &attachment;
        sleep(wanted.delay);
        is_shown = show(view);
        view->attachment = NULL;
    }
    sl_vector files = SL_VECTOR_OF(char *);
    is_shown &= sl_attachment_end(&attachment, &files);
    SL_FOR_EACH (char *, file, &files)
        sl_say("the recording is in %s", *file);
    sl_free_texts(&files);
    return is_shown;
}

static bool run(sl_invocation *call)
{
    if (call->arguments.count == 0)
        return SL_FAIL("name one pid, or recordings or their folder, as in: slotlight top 4242");
    wanted.once |= call->filter.has_range;
    watch view = {.paths = SL_VECTOR_OF(char *),
                  .monitor = sl_monitor_new(&call->filter, keys[wanted.key], wanted.to_app),
                  .layout = {.order = orders[wanted.order], .rows = wanted.rows}};
    if (call->arguments.count > 1 || !sl_ctl_parse_pid(sl_argument(call, 0), &view.pid))
        sl_append_copies(&view.paths, &call->arguments);
    bool is_shown = false;
    if (wanted.attach && !view.pid)
        sl_say("--attach needs a pid, as in: slotlight top --attach 4242");
    else
        is_shown = wanted.attach && !is_recording(view.pid) ? attach_and_show(&view) : show(&view);
    sl_monitor_free(&view.monitor);
    sl_free_texts(&view.paths);
    return is_shown;
}

const sl_command sl_top_command = {
    .name = "top",
    .purpose = "a live view of allocation rate, growth and GC",
    .usage = "Usage: slotlight top PID|FILE...|FOLDER [options]\n"
             "\n"
             "A live view of allocation rate, growth and GC. It follows files through their "
             "rotations, a\n"
             "folder as its recordings come, or those of a process and its descendants. Where the "
             "output\n"
             "is no terminal, it prints plain frames until nothing is being recorded. With --from "
             "or --to\n"
             "it prints one frame, of that time.\n",
    SL_OPTIONS(options, wanted),
    .add_options = sl_add_filter_options,
    .run = run,
};
