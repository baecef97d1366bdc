/* The thread that unwinds the stacks which were copied where Mono must not be called: time samples,
 * the triggers of GCs and the callers of malloc. It is the process's ticker. */
#ifndef SL_ADAPTERS_MONO_UNWIND_THREAD_H
#define SL_ADAPTERS_MONO_UNWIND_THREAD_H

/* Starts it, or warns. Call it once Mono is up. */
void sl_unwind_thread_start(void);

/* Waits for its last work, if it is running. For any other thread. */
void sl_unwind_thread_stop(void);

#endif
