/* The public calls for samples of malloc's blocks. */
#include "recorder/native_blocks.h"
#include "recorder/recorder.h"
#include "recorder/rotation.h"

/*  | interval | */
sl_status sl_native_begin(sl_recorder *recorder, uint64_t interval_bytes)
{
    if (!SL_ENTER_IF(recorder, interval_bytes > 0 && !recorder->native.interval_bytes))
        return sl_recorder_refusal(recorder);
    recorder->native.interval_bytes = interval_bytes;
    sl_recorder_emit_numbers(recorder, SL_TAG_NATIVE, &interval_bytes, 1);
    return sl_recorder_leave(recorder);
}

sl_status sl_native_add(sl_recorder *recorder, const sl_sampled_block *blocks, size_t count)
{
    if (!SL_ENTER_IF(recorder, recorder->native.interval_bytes &&
                                   sl_native_blocks_write(recorder, blocks, count)))
        return sl_recorder_refusal(recorder);
    sl_rotate_if_due(recorder);
    return sl_recorder_leave(recorder);
}
