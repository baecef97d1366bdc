#include "recorder/proportional_memory.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory_limit.h"
#include "recorder/recorder.h"

#define ROLLUP_PATH "/proc/self/smaps_rollup"

enum {
    NOTICEABLE_BYTES = 256 * 1024,
    NOTICEABLE_SHARE = 256,
    /* The kernel walks all pages for a reading, so readings take one part in so many of the time.
     * Shares change fastest while workers start, which the first milliseconds are for. */
    SHARE_OF_TIME = 400,
    FIRST_SHARE_OF_TIME = 40,
    FIRST_MILLISECONDS = 25,
};

/* A forked child has its parent's limit, and may be too short-lived to look for it again. */
void sl_proportional_memory_open(sl_recorder *recorder)
{
    static _Atomic uint64_t limit;
    if (!recorder->proportional.was_forked)
        limit = sl_memory_limit_read("/proc/self");
    recorder->proportional.has_limit = limit > 0;
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, (uint64_t)limit);
    if (limit)
        sl_recorder_describe(recorder, SL_LIMIT_PROPERTY, sl_text_of(text));
    sl_proc_file_keep_open(&recorder->proportional.file, ROLLUP_PATH);
}

static sl_share_reading take_reading(sl_recorder *recorder)
{
    sl_proportional_memory *memory = &recorder->proportional;
    const char *text = memory->text;
    sl_proc_file_read_text(&memory->file, ROLLUP_PATH, memory->text, sizeof memory->text);
    return (sl_share_reading){
        sl_recorder_since_start(recorder, sl_os_monotonic_ns()), sl_proc_text_bytes(text, "\nPss:"),
        sl_proc_text_bytes(text, "\nPrivate_Clean:") + sl_proc_text_bytes(text, "\nPrivate_Dirty:"),
        sl_proc_text_bytes(text, "\nShared_Clean:") + sl_proc_text_bytes(text, "\nShared_Dirty:")};
}

/*  | wall time | proportional | private | shared | */
static void emit(sl_recorder *recorder, sl_share_reading reading)
{
    const uint64_t fields[] = {reading.wall_ns, reading.proportional_bytes, reading.private_bytes,
                               reading.shared_bytes};
    if (!reading.proportional_bytes)
        return;
    sl_recorder_emit_numbers(recorder, SL_TAG_PROPORTIONAL, fields, SL_COUNT_OF(fields));
    recorder->proportional.written = reading;
}

static bool differ(uint64_t bytes, uint64_t other)
{
    return sl_greater_of(bytes, other) - sl_lesser_of(bytes, other) >
           sl_greater_of(NOTICEABLE_BYTES, other / NOTICEABLE_SHARE);
}

void sl_proportional_memory_poll(sl_recorder *recorder)
{
    sl_proportional_memory *memory = &recorder->proportional;
    if (memory->is_finished || (!memory->was_forked && !recorder->forks_recent_until_ns) ||
        sl_os_monotonic_ns() < memory->due_ns)
        return;
    uint64_t cpu_ns = sl_os_thread_cpu_ns(0);
    sl_share_reading now = take_reading(recorder);
    cpu_ns = sl_os_thread_cpu_ns(0) - cpu_ns;
    memory->spent_ns += cpu_ns;
    bool is_early = memory->spent_ns < FIRST_MILLISECONDS * SL_MILLISECOND_NS;
    memory->due_ns =
        sl_os_monotonic_ns() + cpu_ns * (is_early ? FIRST_SHARE_OF_TIME : SHARE_OF_TIME);
    if (differ(now.proportional_bytes, memory->written.proportional_bytes) ||
        differ(now.private_bytes, memory->written.private_bytes))
        emit(recorder, now);
}

void sl_proportional_memory_repeat(sl_recorder *recorder)
{
    emit(recorder, recorder->proportional.written);
}

void sl_proportional_memory_finish(sl_recorder *recorder)
{
    if (!recorder->proportional.is_finished)
        emit(recorder, take_reading(recorder));
    recorder->proportional.is_finished = true;
}
