/* The curves of the page's timeline, each thinned to its highest points. */
#ifndef SL_HTML_TRACKS_H
#define SL_HTML_TRACKS_H

#include "analysis/process.h"
#include "html/packing.h"

sl_grid sl_tracks_new(void);

/* Adds the timeline of a process, whose index in the profile is `index`. */
void sl_tracks_add(sl_grid *tracks, const sl_process *process, uint32_t index, sl_range range);

#endif
