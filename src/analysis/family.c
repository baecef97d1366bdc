#include "analysis/family.h"

#include <math.h>

#include "format/format.h"

void sl_family_note_process(sl_process *process, const sl_recording *recording, uint64_t to_ns)
{
    const sl_sharing_record *record = &recording->sharing;
    sl_process_sharing *sharing = &process->sharing;
    *sharing = (sl_process_sharing){SL_VECTOR_OF(sl_memory_share), .copies = record->totals};
    sharing->limit_bytes =
        (double)strtoull(sl_recording_property(recording, SL_LIMIT_PROPERTY, ""), NULL, 10);
    SL_FOR_EACH (const sl_memory_share, share, &record->shares) {
        if (share->wall_ns < to_ns)
            sharing->share = *(sl_memory_share *)sl_append(&sharing->shares, share);
    }
    SL_FOR_EACH (const sl_copied_row, row, &record->copies)
        sharing->copied_bytes += row->bytes;
}

/* A process's reading holds from here on, or with none the process has ended. */
typedef struct {
    uint64_t time_ns;
    sl_process *process;
    const sl_memory_share *share;
} change;

static int compare_changes(const void *left_change, const void *right_change)
{
    const change *left = left_change;
    const change *right = right_change;
    int order = sl_ascending(left->time_ns, right->time_ns);
    return order ? order : sl_ascending((uintptr_t)left->share - 1, (uintptr_t)right->share - 1);
}

static uint64_t time_of(const sl_process *process, const sl_memory_share *share)
{
    return process->offset_ns + sl_lesser_of(share->wall_ns, UINT64_MAX - process->offset_ns);
}

/* A process's first reading also stands for the time before it. */
static sl_vector list_changes(const sl_vector *processes)
{
    sl_vector changes = SL_VECTOR_OF(change);
    SL_FOR_EACH (sl_process, process, processes) {
        const sl_vector *shares = &process->sharing.shares;
        if (process->role == SL_ROLE_ONE_OFF || shares->count == 0)
            continue;
        sl_append(&changes, &(change){process->offset_ns, process, shares->items});
        SL_FOR_EACH (const sl_memory_share, share, shares)
            sl_append(&changes, &(change){time_of(process, share), process, share});
        /* A killed process was last heard of when its figures last changed. */
        bool may_have_idled = process->ending == SL_ENDING_ABRUPT && !process->is_replaced &&
                              process->role == SL_ROLE_PARENT;
        if (process->ending != SL_ENDING_RUNNING && !may_have_idled)
            sl_append(&changes, &(change){sl_process_end_ns(process), process, NULL});
    }
    sl_vector_sort(&changes, compare_changes);
    return changes;
}

static void apply(sl_vector *alive, const change *next)
{
    change *own = NULL;
    SL_FOR_EACH (change, each, alive)
        own = each->process == next->process ? each : own;
    if (next->share)
        *(own ? own : (change *)sl_append(alive, next)) = *next;
    else if (own)
        *own = *(change *)sl_vector_at(alive, --alive->count);
}

/* A reading from before the newest fork, or from after the present, has too big a share. Then the
 * sum is at most all of one such process, and what the others have to themselves. */
static double sum_up(const sl_vector *alive, uint64_t now_ns)
{
    uint64_t newest_ns = 0;
    SL_FOR_EACH (const change, each, alive)
        newest_ns = sl_greater_of(newest_ns, each->process->offset_ns);
    double proportional = 0;
    double private = 0;
    double shared = -1;
    SL_FOR_EACH (const change, each, alive) {
        uint64_t read_ns = time_of(each->process, each->share);
        proportional += each->share->proportional_bytes;
        private += each->share->private_bytes;
        if (read_ns < newest_ns || (read_ns > now_ns && each->process->role == SL_ROLE_PARENT))
            shared = fmax(shared, each->share->shared_bytes);
    }
    return shared < 0 ? proportional : fmin(proportional, private + shared);
}

static void note_if_highest(sl_family *family, const sl_vector *alive, uint64_t now_ns)
{
    double bytes = alive->count > 1 ? sum_up(alive, now_ns) : 0;
    if (bytes <= family->bytes)
        return;
    *family = (sl_family){alive->count, bytes, now_ns, family->limit_bytes};
    SL_FOR_EACH (const change, each, alive) {
        if (each->process->role == SL_ROLE_PARENT)
            each->process->sharing.share = *each->share;
    }
}

sl_family sl_family_find(sl_vector *processes, sl_range range)
{
    sl_family family = {0};
    SL_FOR_EACH (const sl_process, process, processes) {
        if (process->run != ((sl_process *)processes->items)->run)
            return (sl_family){0};
        family.limit_bytes = fmax(family.limit_bytes, process->sharing.limit_bytes);
    }
    sl_vector changes = list_changes(processes);
    sl_vector alive = SL_VECTOR_OF(change);
    const change *all = changes.items;
    for (size_t i = 0; i < changes.count && all[i].time_ns < range.to_ns; i++) {
        apply(&alive, &all[i]);
        if (i + 1 == changes.count || all[i + 1].time_ns >= range.from_ns)
            note_if_highest(&family, &alive, sl_greater_of(all[i].time_ns, range.from_ns));
    }
    sl_vector_free(&changes);
    sl_vector_free(&alive);
    return family;
}
