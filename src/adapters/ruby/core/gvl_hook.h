/* Adds and removes hooks on the GVL's events, which Ruby has from 3.2. Such a hook may run without
 * the GVL, on another thread than its subject, and with the scheduler's lock held. */
#ifndef SL_RUBY_CORE_GVL_HOOK_H
#define SL_RUBY_CORE_GVL_HOOK_H

#include <stdbool.h>
#include <sys/types.h>

#include "adapters/ruby/vm/ruby_api.h"

#if RUBY_API_VERSION_CODE >= 30200

/* One hook. It must be static, and its owner sets the first two members. */
typedef struct {
    rb_internal_thread_event_callback run;
    rb_event_flag_t events;
    rb_internal_thread_event_hook_t *handle;
    pid_t process;
} sl_gvl_hook;

/* Puts the hook on or takes it off, outside any hook. One that a forked child inherited stays. */
void sl_gvl_hook_switch(sl_gvl_hook *hook, bool is_wanted);

#endif

#endif
