#include "top/screen.h"

#include "util/errors.h"
#include "util/paths.h"

#if SL_HAVE_CURSES

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t fatal_signal;

static void note_signal(int number)
{
    fatal_signal = number;
}

void sl_top_screen_close(void)
{
    if (!isendwin())
        endwin();
}

static void close_at_exit(void)
{
    sl_top_screen_close();
    if (fatal_signal) {
        signal(fatal_signal, SIG_DFL);
        raise(fatal_signal);
    }
}

bool sl_top_screen_open(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGQUIT};
    for (size_t i = 0; i < SL_COUNT_OF(endings); i++)
        sigaction(endings[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    setlocale(LC_CTYPE, "");
#ifdef SL_PRECOMPILED
    /* The bundled ncurses names its folders unlike a distribution's, so it brings its own. */
    char *terminals = sl_path_beside_command("terminfo");
    setenv("TERMINFO_DIRS", terminals, 1);
    free(terminals);
#endif
    if (!newterm(NULL, stdout, stdin))
        return SL_FAIL("this terminal's TERM is not known; --once prints plain text");
    atexit(close_at_exit);
    cbreak();
    noecho();
    keypad(stdscr, true);
    curs_set(0);
    return true;
}

/* What a long line wraps is cleared by the next. */
static void draw_line(int number, const char *text, bool stands_out)
{
    move(number, 0);
    clrtobot();
    attrset(stands_out ? A_REVERSE : A_NORMAL);
    addstr(text);
}

static void draw(const sl_monitor *monitor, sl_top_layout layout, const char *keys)
{
    sl_draft frame;
    sl_draft_open(&frame);
    layout.width = (size_t)COLS;
    layout.height = LINES > 1 ? (size_t)LINES - 1 : 1;
    sl_top_frame_print(monitor, layout, frame.out);
    char *text = sl_draft_close(&frame);
    char *rest = text;
    for (int number = 0; rest && number < LINES - 1; number++)
        draw_line(number, strsep(&rest, "\n"),
                  number == SL_TOP_HEADING_LINE && monitor->shown.processes);
    draw_line(LINES - 1, keys, true);
    refresh();
    free(text);
}

int sl_top_screen_show(const sl_monitor *monitor, sl_top_layout layout, const char *keys,
                       int wait_ms)
{
    draw(monitor, layout, keys);
    timeout(wait_ms);
    int key = fatal_signal ? ERR : getch();
    /* A terminal that has hung up answers at once, for ever. */
    struct pollfd input = {STDIN_FILENO, 0, 0};
    if (fatal_signal || poll(&input, 1, 0) > 0)
        return 'q';
    return key == ERR ? 0 : key;
}

#else

bool sl_top_screen_open(void)
{
    return SL_FAIL(
        "this build has no live view: apt-get install libncurses-dev, then install Slotlight "
        "again; --once prints plain text");
}

void sl_top_screen_close(void)
{
}

int sl_top_screen_show(SL_UNUSED const sl_monitor *monitor, SL_UNUSED sl_top_layout layout,
                       SL_UNUSED const char *keys, SL_UNUSED int wait_ms)
{
    return 'q';
}

#endif
