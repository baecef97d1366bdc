/* The adapter's one thread. It unwinds the stacks that were copied where Mono must not be called,
 * and ticks the time sampler. Mono knows it as a tool's, which no GC stops and no exit waits for.
 */
#ifndef SL_ADAPTERS_MONO_UNWIND_THREAD_H
#define SL_ADAPTERS_MONO_UNWIND_THREAD_H

/* Once the runtime is up. */
void sl_unwind_thread_start(void);

/* Waits for its last work. It need not be running. */
void sl_unwind_thread_stop(void);

/* On a thread of Mono's, before anything else here. */
void sl_unwind_thread_prepare(void);

/* Lets one of our own threads call Mono. No GC stops it. */
void sl_unwind_thread_attach(void);

#endif
