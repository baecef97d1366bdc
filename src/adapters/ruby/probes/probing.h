/* Keeps hooks on Ruby for just those probes that a tracer is listening to, and none while there is
 * no tracer. Call these in the main Ractor, outside any hook. */
#ifndef SL_RUBY_PROBES_PROBING_H
#define SL_RUBY_PROBES_PROBING_H

/* Before any other. It can raise. */
void sl_probing_prepare(void);

/* For the time of a recording. */
void sl_probing_start(void);
void sl_probing_stop_unless_kept(void);

/* Starts it for the rest of the process's life. */
void sl_probing_keep(void);

/* Before the VM goes. */
void sl_probing_stop(void);

#endif
