#include "adapters/ruby/stacks/requests.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/stacks/threads.h"
#include "base/os.h"

/* Its header needs those of Ruby before it. */
#include <ruby/fiber/scheduler.h>

enum {
    /* The CPU clock costs a system call. For this long after a reading, the thread is taken to have
     * gone on running. */
    FRESH_READING_NS = 20000,
};

_Thread_local uint64_t sl_labelled_objects;
_Atomic bool sl_request_is_reading_clock;

/* What this thread's requests that have ended used themselves. */
static _Thread_local sl_thread_usage ended;
static uint64_t recordings;
static bool shares_native_threads;

void sl_requests_open(void)
{
    const char *setting = RUBY_API_VERSION_CODE >= 30300 ? getenv("RUBY_MN_THREADS") : NULL;
    shares_native_threads = setting && strtol(setting, NULL, 10) != 0;
    recordings++;
}

static uint64_t read_cpu(uint64_t now_ns)
{
    static _Thread_local struct {
        uint64_t wall_ns, cpu_ns;
    } last;
    if (now_ns - last.wall_ns > FRESH_READING_NS) {
        last.wall_ns = now_ns;
        atomic_store_explicit(&sl_request_is_reading_clock, true, memory_order_relaxed);
        last.cpu_ns = sl_os_thread_cpu_ns(0);
        atomic_store_explicit(&sl_request_is_reading_clock, false, memory_order_relaxed);
    }
    return last.cpu_ns + (now_ns - last.wall_ns);
}

/* The difference of two readings leaves out the requests that began and ended between them. */
static sl_thread_usage read_usage(uint64_t now_ns)
{
    return (sl_thread_usage){read_cpu(now_ns) - ended.cpu_ns, sl_labelled_objects - ended.objects};
}

/* A native thread's usage is no one request's if fibers or M:N threads take turns on it. */
sl_open_request sl_request_begin(bool reads_usage)
{
    sl_open_request open = {0};
    if (!sl_session_is_recording())
        return open;
    open.recording = recordings;
    open.has_usage = reads_usage && !shares_native_threads && NIL_P(rb_fiber_scheduler_current());
    open.start_ns = sl_os_monotonic_ns();
    if (open.has_usage)
        open.start = read_usage(open.start_ns);
    return open;
}

/* In a forked child the CPU clock starts again, so readings can wrap around. */
static uint64_t gain(uint64_t before, uint64_t after)
{
    return (int64_t)(after - before) > 0 ? after - before : 0;
}

bool sl_request_end(const sl_open_request *open, sl_request *request)
{
    if (open->recording != recordings)
        return false;
    request->thread = sl_threads_current(NULL).name;
    request->start_ns = open->start_ns;
    request->end_ns = sl_os_monotonic_ns();
    request->cpu_ns = request->objects = SL_NOT_MEASURED;
    if (open->has_usage) {
        sl_thread_usage now = read_usage(request->end_ns);
        sl_thread_usage own = {gain(open->start.cpu_ns, now.cpu_ns),
                               gain(open->start.objects, now.objects)};
        ended = (sl_thread_usage){ended.cpu_ns + own.cpu_ns, ended.objects + own.objects};
        request->cpu_ns = own.cpu_ns;
        if (sl_session.settings.alloc == SL_ALLOC_EXACT)
            request->objects = own.objects;
    }
    return true;
}
