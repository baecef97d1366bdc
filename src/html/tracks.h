/* The curves of the page's timeline, each thinned to its highest points. */
#ifndef SL_HTML_TRACKS_H
#define SL_HTML_TRACKS_H

#include "analysis/process.h"
#include "html/packing.h"

sl_grid sl_tracks_new(void);

/* Adds the timeline of a process, whose index in the profile is `index`. */
void sl_tracks_add(sl_grid *tracks, const sl_process *process, uint32_t index, sl_range range);

/* The slowest requests of each process, for its lane. */
sl_grid sl_request_spans_new(void);
void sl_request_spans_add(sl_grid *spans, sl_process *process, uint32_t index, size_t processes);

#endif
