/* A tick of the time sampler: finds each thread's state and what its sample weighs. All but the
 * reset need the sample lock, and all but `sl_ticks_observe` are for Ruby's threads.
 *
 * A thread whose interrupt flag is still set at the next tick has not moved, and keeps its
 * stack. So an idle thread costs a few loads, and a long C call is one sample that grows. YJIT
 * returns from a C function with no safepoint, so a tick also reads the top frame, which the job
 * checks and puts back. */
#ifndef SL_RUBY_TIME_TICKS_H
#define SL_RUBY_TIME_TICKS_H

#include "adapters/ruby/time/thread_samples.h"

/* Forgets the earlier ticks, before the ticker starts. */
void sl_ticks_reset(sl_time_mode mode);

/* Takes one sample of each thread, on the ticker's thread. */
void sl_ticks_observe(uint64_t now_ns);

/* Notes that a Ruby thread runs on this native one from now on. */
void sl_ticks_attach(sl_tracked_thread *tracked, uint32_t native_id);

/* Returns when the threads that are new since the last call were created, to within a tick. */
uint64_t sl_ticks_date_new_threads(void);

/* Charges a new thread the samples that it missed while it waited for its first turn. */
void sl_ticks_charge_first_wait(sl_tracked_thread *tracked, uint64_t created_ns, uint32_t hz);

/* Keeps the time that an ending thread has had since its last sample. Call it on that thread. */
void sl_ticks_detach(sl_tracked_thread *tracked);

/* Whether a stack this deep may be read in case a tick will want it. Each tick renews the budget.
 */
bool sl_ticks_can_afford(size_t frames);

#endif
