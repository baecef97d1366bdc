#include "adapters/mono/gc_timeline.h"

#include "adapters/mono/saved_stacks.h"
#include "adapters/mono/stacks.h"
#include "adapters/mono/threads.h"

typedef enum {
    NURSERY_FULL,
    HEAP_GROWTH,
    REQUEST,
    CONTROL,
    HEAP_BYTES,
    MINOR_COUNT,
    MAJOR_COUNT,
    NAME_COUNT,
} known_name;

static sl_name_id names[NAME_COUNT];
static _Thread_local bool is_control_thread;
static sl_stack_queue triggers = {.bytes_max = 16 << 20}; /* a subject is a cycle */

/* Under the GC's lock. A concurrent collection is noted at its end, for the code at its start. */
static sl_saved_stack *concurrent_trigger;
static sl_mono_pause concurrent_start;

void sl_mono_timeline_start(void)
{
    static const char *const texts[NAME_COUNT] = {"nursery full",  "heap growth", "GC.Collect",
                                                  "slotlight ctl", "heap_bytes",  "minor_gc_count",
                                                  "major_gc_count"};
    /* What an earlier recording left has its ids. */
    sl_stack_queue_drain(&triggers, NULL, NULL);
    sl_stack_queue_discard(&triggers, concurrent_trigger);
    concurrent_trigger = NULL;
    concurrent_start = (sl_mono_pause){0};
    for (known_name name = 0; name < NAME_COUNT; name++)
        names[name] = sl_name_create(sl_mono.recorder, sl_text_in_utf8(texts[name]));
    sl_cycle_explain(sl_mono.recorder, texts[NURSERY_FULL], "MONO_GC_PARAMS=nursery-size");
}

void sl_mono_timeline_note_control_thread(void)
{
    is_control_thread = true;
}

/* ---- Triggers ---- */

static sl_saved_stack *copy_own_stack(void)
{
    sl_mutator *own = sl_mono_threads_own();
    sl_saved_stack *copy = own ? sl_stack_queue_save(&triggers, own) : NULL;
    if (own && !copy)
        SL_MONO_WARN_ONCE("triggers",
                          "some GCs came too fast, on too deep stacks, for their code to be noted");
    return copy;
}

static void blame(const sl_saved_stack *copy, sl_unwinder *unwinder)
{
    if (!sl_mono_stacks_are_readable())
        return;
    sl_stack_id stack = sl_unwinder_find(unwinder, copy->view);
    sl_cycle_blame(sl_mono.recorder, copy->subject, stack,
                   sl_unwinder_top(unwinder).is_request_for_gc ? names[REQUEST] : 0);
}

void sl_mono_timeline_unwind_triggers(sl_unwinder *unwinder)
{
    sl_stack_queue_drain(&triggers, unwinder, blame);
}

/* ---- The timeline ---- */

static void reach(const sl_mono_collection *collection, sl_phase phase, const sl_mono_pause *pause)
{
    const uint64_t times[] = {collection->start_ns, collection->mark_end_ns, collection->end_ns};
    bool is_major = collection->flags & SL_COLLECT_FULL;
    bool is_before = phase == SL_PHASE_START;
    sl_moment when = is_before ? pause->start : pause->end;
    when.time_ns = times[phase];
    const sl_gauge gauges[] = {
        {pause->heap_bytes[phase == SL_PHASE_SWEEP_END], names[HEAP_BYTES], false},
        {collection->counts[0] - (is_before && !is_major), names[MINOR_COUNT], false},
        {collection->counts[1] - (is_before && is_major), names[MAJOR_COUNT], false},
    };
    if (when.time_ns)
        sl_cycle_reach(sl_mono.recorder, phase, is_major, gauges, SL_COUNT_OF(gauges), &when);
}

static void note_collection(const sl_mono_collection *collection, const sl_mono_pause *pause)
{
    bool is_concurrent = collection->flags & SL_COLLECT_CONCURRENT;
    bool is_major = collection->flags & SL_COLLECT_FULL;
    sl_saved_stack *copy = is_concurrent ? concurrent_trigger : copy_own_stack();
    if (is_concurrent)
        concurrent_trigger = NULL;
    sl_name_id reason = names[is_major || pause->starts_concurrent ? HEAP_GROWTH : NURSERY_FULL];
    if (is_control_thread && !is_concurrent)
        reason = names[CONTROL];
    uint64_t cycle = sl_cycle_begin(
        sl_mono.recorder, &(sl_cycle_start){collection->flags, reason, is_major ? reason : 0, 0,
                                            copy ? copy->thread : 0, collection->start_ns});
    reach(collection, SL_PHASE_START, is_concurrent ? &concurrent_start : pause);
    reach(collection, SL_PHASE_MARK_END, pause);
    reach(collection, SL_PHASE_SWEEP_END, pause);
    if (copy) {
        copy->subject = cycle;
        sl_stack_queue_add(&triggers, copy);
    }
}

/* The program felt one pause, so the last collection in it gets the whole. */
void sl_mono_timeline_add(const sl_mono_pause *pause)
{
    for (size_t i = 0; i < pause->count; i++)
        note_collection(&pause->collections[i], pause);
    sl_cycle_pause(sl_mono.recorder, pause->start.time_ns, pause->end.time_ns, pause->own_ns);
    if (pause->starts_concurrent) {
        concurrent_trigger = copy_own_stack();
        concurrent_start = *pause;
    }
}
