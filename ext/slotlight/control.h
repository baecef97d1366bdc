/* `slotlight ctl` for Ruby: a request is served by a postponed job, in the main Ractor. */
#ifndef SL_RUBY_CONTROL_H
#define SL_RUBY_CONTROL_H

/* When the extension loads. It can raise and switch threads. */
void sl_ruby_control_start(void);

/* Before the VM ends. */
void sl_ruby_control_stop(void);

#endif
