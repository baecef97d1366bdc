#include "adapters/ruby/objects/light.h"

#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/objects/allocations.h"
#include "adapters/ruby/vm/own_objects.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/os.h"

/* One cycle is watched in each block of `odds` cycles. A short run has few, so the odds start at 1,
 * and double after each few blocks. */
enum {
    FIRST_BLOCKS = 8,
    BLOCKS_AT_EACH_ODDS = 6,
    ODDS_MAX = 32,
};

static bool is_on;
static struct {
    uint32_t odds;
    uint32_t blocks_left;
    uint32_t place; /* in the block */
    uint32_t chosen_place;
} plan;
static sl_watch_span span;
static size_t collections_at_start;

void sl_light_attach(void)
{
    is_on = sl_session.settings.alloc == SL_ALLOC_LIGHT;
    span.is_watched = true;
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
    plan.odds = 1;
    plan.blocks_left = FIRST_BLOCKS;
    plan.place = plan.chosen_place = 0;
    begin_span(true);
    sl_job_request(SL_JOB_RECORDING);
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

bool sl_light_turn(void)
{
    if (!is_on || rb_gc_count() == collections_at_start || !sl_ractors_in_main())
        return false;
    end_span();
    if (++plan.place == plan.odds)
        begin_block();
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
