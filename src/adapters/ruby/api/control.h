/* `slotlight ctl` for Ruby: a request is served by a postponed job, in the main Ractor. */
#ifndef SL_RUBY_API_CONTROL_H
#define SL_RUBY_API_CONTROL_H

/* When the extension loads, or the program asks for it. It can raise and switch threads. */
void sl_ruby_control_start(void);

/* Closes the socket and ends the threads, until the next start. */
void sl_ruby_control_switch_off(void);

/* Before the VM ends. */
void sl_ruby_control_stop(void);

#endif
