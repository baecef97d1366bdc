/* Samples time. Running threads copy their own stacks, by a CPU timer. In wall mode the ticker
 * copies those of sleeping threads, which it never wakes. It unwinds both kinds. */
#ifndef SL_ADAPTERS_MONO_SAMPLER_H
#define SL_ADAPTERS_MONO_SAMPLER_H

#include "adapters/mono/mutators.h"

/* Starts sampling, if the settings ask for it. If it can't, it warns and the recording goes on. */
void sl_mono_sampler_start(void);

/* Start and stop sampling the calling thread. Removal returns whether a tick must see its end. */
void sl_mono_sampler_add_thread(sl_mutator *own);
bool sl_mono_sampler_remove_thread(sl_mutator *own);

/* Take the samples that are due, and the last ones. Call them on the unwind thread. */
void sl_mono_sampler_tick(sl_unwinder *unwinder, uint64_t now_ns);
void sl_mono_sampler_stop(sl_unwinder *unwinder);

#endif
