/* The public calls for samples of malloc's blocks. */
#include "recorder/native_blocks.h"
#include "recorder/recorder.h"
#include "recorder/rotation.h"

sl_status sl_native_begin(sl_recorder *recorder, uint64_t interval_bytes)
{
    if (!SL_ENTER_IF(recorder, interval_bytes > 0 && !recorder->native.interval_bytes))
        return sl_recorder_refusal(recorder);
    recorder->native.interval_bytes = interval_bytes;
    sl_native_blocks_describe(recorder);
    return sl_recorder_leave(recorder);
}

sl_status sl_native_cover(sl_recorder *recorder, uint64_t least_bytes, sl_cover_measurer *measure)
{
    if (!SL_ENTER_IF(recorder, recorder->native.interval_bytes && least_bytes > 0 && measure &&
                                   !recorder->native.measure_cover))
        return sl_recorder_refusal(recorder);
    recorder->native.least_covered_bytes = least_bytes;
    recorder->native.measure_cover = measure;
    sl_native_blocks_describe(recorder);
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
