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

/* Gives the pending samples their stacks. Call it within the session. */
void sl_sampler_resolve(void);

/* Resolves the last samples, and charges the threads that never got a turn. Call it within the
 * session. */
void sl_sampler_finish(void);

/* Stops sampling early, if it runs, and warns with the reason. Within the session. */
void sl_sampler_stop_early(const char *reason);

/* Starts to sample a thread. It needs the session lock and the sample lock. */
void sl_sampler_add_thread(VALUE thread, uint32_t native_id);

/* Saves the calling thread's stack before it releases the GVL, so that samples of its wait have
 * one. It needs the session lock and the sample lock. */
void sl_sampler_save_stack(sl_tracked_thread *tracked);

#endif
