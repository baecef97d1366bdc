/* Reads loads, and charges each loader's work to the file that it was loading. */
#ifndef SL_READER_LOADS_H
#define SL_READER_LOADS_H

#include <ctype.h>

#include "reader/fields.h"
#include "reader/recording.h"

void sl_loads_read(sl_recording *recording, sl_fields *record);

/* Takes the marks of loads out of the stacks. All that a loader did for a file, apart from running
 * its code, gets one stack: the loader's frame, and then the frame "(loading)" of that file. Stacks
 * keep their ids. Call it once all records are read. */
void sl_loads_finish(sl_recording *recording);

/* Top-level code is named <main>, <top (required)> or <compiled>. */
static inline bool sl_is_top_level(const char *method)
{
    return *method == '<' && islower((unsigned char)method[1]);
}

#endif
