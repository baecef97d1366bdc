/* `slotlight ctl` for Mono. The dispatcher serves each request itself, as a thread that no GC
 * stops. */
#ifndef SL_ADAPTERS_MONO_CONTROL_H
#define SL_ADAPTERS_MONO_CONTROL_H

/* Starts listening, if the settings allow it. Call it once Mono is up. */
void sl_mono_control_start(void);

/* Waits for a request that is being served, and lets no other begin. For any thread. */
void sl_mono_control_stop(void);

#endif
