#include "reader/samples.h"

#include <stdlib.h>

#include "reader/rotation.h"
#include "util/containers.h"

void sl_samples_read_mode(sl_recording *recording, sl_fields *record)
{
    recording->time.mode = sl_fields_within(record, SL_TIME_OFF, SL_TIME_WALL);
    recording->time.hz = sl_fields_within(record, 0, UINT32_MAX);
}

/* A thread that was never announced began with the recording. */
static uint32_t read_thread(sl_recording *recording, sl_fields *record)
{
    sl_name_id name = sl_name_read(recording, record, false);
    record->is_invalid |= !name;
    return record->is_invalid ? 0 : sl_intern(&recording->time.threads, &name);
}

void sl_samples_read_thread(sl_recording *recording, sl_fields *record)
{
    uint32_t id = read_thread(recording, record);
    uint64_t start_ns = sl_fields_number(record);
    uint64_t native_id = sl_fields_number(record);
    if (record->is_invalid)
        return;
    sl_thread *thread = sl_table_entry(&recording->time.threads, id);
    thread->start_ns = start_ns;
    thread->native_id = native_id;
}

void sl_samples_read_thread_end(sl_recording *recording, sl_fields *record)
{
    uint32_t id = read_thread(recording, record);
    uint64_t end_ns = sl_fields_number(record);
    if (record->is_invalid)
        return;
    sl_thread *thread = sl_table_entry(&recording->time.threads, id);
    thread->end_ns = end_ns;
    thread->has_ended = true;
}

/* `sample` is the row before, and becomes this one. */
static void read_row(sl_recording *recording, sl_fields *record, sl_sample *sample)
{
    uint64_t flags = sl_fields_number(record);
    uint64_t state = flags & SL_SAMPLE_STATE_MASK;
    /* A later version may tell more ways of not running apart. */
    sample->state = state < SL_THREAD_STATES ? (sl_thread_state)state : SL_STATE_BLOCKED;
    if (sample->state == SL_STATE_RUNNING && flags & SL_SAMPLE_IS_UNLOCKED)
        sample->state = SL_STATE_RUNNING_UNLOCKED;
    sample->is_provisional = flags & SL_SAMPLE_IS_PROVISIONAL;
    if (flags & SL_SAMPLE_HAS_THREAD)
        sample->thread = read_thread(recording, record);
    sample->count = flags & SL_SAMPLE_HAS_COUNT ? sl_fields_within(record, 0, UINT32_MAX) : 1;
    uint64_t stack = sample->stack + (uint64_t)sl_fields_signed(record);
    record->is_invalid |= !sample->thread || stack >= recording->stacks.count;
    sample->stack = (sl_stack_id)stack;
    sample->time_ns += (uint64_t)sl_fields_signed(record) * SL_SAMPLE_UNIT_NS;
    sample->weight_ns = sl_fields_number(record) * SL_SAMPLE_UNIT_NS;
}

void sl_samples_read_rows(sl_recording *recording, sl_fields *record)
{
    sl_vector *samples = &recording->time.samples;
    size_t count_before = samples->count;
    sl_sample sample = {0};
    uint64_t latest_ns = recording->wall_ns;
    while (record->at < record->end && !record->is_invalid) {
        read_row(recording, record, &sample);
        sl_append(samples, &sample);
        latest_ns = sample.time_ns > latest_ns ? sample.time_ns : latest_ns;
    }
    if (record->is_invalid)
        samples->count = count_before;
    else
        recording->wall_ns = latest_ns;
}

void sl_samples_read_compilation(sl_recording *recording, sl_fields *record)
{
    sl_compilation compilation = {.wall_ns = sl_fields_number(record)};
    compilation.stack = sl_fields_within(record, 0, recording->stacks.count - 1);
    compilation.methods = (double)sl_fields_number(record);
    compilation.duration_ns = (double)sl_fields_number(record);
    if (!record->is_invalid)
        sl_append(&recording->time.compilations, &compilation);
}

/* In a piece that was rotated, the next one supersedes them all. */
static void drop_superseded(sl_time_record *time, bool goes_on)
{
    sl_sample *samples = time->samples.items;
    size_t *last = sl_zeroed(time->threads.count + 1, sizeof *last);
    for (size_t i = 0; i < time->samples.count; i++)
        last[samples[i].thread] = i;
    size_t kept = 0;
    for (size_t i = 0; i < time->samples.count; i++) {
        if (!samples[i].is_provisional || (last[samples[i].thread] == i && !goes_on))
            samples[kept++] = samples[i];
    }
    time->samples.count = kept;
    free(last);
}

static sl_frame_id add_marker(sl_recording *recording, const char *name)
{
    sl_append(&recording->frames, &(sl_source_frame){"", .method = name});
    return (sl_frame_id)recording->frames.count - 1;
}

static void note_locks(sl_recording *recording)
{
    sl_time_record *time = &recording->time;
    SL_FOR_EACH (sl_sample, sample, &time->samples) {
        bool is_unlocked = sample->state == SL_STATE_RUNNING_UNLOCKED;
        sl_append(&time->are_unlocked, &is_unlocked);
        sample->state = is_unlocked ? SL_STATE_RUNNING : sample->state;
        if (sample->state == SL_STATE_WAITING && !time->handover_stack) {
            time->handover_stack = (sl_stack_id)recording->stacks.count;
            sl_append(&recording->stacks,
                      &(sl_stack_node){.frame = add_marker(recording, "(passing the GVL on)")});
        }
    }
}

static void mark_state(sl_recording *recording, sl_thread_state state, const char *name)
{
    sl_frame_id frame = add_marker(recording, name);
    sl_stack_id *marked = sl_zeroed(recording->stacks.count, sizeof *marked);
    for (size_t i = 0; i < recording->time.samples.count; i++) {
        sl_sample *sample = sl_vector_at(&recording->time.samples, i);
        if (sample->state != state)
            continue;
        if (!marked[sample->stack]) {
            marked[sample->stack] = (sl_stack_id)recording->stacks.count;
            sl_append(&recording->stacks,
                      &(sl_stack_node){sample->stack, frame,
                                       sl_stack_at(recording, sample->stack)->label});
        }
        sample->stack = marked[sample->stack];
    }
    free(marked);
}

void sl_samples_finish(sl_recording *recording)
{
    sl_time_record *time = &recording->time;
    for (uint32_t id = 1; id <= time->threads.count; id++) {
        sl_thread *thread = sl_table_entry(&time->threads, id);
        uint64_t end_ns = thread->has_ended ? thread->end_ns : recording->wall_ns;
        thread->end_ns = end_ns > thread->start_ns ? end_ns : thread->start_ns;
    }
    if (time->samples.count == 0)
        return;
    drop_superseded(time, recording->ending == SL_ENDING_ROTATED);
    note_locks(recording);
    mark_state(recording, SL_STATE_GC, "(GC)");
    mark_state(recording, SL_STATE_PROFILER, "(Slotlight)");
    mark_state(recording, SL_STATE_WAITING, "(waiting for the GVL)");
}
