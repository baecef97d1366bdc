#include "analysis/nursery_profile.h"

#include "reader/memory.h"

void sl_nursery_profile_add(sl_nursery_profile *nursery, const sl_recording *recording)
{
    for (size_t i = 0; i < recording->nursery.spells.count; i++) {
        const sl_spell *spell = sl_vector_at(&recording->nursery.spells, i);
        nursery->degraded_ns += (double)(spell->end_ns - spell->start_ns);
        sl_need(sl_vector_push(&nursery->spells, &(sl_process_spell){recording->pid, *spell}));
    }
}
