/* The terminal of `slotlight top`. It is put back on exit, and on a signal that ends or stops. */
#ifndef SL_CLI_TOP_SCREEN_H
#define SL_CLI_TOP_SCREEN_H

#include "cli/top_frame.h"

/* Returns false after one line on stderr. */
bool sl_top_screen_open(void);
void sl_top_screen_close(void);

/* Draws a frame above a line of keys, and waits. Returns the key that was pressed, or 0. */
int sl_top_screen_show(const sl_top_meter *meter, sl_top_layout layout, const char *keys,
                       int wait_ms);

#endif
