/* Writes where the time goes: threads, their samples, and the JIT's work. */
#include "recorder/recorder.h"
#include "recorder/rotation.h"

enum {
    ROWS_PER_RECORD = 256,
};

/*  | mode | hz | */
sl_status sl_time_begin(sl_recorder *recorder, sl_time_mode mode, uint32_t hz)
{
    if (!SL_ENTER_IF(recorder, mode <= SL_TIME_WALL))
        return sl_recorder_refusal(recorder);
    sl_recorder_emit_numbers(recorder, SL_TAG_SAMPLING, (uint64_t[]){mode, hz}, 2);
    return sl_recorder_leave(recorder);
}

/*  | name | wall time | native id | */
static sl_status emit_thread(sl_recorder *recorder, sl_name_id thread, uint64_t native_id,
                             uint64_t time_ns)
{
    uint64_t wall_ns = sl_recorder_since_start(recorder, time_ns);
    sl_recorder_emit_numbers(recorder, SL_TAG_THREAD, (uint64_t[]){thread, wall_ns, native_id}, 3);
    return sl_recorder_leave(recorder);
}

sl_status sl_thread_begin(sl_recorder *recorder, sl_name_id thread, uint64_t native_id)
{
    if (!SL_ENTER_IF(recorder, thread && sl_knows_name(recorder, thread)))
        return sl_recorder_refusal(recorder);
    return emit_thread(recorder, thread, native_id, sl_os_monotonic_ns());
}

sl_status sl_thread_begin_at(sl_recorder *recorder, sl_name_id thread, uint64_t native_id,
                             uint64_t time_ns)
{
    if (!SL_ENTER_IF(recorder, thread && sl_knows_name(recorder, thread)))
        return sl_recorder_refusal(recorder);
    return emit_thread(recorder, thread, native_id, time_ns);
}

/*  | name | wall time | */
sl_status sl_thread_end(sl_recorder *recorder, sl_name_id thread, uint64_t time_ns)
{
    if (!SL_ENTER_IF(recorder, thread && sl_knows_name(recorder, thread)))
        return sl_recorder_refusal(recorder);
    uint64_t wall_ns = sl_recorder_since_start(recorder, time_ns);
    sl_recorder_emit_numbers(recorder, SL_TAG_THREAD_END, (uint64_t[]){thread, wall_ns}, 2);
    return sl_recorder_leave(recorder);
}

/*  | wall time | stack | methods | duration | */
sl_status sl_recorder_note_compilation(sl_recorder *recorder, sl_stack_id stack, uint64_t methods,
                                       uint64_t duration_ns)
{
    if (!SL_ENTER_IF(recorder, sl_knows_stack(recorder, stack)))
        return sl_recorder_refusal(recorder);
    uint64_t wall_ns = sl_recorder_since_start(recorder, sl_os_monotonic_ns());
    sl_recorder_emit_numbers(recorder, SL_TAG_COMPILATION,
                             (uint64_t[]){wall_ns, stack, methods, duration_ns}, 4);
    return sl_recorder_leave(recorder);
}

static int64_t time_of(const sl_recorder *recorder, const sl_sample *sample)
{
    return (int64_t)(sl_recorder_since_start(recorder, sample->time_ns) / SL_SAMPLE_UNIT_NS);
}

/*  | state and flags | thread, if new | count, unless 1 | stack step | time step | weight | */
static void encode_row(sl_recorder *recorder, const sl_sample *sample, const sl_sample *last)
{
    sl_record *record = &recorder->record;
    unsigned state = sample->state == SL_STATE_RUNNING_UNLOCKED
                         ? SL_STATE_RUNNING | SL_SAMPLE_IS_UNLOCKED
                         : sample->state;
    unsigned flags = state | (sample->thread != last->thread ? SL_SAMPLE_HAS_THREAD : 0) |
                     (sample->count != 1 ? SL_SAMPLE_HAS_COUNT : 0) |
                     (sample->is_provisional ? SL_SAMPLE_IS_PROVISIONAL : 0);
    sl_record_number(record, flags);
    if (flags & SL_SAMPLE_HAS_THREAD)
        sl_record_number(record, sample->thread);
    if (flags & SL_SAMPLE_HAS_COUNT)
        sl_record_number(record, sample->count);
    sl_record_signed(record, (int64_t)sample->stack - last->stack);
    sl_record_signed(record, time_of(recorder, sample) - time_of(recorder, last));
    sl_record_number(record, (sample->weight_ns + SL_SAMPLE_UNIT_NS / 2) / SL_SAMPLE_UNIT_NS);
}

static bool are_valid(const sl_recorder *recorder, const sl_sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!samples || !samples[i].thread || !sl_knows_name(recorder, samples[i].thread) ||
            !sl_knows_stack(recorder, samples[i].stack) ||
            samples[i].state > SL_STATE_RUNNING_UNLOCKED)
            return false;
    }
    return true;
}

sl_status sl_time_add(sl_recorder *recorder, const sl_sample *samples, size_t count)
{
    static const sl_sample none;
    if (!SL_ENTER_IF(recorder, are_valid(recorder, samples, count)))
        return sl_recorder_refusal(recorder);
    sl_rotate_if_due(recorder);
    for (size_t i = 0; i < count; i++) {
        encode_row(recorder, &samples[i], i % ROWS_PER_RECORD ? &samples[i - 1] : &none);
        if ((i + 1) % ROWS_PER_RECORD == 0 || i + 1 == count)
            sl_recorder_emit(recorder, SL_TAG_SAMPLES);
    }
    return sl_recorder_leave(recorder);
}
