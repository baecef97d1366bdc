#include "util/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/os.h"

enum {
    PATIENCE_NS = 500 * 1000 * 1000,
    REFRESH_NS = 100 * 1000 * 1000,
    LINE_WIDTH = 32,
};

/* Each thread has its own, so that a task's steps show nothing. */
static _Thread_local struct {
    uint64_t next_ns;  /* 0 if nothing is to be shown */
    const char *stage; /* NULL between stages */
    uint64_t done;
    uint64_t total;
    bool is_shown;
} progress;

void sl_progress_start(void)
{
    if (isatty(STDERR_FILENO))
        progress.next_ns = sl_os_monotonic_ns() + PATIENCE_NS;
}

void sl_progress_refresh(void)
{
    if (!progress.next_ns || !progress.stage || sl_os_monotonic_ns() < progress.next_ns)
        return;
    progress.next_ns = sl_os_monotonic_ns() + REFRESH_NS;
    progress.is_shown = true;
    char line[LINE_WIDTH];
    if (progress.total)
        snprintf(line, sizeof line, "%s: %.0f%%", progress.stage,
                 100.0 * (double)progress.done / (double)progress.total);
    else
        snprintf(line, sizeof line, "%s...", progress.stage);
    fprintf(stderr, "\r%-*s", LINE_WIDTH, line);
    fflush(stderr);
}

void sl_progress_show(const char *stage, uint64_t done, uint64_t total)
{
    progress.stage = stage;
    progress.done = done;
    progress.total = total;
    sl_progress_refresh();
}

void sl_progress_clear(void)
{
    if (progress.is_shown)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    progress.is_shown = false;
    progress.stage = NULL;
}
