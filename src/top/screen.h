/* The terminal of `slotlight top`. It is put back on exit, and on a signal that ends or stops. */
#ifndef SL_TOP_SCREEN_H
#define SL_TOP_SCREEN_H

#include "top/frame.h"

/* Takes over the terminal. Fails if its kind is not known. */
bool sl_top_screen_open(void);

/* Gives the terminal back. A signal that ended the view ends the command when it exits. */
void sl_top_screen_close(void);

/* Draws a frame above a line of keys, and waits. Returns the key that was pressed, or 0. */
int sl_top_screen_show(const sl_monitor *monitor, sl_top_layout layout, const char *keys,
                       int wait_ms);

#endif
