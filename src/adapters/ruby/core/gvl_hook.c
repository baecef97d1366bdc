#include "adapters/ruby/core/gvl_hook.h"

#include <unistd.h>

#if RUBY_API_VERSION_CODE >= 30200

/* In a child, the lock on Ruby's list of these hooks can be held by a thread that is gone. */
void sl_gvl_hook_switch(sl_gvl_hook *hook, bool is_wanted)
{
    if (is_wanted && !hook->handle) {
        hook->handle = rb_internal_thread_add_event_hook(hook->run, hook->events, NULL);
        hook->process = getpid();
    } else if (!is_wanted && hook->handle && hook->process == getpid()) {
        rb_internal_thread_remove_event_hook(hook->handle);
        hook->handle = NULL;
    }
}

#endif
