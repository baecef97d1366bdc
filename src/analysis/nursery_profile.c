#include "analysis/nursery_profile.h"

void sl_nursery_profile_add(sl_nursery_profile *nursery, const sl_aggregation *aggregation)
{
    const sl_recording *recording = aggregation->reader.recording;
    sl_range range = aggregation->range;
    SL_FOR_EACH (const sl_spell, spell, &recording->nursery.spells) {
        if (spell->start_ns >= range.to_ns || spell->end_ns < range.from_ns)
            continue;
        nursery->degraded_ns += (double)(sl_lesser_of(spell->end_ns, range.to_ns) -
                                         sl_greater_of(spell->start_ns, range.from_ns));
        sl_process_spell own = {recording->pid, *spell};
        own.spell.start_ns += aggregation->offset_ns;
        own.spell.end_ns += aggregation->offset_ns;
        sl_append(&nursery->spells, &own);
    }
}

static int compare_starts(const void *left, const void *right)
{
    const sl_process_spell *one = left;
    const sl_process_spell *other = right;
    int order = sl_descending((double)other->spell.start_ns, (double)one->spell.start_ns);
    return order ? order : sl_descending(other->pid, one->pid);
}

void sl_nursery_profile_finish(sl_nursery_profile *nursery)
{
    sl_vector_sort(&nursery->spells, compare_starts);
}
