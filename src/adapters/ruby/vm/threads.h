/* CRuby's private thread structures: who holds the GVL, and how a native thread gets a Ruby thread
 * to run a job without a signal.
 *
 * The calls that need no GVL read memory that a collection can free. Their caller
 * must keep the thread alive, and keep any marking from ending meanwhile. */
#ifndef SL_RUBY_VM_THREADS_H
#define SL_RUBY_VM_THREADS_H

#include <stdatomic.h>

#include "adapters/ruby/vm/layout.h"

enum {
    SL_VM_HAS_GVL_EVENTS = RUBY_API_VERSION_CODE >= 30200,
};

/* Runs the self-test, in the main Ractor and outside any hook. If it returns false, nothing else
 * here may be called. */
bool sl_vm_threads_prepare(void);

/* Visits the main Ractor's threads, oldest first. One that has no native thread gets the id 0. */
void sl_vm_threads_each(void (*visit)(VALUE thread, uint32_t native_id));

/* Visits the threads that are newer than the newest known one, oldest first. */
void sl_vm_threads_each_new(bool (*is_known)(VALUE thread), void (*visit)(VALUE thread));

/* Returns a number that changes when a thread is created, or the newest one ends. It needs no GVL.
 */
uintptr_t sl_vm_threads_newest(void);

/* Whether a thread, which need not have started, belongs to the main Ractor. */
bool sl_vm_thread_is_in_main_ractor(VALUE thread);

/* A thread's own structure. Compaction protects heap pages, so without the GVL only this is safe.
 */
typedef struct sl_vm_thread sl_vm_thread;
const sl_vm_thread *sl_vm_thread_of(VALUE thread);

/* Returns the context of the thread's present fiber, or NULL once the thread has ended. It needs no
 * GVL. */
sl_vm_context *sl_vm_thread_context(const sl_vm_thread *thread);

/* Whether the thread holds the main Ractor's GVL. It needs no GVL. */
bool sl_vm_thread_holds_gvl(const sl_vm_thread *thread);

typedef enum {
    SL_VM_GVL_HELD,
    SL_VM_GVL_RELEASED, /* by C code, which will take it back */
    SL_VM_GVL_FOREIGN,  /* Ruby does not know the thread, or is starting, ending or parking it */
} sl_vm_gvl_state;

/* How the calling thread, which may be any, stands to the main Ractor's GVL. */
sl_vm_gvl_state sl_vm_own_gvl_state(void);

/* Has the calling thread look for jobs at its next safe point. It needs no GVL. */
void sl_vm_interrupt_own(void);

/* An address in the function that interprets Ruby's instructions, or 0 with no Ruby code running.
 */
uintptr_t sl_vm_interpreter_address(void);

/* Returns Ruby's VM, or NULL if threads have an unknown layout. It needs no self-test before it. */
const void *sl_vm_of_threads(void);

/* Before 3.3, queues a function for the first thread that looks for jobs. Without the GVL, and with
 * no malloc: it uses up the entry that was reserved, and does nothing while there is none. */
void sl_vm_work_queue(void (*run)(void *unused));

/* Reserves the entry that `sl_vm_work_queue` uses, on a Ruby thread. Returns false when memory runs
 * out. */
bool sl_vm_work_reserve(void);

/* Interrupts the fiber that runs, or ran last, as Ruby's own native threads do. It needs no GVL. */
void sl_vm_interrupt_running(void);

/* Has a fiber look for jobs at its next safe point. It wakes nothing. It needs no GVL. */
void sl_vm_context_interrupt(sl_vm_context *context);

/* Whether a fiber has been interrupted, and has not yet reached a safe point. It needs no GVL. */
bool sl_vm_context_is_interrupted(const sl_vm_context *context);

/* The top of an interrupted fiber's stack. Before its safe point it may still call deeper, and
 * YJIT's code returns from a C function with no safe point at all. */
typedef struct {
    const sl_vm_context *context; /* NULL if nothing was seen */
    size_t depth;
    VALUE c_method; /* that of the top frame, or 0; it may be any word */
    VALUE caller_iseq;
    const VALUE *caller_pc;
} sl_vm_top_frame;

/* Reads an interrupted fiber's top frame, without the GVL. With GVL events the caller must also
 * hold up the thread's last one, after which its stack is unmapped. */
sl_vm_top_frame sl_vm_top_frame_read(const sl_vm_context *context);

/* Keeps a top frame's method alive if `context`, which may be NULL, is still in it, or else forgets
 * it. Call it in a marking. */
void sl_vm_top_frame_mark(const sl_vm_context *context, sl_vm_top_frame *seen);

/* A stack as a tick saw it: frames that are still there, and up to two above them that were. */
typedef struct {
    sl_vm_stack frames;
    sl_vm_code gone[2];
    size_t gone_count;
} sl_vm_past_stack;

/* Rebuilds the stack that had this top frame. Call it with the GVL, at the fiber's next safe point
 * or before it. */
sl_vm_past_stack sl_vm_stack_at_tick(const sl_vm_context *context, const sl_vm_top_frame *seen);

#endif
