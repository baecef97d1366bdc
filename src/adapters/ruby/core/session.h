/* The process's one recording: its start and stop, and what fork does to it.
 *
 * Hooks and jobs work between `sl_session_enter` and `sl_session_leave`. The GVL keeps them apart
 * until there are Ractors; from then on a lock does. Ruby holds its VM lock around hooks, so code
 * outside a hook must take no VM lock while it is within the session. */
#ifndef SL_RUBY_CORE_SESSION_H
#define SL_RUBY_CORE_SESSION_H

#include "adapters/ruby/vm/ruby_api.h"
#include "config/settings.h"

typedef struct {
    sl_recorder *recorder; /* NULL unless something is being recorded */
    bool has_ractors;      /* other Ractors have been seen */
    bool is_parallel;      /* there may be some, so the lock is in use */
    bool is_busy;          /* sizing objects, which runs other extensions' code */
    bool was_forked;       /* the recorder is the parent's */
    bool is_started;       /* from start to stop, even if recording failed */
    sl_settings settings;
    char path[PATH_MAX]; /* of the last file that was opened */
} sl_session_state;

extern sl_session_state sl_session;

/* Makes the calls into Ruby that a start needs, any of which can raise or switch threads. */
void sl_session_prepare(void);

/* Directly after that, with the settings in `sl_session`. It neither raises nor switches. */
void sl_session_start(void);

bool sl_session_is_recording(void);

static inline bool sl_session_counts_objects(void)
{
    return sl_session.settings.alloc != SL_ALLOC_OFF;
}

/* Says which Ruby and which program a recording is of. */
void sl_session_describe(sl_recorder *recorder);

/* As `sl_snapshots_take`, into the recording. */
bool sl_session_snapshot(VALUE prepared, bool with_strings);

void sl_session_settle(void); /* the last full collection, the survivors' sizes and any snapshot */
void sl_session_stop(void);

void sl_session_close_if_failed(void);
void sl_session_fail_for_memory(void);

bool sl_session_enter_carefully(void);
void sl_session_unlock(void);

/* Returns false if there is nothing to record to. That includes a recorder that has failed, whose
 * weak tables are no longer swept and must not be read. A forked child starts its own file here. */
static inline bool sl_session_enter(void)
{
    if (SL_UNLIKELY(sl_session.is_parallel | sl_session.is_busy | sl_session.was_forked))
        return sl_session_enter_carefully();
    return sl_session.recorder && !sl_recorder_has_failed(sl_session.recorder);
}

/* For the collector's visits, which can't be put off while the session is busy. */
bool sl_session_enter_to_visit(void);

static inline void sl_session_leave(void)
{
    if (SL_UNLIKELY(sl_session.is_parallel))
        sl_session_unlock();
}

#endif
