#include "adapters/ruby/objects/light.h"

#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/objects/allocations.h"
#include "adapters/ruby/vm/own_objects.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/os.h"

/* One cycle is watched in each block of `odds` cycles. A short run has few, so the odds start at 1,
 * and double after each few blocks.
 *
 * A leak needs watched cycles all through it, and its growing heap makes cycles ever rarer. So a
 * block also ends when the old objects pass their highest number by a step. The next is no longer
 * than that took, and blocks stay short while another high is to be expected.
 *
 * A peak is built in a few cycles, before its objects are old. So when the survivors leap to a new
 * high, the next cycle is watched for certain. A cycle's odds rest only on the past, so estimates
 * stay unbiased. */
enum {
    FIRST_BLOCKS = 8,
    BLOCKS_AT_EACH_ODDS = 6,
    ODDS_MAX = 32,
    GROWING_ODDS_MAX = 8,
    GROWING_CYCLES_MAX = 4096,
    STEP_OBJECTS = 4000,
    STEP_SHARE = 64, /* of a heap that is too big for that */
    LEAP_OBJECTS = 20000,
    LEAP_SHARE = 16,
};

static bool is_on;
static struct {
    uint32_t odds;
    uint32_t usual_odds;
    uint32_t blocks_left; /* at those */
    uint32_t place;       /* in the block */
    uint32_t chosen_place;
    uint64_t next_high;
    uint64_t cycles_since_high;
    uint64_t growing_cycles; /* since the last high, by which the next is expected */
    uint64_t survivors;
    uint64_t most_survivors;
} plan;
static VALUE old_objects_key;
static VALUE survivors_key;
static sl_watch_span span;
static size_t collections_at_start;

void sl_light_attach(void)
{
    is_on = sl_session.settings.alloc == SL_ALLOC_LIGHT;
    span.is_watched = true;
    old_objects_key = ID2SYM(rb_intern("old_objects"));
    survivors_key = ID2SYM(rb_intern("heap_marked_slots"));
}

/* With the hook off, a child would not start its own file until its first GC. */
bool sl_light_is_unwatched(void)
{
    return is_on && !span.is_watched && !sl_session.has_ractors;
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

void sl_light_open(void)
{
    if (!is_on)
        return;
    plan.odds = plan.usual_odds = 1;
    plan.next_high = plan.cycles_since_high = plan.survivors = plan.most_survivors = 0;
    plan.blocks_left = FIRST_BLOCKS;
    plan.place = plan.chosen_place = 0;
    begin_span(true);
    sl_job_request(SL_JOB_RECORDING);
}

static void begin_block(uint64_t longest)
{
    if (plan.usual_odds < ODDS_MAX && --plan.blocks_left == 0) {
        plan.usual_odds *= 2;
        plan.blocks_left = BLOCKS_AT_EACH_ODDS;
    }
    for (plan.odds = plan.usual_odds; plan.odds > longest;)
        plan.odds /= 2;
    plan.place = 0;
    plan.chosen_place = (uint32_t)(sl_os_random() % plan.odds);
}

static bool has_leapt(void)
{
    uint64_t before = plan.survivors;
    plan.survivors = rb_gc_stat(survivors_key);
    bool is_high = plan.survivors > plan.most_survivors;
    plan.most_survivors = sl_greater_of(plan.most_survivors, plan.survivors);
    return is_high && plan.survivors > before + sl_greater_of(LEAP_OBJECTS, before / LEAP_SHARE);
}

static void plan_next_cycle(void)
{
    uint64_t old_objects = rb_gc_stat(old_objects_key);
    plan.cycles_since_high += plan.cycles_since_high < GROWING_CYCLES_MAX;
    bool is_leaping = has_leapt();
    if (old_objects >= plan.next_high) {
        begin_block(is_leaping ? 1 : sl_lesser_of(plan.cycles_since_high, GROWING_ODDS_MAX));
        plan.next_high = old_objects + sl_greater_of(STEP_OBJECTS, old_objects / STEP_SHARE);
        plan.growing_cycles = sl_lesser_of(2 * plan.cycles_since_high, GROWING_CYCLES_MAX);
        plan.cycles_since_high = 0;
    } else if (is_leaping) {
        begin_block(1);
    } else if (++plan.place == plan.odds) {
        bool is_growing = plan.cycles_since_high < plan.growing_cycles;
        begin_block(
            sl_lesser_of((uint64_t)plan.odds * 2, is_growing ? GROWING_ODDS_MAX : ODDS_MAX));
    }
}

bool sl_light_turn(void)
{
    if (!is_on || rb_gc_count() == collections_at_start || !sl_ractors_in_main())
        return false;
    end_span();
    plan_next_cycle();
    begin_span(plan.place == plan.chosen_place);
    if (sl_session.has_ractors && SL_RACTORS_STOP_HOOKS && span.is_watched)
        sl_recorder_warn(
            sl_session.recorder, "light",
            "other Ractors' objects can't be seen, and are charged to the main one's code");
    return true;
}

void sl_light_close(void)
{
    if (is_on)
        end_span();
}
