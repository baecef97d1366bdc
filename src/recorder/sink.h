/* Appends records to a recording, and keeps its counters mapped. Owns the file and the mappings.
 *
 * Both go through MAP_SHARED pages over reserved space, so they survive kill -9 and a full disk is
 * an error. Where the file can't be mapped, records are plain writes and counters stay in memory.
 * Not thread-safe, but the counters' addresses never change. Functions return 0 or an errno. */
#ifndef SL_RECORDER_SINK_H
#define SL_RECORDER_SINK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#include "format/format.h"
#include "recorder/fault_guard.h"
#include "recorder/output.h"

enum {
    SL_PAYLOAD_MAX = 16384,
    SL_RESERVE_STEP = 1 << 17,
    /* Reserved beyond the last record, so that a failure can still be written down. */
    SL_FAILURE_RESERVE = 1536,
    /* The errno for a file that was truncated, or whose pages could not be stored. */
    SL_SINK_LOST = -1,

    SL_FIRST_SEGMENT_BITS = 15,
    SL_COUNTER_SEGMENTS = 32 - SL_FIRST_SEGMENT_BITS,
};

/* Each total has one writer. They are atomic only so that no store is torn or held back. */
typedef struct {
    _Atomic uint64_t objects;
    _Atomic uint64_t birth_bytes;
    _Atomic uint64_t gained_bytes;
} sl_counter;

typedef struct {
    sl_output output;
    dev_t device;
    ino_t inode;
    bool is_mapped;
    bool is_torn; /* it ends in half a record */
    size_t page_size;

    uint64_t size;          /* the end of the last record */
    uint64_t reserved;      /* the end of the space that the disk has promised */
    uint64_t window_offset; /* where in the file the window starts */

    uint8_t *window;
    sl_fault_guard *guard;
    /* Address space is taken as the counters need it: each segment is twice the one before. */
    sl_counter *segments[SL_COUNTER_SEGMENTS];
    uint32_t counter_count;
} sl_sink;

/* Takes over `sink->output`, also on failure. */
int sl_sink_open(sl_sink *sink);

int sl_sink_write(sl_sink *sink, sl_tag tag, const uint8_t *payload, size_t size);

/* Writes into the reserve, which a mapped file always has. */
void sl_sink_write_to_reserve(sl_sink *sink, sl_tag tag, const uint8_t *payload, size_t size);

/* Adds one block of counters. */
int sl_sink_add_counters(sl_sink *sink);

/* Goes on in another file, which has only its header, and takes `fd` over. The counters stay in the
 * earlier one until they are brought along. Another thread's count at that instant can be lost. */
int sl_sink_move(sl_sink *sink, int fd);
int sl_sink_bring_counters(sl_sink *sink);

/* Waits until the disk has what was written, and drops it from the page cache. */
void sl_sink_evict(sl_sink *sink);

/* Gives back the unused space at the file's end. Nothing may be written afterwards. */
void sl_sink_trim(sl_sink *sink);

/* Leaves the file as it is. */
void sl_sink_release(sl_sink *sink);

static inline unsigned sl_counter_segment(uint32_t index)
{
    return 31U - (unsigned)__builtin_clz((index >> SL_FIRST_SEGMENT_BITS) + 1);
}

/* Returns a counter. Any thread may ask for one that it knows to exist. */
static inline sl_counter *sl_sink_counter(const sl_sink *sink, uint32_t index)
{
    unsigned segment = sl_counter_segment(index);
    return sink->segments[segment] + (index - (((1U << segment) - 1) << SL_FIRST_SEGMENT_BITS));
}

static inline void sl_counter_add(_Atomic uint64_t *total, uint64_t amount)
{
    uint64_t before = atomic_load_explicit(total, memory_order_relaxed);
    atomic_store_explicit(total, before + amount, memory_order_relaxed);
}

#endif
