#include "util/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/os.h"

enum {
    PATIENCE_NS = 500 * 1000 * 1000,
    REFRESH_NS = 100 * 1000 * 1000,
    LINE_WIDTH = 32,
};

static uint64_t next_ns = UINT64_MAX;
static bool is_shown;

void sl_progress_start(void)
{
    if (isatty(STDERR_FILENO))
        next_ns = sl_os_monotonic_ns() + PATIENCE_NS;
}

void sl_progress_show(const char *stage, uint64_t done, uint64_t total)
{
    uint64_t now_ns = sl_os_monotonic_ns();
    if (now_ns < next_ns)
        return;
    next_ns = now_ns + REFRESH_NS;
    is_shown = true;
    char line[LINE_WIDTH];
    if (total)
        snprintf(line, sizeof line, "%s: %.0f%%", stage, 100.0 * (double)done / (double)total);
    else
        snprintf(line, sizeof line, "%s...", stage);
    fprintf(stderr, "\r%-*s", LINE_WIDTH, line);
}

void sl_progress_clear(void)
{
    if (is_shown)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    is_shown = false;
}
