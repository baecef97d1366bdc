#include "recorder/sharing.h"

#include <errno.h>
#include <string.h>

#include "base/block.h"
#include "recorder/copied_pages.h"
#include "recorder/proportional_memory.h"
#include "recorder/recorder.h"

enum {
    /* A fork counts as recent for this long, each in turn. Past the first few recent ones, samples
     * shrink and then stop, so that a program which forks for every job is not slowed. */
    FORK_RECENT_MILLISECONDS = 500,
    FORKS_IN_FULL = 8,
    FORKS_SAMPLED = 64,
    FORKS_RECENT_MAX = 80,

    PAGES_COMPARED_AGAIN = 256,
    /* Beyond the budget of surveys, looks may take this long for each inherited page that the
     * program may have copied. The kernel takes about as long to copy one. */
    CREDIT_PER_FAULT_NS = 1000,
};

/* It belongs to `recorder`, and needs that one's lock. Before it has one, the child has one thread.
 */
static struct {
    sl_recorder *_Atomic recorder;
    sl_page_sample *sample;
    sl_inherited_objects inherited;
    sl_page_owners owners;
    sl_copy_writer writer;
    bool is_frozen; /* there will be no more looks */
    uint64_t written_changes;
    uint64_t spent_ns;
    int64_t seen_faults;
    uint32_t looks_owed; /* until all copied pages have been compared since the last fault */
} survey;

/* ---- What the parent knew ---- */

static void take_tables(sl_recorder *parent)
{
    sl_inherited_objects *inherited = &survey.inherited;
    *inherited = (sl_inherited_objects){parent->survivors.old, parent->survivors.young,
                                        SL_VECTOR_OF(sl_lane_cursor), parent->origins.table,
                                        parent->interval};
    parent->survivors.old = parent->survivors.young = SL_TRACKED_LIST_EMPTY;
    parent->origins.table = (sl_table){0};
    for (sl_lane *lane = parent->lanes; lane; lane = lane->next) {
        if (sl_vector_push(&inherited->lanes, &lane->drained))
            lane->drained.chunk = NULL;
    }
    survey.writer.stacks = sl_stack_import_new(parent->storage);
    survey.writer.is_parent_exact = parent->interval == 1;
    parent->storage = sl_stack_storage_new();
}

/* The chunks go straight back to the kernel, since a pool would write to them. */
static void free_list(sl_tracked_list *list)
{
    SL_FOR_EACH (sl_chunk *, chunk, &list->chunks)
        sl_os_pages_free(*chunk, sizeof **chunk);
    sl_vector_free(&list->chunks);
}

static void free_inherited_objects(void)
{
    sl_inherited_objects *inherited = &survey.inherited;
    free_list(&inherited->old);
    free_list(&inherited->young);
    SL_FOR_EACH (const sl_lane_cursor, start, &inherited->lanes) {
        for (sl_chunk *chunk = start->chunk, *next = NULL; chunk; chunk = next) {
            next = chunk->next;
            sl_os_pages_free(chunk, sizeof *chunk);
        }
    }
    sl_vector_free(&inherited->lanes);
    sl_table_free(&inherited->origins);
    *inherited = (sl_inherited_objects){0};
}

static void free_survey(void)
{
    survey.recorder = NULL;
    if (survey.sample)
        sl_page_sample_free(survey.sample);
    free_inherited_objects();
    sl_page_owners_free(&survey.owners);
    sl_stack_import_free(&survey.writer.stacks);
    memset(&survey, 0, sizeof survey);
}

void sl_sharing_free(sl_recorder *recorder)
{
    if (survey.recorder == recorder)
        free_survey();
}

/* ---- The start ---- */

void sl_sharing_note_fork(sl_recorder *recorder)
{
    const uint64_t each_ns = FORK_RECENT_MILLISECONDS * SL_MILLISECOND_NS;
    uint64_t now_ns = sl_os_monotonic_ns();
    recorder->forks_recent_until_ns =
        sl_lesser_of(sl_greater_of(recorder->forks_recent_until_ns, now_ns) + each_ns,
                     now_ns + FORKS_RECENT_MAX * each_ns);
}

static size_t choose_sample_bytes(const sl_recorder *parent)
{
    uint64_t now_ns = sl_os_monotonic_ns();
    uint64_t recent = (sl_greater_of(parent->forks_recent_until_ns, now_ns) - now_ns) /
                      (FORK_RECENT_MILLISECONDS * SL_MILLISECOND_NS);
    if (recent >= FORKS_SAMPLED)
        return 0;
    return (size_t)SL_SAMPLE_BYTES_MAX * FORKS_IN_FULL / sl_greater_of(recent, FORKS_IN_FULL);
}

/* A thread that fork left behind may have been changing a table, which then is of no use. */
sl_status sl_sharing_inherit(sl_recorder *inherited, const sl_slot_header *header)
{
    if (!inherited || !inherited->is_open || !inherited->is_inherited || !header ||
        __builtin_popcountll(header->age_bits) > 2)
        return SL_MISUSE;
    bool are_tables_whole = pthread_mutex_trylock(&inherited->lock) == 0;
    free_survey();
    size_t bytes = choose_sample_bytes(inherited);
    survey.sample = bytes ? sl_page_sample_take(bytes, header) : NULL;
    survey.owners = sl_page_owners_new(survey.sample);
    if (survey.sample && are_tables_whole)
        take_tables(inherited);
    if (are_tables_whole)
        pthread_mutex_unlock(&inherited->lock);
    return SL_OK;
}

static void look(sl_page_user user, uint32_t repeats)
{
    survey.sample->cycle = (uint32_t)survey.recorder->timeline.cycle_count;
    survey.is_frozen = survey.is_frozen || !sl_page_sample_look(survey.sample, user, repeats);
}

bool sl_sharing_begin(sl_recorder *recorder)
{
    if (!sl_recorder_enter(recorder))
        return false;
    bool begins = survey.sample && !survey.recorder;
    if (begins) {
        survey.recorder = recorder;
        survey.written_changes = UINT64_MAX;
        look(SL_PAGE_OF_PROFILER, 0);
    }
    sl_recorder_leave(recorder);
    return begins;
}

/* ---- Looks ---- */

static void write_figures(sl_recorder *recorder)
{
    bool avoided = sl_block_avoids_malloc();
    sl_block_avoid_malloc(true);
    survey.written_changes = survey.sample->changes;
    sl_copied_pages_write(recorder, &survey.writer, &survey.owners);
    sl_block_avoid_malloc(avoided);
}

static void write_news(sl_recorder *recorder)
{
    if (survey.written_changes != survey.sample->changes)
        write_figures(recorder);
}

/* Only a fault copies a page, but a write to one that has been copied is none. */
void sl_sharing_poll(sl_recorder *recorder)
{
    if (survey.recorder != recorder)
        return;
    const sl_page_sample *sample = survey.sample;
    int64_t usage[SL_OS_USAGE_COUNT];
    sl_os_usage(usage);
    int64_t faults = usage[SL_OS_MINOR_FAULTS];
    if (faults != survey.seen_faults)
        survey.looks_owed = SL_SAMPLE_PAGES_MAX / PAGES_COMPARED_AGAIN;
    uint64_t credit_ns = CREDIT_PER_FAULT_NS *
                         sl_lesser_of((uint64_t)faults, (uint64_t)sample->count * sample->stride);
    uint64_t owed_ns = survey.spent_ns - sl_lesser_of(survey.spent_ns, credit_ns);
    if (!survey.looks_owed || !sl_recorder_can_afford(recorder, owed_ns))
        return;
    uint64_t cpu_ns = sl_os_thread_cpu_ns(0);
    look(SL_PAGE_OF_PROGRAM, PAGES_COMPARED_AGAIN);
    write_news(recorder);
    sl_os_usage(usage);
    survey.seen_faults = usage[SL_OS_MINOR_FAULTS];
    survey.looks_owed--;
    survey.spent_ns += sl_os_thread_cpu_ns(0) - cpu_ns;
}

void sl_sharing_finish(sl_recorder *recorder)
{
    if (survey.recorder != recorder)
        return;
    look(SL_PAGE_OF_PROGRAM, UINT32_MAX);
    write_news(recorder);
}

void sl_sharing_repeat(sl_recorder *recorder)
{
    if (survey.recorder == recorder && !survey.owners.identify)
        write_figures(recorder);
}

#define ENTER_IF(recorder, is_valid)                                                               \
    SL_ENTER_IF(recorder, survey.recorder == (recorder) && (is_valid))

sl_status sl_sharing_look(sl_recorder *recorder, sl_sharing_moment moment)
{
    if (!ENTER_IF(recorder, moment <= SL_SHARING_MOVED))
        return sl_recorder_refusal(recorder);
    bool is_own = moment == SL_SHARING_PROFILER;
    look(is_own ? SL_PAGE_OF_PROFILER : SL_PAGE_OF_PROGRAM, is_own ? 0 : UINT32_MAX);
    if (moment == SL_SHARING_MOVED && !survey.is_frozen)
        sl_page_sample_note_compaction(survey.sample);
    if (moment == SL_SHARING_LAST) {
        survey.is_frozen = true;
        sl_proportional_memory_finish(recorder);
    }
    return sl_recorder_leave(recorder);
}

sl_status sl_sharing_write(sl_recorder *recorder)
{
    if (!ENTER_IF(recorder, !survey.owners.identify))
        return sl_recorder_refusal(recorder);
    write_news(recorder);
    return sl_recorder_leave(recorder);
}

/* ---- The objects ---- */

/* The arrays are mapped, since malloc would put them on inherited pages. */
sl_status sl_sharing_identify(sl_recorder *recorder, sl_heap_walker *walk, sl_identifier *identify)
{
    sl_page_owners *owners = &survey.owners;
    if (!ENTER_IF(recorder, walk && identify && !owners->pages.count && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    bool avoided = sl_block_avoids_malloc();
    sl_block_avoid_malloc(true);
    recorder->is_in_callback = true;
    sl_page_owners_begin(owners, identify, survey.is_frozen);
    walk(recorder);
    recorder->is_in_callback = false;
    sl_page_owners_end(owners);
    sl_page_owners_add_stacks(owners, &survey.inherited);
    sl_block_avoid_malloc(avoided);
    free_inherited_objects();
    survey.sample->changes++;
    sl_recorder_check(recorder, owners->is_whole ? 0 : ENOMEM);
    return sl_recorder_leave(recorder);
}

sl_status sl_sharing_add_slots(sl_recorder *recorder, uintptr_t address, uint32_t slot_size,
                               uint32_t slot_count)
{
    if (!ENTER_IF(recorder, survey.owners.identify && slot_size &&
                                (address | slot_size) % sizeof(uint64_t) == 0))
        return sl_recorder_refusal(recorder);
    sl_page_owners_add_slots(&survey.owners, address, slot_size, slot_count);
    return sl_recorder_leave(recorder);
}

sl_status sl_sharing_add_buffer(sl_recorder *recorder, uintptr_t object, uintptr_t address,
                                uint64_t size)
{
    if (!ENTER_IF(recorder, survey.owners.identify && size <= UINTPTR_MAX - address))
        return sl_recorder_refusal(recorder);
    if (size > 0)
        sl_page_owners_add_buffer(&survey.owners, object, address, size);
    return sl_recorder_leave(recorder);
}

sl_status sl_sharing_judge(sl_recorder *recorder, uintptr_t start, uintptr_t end, sl_judge *judge)
{
    if (!ENTER_IF(recorder, judge && !survey.owners.identify))
        return sl_recorder_refusal(recorder);
    sl_page_owners_judge(&survey.owners, start, end, judge);
    return sl_recorder_leave(recorder);
}
