/* `slotlight ctl` for Ruby: a request is served by a postponed job, in the main Ractor. */
#ifndef SL_RUBY_API_CONTROL_H
#define SL_RUBY_API_CONTROL_H

#include "config/settings.h"

/* What requests can do. Each can raise, and says on stderr why it returns false. */
typedef struct {
    bool (*start)(sl_settings *settings);
    bool (*stop)(sl_settings *unused);
    /* Writes into the recording if there is one, unless `has_output`, and leaves the file's name in
     * `output`. */
    bool (*snapshot)(sl_settings *settings);
} sl_ruby_actions;

/* Starts to listen, with actions that must be static. It can raise and switch threads. */
void sl_ruby_control_start(const sl_ruby_actions *actions);

/* Closes the socket and ends the threads, until the next start. */
void sl_ruby_control_switch_off(void);

/* Keeps control's threads away from the VM for good. Call it before the VM ends. */
void sl_ruby_control_stop(void);

/* Keep control's threads away from the VM's locks during a fork. For the fork handlers: before it,
 * in the parent, and in the child. */
void sl_ruby_control_lock(void);
void sl_ruby_control_unlock(void);
void sl_ruby_control_after_fork(void);

#endif
