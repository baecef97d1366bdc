#include "reader/nursery.h"

#include "reader/rotation.h"
#include "util/containers.h"

void sl_nursery_read_spell(sl_recording *recording, sl_fields *record)
{
    sl_vector *spells = &recording->nursery.spells;
    sl_spell spell = {.path = sl_name_read(recording, record, false)};
    spell.start_ns = sl_fields_number(record);
    spell.end_ns = sl_fields_number(record);
    spell.objects = sl_fields_number(record);
    spell.bytes = sl_fields_number(record);
    record->is_invalid |= !spell.path || spell.end_ns < spell.start_ns;
    if (record->is_invalid)
        return;
    const sl_spell *last = spells->count ? sl_vector_at(spells, spells->count - 1) : NULL;
    spells->count -= last && last->start_ns == spell.start_ns;
    sl_append(spells, &spell);
    if (spell.end_ns > recording->wall_ns)
        recording->wall_ns = spell.end_ns;
}

static double bytes_of(const sl_vector *events)
{
    double bytes = 0;
    for (size_t i = 0; i < events->count; i++)
        bytes += ((const sl_event *)sl_vector_at(events, i))->bytes;
    return bytes;
}

void sl_nursery_offer_pinned(sl_nursery *nursery, sl_vector *pinned)
{
    if (pinned->count == 0 || bytes_of(pinned) <= bytes_of(&nursery->pinned))
        return;
    sl_vector smaller = nursery->pinned;
    nursery->pinned = *pinned;
    *pinned = smaller;
}
