#include "adapters/ruby/objects/light.h"

#include <pthread.h>
#include <unistd.h>

#include "adapters/ruby/core/hooking.h"
#include "adapters/ruby/core/own_objects.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/objects/allocations.h"
#include "adapters/ruby/objects/object_sizer.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/threads.h"
#include "base/os.h"

/* One cycle is watched in each block of `odds` cycles. A short run has few, so the odds start at 1,
 * and double after each few blocks. */
enum {
    FIRST_BLOCKS = 8,
    BLOCKS_AT_EACH_ODDS = 6,
    ODDS_MAX = 32,
};

static bool is_on;
static bool sees_ractors;
static struct {
    uint32_t odds;
    uint32_t blocks_left;
    uint32_t place; /* in the block */
    uint32_t chosen_place;
} plan;
static sl_watch_span span;
static size_t collections_at_start;

/* ---- Ractors ---- */

#if RUBY_API_VERSION_CODE >= 30300

static rb_internal_thread_event_hook_t *thread_hook;
static pid_t thread_hook_process;

/* The allocation hook would have seen it made. Its first thread is announced before it runs. */
static void watch_for_ractor(rb_event_flag_t kind, const rb_internal_thread_event_data_t *data,
                             void *unused)
{
    (void)kind, (void)unused;
    if (is_on && !sl_vm_thread_is_in_main_ractor(data->thread))
        sl_hooking_meet_ractor();
}

static bool add_thread_hook(void)
{
    if (!thread_hook && !sl_session.has_ractors && sl_vm_threads_prepare()) {
        thread_hook = rb_internal_thread_add_event_hook(watch_for_ractor,
                                                        RUBY_INTERNAL_THREAD_EVENT_STARTED, NULL);
        thread_hook_process = getpid();
    }
    return thread_hook != NULL;
}

/* In a child, the lock on Ruby's list of these hooks can be held by a thread that is gone. */
static void remove_thread_hook(void)
{
    if (!thread_hook || thread_hook_process != getpid())
        return;
    rb_internal_thread_remove_event_hook(thread_hook);
    thread_hook = NULL;
}

#else

static bool add_thread_hook(void)
{
    return false;
}

static void remove_thread_hook(void)
{
}

#endif

/* ---- Cycles ---- */

/* With the hook off, a child would not start its own file until its first GC. */
static void note_fork(void)
{
    if (is_on)
        sl_upkeep_request();
}

void sl_light_prepare(void)
{
    static bool watches_forks;
    is_on = sl_session.settings.alloc == SL_ALLOC_LIGHT;
    span.is_watched = true;
    if (!is_on)
        return;
    if (!watches_forks)
        pthread_atfork(NULL, NULL, note_fork);
    watches_forks = true;
    sees_ractors = add_thread_hook();
}

void sl_light_release(void)
{
    is_on = false;
    remove_thread_hook();
}

bool sl_light_is_resting(void)
{
    return is_on && !span.is_watched && sees_ractors && !sl_session.has_ractors;
}

static void begin_span(bool is_watched)
{
    span = (sl_watch_span){plan.odds, is_watched, sl_objects_allocated_by_program(),
                           sl_allocations_counted()};
    collections_at_start = rb_gc_count();
    sl_allocations_set_odds(is_watched ? plan.odds : 0);
}

static void end_span(void)
{
    span.objects = sl_objects_allocated_by_program() - span.objects;
    span.counted = sl_allocations_counted() - span.counted;
    sl_recorder_note_watch(sl_session.recorder, &span);
}

void sl_light_start(void)
{
    if (!is_on)
        return;
    plan.odds = 1;
    plan.blocks_left = FIRST_BLOCKS;
    plan.place = plan.chosen_place = 0;
    begin_span(true);
    sl_upkeep_request();
}

static void begin_block(void)
{
    if (plan.odds < ODDS_MAX && --plan.blocks_left == 0) {
        plan.odds *= 2;
        plan.blocks_left = BLOCKS_AT_EACH_ODDS;
    }
    plan.place = 0;
    plan.chosen_place = (uint32_t)(sl_os_random() % plan.odds);
}

void sl_light_turn(void)
{
    if (!is_on || rb_gc_count() == collections_at_start || !sl_ractors_in_main())
        return;
    end_span();
    if (++plan.place == plan.odds)
        begin_block();
    begin_span(plan.place == plan.chosen_place);
    if (sl_session.has_ractors && SL_RACTORS_STOP_HOOKS && span.is_watched)
        sl_recorder_warn(
            sl_session.recorder, "light",
            "other Ractors' objects can't be seen, and are charged to the main one's code");
}

void sl_light_stop(void)
{
    if (is_on)
        end_span();
}
