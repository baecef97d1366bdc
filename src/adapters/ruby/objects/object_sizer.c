#include "adapters/ruby/objects/object_sizer.h"

#include <errno.h>
#include <stdatomic.h>

#include "adapters/ruby/core/activity.h"
#include "adapters/ruby/core/hooking.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/objects/light.h"
#include "adapters/ruby/objects/missed_events.h"
#include "adapters/ruby/objects/shared_buffers.h"
#include "adapters/ruby/vm/heap.h"
#include "base/os.h"

enum {
    ALERT_ALLOCATIONS = 16,
    ROUND_PERIOD_NS = 100000000,
    /* Sizing old survivors again gets a hundredth of the time, in pauses no longer than this. */
    ROUND_TIME_SHARE = 100,
    ROUND_MAX_NS = 5000000,
};

int sl_upkeep_alertness;

static bool has_new_survivors;
static bool has_big_newborns;
static bool has_warned_of_ractors;
static atomic_bool is_tending;
static uint64_t last_round_ns;

static void warn_of_ractors(bool is_alone)
{
    sl_recorder_warn(sl_session.recorder, "ractor sizes",
                     is_alone ? ""
                              : "while Ractors ran, live objects other than strings and arrays "
                                "could not be sized, so their bytes are too low");
}

void sl_upkeep_start(void)
{
    sl_upkeep_alertness = 0;
    has_new_survivors = has_big_newborns = has_warned_of_ractors = false;
    last_round_ns = sl_os_monotonic_ns();
}

void sl_upkeep_be_alert(void)
{
    sl_upkeep_alertness = ALERT_ALLOCATIONS;
    has_big_newborns = true;
}

void sl_upkeep_after_collection(void)
{
    has_new_survivors = true;
    sl_upkeep_request();
}

static uint64_t measure_any(uintptr_t object)
{
    return sl_heap_size(object);
}

/* Another Ractor may be changing the object. These sizes follow no pointer and take no lock. */
static uint64_t measure_if_flat(uintptr_t object)
{
    bool is_flat =
        RB_TYPE_P(object, T_ARRAY) ||
        (RB_TYPE_P(object, T_STRING) && RB_ENCODING_GET_INLINED(object) <= rb_usascii_encindex());
#if RUBY_API_VERSION_CODE < 40000
    is_flat = is_flat && !RB_FL_TEST_RAW(object, RUBY_FL_EXIVAR);
#endif
    return is_flat ? sl_heap_size(object) : 0;
}

static sl_measurer *choose_measurer(bool is_alone)
{
    if (has_warned_of_ractors == is_alone)
        warn_of_ractors(is_alone);
    has_warned_of_ractors = !is_alone;
    return is_alone ? measure_any : measure_if_flat;
}

void sl_upkeep_measure_all(bool is_alone)
{
    sl_shared_buffers_catch_up(true);
    sl_session.is_busy = true;
    sl_recorder_measure_survivors(sl_session.recorder, choose_measurer(is_alone), UINT64_MAX);
    sl_session.is_busy = false;
}

static void measure_what_is_due(void)
{
    sl_measurer *measure = choose_measurer(!sl_session.has_ractors);
    uint64_t now_ns = sl_os_monotonic_ns();
    uint64_t budget_ns = (now_ns - last_round_ns) / ROUND_TIME_SHARE;
    bool is_overdue = now_ns - last_round_ns >= ROUND_PERIOD_NS;
    if (has_big_newborns || has_new_survivors || is_overdue)
        sl_shared_buffers_catch_up(has_new_survivors || is_overdue);
    sl_session.is_busy = true;
    if (has_big_newborns || is_overdue)
        sl_recorder_measure_newborns(sl_session.recorder, measure);
    if (has_new_survivors || is_overdue) {
        sl_recorder_measure_survivors(sl_session.recorder, measure,
                                      budget_ns < ROUND_MAX_NS ? budget_ns : ROUND_MAX_NS);
        sl_gaps_report_outside_hook();
        last_round_ns = now_ns;
    }
    sl_session.is_busy = false;
    has_big_newborns = sl_upkeep_alertness > 0;
    has_new_survivors = false;
}

static void run(void *unused)
{
    (void)unused;
    int saved_errno = errno;
    sl_thread_state activity = sl_activity_switch(SL_STATE_PROFILER);
    /* Tending mallocs, and under GC.stress each of its collections would ask for this job again. */
    is_tending = true;
    sl_hooking_tend();
    is_tending = false;
    if (!sl_hooking_has_stepped_aside() && sl_session_enter()) {
        measure_what_is_due();
        sl_light_turn();
        sl_session_leave();
    }
    is_tending = true;
    sl_hooking_follow_light();
    is_tending = false;
    sl_activity_switch(activity);
    errno = saved_errno;
}

#if RUBY_API_VERSION_CODE >= 30300

static rb_postponed_job_handle_t job;

bool sl_upkeep_prepare(void)
{
    job = rb_postponed_job_preregister(0, run, NULL);
    return job != POSTPONED_JOB_HANDLE_INVALID;
}

void sl_upkeep_request(void)
{
    if (!is_tending)
        rb_postponed_job_trigger(job);
}

#else

bool sl_upkeep_prepare(void)
{
    return true;
}

void sl_upkeep_request(void)
{
    if (!is_tending)
        rb_postponed_job_register_one(0, run, NULL);
}

#endif
