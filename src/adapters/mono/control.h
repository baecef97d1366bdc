/* `slotlight ctl` for Mono. The dispatcher serves each request itself, as a thread of Mono's that
 * no GC stops. Threads and caches keep one recorder's ids, so a process records only once. */
#ifndef SL_ADAPTERS_MONO_CONTROL_H
#define SL_ADAPTERS_MONO_CONTROL_H

/* Once the runtime is up. */
void sl_mono_control_start(void);

/* Waits for a request that is being served, and lets no other begin. */
void sl_mono_control_stop(void);

#endif
