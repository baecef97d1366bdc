/* Keeps the sizes of live objects up to date, so that a killed process shows what it held, and a
 * range of time what grew in it. */
#include <errno.h>

#include "base/os.h"
#include "recorder/epochs.h"
#include "recorder/lane.h"
#include "recorder/large_objects.h"
#include "recorder/recorder.h"
#include "recorder/shared_buffers.h"
#include "recorder/tally.h"

enum {
    OBJECTS_PER_CLOCK_READING = 64,
    /* Enough for all large objects, unless their sizes take a walk. */
    LARGE_OBJECTS_LEAST_NS = 100000,
};

/* One call's pass over some entries. */
typedef struct {
    sl_recorder *recorder;
    sl_measurer *measure;
    uint64_t budget_ns;
    uint64_t start_ns;
    uint32_t age; /* of the open tally */
} sizing;

static sizing begin(sl_recorder *recorder, sl_measurer *measure, uint64_t budget_ns)
{
    recorder->is_in_callback = true;
    sl_epochs_advance(recorder);
    return (sizing){recorder, measure, budget_ns, sl_os_monotonic_ns(), 0};
}

static bool has_time(const sizing *pass)
{
    return sl_os_monotonic_ns() - pass->start_ns < pass->budget_ns;
}

static sl_status finish_and_leave(const sizing *pass)
{
    sl_tally_flush(pass->recorder, pass->age);
    sl_epochs_note_sizing(pass->recorder);
    pass->recorder->is_in_callback = false;
    return sl_recorder_leave(pass->recorder);
}

static uint64_t present_size(const sizing *pass, const sl_tracked *entry)
{
    if (SL_UNLIKELY(entry->is_buffer))
        return pass->recorder->survivors.measure_buffer(entry->object);
    uint64_t bytes = SL_UNLIKELY(entry->is_holder) ? 0 : pass->measure(entry->object);
    return bytes && bytes <= SL_BYTES_MASK ? bytes : entry->bytes;
}

static void resize(const sizing *pass, sl_tracked *entry, const sl_tracked *resized,
                   sl_generation generation)
{
    bool is_listed = entry->bytes >= SL_LARGE_OBJECT_BYTES;
    entry->bytes = resized->bytes;
    entry->uncovered = resized->uncovered;
    if (!is_listed)
        sl_large_objects_offer(&pass->recorder->large_objects, entry, generation);
}

/* ---- Newborns ---- */

/* Before its checkpoint, a newborn's gain is timed with its birth. A counter can't say what is
 * covered, so in a sample such a gain waits for the collection, and false is returned. */
static bool grow_newborn(const sizing *pass, sl_tracked *entry, uint64_t bytes)
{
    sl_recorder *recorder = pass->recorder;
    sl_tracked grown = sl_tracked_resized(recorder, entry, bytes);
    if (grown.uncovered && recorder->interval > 1)
        return false;
    uint64_t gained = bytes - entry->bytes;
    sl_counter_add(&sl_sink_counter(&recorder->sink, entry->origin - 1)->gained_bytes, gained);
    sl_tally *tally = entry->epoch ? sl_tally_of_gain(recorder, entry, 0) : NULL;
    if (tally)
        tally->accrued_bytes += (int64_t)gained;
    resize(pass, entry, &grown, SL_NEWBORN);
    return true;
}

/* One that has shrunk may have left its buffer to a holder, which is looked for only once it has
 * survived. One that may be reclassified keeps the epoch that its count must be moved in. */
static inline void measure_newborn(const sizing *pass, sl_tracked *entry, bool is_first)
{
    uint64_t bytes = present_size(pass, entry);
    bool has_changed = is_first ? bytes != entry->bytes : bytes > entry->bytes;
    if (has_changed && !grow_newborn(pass, entry, bytes))
        return;
    entry->was_ever_sized = true;
    if (entry->epoch && !entry->has_doubtful_class)
        sl_epochs_stamp(&pass->recorder->epochs, entry);
}

static inline void measure_run(const sizing *pass, sl_tracked *entries, uint32_t count,
                               bool is_first)
{
    for (uint32_t i = 0; i < count; i++) {
        sl_tracked_prefetch(entries, i, count);
        measure_newborn(pass, &entries[i], is_first);
    }
}

sl_status sl_recorder_measure_newborns(sl_recorder *recorder, sl_measurer *measure)
{
    if (!SL_ENTER_IF(recorder, measure && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    sizing pass = begin(recorder, measure, UINT64_MAX);
    for (sl_lane *lane = recorder->lanes; lane; lane = lane->next) {
        sl_tracked *entries = NULL;
        for (uint32_t count = 0; (count = sl_lane_cursor_advance(&lane->measured, &entries));)
            measure_run(&pass, entries, count, true);
    }
    return finish_and_leave(&pass);
}

/* ---- Survivors ---- */

static void measure_survivor(sizing *pass, sl_tracked *entry, sl_generation generation)
{
    sl_recorder *recorder = pass->recorder;
    uint64_t bytes = present_size(pass, entry);
    sl_tracked buffer;
    if (SL_UNLIKELY(bytes < entry->bytes) &&
        sl_buffers_find_lost(recorder, entry, bytes, &buffer) &&
        !sl_tracked_list_push(&recorder->survivors.young, &recorder->pool, &buffer))
        sl_recorder_check(recorder, ENOMEM);
    if (bytes != entry->bytes) {
        uint32_t age = (recorder->survivors.collections + 1 - entry->born) & SL_BORN_MASK;
        if (age != pass->age)
            sl_tally_flush(recorder, pass->age);
        pass->age = age;
        sl_tally *tally = sl_tally_of_gain(recorder, entry, age);
        sl_tracked resized = sl_tracked_resized(recorder, entry, bytes);
        if (tally)
            sl_tally_add_gain(tally, entry, &resized);
        resize(pass, entry, &resized, generation);
    }
    entry->is_measured = entry->was_ever_sized = true;
    sl_epochs_stamp(&recorder->epochs, entry);
}

static void measure_next_in_turn(sizing *pass, sl_survivors *survivors)
{
    if (survivors->next_to_measure >= survivors->old.count + survivors->young.count)
        survivors->next_to_measure = 0;
    size_t index = survivors->next_to_measure++;
    bool is_old = index < survivors->old.count;
    const sl_tracked_list *list = is_old ? &survivors->old : &survivors->young;
    index -= is_old ? 0 : survivors->old.count;
    sl_tracked_list_prefetch(list, index);
    measure_survivor(pass, sl_tracked_list_at(list, index), is_old ? SL_OLD : SL_YOUNG);
}

/* ---- Sizing again ---- */

/* Sizes the large newborns, or survivors, that have not been in this epoch, or else that have. */
static void measure_large(sizing *pass, bool are_newborn, bool is_again)
{
    const sl_large_objects *large = &pass->recorder->large_objects;
    for (const sl_large_object *at = large->items; at < large->items + large->count; at++) {
        if ((at->generation == SL_NEWBORN) != are_newborn ||
            (at->entry->epoch == pass->recorder->epochs.open) != is_again || !has_time(pass))
            continue;
        if (are_newborn)
            measure_newborn(pass, at->entry, false);
        else
            measure_survivor(pass, at->entry, at->generation);
    }
}

sl_status sl_recorder_remeasure_newborns(sl_recorder *recorder, sl_measurer *measure,
                                         uint64_t budget_ns)
{
    if (!SL_ENTER_IF(recorder, measure && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    sizing pass = begin(recorder, measure, budget_ns);
    for (sl_lane *lane = recorder->lanes; lane; lane = lane->next) {
        sl_tracked *entries = NULL;
        uint32_t count = 0;
        do {
            count = sl_lane_cursor_advance_to(&lane->remeasured, &lane->measured, &entries);
            measure_run(&pass, entries, count, false);
        } while (count > 0 && has_time(&pass));
        if (count == 0)
            lane->remeasured = lane->drained;
    }
    /* The others have used up the budget, so these have one of their own. */
    pass.start_ns = sl_os_monotonic_ns();
    measure_large(&pass, true, false);
    return finish_and_leave(&pass);
}

sl_status sl_recorder_measure_survivors(sl_recorder *recorder, sl_measurer *measure,
                                        uint64_t budget_ns)
{
    if (!SL_ENTER_IF(recorder, measure && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    sizing pass = begin(recorder, measure, budget_ns);
    sl_survivors *survivors = &recorder->survivors;
    for (size_t i = 0; i < survivors->old.count + survivors->young.count; i++) {
        if (i % OBJECTS_PER_CLOCK_READING == 0 && !has_time(&pass))
            break;
        measure_next_in_turn(&pass, survivors);
    }
    for (size_t i = 0; i < survivors->young.count; i++) {
        sl_tracked *entry = sl_tracked_list_at(&survivors->young, i);
        if (sl_awaits_size(survivors, entry))
            measure_survivor(&pass, entry, SL_YOUNG);
    }
    pass.start_ns = sl_os_monotonic_ns();
    pass.budget_ns = budget_ns ? sl_greater_of(budget_ns, LARGE_OBJECTS_LEAST_NS) : 0;
    measure_large(&pass, false, false);
    /* An epoch can hold several collections, and a buffer may be given back between two. */
    measure_large(&pass, false, true);
    return finish_and_leave(&pass);
}
