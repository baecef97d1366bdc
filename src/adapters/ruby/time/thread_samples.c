#include "adapters/ruby/time/thread_samples.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "adapters/common/ticker.h"
#include "base/compiler.h"
#include "base/os.h"
#include "base/table.h"

enum {
    WRITE_PERIOD_NS = 100000000,
    IDLE_WRITE_PERIOD_NS = 500000000,
};

typedef struct {
    sl_name_id thread;
    uint64_t time_ns;
} ending;

typedef struct {
    sl_vector samples;
    sl_vector endings;
    bool lacks_memory;
} batch;

static pthread_mutex_t lock;
static atomic_bool is_open;
static sl_table tracked_threads;
static sl_vector pending_threads; /* VALUE; some may have ended or been resolved since */
static batch queued;
static batch being_written;
static uint64_t written_ns;
static uint64_t idle_written_ns;
static void (*exit_handler)(void);

/* It is held for microseconds, so spinning costs the program less than sleeping would. */
static void create_lock(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
#ifdef __GLIBC__
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ADAPTIVE_NP);
#endif
    pthread_mutex_init(&lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

bool sl_thread_samples_lock(void)
{
    if (!is_open)
        return false;
    pthread_mutex_lock(&lock);
    if (is_open)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

void sl_thread_samples_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

bool sl_thread_samples_is_open(void)
{
    return is_open;
}

void sl_thread_samples_wait_for_tick(void)
{
    if (sl_thread_samples_lock())
        sl_thread_samples_unlock();
}

/* ---- Samples ---- */

static void push(sl_vector *vector, const void *item)
{
    queued.lacks_memory |= !sl_vector_push(vector, item);
}

static void end_run(sl_tracked_thread *tracked)
{
    if (tracked->run.count)
        push(&queued.samples, &tracked->run);
    tracked->run = (sl_sample){0};
}

void sl_thread_samples_queue(sl_tracked_thread *tracked, const sl_sample *sample)
{
    if (tracked->run.state != sample->state || tracked->run.stack != sample->stack)
        end_run(tracked);
    sl_sample_merge(&tracked->run, sample);
    tracked->last = *sample;
    if (sample->state != SL_STATE_WAITING && sample->state != SL_STATE_BLOCKED)
        end_run(tracked);
}

bool sl_thread_samples_charge(sl_tracked_thread *tracked, sl_thread_state state, uint64_t weight_ns,
                              uint64_t now_ns)
{
    sl_sample sample = {now_ns, weight_ns, 1, tracked->name, tracked->stack, state, false};
    if (tracked->has_stack) {
        sl_thread_samples_queue(tracked, &sample);
        return false;
    }
    sl_sample_merge(&tracked->pending[state], &sample);
    if (!tracked->has_pending)
        push(&pending_threads, &tracked->thread);
    tracked->has_pending = true;
    return true;
}

static sl_sample *oldest_pending(sl_tracked_thread *tracked)
{
    sl_sample *oldest = NULL;
    for (sl_sample *sample = tracked->pending;
         sample < tracked->pending + SL_COUNT_OF(tracked->pending); sample++) {
        if (sample->count && (!oldest || sample->time_ns < oldest->time_ns))
            oldest = sample;
    }
    return oldest;
}

void sl_thread_samples_resolve(sl_tracked_thread *tracked, sl_stack_id stack)
{
    for (sl_sample *sample = NULL; (sample = oldest_pending(tracked));) {
        sample->stack = stack;
        sl_thread_samples_queue(tracked, sample);
        *sample = (sl_sample){0};
    }
    tracked->has_pending = false;
    tracked->top_frame = (sl_vm_top_frame){0};
}

void sl_thread_samples_repeat_last(sl_tracked_thread *tracked, uint64_t weight_ns, uint64_t now_ns)
{
    sl_thread_samples_resolve(tracked, 0);
    sl_thread_samples_queue(tracked, &(sl_sample){now_ns, weight_ns, 1, tracked->name,
                                                  tracked->last.stack, tracked->last.state, false});
}

sl_tracked_thread *sl_thread_samples_next_pending(void)
{
    while (pending_threads.count > 0) {
        sl_tracked_thread *tracked = sl_thread_samples_find(
            *(VALUE *)sl_vector_at(&pending_threads, --pending_threads.count));
        if (tracked && tracked->has_pending)
            return tracked;
    }
    return NULL;
}

/* ---- Threads ---- */

sl_tracked_thread *sl_thread_samples_find(VALUE thread)
{
    uint32_t id = sl_table_find(&tracked_threads, &thread);
    return id ? sl_table_entry(&tracked_threads, id) : NULL;
}

sl_tracked_thread *sl_thread_samples_add(VALUE thread, sl_name_id name)
{
    uint32_t id = sl_table_add(&tracked_threads, &thread);
    queued.lacks_memory |= !id;
    if (!id)
        return NULL;
    sl_tracked_thread *tracked = sl_table_entry(&tracked_threads, id);
    tracked->structure = sl_vm_thread_of(thread);
    tracked->name = name;
    tracked->ticked_ns = sl_os_monotonic_ns();
    return tracked;
}

static uint32_t id_of(const sl_tracked_thread *tracked)
{
    return tracked ? (uint32_t)(tracked - (sl_tracked_thread *)tracked_threads.entries.items) + 1
                   : 0;
}

void sl_thread_samples_end(sl_tracked_thread *tracked)
{
    sl_thread_samples_resolve(tracked, 0);
    end_run(tracked);
    push(&queued.endings, &(ending){tracked->name, sl_os_monotonic_ns()});
    sl_table_remove(&tracked_threads, id_of(tracked));
}

sl_tracked_thread *sl_thread_samples_next(const sl_tracked_thread *tracked)
{
    for (uint32_t id = id_of(tracked) + 1; id <= sl_table_last_id(&tracked_threads); id++) {
        sl_tracked_thread *next = sl_table_entry(&tracked_threads, id);
        if (next->thread)
            return next;
    }
    return NULL;
}

size_t sl_thread_samples_thread_count(void)
{
    return tracked_threads.count;
}

/* ---- Writing ---- */

/* If the process is killed inside one long call, its time is then there, though not its stack. */
static void queue_provisional(const sl_tracked_thread *tracked)
{
    sl_sample sum = {0};
    sl_sample largest = {0};
    for (size_t state = 0; state < SL_COUNT_OF(tracked->pending); state++) {
        const sl_sample *part = &tracked->pending[state];
        sl_sample_merge(&sum, part);
        largest = part->weight_ns > largest.weight_ns ? *part : largest;
    }
    sl_sample sample = {tracked->ticked_ns, sum.weight_ns, sum.count, tracked->name, 0,
                        largest.state,      true};
    if (sum.weight_ns >= WRITE_PERIOD_NS)
        push(&queued.samples, &sample);
}

static void write_batch(batch *full, sl_recorder *recorder)
{
    sl_time_add(recorder, full->samples.items, full->samples.count);
    for (size_t i = 0; i < full->endings.count; i++) {
        const ending *end = sl_vector_at(&full->endings, i);
        sl_thread_end(recorder, end->thread, end->time_ns);
    }
    full->samples.count = full->endings.count = 0;
    if (full->lacks_memory)
        sl_recorder_fail(recorder, strerror(ENOMEM));
}

void sl_thread_samples_write_what_is_due(sl_recorder *recorder, uint64_t now_ns)
{
    if (now_ns - written_ns < WRITE_PERIOD_NS || !sl_thread_samples_lock())
        return;
    written_ns = now_ns;
    if (now_ns - idle_written_ns >= IDLE_WRITE_PERIOD_NS) {
        idle_written_ns = now_ns;
        for (sl_tracked_thread *tracked = NULL; (tracked = sl_thread_samples_next(tracked));) {
            end_run(tracked);
            queue_provisional(tracked);
        }
    }
    batch empty = being_written;
    being_written = queued;
    queued = empty;
    sl_thread_samples_unlock();
    write_batch(&being_written, recorder);
}

/* ---- Opening and closing ---- */

void sl_thread_samples_open(void)
{
    tracked_threads = SL_TABLE_OF(sl_tracked_thread, VALUE);
    pending_threads = SL_VECTOR_OF(VALUE);
    queued = being_written = (batch){SL_VECTOR_OF(sl_sample), SL_VECTOR_OF(ending), false};
    written_ns = idle_written_ns = sl_os_monotonic_ns();
    is_open = true;
}

void sl_thread_samples_close(sl_recorder *recorder)
{
    if (!sl_thread_samples_lock())
        return;
    is_open = false;
    for (sl_tracked_thread *tracked = NULL; (tracked = sl_thread_samples_next(tracked));) {
        sl_thread_samples_resolve(tracked, 0);
        end_run(tracked);
    }
    if (recorder)
        write_batch(&queued, recorder);
    sl_table_free(&tracked_threads);
    sl_vector_free(&pending_threads);
    sl_vector_free(&queued.samples);
    sl_vector_free(&queued.endings);
    sl_vector_free(&being_written.samples);
    sl_vector_free(&being_written.endings);
    sl_thread_samples_unlock();
}

/* A thread that fork left behind may have been changing the tables, so they are left to leak. */
void sl_thread_samples_after_fork(void)
{
    is_open = false;
    create_lock();
}

/* The marker has no write barrier, so this runs in the step that ends each marking. By waiting for
 * the lock, it keeps the sweep from freeing a fiber that a tick is looking at. */
static void mark_threads(void *unused)
{
    (void)unused;
    if (!rb_during_gc() || !sl_thread_samples_lock())
        return;
    for (sl_tracked_thread *tracked = NULL; (tracked = sl_thread_samples_next(tracked));) {
        const sl_vm_context *context = sl_vm_thread_context(tracked->structure);
        sl_vm_top_frame_mark(context, &tracked->top_frame);
        if (context)
            rb_gc_mark(tracked->thread);
        else
            sl_thread_samples_end(tracked);
    }
    sl_thread_samples_unlock();
}

static void free_marker(void *unused)
{
    (void)unused;
    exit_handler();
}

void sl_thread_samples_prepare(void (*at_exit)(void))
{
    static const rb_data_type_t marker_type = {
        .wrap_struct_name = "slotlight/threads",
        .function = {.dmark = mark_threads, .dfree = free_marker},
        .flags = RUBY_TYPED_FREE_IMMEDIATELY,
    };
    exit_handler = at_exit;
    create_lock();
    /* Ruby calls no function for a null data pointer. */
    rb_gc_register_mark_object(rb_data_typed_object_wrap(0, &tracked_threads, &marker_type));
}
