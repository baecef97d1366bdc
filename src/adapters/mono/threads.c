#include "adapters/mono/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "adapters/mono/sampler.h"
#include "base/os.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for names */
static sl_vector ended_names;
static pthread_key_t end_key;
static atomic_uint last_number = 1;

/* Needs the lock. */
static void set_name(sl_mutator *mutator, const char *text)
{
    if (mutator->name)
        sl_name_change(sl_mono.recorder, mutator->name, sl_text_in_utf8(text));
    else
        mutator->name = sl_name_create(sl_mono.recorder, sl_text_in_utf8(text));
    char *kept = strdup(text);
    free(mutator->name_text);
    mutator->name_text = kept;
}

void sl_mono_threads_forget_names(void)
{
    pthread_mutex_lock(&lock);
    for (sl_mutator *mutator = sl_mutators_first(); mutator; mutator = mutator->next)
        mutator->name = 0;
    ended_names.count = 0;
    pthread_mutex_unlock(&lock);
}

void sl_mono_threads_name_all(void)
{
    pthread_mutex_lock(&lock);
    for (sl_mutator *mutator = sl_mutators_first(); mutator; mutator = mutator->next) {
        if (mutator->name_text && mutator->phase != SL_MUTATOR_FREE)
            set_name(mutator, mutator->name_text);
    }
    pthread_mutex_unlock(&lock);
}

sl_mutator *sl_mono_threads_adopt(void)
{
    sl_mutator *mutator = sl_mutators_take();
    if (!mutator || pthread_setspecific(end_key, mutator) != 0) {
        sl_mono_fail_for_memory();
        return NULL;
    }
    char name[32] = "main";
    mutator->pthread = pthread_self();
    mutator->native_id = sl_os_thread_id();
    if (mutator->native_id != (uint32_t)getpid())
        snprintf(name, sizeof name, "thread %u", ++last_number);
    pthread_mutex_lock(&lock);
    mutator->name = 0;
    set_name(mutator, name);
    pthread_mutex_unlock(&lock);
    sl_os_find_own_stack(&mutator->stack_low, &mutator->stack_high);
    sl_own_mutator = mutator;
    sl_mono_sampler_add_thread(mutator);
    mutator->phase = SL_MUTATOR_RUNNING;
    return mutator;
}

static void set_transitions(sl_mutator *mutator, const uintptr_t *transitions)
{
    pthread_mutex_lock(&mutator->lock);
    mutator->transitions = transitions;
    pthread_mutex_unlock(&mutator->lock);
    mutator->tlab = NULL;
}

static void end(void *own)
{
    sl_mutator *mutator = own;
    if (sl_mono.is_forked_child)
        return;
    set_transitions(mutator, NULL);
    pthread_mutex_lock(&lock);
    if (mutator->recording == sl_mono.recording && sl_mono_is_recording())
        sl_vector_push(&ended_names, &mutator->name);
    pthread_mutex_unlock(&lock);
    bool is_sampled = sl_mono_sampler_remove_thread(mutator);
    sl_own_mutator = NULL;
    mutator->phase = is_sampled ? SL_MUTATOR_ENDED : SL_MUTATOR_FREE;
}

void sl_mono_threads_retire_ended(void)
{
    pthread_mutex_lock(&lock);
    SL_FOR_EACH (const sl_name_id, name, &ended_names)
        sl_name_retire(sl_mono.recorder, *name);
    ended_names.count = 0;
    pthread_mutex_unlock(&lock);
}

/* ---- Mono's events ---- */

/* A thread of native code can be attached and detached many times. */
static void note_attachment(SL_UNUSED MonoProfiler *profiler, SL_UNUSED uintptr_t pthread)
{
    static atomic_flag has_looked = ATOMIC_FLAG_INIT;
    sl_mutator *mutator = sl_mono.is_forked_child ? NULL : sl_mono_threads_own();
    if (!atomic_flag_test_and_set(&has_looked) && sl_mono.settings.stacks != SL_STACKS_PUBLIC)
        sl_layout_find_transitions();
    if (mutator)
        set_transitions(mutator, sl_layout_transitions());
}

static void note_detachment(SL_UNUSED MonoProfiler *profiler, SL_UNUSED uintptr_t pthread)
{
    if (sl_own_mutator && !sl_mono.is_forked_child)
        set_transitions(sl_own_mutator, NULL);
}

/* "Main" is what Mono tells profilers, and no name that the program gave. */
static void note_name(SL_UNUSED MonoProfiler *profiler, uintptr_t pthread, const char *name)
{
    if (sl_mono.is_forked_child)
        return;
    pthread_mutex_lock(&lock);
    for (sl_mutator *mutator = sl_mutators_first(); mutator; mutator = mutator->next) {
        if (mutator->phase == SL_MUTATOR_RUNNING && (uintptr_t)mutator->pthread == pthread &&
            *name && (mutator->native_id != (uint32_t)getpid() || strcmp(name, "Main") != 0))
            set_name(mutator, name);
    }
    pthread_mutex_unlock(&lock);
}

void sl_mono_threads_start(void)
{
    ended_names = SL_VECTOR_OF(sl_name_id);
    if (pthread_key_create(&end_key, end) != 0)
        sl_mono_fail_for_memory();
    mono_profiler_set_thread_started_callback(sl_mono.profiler, note_attachment);
    mono_profiler_set_thread_stopping_callback(sl_mono.profiler, note_detachment);
    mono_profiler_set_thread_name_callback(sl_mono.profiler, note_name);
}
