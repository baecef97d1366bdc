/* The time sampler's state: an entry for each live thread, and the samples on their way to the
 * file. A tick can't read a stack, so its sample is pending until a Ruby thread gives it one.
 *
 * Everything here needs the sample lock, unless it says otherwise. That lock comes after the
 * session's and before the recorder's. Ticks write with no lock, so no thread waits for the disk.
 */
#ifndef SL_RUBY_TIME_THREAD_SAMPLES_H
#define SL_RUBY_TIME_THREAD_SAMPLES_H

#include "adapters/ruby/vm/threads.h"
#include "slotlight/slotlight.h"

/* What has been read and charged of a native thread's CPU time. */
typedef struct {
    uint32_t native_id; /* 0 while an M:N thread has no native one */
    bool is_advancing;
    bool is_preempted;
    uint64_t read_ns;
    uint64_t charged_ns;
    uint64_t used_in_place_ns; /* what this tick found, of a thread that has not moved */
    double unlocked_ticks;     /* its work, in ticks, since one found it with the GVL */
} sl_cpu_clock;

/* What the sampler knows of one Ruby thread. */
typedef struct {
    VALUE thread;
    const sl_vm_thread *structure;
    sl_name_id name;

    bool is_ready;     /* it has asked for the GVL */
    bool is_releasing; /* it has noted its stack, and is giving up the GVL */
    bool has_moved;    /* since the last tick */
    bool has_stack;    /* it has stood still since `stack` was read */
    sl_stack_id stack;
    const sl_vm_context *context; /* at the last tick */
    uint64_t ticked_ns;
    sl_cpu_clock clock;
    bool has_sample;

    bool has_pending;
    sl_vm_top_frame top_frame;
    uint64_t top_frame_lead_ns; /* of the ticks that saw it, over those that did not */
    sl_sample pending[SL_STATE_RUNNING_UNLOCKED + 1];
    sl_sample run; /* of idle samples in one place; it is not yet queued */
    sl_sample last;
} sl_tracked_thread;

/* Makes the lock and the object that marks the threads: once, outside any hook. `at_exit` runs if
 * Ruby frees its objects while sampling is on. */
void sl_thread_samples_prepare(void (*at_exit)(void));

/* Takes the sample lock, or returns false without it while sampling is off. */
bool sl_thread_samples_lock(void);
void sl_thread_samples_unlock(void);

/* Whether sampling is on. It needs no lock. */
bool sl_thread_samples_is_open(void);

/* Waits until no tick is reading a stack. Call it without the lock. */
void sl_thread_samples_wait_for_tick(void);

/* Turns sampling on, with no threads. Call it without the lock. */
void sl_thread_samples_open(void);

/* Turns sampling off, and writes all that is left unless `recorder` is NULL. Call it without the
 * lock. */
void sl_thread_samples_close(sl_recorder *recorder);

/* Turns sampling off in a forked child. For the fork handler. */
void sl_thread_samples_after_fork(void);

/* Returns a thread's entry, or NULL. */
sl_tracked_thread *sl_thread_samples_find(VALUE thread);

/* Adds a thread's entry, which makes pointers to the others invalid. Returns NULL when memory runs
 * out. */
sl_tracked_thread *sl_thread_samples_add(VALUE thread, sl_name_id name);

/* Queues a thread's last samples and its end, and removes its entry. */
void sl_thread_samples_end(sl_tracked_thread *tracked);

/* Returns the entry after this one, or for NULL the first. A loop may end entries as it goes. */
sl_tracked_thread *sl_thread_samples_next(const sl_tracked_thread *tracked);
size_t sl_thread_samples_thread_count(void);

/* Queues a sample that has its stack. */
void sl_thread_samples_queue(sl_tracked_thread *tracked, const sl_sample *sample);

/* Adds a tick's sample to a thread. Returns whether it is pending. */
bool sl_thread_samples_charge(sl_tracked_thread *tracked, sl_thread_state state, uint64_t weight_ns,
                              uint64_t now_ns);

/* Gives a thread's pending samples their stack, and queues them. */
void sl_thread_samples_resolve(sl_tracked_thread *tracked, sl_stack_id stack);

/* Queues one more sample with the stack and state of a thread's last. */
void sl_thread_samples_repeat_last(sl_tracked_thread *tracked, uint64_t weight_ns, uint64_t now_ns);

/* Takes one thread off the list of those with pending samples, or returns NULL. */
sl_tracked_thread *sl_thread_samples_next_pending(void);

/* Writes the queued samples, ten times a second. Call it from a tick, without the lock. */
void sl_thread_samples_write_what_is_due(sl_recorder *recorder, uint64_t now_ns);

#endif
