/* Tells the recorder how full the heap's pages are, and how big the heap is. Within the session. */
#ifndef SL_RUBY_GC_PAGE_OCCUPANCY_H
#define SL_RUBY_GC_PAGE_OCCUPANCY_H

#include <stdbool.h>
#include <stdint.h>

/* Reads the size of Ruby's pages. Call it outside any hook. */
void sl_page_occupancy_prepare(void);

/* Records the pages at the end of a full marking, once the recorder knows who died. Unless
 * `is_needed`, the recorder may skip it. */
void sl_page_occupancy_after_marking(bool is_needed);

/* Records the pages at the end of a sweep that moved objects, if the program has not run since the
 * marking. */
void sl_page_occupancy_after_compaction(void);

/* Records the size of the heap and the process. Unless `is_needed`, the recorder may skip it. */
void sl_page_occupancy_note_memory(bool is_needed);

/* The size of all pages. It needs no session. */
uint64_t sl_page_occupancy_heap_bytes(void);

#endif
