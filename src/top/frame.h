/* One picture of `slotlight top`, as lines of text that are safe for a terminal. */
#ifndef SL_TOP_FRAME_H
#define SL_TOP_FRAME_H

#include "top/monitor.h"

enum {
    SL_TOP_HEADING_LINE = 3, /* from 0; the one that names the columns */
};

typedef struct {
    sl_top_column order;
    size_t rows;  /* at most, or 0 for all */
    size_t width; /* these two are 0 for no limit */
    size_t height;
} sl_top_layout;

void sl_top_frame_print(const sl_monitor *monitor, sl_top_layout layout, FILE *out);

#endif
