/* The state of the process's one recording, which the features share. `api/lifecycle.c` starts,
 * forks and stops it.
 *
 * Hooks and jobs work "within the session": between `sl_session_enter` and `sl_session_leave`. The
 * GVL keeps them apart until there are Ractors; from then on a lock does. Ruby holds its VM lock
 * around hooks, so code outside a hook must take no VM lock while it is within the session. */
#ifndef SL_RUBY_CORE_SESSION_H
#define SL_RUBY_CORE_SESSION_H

#include <stdatomic.h>

#include "adapters/ruby/vm/ruby_api.h"
#include "config/settings.h"

typedef struct {
    sl_recorder *recorder; /* NULL unless something is being recorded */
    bool has_ractors;      /* other Ractors have been seen */
    bool is_parallel;      /* there may be some, so the lock is in use */
    bool is_busy;          /* sizing objects, which runs other extensions' code */
    bool was_forked;       /* the recorder is the parent's */
    bool is_started;       /* from start to stop, even if recording failed */
    void (*reopen)(void);  /* gives a forked child a file of its own, and clears `was_forked` */
    sl_settings settings;
    char path[PATH_MAX]; /* of the last file that was opened */
} sl_session_state;

extern sl_session_state sl_session;

/* What the thread that holds the GVL is doing, for the time sampler to see. */
extern _Atomic sl_thread_state sl_gvl_activity;

/* Sets the activity, and returns what it was for the caller to put back. */
static inline sl_thread_state sl_gvl_activity_switch(sl_thread_state activity)
{
    sl_thread_state before = atomic_load_explicit(&sl_gvl_activity, memory_order_relaxed);
    atomic_store_explicit(&sl_gvl_activity, activity, memory_order_relaxed);
    return before;
}

static inline bool sl_session_counts_objects(void)
{
    return sl_session.settings.alloc != SL_ALLOC_OFF;
}

/* Makes the lock anew: when the extension loads, and in a forked child. */
void sl_session_create_lock(void);

/* Takes the lock if it is in use, whether or not there is a recorder. `sl_session_leave` ends it.
 */
void sl_session_lock(void);

/* The slow halves of `sl_session_enter` and `sl_session_leave`. */
bool sl_session_enter_carefully(void);
void sl_session_unlock(void);

/* Whether the caller is within the session as it is: there is a recorder that works, and no lock
 * to take or file to open. */
static inline bool sl_session_needs_no_entry(void)
{
    return !(sl_session.is_parallel | sl_session.is_busy | sl_session.was_forked) &&
           !sl_recorder_has_failed(sl_session.recorder);
}

/* Enters the session, or returns false if there is nothing to record to. That includes a recorder
 * that has failed, whose weak tables are no longer swept and must not be read. A forked child
 * starts its own file here. */
static inline bool sl_session_enter(void)
{
    return sl_session_needs_no_entry() || sl_session_enter_carefully();
}

/* Enters the session even while it is busy, for the collector's visits, which can't be put off. */
bool sl_session_enter_to_visit(void);

static inline void sl_session_leave(void)
{
    if (SL_UNLIKELY(sl_session.is_parallel))
        sl_session_unlock();
}

/* Whether there is a recorder that works. A forked child starts its own file here. */
bool sl_session_is_recording(void);

/* Ends the recording because memory ran out. Call it within the session. */
void sl_session_fail_for_memory(void);

#endif
