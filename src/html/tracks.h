/* The curves of the page's timeline, each thinned to its highest points. */
#ifndef SL_HTML_TRACKS_H
#define SL_HTML_TRACKS_H

#include "html/packing.h"
#include "reader/recording.h"

sl_grid sl_tracks_new(void);
void sl_tracks_add(sl_grid *tracks, const sl_recording *recording, uint32_t process);

#endif
