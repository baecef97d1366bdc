/* Samples time. Running threads copy their own stacks, by a CPU timer. In wall mode the ticker
 * copies those of sleeping threads, which it never wakes. It unwinds both kinds. */
#ifndef SL_ADAPTERS_MONO_SAMPLER_H
#define SL_ADAPTERS_MONO_SAMPLER_H

#include "adapters/mono/mutators.h"

/* Where it can't sample, it says why and the recording goes on. */
void sl_mono_sampler_start(void);

/* On the thread itself. The second returns whether a tick has yet to see the thread's end. */
void sl_mono_sampler_add_thread(sl_mutator *own);
bool sl_mono_sampler_remove_thread(sl_mutator *own);

/* These are for one thread at a time. */
void sl_mono_sampler_tick(sl_unwinder *unwinder, uint64_t now_ns);
void sl_mono_sampler_stop(sl_unwinder *unwinder);

#endif
