#include "adapters/ruby/objects/object_sizer.h"

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/objects/shared_buffers.h"
#include "adapters/ruby/vm/heap.h"
#include "base/os.h"

enum {
    EAGER_OBJECTS = 16,
    /* A little under the time between two checkpoints, so that each one's request is due. */
    ROUND_PERIOD_NS = 90000000,
    /* Sizing old survivors again gets a hundredth of the time, in pauses no longer than this. */
    ROUND_TIME_SHARE = 100,
    /* Collections that come sooner than a round mean a small heap, which needs less. */
    EARLY_ROUND_TIME_SHARE = 400,
    ROUND_MAX_NS = 5000000,
};

int sl_sizer_eager_objects;

static bool has_new_survivors;
static bool has_big_newborns;
static bool has_warned_of_ractors;
static uint64_t last_round_ns;

static void warn_of_ractors(bool is_alone)
{
    sl_recorder_warn(sl_session.recorder, "ractor sizes",
                     is_alone ? ""
                              : "while Ractors ran, live objects other than strings and arrays "
                                "could not be sized, so their bytes are too low");
}

void sl_sizer_open(void)
{
    sl_sizer_eager_objects = 0;
    has_new_survivors = has_big_newborns = has_warned_of_ractors = false;
    last_round_ns = sl_os_monotonic_ns();
}

void sl_sizer_be_eager(void)
{
    sl_sizer_eager_objects = EAGER_OBJECTS;
    has_big_newborns = true;
}

void sl_sizer_after_collection(void)
{
    has_new_survivors = true;
    sl_job_request(SL_JOB_RECORDING);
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

void sl_sizer_measure_all(bool is_alone)
{
    sl_shared_buffers_catch_up(true);
    sl_session.is_busy = true;
    sl_recorder_measure_survivors(sl_session.recorder, choose_measurer(is_alone), UINT64_MAX);
    sl_session.is_busy = false;
}

bool sl_sizer_measure_what_is_due(void)
{
    sl_measurer *measure = choose_measurer(!sl_session.has_ractors);
    uint64_t now_ns = sl_os_monotonic_ns();
    bool is_overdue = now_ns - last_round_ns >= ROUND_PERIOD_NS;
    uint64_t share = is_overdue ? ROUND_TIME_SHARE : EARLY_ROUND_TIME_SHARE;
    uint64_t budget_ns = sl_lesser_of((now_ns - last_round_ns) / share, ROUND_MAX_NS);
    bool sizes_survivors = has_new_survivors || is_overdue;
    if (has_big_newborns || sizes_survivors)
        sl_shared_buffers_catch_up(sizes_survivors);
    sl_session.is_busy = true;
    if (is_overdue) {
        budget_ns /= 2;
        sl_recorder_remeasure_newborns(sl_session.recorder, measure, budget_ns);
    }
    if (has_big_newborns || is_overdue)
        sl_recorder_measure_newborns(sl_session.recorder, measure);
    if (sizes_survivors) {
        sl_recorder_measure_survivors(sl_session.recorder, measure, budget_ns);
        last_round_ns = now_ns;
    }
    sl_session.is_busy = false;
    has_big_newborns = sl_sizer_eager_objects > 0;
    has_new_survivors = false;
    return sizes_survivors;
}
