/* Turns Mono's events into probes, beside a recording or with none. */
#ifndef SL_ADAPTERS_MONO_PROBES_H
#define SL_ADAPTERS_MONO_PROBES_H

/* Subscribes to the events, as Mono loads the module. Objects have probes only if Mono has agreed
 * to report them. */
void sl_mono_probes_start(void);

#endif
