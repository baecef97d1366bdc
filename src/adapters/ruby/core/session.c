#include "adapters/ruby/core/session.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

sl_session_state sl_session;
_Atomic sl_thread_state sl_gvl_activity;

static pthread_mutex_t lock;

void sl_session_create_lock(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

void sl_session_lock(void)
{
    if (sl_session.is_parallel)
        pthread_mutex_lock(&lock);
}

void sl_session_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

bool sl_session_enter_to_visit(void)
{
    sl_session_lock();
    if (sl_session.was_forked && !sl_session.is_busy)
        sl_session.reopen();
    if (sl_session.recorder && !sl_recorder_has_failed(sl_session.recorder))
        return true;
    sl_session_leave();
    return false;
}

bool sl_session_enter_carefully(void)
{
    if (!sl_session_enter_to_visit())
        return false;
    if (!sl_session.is_busy)
        return true;
    sl_session_leave();
    return false;
}

bool sl_session_is_recording(void)
{
    bool is_recording = sl_session_enter_to_visit();
    if (is_recording)
        sl_session_leave();
    return is_recording;
}

void sl_session_fail_for_memory(void)
{
    sl_recorder_fail(sl_session.recorder, strerror(ENOMEM));
}
