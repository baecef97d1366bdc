/* Takes the heap map's frames. For use inside the GC's hooks, within the session. */
#ifndef SL_RUBY_GC_HEAP_FRAMES_H
#define SL_RUBY_GC_HEAP_FRAMES_H

#include "slotlight/slotlight.h"

/* Call it outside any hook. */
void sl_heap_frames_prepare(void);

void sl_heap_frames_reset(void);

/* At every entry into the GC; heap_pages.h says why. */
void sl_heap_frames_expect_start(void);

/* At the end of marking, call it before the weak tables are swept. */
void sl_heap_frames_take(sl_phase phase, bool is_full);

#endif
