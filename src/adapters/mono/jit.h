/* Records the time that the JIT spends on each method. Start it as Mono loads the module. */
#ifndef SL_ADAPTERS_MONO_JIT_H
#define SL_ADAPTERS_MONO_JIT_H

#include <stdbool.h>

void sl_mono_jit_start(void);
void sl_mono_jit_stop(void);

/* Whether a thread that began before the stop is still writing a compilation. */
bool sl_mono_jit_is_writing(void);

#endif
