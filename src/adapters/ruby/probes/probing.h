/* Subscribes to Ruby's events for just those probes that a tracer is listening to, and to none
 * while there is no tracer. Call these in the main Ractor, outside any hook. */
#ifndef SL_RUBY_PROBES_PROBING_H
#define SL_RUBY_PROBES_PROBING_H

/* Turn the probes on and off with a recording. Those that are kept stay on. */
void sl_probing_attach(void);
void sl_probing_detach(void);

/* Turns the probes on for the rest of the process's life. */
void sl_probing_keep(void);

/* Turns them off, even if they are kept. Call it before the VM ends. */
void sl_probing_stop(void);

/* Has a forked child look for tracers too. For the fork handler. */
void sl_probing_after_fork(void);

#endif
