#include "analysis/nursery_profile.h"

#include "util/alloc.h"

void sl_nursery_profile_add(sl_nursery_profile *nursery, const sl_recording *recording,
                            size_t process)
{
    for (size_t i = 0; i < recording->nursery.spells.count; i++) {
        const sl_spell *spell = sl_vector_at(&recording->nursery.spells, i);
        nursery->degraded_ns += sl_spell_ns(spell);
        sl_need(
            sl_vector_push(&nursery->spells, &(sl_process_spell){process, recording->pid, *spell}));
    }
}

static int compare_starts(const void *left, const void *right)
{
    const sl_process_spell *one = left;
    const sl_process_spell *other = right;
    if (one->spell.start_ns != other->spell.start_ns)
        return one->spell.start_ns < other->spell.start_ns ? -1 : 1;
    return (one->pid > other->pid) - (one->pid < other->pid);
}

void sl_nursery_profile_finish(sl_nursery_profile *nursery, const uint64_t *offsets_ns,
                               size_t processes)
{
    for (size_t i = 0; i < nursery->spells.count; i++) {
        sl_process_spell *own = sl_vector_at(&nursery->spells, i);
        own->spell.start_ns += offsets_ns[own->process];
        own->spell.end_ns += offsets_ns[own->process];
    }
    sl_vector_sort(&nursery->spells, compare_starts);
    nursery->needs_pids = processes > 1;
}
