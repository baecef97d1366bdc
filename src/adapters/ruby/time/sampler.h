/* The time sampler: its start and stop, and the job that gives samples their stacks.
 * docs/architecture.md says how its parts work together. */
#ifndef SL_RUBY_TIME_SAMPLER_H
#define SL_RUBY_TIME_SAMPLER_H

#include "adapters/ruby/time/thread_samples.h"

/* The sampler's steps in the lifecycle. Where it can't sample, it says why and the recording goes
 * on. */
void sl_sampler_attach(void);
void sl_sampler_open(void);
void sl_sampler_close(void);
void sl_sampler_after_fork(void);

/* Within the session: gives the samples so far their stacks. */
void sl_sampler_settle(void);

/* The same at the end, where it also charges the threads that never got a turn. */
void sl_sampler_finish(void);

/* Stops sampling early, if it runs, and warns with the reason. Within the session. */
void sl_sampler_stand_down(const char *reason);

/* Within the session and the ledger. */
void sl_sampler_add_thread(VALUE thread, uint32_t native_id);

/* The same. Notes where the calling thread is, as it is about to give up the GVL. */
void sl_sampler_note_resting_place(sl_account *account);

#endif
