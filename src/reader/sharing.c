#include "reader/sharing.h"

#include "reader/rotation.h"
#include "util/containers.h"

void sl_sharing_read_proportional(sl_recording *recording, sl_fields *record)
{
    sl_vector *shares = &recording->sharing.shares;
    sl_memory_share share = {.wall_ns = sl_fields_number(record)};
    share.proportional_bytes = (double)sl_fields_number(record);
    share.private_bytes = (double)sl_fields_number(record);
    share.shared_bytes = (double)sl_fields_number(record);
    if (record->is_invalid)
        return;
    const sl_memory_share *last = shares->count ? sl_vector_at(shares, shares->count - 1) : &share;
    share.wall_ns = sl_greater_of(share.wall_ns, last->wall_ns);
    sl_append(shares, &share);
    recording->wall_ns = sl_greater_of(recording->wall_ns, share.wall_ns);
}

void sl_sharing_read_rows(sl_recording *recording, sl_fields *record)
{
    while (record->at < record->end && !record->is_invalid) {
        sl_copied_row row = {.at.path = sl_name_read(recording, record, false)};
        row.at.class_name = sl_name_read(recording, record, false);
        row.at.stack = sl_fields_within(record, 0, recording->stacks.count - 1);
        row.bytes = (double)sl_fields_number(record);
        row.draw_bytes = (double)sl_fields_number(record);
        sl_append(&recording->sharing.uncommitted, &row);
    }
}

void sl_sharing_read_totals(sl_recording *recording, sl_fields *record)
{
    sl_sharing_record *sharing = &recording->sharing;
    sl_copy_totals totals = {.wall_ns = sl_fields_number(record)};
    totals.page_bytes = sl_fields_within(record, 1, UINT32_MAX);
    totals.stride = sl_fields_within(record, 1, UINT32_MAX);
    totals.inherited_bytes = (double)sl_fields_number(record);
    totals.unshared_bytes = (double)sl_fields_number(record);
    totals.live_bytes = (double)sl_fields_number(record);
    totals.dead_bytes = (double)sl_fields_number(record);
    totals.free_bytes = (double)sl_fields_number(record);
    if (record->is_invalid)
        return;
    sharing->totals = totals;
    sl_vector_free(&sharing->copies);
    sharing->copies = sharing->uncommitted;
    sharing->uncommitted = SL_VECTOR_OF(sl_copied_row);
    recording->wall_ns = sl_greater_of(recording->wall_ns, totals.wall_ns);
}
