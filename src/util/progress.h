/* One line on stderr that says how far long work is. Only a terminal gets it, and only once the
 * work has taken half a second. */
#ifndef SL_UTIL_PROGRESS_H
#define SL_UTIL_PROGRESS_H

#include <stdint.h>

/* Until this is called, nothing is shown. */
void sl_progress_start(void);

/* With a total of 0, the line has no percentage. */
void sl_progress_show(const char *stage, uint64_t done, uint64_t total);

/* Shows the last stage again, for long work that does not know which stage it is part of. */
void sl_progress_refresh(void);

/* Erases the line and ends the stage, so call it before anything else is printed. */
void sl_progress_clear(void);

/* For every turn of a tight loop. */
static inline void sl_progress_step(const char *stage, uint64_t done, uint64_t total)
{
    if (done % 0x10000 == 0)
        sl_progress_show(stage, done, total);
}

#endif
