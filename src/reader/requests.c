#include "reader/requests.h"

#include "reader/rotation.h"
#include "util/containers.h"

static void read_sum(sl_request_group *group, sl_fields *record)
{
    group->count = sl_fields_within(record, 1, UINT32_MAX);
    group->ends.from_ns = sl_fields_number(record);
    group->ends.to_ns = sl_greater_of(sl_fields_number(record), group->ends.from_ns);
    group->wall_ns = (double)sl_fields_number(record);
    group->cpu_ns = (double)sl_fields_number(record);
}

void sl_requests_read(sl_recording *recording, sl_fields *record)
{
    sl_request_group group = {.label = sl_name_read(recording, record, false), .count = 1};
    group.outer = sl_name_read(recording, record, false);
    group.thread = sl_name_read(recording, record, false);
    uint64_t start_ns = sl_fields_number(record);
    group.longest_ns = sl_fields_number(record);
    group.longest_end_ns = start_ns + group.longest_ns;
    group.most_cpu_ns = (double)sl_fields_number(record) - 1;
    group.most_objects = (double)sl_fields_number(record) - 1;
    group.ends = (sl_range){group.longest_end_ns, group.longest_end_ns};
    group.wall_ns = (double)group.longest_ns;
    group.cpu_ns = group.most_cpu_ns;
    if (record->at < record->end)
        read_sum(&group, record);
    group.cpu_ns = group.most_cpu_ns < 0 ? 0 : group.cpu_ns;
    record->is_invalid |= !group.label || group.longest_end_ns < start_ns;
    if (record->is_invalid)
        return;
    sl_append(&recording->requests, &group);
    recording->wall_ns = sl_greater_of(recording->wall_ns, group.ends.to_ns);
}

void sl_requests_finish(sl_recording *recording)
{
    sl_stack_id *stacks = sl_zeroed(recording->names.count, sizeof *stacks);
    SL_FOR_EACH (sl_request_group, group, &recording->requests) {
        if (!stacks[group->label]) {
            stacks[group->label] = (sl_stack_id)recording->stacks.count;
            sl_append(&recording->stacks, &(sl_stack_node){.label = group->label});
        }
        group->stack = stacks[group->label];
    }
    free(stacks);
}
