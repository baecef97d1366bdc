/* Tells the recorder how full the heap's pages are, and how big the heap is. Within the session. */
#ifndef SL_RUBY_GC_PAGE_OCCUPANCY_H
#define SL_RUBY_GC_PAGE_OCCUPANCY_H

#include <stdbool.h>

/* Call it outside any hook. */
void sl_surveys_prepare(void);

/* At the end of a full marking, once the recorder knows who died. */
void sl_surveys_take_marked(bool is_needed);

/* At the end of a sweep that moved objects, if the program has not run since the marking. */
void sl_surveys_take_compacted(void);

void sl_surveys_note_memory(bool is_needed);

#endif
