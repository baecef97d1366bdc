#include "adapters/ruby/objects/missed_events.h"

#include <inttypes.h>
#include <stdio.h>

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/objects/allocations.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/ractors.h"

enum {
    /* More than Ruby needs to shut down, unless it prints an error. */
    SHUTDOWN_OBJECTS = 1000,
};

static struct {
    uint64_t unseen_at_start;
    uint64_t unseen_before_compaction;
    uint64_t reported_objects;
    uint64_t hidden_collections;
    uint64_t reported_collections;
    size_t last_hidden_collection;
    bool has_met_deep_stack;
    bool is_exiting;
    bool is_finalizing;
} gaps, no_gaps;

/* Light mode misses objects on purpose, and scales its estimates to their true number. */
static bool should_see_all(void)
{
    return sl_session_counts_objects() && sl_session.settings.alloc != SL_ALLOC_LIGHT;
}

static uint64_t unseen(void)
{
    return should_see_all() ? sl_heap_total_allocated() - sl_allocations_seen() : 0;
}

void sl_gaps_start(void)
{
    gaps = no_gaps;
    gaps.unseen_at_start = gaps.unseen_before_compaction = unseen();
}

/* Ractors add to GC.stat in batches, so it can be behind the hook for a while. */
static uint64_t missed_objects(void)
{
    int64_t missed = (int64_t)(unseen() - gaps.unseen_at_start);
    return missed > 0 ? (uint64_t)missed : 0;
}

static const char *cause(void)
{
    if (sl_session.has_ractors && !(SL_RACTORS_SHARE_HOOKS && gaps.has_met_deep_stack))
        return "of Ractors";
    if (gaps.has_met_deep_stack)
        return "the machine stack was nearly full";
    if (!sl_session_counts_objects())
        return "of Ractors or another tracer";
    return gaps.is_finalizing ? "they came after the at_exit handlers" : "of another tracer";
}

static void report(const char *things, uint64_t count, uint64_t *reported, const char *effect)
{
    if (count == *reported)
        return;
    *reported = count;
    char text[256] = "";
    if (count)
        snprintf(text, sizeof text, "missed %" PRIu64 " of the %s, because %s%s", count, things,
                 cause(), effect);
    sl_recorder_warn(sl_session.recorder, things, text);
}

void sl_gaps_report(void)
{
    if (gaps.is_finalizing)
        return;
    report("objects", missed_objects(), &gaps.reported_objects, "");
    report("GCs", gaps.hidden_collections, &gaps.reported_collections,
           sl_session_counts_objects()
               ? "; objects were kept through them, so lifetimes are approximate"
               : "");
}

void sl_gaps_report_outside_hook(void)
{
    if (!gaps.is_exiting)
        sl_gaps_report();
}

void sl_gaps_note_hidden_collection(void)
{
    gaps.hidden_collections += gaps.last_hidden_collection != rb_gc_count();
    gaps.last_hidden_collection = rb_gc_count();
}

void sl_gaps_note_deep_stack(void)
{
    gaps.has_met_deep_stack = true;
}

void sl_gaps_before_compaction(void)
{
    gaps.unseen_before_compaction = unseen();
}

void sl_gaps_after_compaction(void)
{
    gaps.unseen_at_start += unseen() - gaps.unseen_before_compaction;
}

void sl_gaps_note_exit(void)
{
    gaps.is_exiting = true;
}

void sl_gaps_report_last(void)
{
    gaps.is_finalizing = true;
    if (missed_objects() >= gaps.reported_objects + SHUTDOWN_OBJECTS ||
        (sl_session.has_ractors && SL_RACTORS_STOP_HOOKS))
        report("objects", missed_objects(), &gaps.reported_objects, "");
}
