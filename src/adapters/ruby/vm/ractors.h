/* What Ractors do to allocation hooks, which differs with every version:
 *
 *   3.1, 3.2   A hook crashes Ruby once a second Ractor runs, so the recording ends before that.
 *   3.3, 3.4   Hooks fire only in the main Ractor, and stop when another one is collected.
 *   3.4        With any allocation hook on, another Ractor's GC can free a new object.
 *              So a recording of objects ends as on 3.2, and one without them goes on.
 *   4.0        Hooks fire in every Ractor, from one list that must not change while they run. */
#ifndef SL_RUBY_VM_RACTORS_H
#define SL_RUBY_VM_RACTORS_H

#include <stdbool.h>

#include "adapters/ruby/vm/ruby_api.h"

#if RUBY_API_VERSION_CODE < 30300
#define SL_RACTOR_CRASH "before 3.3, Ruby crashes if a Ractor runs while allocations are traced"
#else
#define SL_RACTOR_CRASH "Ruby 3.4 can crash if a Ractor runs while allocations are traced"
#endif
#define SL_RACTOR_SAMPLING "a thread's stack can't be read safely while Ractors run"

enum {
    SL_RACTORS_CRASH_HOOKS = RUBY_API_VERSION_CODE < 30300,
    SL_RACTORS_CRASH_ALLOCATION_HOOK = SL_RACTORS_CRASH_HOOKS || RUBY_API_VERSION_CODE == 30400,
    SL_RACTORS_RUN_IN_SWEEPS = RUBY_API_VERSION_CODE < 40000,
    SL_RACTORS_STOP_HOOKS = RUBY_API_VERSION_CODE < 40000,
    SL_RACTORS_SHARE_HOOKS = RUBY_API_VERSION_CODE >= 40000,
};

/* Runs the self-test, and notes the caller's Ractor as the main one. Call it when the extension
 * loads. Returns false if the caller is known to be in another. */
bool sl_ractors_prepare(void);

/* Whether the calling thread is in the main Ractor. It works in any hook. */
bool sl_ractors_in_main(void);

/* Whether another Ractor exists now. It calls no method, but may walk the heap: not in a hook. */
bool sl_ractors_others_running(void);

/* Whether there is known to be no other Ractor. It works in any hook. */
bool sl_ractors_surely_alone(void);

/* Whether the process may ever have made another Ractor. */
bool sl_ractors_may_have_run(void);

/* Rules out most objects for `sl_is_ractor`, with no call. */
static inline bool sl_may_be_ractor(VALUE object)
{
    return RB_BUILTIN_TYPE(object) == T_DATA && RBASIC_CLASS(object) &&
           RBASIC_CLASS(object) != rb_cProc;
}

/* Whether an object is a Ractor. Ractor.new makes it before it starts the thread, so an allocation
 * hook sees it in time. */
static inline bool sl_is_ractor(VALUE object)
{
    return sl_may_be_ractor(object) &&
           rb_class_inherited_p(RBASIC_CLASS(object), rb_cRactor) == Qtrue;
}

#endif
