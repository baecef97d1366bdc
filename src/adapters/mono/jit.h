/* Records the time that the JIT spends on each method. Start it as Mono loads the module. */
#ifndef SL_ADAPTERS_MONO_JIT_H
#define SL_ADAPTERS_MONO_JIT_H

void sl_mono_jit_start(void);

#endif
