/* slotlight top */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/characters.h"
#include "base/compiler.h"
#include "base/os.h"
#include "cli/choices.h"
#include "cli/command.h"
#include "cli/ctl_client.h"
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
    bool has_top;
    bool is_once;
    uint32_t delay;
    uint64_t due_ns;
} watch;

static const struct option known_options[] = {
    {"by", required_argument, NULL, 'b'},  {"sort", required_argument, NULL, 's'},
    {"top", required_argument, NULL, 't'}, {"delay", required_argument, NULL, 'd'},
    {"app", no_argument, NULL, 'a'},       {"once", no_argument, NULL, '1'},
    {"help", no_argument, NULL, 'h'},      {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs(
        "Usage: slotlight top PID|FILE [options]\n"
        "\n"
        "A live view of allocation rate, growth and GC. It follows a file through its rotations,\n"
        "or the recordings of a process and its descendants. Where the output is no terminal, it\n"
        "prints plain frames until the recording ends.\n"
        "\n"
        "  --by KEY      site (the default), class, method or label; keys s, c, m, l\n"
        "  --sort ORDER  objects (the default), bytes, live or growth; keys o, b, v, g\n"
        "  --app         charge the nearest frame of the application; key a\n"
        "  --top N       rows (default: the screen's, or 20; 0 for all)\n"
        "  --delay N     seconds between frames (default 1; longer for a big file)\n"
        "  --once        print one plain frame, with rates over the whole file\n",
        out);
}

static void print_choices(const char *option)
{
    for (size_t i = 0; i < SL_COUNT_OF(keys) && strcmp(option, "by") == 0; i++)
        puts(sl_key_names[keys[i]]);
    if (strcmp(option, "sort") == 0)
        sl_print_names(order_names, SL_COUNT_OF(order_names));
}

/* ---- Options ---- */

static bool choose_key(watch *view)
{
    for (size_t i = 0; i < SL_COUNT_OF(keys); i++) {
        if (strcmp(optarg, sl_key_names[keys[i]]) == 0) {
            view->meter.key = keys[i];
            return true;
        }
    }
    sl_say("--by must be site, class, method or label, not \"%.*s\"", SL_AT_MOST(200, optarg));
    return false;
}

static bool choose_order(watch *view)
{
    for (size_t i = 0; i < SL_COUNT_OF(orders); i++) {
        if (strcmp(optarg, order_names[i]) == 0) {
            view->layout.order = orders[i];
            return true;
        }
    }
    sl_say("--sort must be objects, bytes, live or growth, not \"%.*s\"", SL_AT_MOST(200, optarg));
    return false;
}

static bool read_number(const char *name, uint32_t least, uint32_t *number)
{
    bool is_fine = sl_parse_count(optarg, least, 1000000, number);
    if (!is_fine)
        sl_say("--%s must be a number from %u to 1000000, not \"%.*s\"", name, least,
               SL_AT_MOST(200, optarg));
    return is_fine;
}

static bool apply_option(watch *view, int letter)
{
    uint32_t rows = 0;
    view->is_once |= letter == '1';
    view->meter.to_app |= letter == 'a';
    if (letter == 't') {
        view->has_top = read_number("top", 0, &rows);
        view->layout.rows = rows;
        return view->has_top;
    }
    if (letter == 'd')
        return read_number("delay", 1, &view->delay);
    return letter == 'b' ? choose_key(view) : letter == 's' ? choose_order(view) : letter != '?';
}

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
    uint64_t delay_ns = view->delay * SL_SECOND_NS;
    view->due_ns = sl_os_monotonic_ns() + (rest_ns > delay_ns ? rest_ns : delay_ns);
}

/* ---- Showing ---- */

static void print_frames(watch *view)
{
    view->layout.width = sl_terminal_width(stdout);
    view->layout.rows = view->has_top ? view->layout.rows : PLAIN_ROWS;
    for (;;) {
        sl_top_frame_print(&view->meter, view->layout, stdout);
        if (view->is_once || !view->meter.running || putchar('\n') == EOF || fflush(stdout) != 0)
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
    if (!view->is_once && isatty(STDOUT_FILENO) && isatty(STDIN_FILENO))
        return show_live(view);
    print_frames(view);
    return true;
}

static int run(int argc, char **argv)
{
    watch view = {
        .paths = SL_VECTOR_OF(char *), .meter = sl_top_meter_new(SL_KEY_SITE, false), .delay = 1};
    for (int letter = 0; (letter = sl_next_option(argc, argv, ":h", known_options)) != -1;) {
        if (letter == 'h') {
            print_help(stdout);
            return 0;
        }
        if (!apply_option(&view, letter))
            return SL_EXIT_BAD_USAGE;
    }
    if (optind + 1 != argc) {
        sl_say("name one pid or one recording, as in: slotlight top 4242");
        return SL_EXIT_BAD_USAGE;
    }
    bool is_shown = show(&view, argv[optind]);
    sl_top_meter_free(&view.meter);
    sl_free_texts(&view.paths);
    return is_shown ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_top_command = {.name = "top",
                                   .purpose = "a live view of allocation rate, growth and GC",
                                   .run = run,
                                   .print_help = print_help,
                                   .options = known_options,
                                   .print_choices = print_choices};
