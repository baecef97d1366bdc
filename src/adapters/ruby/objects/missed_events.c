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
} missed, none_missed;

/* Light mode misses objects on purpose, and scales its estimates to their true number. */
static bool should_see_all(void)
{
    return sl_session_counts_objects() && sl_session.settings.alloc != SL_ALLOC_LIGHT;
}

static uint64_t unseen(void)
{
    return should_see_all() ? sl_heap_total_allocated() - sl_allocations_seen() : 0;
}

void sl_missed_open(void)
{
    missed = none_missed;
    missed.unseen_at_start = missed.unseen_before_compaction = unseen();
}

/* Ractors add to GC.stat in batches, so it can be behind the hook for a while. */
static uint64_t missed_objects(void)
{
    int64_t count = (int64_t)(unseen() - missed.unseen_at_start);
    return count > 0 ? (uint64_t)count : 0;
}

static const char *cause(void)
{
    if (sl_session.has_ractors && !(SL_RACTORS_SHARE_HOOKS && missed.has_met_deep_stack))
        return "of Ractors";
    if (missed.has_met_deep_stack)
        return "the machine stack was nearly full";
    if (!sl_session_counts_objects())
        return "of Ractors or another tracer";
    return missed.is_finalizing ? "they came after the at_exit handlers" : "of another tracer";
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

void sl_missed_report(void)
{
    if (missed.is_finalizing)
        return;
    report("objects", missed_objects(), &missed.reported_objects, "");
    report("GCs", missed.hidden_collections, &missed.reported_collections,
           sl_session_counts_objects()
               ? "; objects were kept through them, so lifetimes are approximate"
               : "");
}

void sl_missed_report_outside_hook(void)
{
    if (!missed.is_exiting)
        sl_missed_report();
}

void sl_missed_note_hidden_collection(void)
{
    missed.hidden_collections += missed.last_hidden_collection != rb_gc_count();
    missed.last_hidden_collection = rb_gc_count();
}

void sl_missed_note_deep_stack(void)
{
    missed.has_met_deep_stack = true;
}

void sl_missed_before_compaction(void)
{
    missed.unseen_before_compaction = unseen();
}

void sl_missed_after_compaction(void)
{
    missed.unseen_at_start += unseen() - missed.unseen_before_compaction;
}

void sl_missed_note_exit(void)
{
    missed.is_exiting = true;
}

void sl_missed_report_last(void)
{
    missed.is_finalizing = true;
    if (missed_objects() >= missed.reported_objects + SHUTDOWN_OBJECTS ||
        (sl_session.has_ractors && SL_RACTORS_STOP_HOOKS))
        report("objects", missed_objects(), &missed.reported_objects, "");
}
