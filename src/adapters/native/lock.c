#include "adapters/native/lock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    STACK_NEEDED = 1536,
};

/* No fork handler takes it: glibc takes its own locks after those handlers, and a thread that holds
 * one of them may be in `free`, waiting for this one. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pthread_t holder;
static _Atomic pthread_t freezer;
static pid_t process;

void sl_malloc_note_freezing(bool freezes)
{
    freezer = freezes ? pthread_self() : (pthread_t)0;
}

bool sl_malloc_has_frozen_others(void)
{
    return pthread_equal(freezer, pthread_self());
}

/* A runtime may turn a stack overflow into an exception, which must not leave the lock held. */
__attribute__((noinline)) static char touch_stack(void)
{
    volatile char room[STACK_NEEDED];
    room[0] = 0;
    return room[0];
}

bool sl_malloc_lock(void)
{
    touch_stack();
    if (pthread_mutex_trylock(&lock) != 0) {
        if (pthread_equal(holder, pthread_self()) || sl_malloc_has_frozen_others() ||
            getpid() != process)
            return false;
        pthread_mutex_lock(&lock);
    }
    atomic_store_explicit(&holder, pthread_self(), memory_order_relaxed);
    return true;
}

void sl_malloc_unlock(void)
{
    atomic_store_explicit(&holder, (pthread_t)0, memory_order_relaxed);
    pthread_mutex_unlock(&lock);
}

bool sl_malloc_lock_renew(void)
{
    process = getpid();
    bool was_free = pthread_mutex_trylock(&lock) == 0;
    if (was_free)
        pthread_mutex_unlock(&lock);
    else
        pthread_mutex_init(&lock, NULL);
    holder = (pthread_t)0;
    return was_free;
}
