/* Takes the heap map's frames. For use inside the GC's hooks, within the session. */
#ifndef SL_RUBY_GC_HEAP_FRAMES_H
#define SL_RUBY_GC_HEAP_FRAMES_H

#include "slotlight/slotlight.h"

/* Interns the symbols that frames need. Call it outside any hook. */
void sl_heap_frames_prepare(void);

/* Forgets the last recording. */
void sl_heap_frames_reset(void);

/* Lists the pages at an entry into the GC, since Ruby can't in a start event that may follow. */
void sl_heap_frames_expect_start(void);

/* Records a phase's frame. At the end of marking, call it before the weak tables are swept. */
void sl_heap_frames_take(sl_phase phase, bool is_full);

#endif
