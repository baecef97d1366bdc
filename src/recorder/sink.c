#include "recorder/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/os.h"
#include "base/varint.h"

_Static_assert(1 + SL_COUNTER_SEGMENTS <= SL_GUARDED_RANGES, "one guard covers all mappings");
_Static_assert(sizeof(sl_counter) == SL_COUNTER_SIZE, "counters are mapped from the file");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "counters are mapped from the file");

enum {
    WINDOW_SIZE = 1 << 20,
    RECORD_HEAD_MAX = 1 + SL_VARINT_MAX,
    /* The fewest pages that hold a whole number of counters, times two. */
    PAGES_PER_COUNTER_BLOCK = 6,
};

static size_t counter_block_size(const sl_sink *sink)
{
    return PAGES_PER_COUNTER_BLOCK * sink->page_size;
}

static bool is_our_file(const sl_sink *sink, int fd, struct stat *status)
{
    return fstat(fd, status) == 0 && status->st_dev == sink->device &&
           status->st_ino == sink->inode;
}

/* A daemon may close every descriptor, and our number may then name one of its own files. */
static int check_descriptor(sl_sink *sink)
{
    struct stat status;
    if (!is_our_file(sink, sink->output.fd, &status)) {
        int fd = open(sink->output.path, O_RDWR | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (fd < 0)
            return errno;
        if (!is_our_file(sink, fd, &status)) {
            close(fd);
            return EBADF;
        }
        sink->output.fd = sl_os_move_fd_away(fd);
    }
    return (uint64_t)status.st_size < sink->reserved ? SL_SINK_LOST : 0;
}

static int reserve_up_to(sl_sink *sink, uint64_t end)
{
    if (end > sl_os_file_size_limit())
        return EFBIG;
    int error = EINTR;
    while (error == EINTR)
        error = posix_fallocate(sink->output.fd, (off_t)sink->size, (off_t)(end - sink->size));
    if (!error)
        sink->reserved = end;
    return error;
}

static int map_at(const sl_sink *sink, void *address, size_t size, uint64_t offset)
{
    void *mapped = mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                        sink->output.fd, (off_t)offset);
    return mapped == MAP_FAILED ? errno : 0;
}

/* Makes `size` more bytes writable, and the reserve for a failure after them. */
static int make_room(sl_sink *sink, size_t size)
{
    uint64_t end = sink->size + size + SL_FAILURE_RESERVE;
    if (sl_fault_guard_has_tripped(sink->guard))
        return SL_SINK_LOST;
    if (end <= sink->reserved && end <= sink->window_offset + WINDOW_SIZE)
        return 0;

    int error = check_descriptor(sink);
    if (!error && end > sink->reserved && reserve_up_to(sink, end + SL_RESERVE_STEP) != 0)
        error = reserve_up_to(sink, end);
    if (!error && end > sink->window_offset + WINDOW_SIZE) {
        uint64_t offset = sink->size - sink->size % sink->page_size;
        error = map_at(sink, sink->window, WINDOW_SIZE, offset);
        if (!error)
            sink->window_offset = offset;
    }
    return error;
}

/* The payload is `given` bytes, then zeroes up to `size`. */
static void store(sl_sink *sink, sl_tag tag, const uint8_t *payload, size_t given, size_t size)
{
    uint8_t *record = sink->window + (sink->size - sink->window_offset);
    uint8_t *body = sl_varint_put(record + 1, size);
    memcpy(body, payload, given);
    /* The tag comes last: until then a reader, or a kill, finds the end of the recording here. */
    atomic_store_explicit((_Atomic uint8_t *)record, (uint8_t)tag, memory_order_release);
    sink->size += (uint64_t)(body - record) + size;
}

/* The next record would be read as the rest of one that was cut short, so that is taken back. */
static void take_back_torn_record(sl_sink *sink)
{
    off_t end = (off_t)sink->size;
    sink->is_torn =
        ftruncate(sink->output.fd, end) != 0 || lseek(sink->output.fd, end, SEEK_SET) != end;
}

static int write_plainly(sl_sink *sink, sl_tag tag, const uint8_t *payload, size_t size)
{
    uint8_t head[RECORD_HEAD_MAX] = {(uint8_t)tag};
    size_t head_size = (size_t)(sl_varint_put(head + 1, size) - head);
    uint64_t end = sink->size + head_size + size;
    int error = end > sl_os_file_size_limit() ? EFBIG : check_descriptor(sink);
    if (error)
        return error;
    error = sl_os_write_all(sink->output.fd, head, head_size);
    if (!error)
        error = sl_os_write_all(sink->output.fd, payload, size);
    if (error)
        take_back_torn_record(sink);
    else
        sink->size = end;
    return error;
}

int sl_sink_write(sl_sink *sink, sl_tag tag, const uint8_t *payload, size_t size)
{
    if (!sink->is_mapped)
        return write_plainly(sink, tag, payload, size);
    int error = make_room(sink, RECORD_HEAD_MAX + size);
    if (!error)
        store(sink, tag, payload, size, size);
    return error;
}

void sl_sink_write_to_reserve(sl_sink *sink, sl_tag tag, const uint8_t *payload, size_t size)
{
    if (sink->is_torn)
        return;
    if (!sink->is_mapped)
        write_plainly(sink, tag, payload, size);
    else if (sink->size + RECORD_HEAD_MAX + size < sink->reserved)
        store(sink, tag, payload, size, size);
}

static size_t varint_size(uint64_t value)
{
    uint8_t bytes[SL_VARINT_MAX];
    return (size_t)(sl_varint_put(bytes, value) - bytes);
}

/* Other threads go on counting, and memcpy does not promise to read a word in one piece. */
static void copy_words(uint64_t *to, _Atomic uint64_t *from, size_t size)
{
    for (size_t i = 0; i < size / sizeof *to; i++)
        to[i] = atomic_load_explicit(&from[i], memory_order_relaxed);
}

/* The kernel swaps a page in one step, so another thread's count lands whole in one file or the
 * other. ThreadSanitizer would take the swap for a plain write to every byte. */
static int map_under_counting_threads(const sl_sink *sink, void *block, uint64_t offset)
{
#ifdef __SANITIZE_THREAD__
    extern void AnnotateIgnoreWritesBegin(const char *file, int line);
    extern void AnnotateIgnoreWritesEnd(const char *file, int line);
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
#endif
    int error = map_at(sink, block, counter_block_size(sink), offset);
#ifdef __SANITIZE_THREAD__
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
#endif
    return error;
}

/*  | tag | size | count | zeroes | counters |    The zeroes put the counters on a page boundary. */
static int map_counters(sl_sink *sink, uint32_t first, uint32_t count)
{
    size_t block_size = counter_block_size(sink);
    uint8_t prefix[SL_VARINT_MAX];
    size_t prefix_size = (size_t)(sl_varint_put(prefix, count) - prefix);
    /* The padding is under a page, which never changes the length of the size's varint. */
    uint64_t payload_offset = sink->size + 1 + varint_size(block_size);
    uint64_t block_offset = payload_offset + prefix_size + sink->page_size - 1;
    block_offset -= block_offset % sink->page_size;
    size_t size = (size_t)(block_offset - payload_offset) + block_size;

    int error = make_room(sink, RECORD_HEAD_MAX + size);
    if (!error)
        error = check_descriptor(sink);
    if (error)
        return error;
    store(sink, SL_TAG_COUNTERS, prefix, prefix_size, size);
    if (first == sink->counter_count)
        return map_at(sink, sl_sink_counter(sink, first), block_size, block_offset);
    copy_words((uint64_t *)(sink->window + (block_offset - sink->window_offset)),
               (_Atomic uint64_t *)(sl_sink_counter(sink, first)), block_size);
    return map_under_counting_threads(sink, sl_sink_counter(sink, first), block_offset);
}

static size_t segment_size(unsigned segment)
{
    return sizeof(sl_counter) << (SL_FIRST_SEGMENT_BITS + segment);
}

static void *reserve_addresses(sl_sink *sink, size_t size)
{
    void *range = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (range == MAP_FAILED)
        return NULL;
    sl_fault_guard_cover(sink->guard, range, size);
    return range;
}

int sl_sink_add_counters(sl_sink *sink)
{
    size_t block_size = counter_block_size(sink);
    uint32_t count = (uint32_t)(block_size / sizeof(sl_counter));
    unsigned segment = sl_counter_segment(sink->counter_count);
    if (!sink->segments[segment])
        sink->segments[segment] = reserve_addresses(sink, segment_size(segment));
    if (!sink->segments[segment])
        return ENOMEM;
    sl_counter *block = sl_sink_counter(sink, sink->counter_count);
    int error = 0;
    if (sink->is_mapped)
        error = map_counters(sink, sink->counter_count, count);
    else if (mprotect(block, block_size, PROT_READ | PROT_WRITE) != 0)
        error = errno;
    if (!error)
        sink->counter_count += count;
    return error;
}

int sl_sink_bring_counters(sl_sink *sink)
{
    uint32_t count = (uint32_t)(counter_block_size(sink) / sizeof(sl_counter));
    int error = 0;
    for (uint32_t first = 0; sink->is_mapped && !error && first < sink->counter_count;
         first += count)
        error = map_counters(sink, first, count);
    return error;
}

static int begin_file(sl_sink *sink, struct stat *status)
{
    if (fstat(sink->output.fd, status) != 0)
        return errno;
    sink->device = status->st_dev;
    sink->inode = status->st_ino;
    sink->size = SL_HEADER_SIZE;
    sink->reserved = sink->window_offset = 0;
    return 0;
}

int sl_sink_move(sl_sink *sink, int fd)
{
    struct stat status;
    sl_sink_trim(sink);
    /* The mappings, and the copies that forks have, would keep its lock. */
    if (is_our_file(sink, sink->output.fd, &status)) {
        fcntl(sink->output.fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
        close(sink->output.fd);
    }
    sink->output.fd = fd;
    int error = begin_file(sink, &status);
    if (!error && sink->is_mapped)
        error = map_at(sink, sink->window, WINDOW_SIZE, 0);
    return !error && sink->is_mapped ? make_room(sink, 0) : error;
}

int sl_sink_open(sl_sink *sink)
{
    struct stat status;
    int error = begin_file(sink, &status);
    if (error)
        return error;
    sink->page_size = (size_t)sysconf(_SC_PAGESIZE);

    sink->guard = S_ISREG(status.st_mode) ? sl_fault_guard_add() : NULL;
    sink->window = reserve_addresses(sink, WINDOW_SIZE);
    if (!sink->window)
        return ENOMEM;
    sink->is_mapped = sink->guard && map_at(sink, sink->window, WINDOW_SIZE, 0) == 0;
    error = sink->is_mapped ? make_room(sink, 0) : 0;
    if (error == EOPNOTSUPP || error == EINVAL) {
        sink->is_mapped = false;
        return 0;
    }
    return error;
}

/* Only a sync reaches the real file under an overlay. A failure just leaves the pages cached. */
void sl_sink_evict(sl_sink *sink)
{
    if (check_descriptor(sink) == 0 && fdatasync(sink->output.fd) == 0)
        posix_fadvise(sink->output.fd, 0, (off_t)sink->size, POSIX_FADV_DONTNEED);
}

void sl_sink_trim(sl_sink *sink)
{
    if (sink->is_mapped && check_descriptor(sink) == 0 &&
        ftruncate(sink->output.fd, (off_t)sink->size) == 0)
        sink->reserved = sink->size;
}

void sl_sink_release(sl_sink *sink)
{
    struct stat status;
    sl_fault_guard_remove(sink->guard);
    if (sink->window)
        munmap(sink->window, WINDOW_SIZE);
    for (unsigned segment = 0; segment < SL_COUNTER_SEGMENTS; segment++) {
        if (sink->segments[segment])
            munmap(sink->segments[segment], segment_size(segment));
    }
    if (is_our_file(sink, sink->output.fd, &status))
        close(sink->output.fd);
}
