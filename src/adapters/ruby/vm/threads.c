#include "adapters/ruby/vm/threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"

/* For memory that another thread is changing. */
#define PEEK(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)

typedef struct vm_link {
    struct vm_link *next;
    struct vm_link *previous;
} vm_link;

struct sl_vm_thread {
    vm_link in_ractor;
    VALUE self;
    const VALUE *ractor;
    VALUE *vm;
#if RUBY_API_VERSION_CODE >= 30200
    const VALUE *native;
#endif
    sl_vm_context *context;
};

enum {
    JOB_INTERRUPT = 0x04,
    FRAME_KIND_MASK = 0x7fff0001,
    FRAME_OF_C_METHOD = 0x55550001,

    /* How far into each structure its fields are looked for. */
    RACTOR_WORDS = 128,
    NATIVE_WORDS = RUBY_API_VERSION_CODE >= 30200 ? 4 : 16,
    VM_WORDS = 256,
};

static const VALUE *main_ractor;
static const sl_vm_thread *main_thread;
static const vm_link *thread_list;
static const VALUE *gvl_owner;
static sl_vm_context *const *running_context;
static size_t native_id_word;

const sl_vm_thread *sl_vm_thread_of(VALUE thread)
{
    return RTYPEDDATA_DATA(thread);
}

const void *sl_vm_of_threads(void)
{
    const sl_vm_thread *own = sl_vm_thread_of(rb_thread_current());
    return own->self == rb_thread_current() ? own->vm : NULL;
}

/* ---- Jobs ---- */

#if RUBY_API_VERSION_CODE >= 30300

static bool find_queue(const sl_vm_thread *own)
{
    (void)own;
    return true;
}

bool sl_vm_work_reserve(void)
{
    return true;
}

#else

/* Here a second thread that registers a job can make Ruby call a stale one. Ruby's own native
 * threads use a locked queue beside it, whose function is not exported. */
typedef struct {
    void (*function)(void *);
    void *data;
} vm_job;

typedef struct {
    vm_link in_queue;
    vm_job job;
} vm_work;

typedef struct {
    const vm_job *postponed;
    uint32_t postponed_count;
    int source_encoding;
    vm_link work;
    pthread_mutex_t work_lock;
} vm_queues;

static vm_queues *queues;
static vm_work *_Atomic spare_work;

static void do_nothing(void *unused)
{
    (void)unused;
}

static bool find_queue(const sl_vm_thread *own)
{
    VALUE before[VM_WORDS];
    memcpy(before, own->vm, sizeof before);
    rb_postponed_job_register(0, do_nothing, NULL);
    for (size_t word = 1; word < VM_WORDS; word++) {
        queues = (vm_queues *)&own->vm[word - 1];
        if (own->vm[word] == before[word] + 1 && queues->work.next == &queues->work &&
            queues->work.previous == &queues->work)
            return queues->postponed[queues->postponed_count - 1].function == do_nothing;
    }
    return false;
}

/* Ruby frees the entry when it takes the job off the queue. */
bool sl_vm_work_reserve(void)
{
    if (spare_work)
        return true;
    vm_work *work = malloc(sizeof *work);
    spare_work = work;
    return work;
}

void sl_vm_work_queue(void (*run)(void *unused))
{
    vm_work *work = atomic_exchange(&spare_work, NULL);
    if (!work)
        return;
    pthread_mutex_lock(&queues->work_lock);
    *work = (vm_work){{&queues->work, queues->work.previous}, {run, NULL}};
    queues->work.previous->next = &work->in_queue;
    queues->work.previous = &work->in_queue;
    pthread_mutex_unlock(&queues->work_lock);
}

#endif

/* ---- Threads ---- */

static const VALUE *native_words(const sl_vm_thread *thread)
{
#if RUBY_API_VERSION_CODE >= 30200
    return thread->native;
#else
    return (const VALUE *)thread;
#endif
}

/* The native id follows the pthread. */
static bool find_native_id(const sl_vm_thread *own)
{
    for (native_id_word = 1; native_id_word <= NATIVE_WORDS; native_id_word++) {
        if (native_words(own)[native_id_word - 1] == (VALUE)pthread_self())
            return true;
    }
    return false;
}

static bool is_context_in_ractor(const sl_vm_thread *own, VALUE word)
{
    const sl_vm_thread *thread = own;
    do {
        if (thread->ractor == own->ractor && (VALUE)thread->context == word)
            return true;
        thread = (const sl_vm_thread *)thread->in_ractor.next;
    } while (thread != own);
    return false;
}

/* A Ractor has the head of its list of threads, then its GVL's owner, then the running context.
 * From 3.3 a new thread puts its own there as it starts, before it has the GVL. */
static bool find_gvl(const sl_vm_thread *own)
{
    size_t end = 0;
    while (end < RACTOR_WORDS && !is_context_in_ractor(own, own->ractor[end]))
        end++;
    if (end == RACTOR_WORDS)
        return false;
    running_context = (sl_vm_context *const *)&own->ractor[end];
    thread_list = own->in_ractor.next;
    while ((uintptr_t)thread_list - (uintptr_t)own->ractor >= end * sizeof(VALUE)) {
        if (thread_list == &own->in_ractor)
            return false;
        thread_list = thread_list->next;
    }
    for (gvl_owner = (const VALUE *)(thread_list + 1); gvl_owner < own->ractor + end; gvl_owner++) {
        if (*gvl_owner == (VALUE)own)
            return true;
    }
    return false;
}

static bool run_self_test(void)
{
    const sl_vm_thread *own = sl_vm_thread_of(rb_thread_current());
    main_ractor = own->ractor;
    main_thread = sl_vm_thread_of(rb_thread_main());
    return sizeof(VALUE) == 8 && own->self == rb_thread_current() && own->context->thread == own &&
           sl_vm_stack_is_plausible(own->context) && find_native_id(own) && find_gvl(own) &&
           find_queue(own);
}

bool sl_vm_threads_prepare(void)
{
    static bool has_passed;
    has_passed = has_passed || run_self_test();
    return has_passed;
}

void sl_vm_threads_each(void (*visit)(VALUE thread, uint32_t native_id))
{
    for (const vm_link *link = thread_list->next; link != thread_list; link = link->next) {
        const sl_vm_thread *thread = (const sl_vm_thread *)link;
        VALUE self = thread->self;
        const VALUE *native = native_words(thread);
        uint32_t native_id = native ? *(const uint32_t *)&native[native_id_word] : 0;
        /* Not every Ruby renews the id after a fork. */
        visit(self, self == rb_thread_current() ? sl_os_thread_id() : native_id);
    }
}

void sl_vm_threads_each_new(bool (*is_known)(VALUE thread), void (*visit)(VALUE thread))
{
    const vm_link *link = thread_list->previous;
    while (link != thread_list && !is_known(((const sl_vm_thread *)link)->self))
        link = link->previous;
    for (link = link->next; link != thread_list; link = link->next)
        visit(((const sl_vm_thread *)link)->self);
}

uintptr_t sl_vm_threads_newest(void)
{
    return (uintptr_t)PEEK(thread_list->previous);
}

bool sl_vm_thread_is_in_main_ractor(VALUE thread)
{
    return sl_vm_thread_of(thread)->ractor == main_ractor;
}

/* A fiber that has ended loses its stack too, but only after its thread has switched to another. */
sl_vm_context *sl_vm_thread_context(const sl_vm_thread *thread)
{
    sl_vm_context *context = PEEK(thread->context);
    if (PEEK(context->stack))
        return context;
    sl_vm_context *again = PEEK(thread->context);
    return again == context ? NULL : again;
}

bool sl_vm_thread_holds_gvl(const sl_vm_thread *thread)
{
    return PEEK(*gvl_owner) == (VALUE)thread;
}

/* Ruby's own answer only says that the thread has not released it. */
sl_vm_gvl_state sl_vm_own_gvl_state(void)
{
#if RUBY_API_VERSION_CODE < 40000
    int ruby_thread_has_gvl_p(void);
#endif
    if (!ruby_thread_has_gvl_p())
        return ruby_native_thread_p() ? SL_VM_GVL_RELEASED : SL_VM_GVL_FOREIGN;
    const sl_vm_thread *owner = (const sl_vm_thread *)PEEK(*gvl_owner);
    const VALUE *native = owner ? native_words(owner) : NULL;
    return native && native[native_id_word - 1] == (VALUE)pthread_self() ? SL_VM_GVL_HELD
                                                                         : SL_VM_GVL_FOREIGN;
}

/* An instruction is stored as the address of its code. */
uintptr_t sl_vm_interpreter_address(void)
{
    sl_vm_stack frames = sl_vm_stack_of(sl_vm_thread_of(rb_thread_current())->context);
    while (frames.depth-- > 0) {
        const sl_vm_control_frame *frame = sl_vm_frame_at(frames, frames.depth);
        if (sl_vm_frame_has_valid_pc(frame))
            return ((const sl_vm_iseq *)frame->iseq)->body->instructions[0];
    }
    return 0;
}

void sl_vm_context_interrupt(sl_vm_context *context)
{
    if (!sl_vm_context_is_interrupted(context))
        __atomic_fetch_or(&context->interrupts, JOB_INTERRUPT, __ATOMIC_SEQ_CST);
}

void sl_vm_interrupt_running(void)
{
    sl_vm_context *context = PEEK(*running_context);
    if (context)
        sl_vm_context_interrupt(context);
}

/* From 3.3, triggering a job does it. */
void sl_vm_interrupt_own(void)
{
#if RUBY_API_VERSION_CODE < 30300
    extern _Thread_local sl_vm_context *ruby_current_ec;
    sl_vm_context_interrupt(ruby_current_ec);
#endif
}

bool sl_vm_context_is_interrupted(const sl_vm_context *context)
{
    return PEEK(context->interrupts) & JOB_INTERRUPT;
}

/* ---- Top frames ---- */

static sl_vm_top_frame look(const sl_vm_context *context)
{
    const VALUE *stack = PEEK(context->stack);
    const sl_vm_control_frame *dummy =
        (const sl_vm_control_frame *)(stack + PEEK(context->stack_words)) - 1;
    const sl_vm_control_frame *top = PEEK(context->top);
    if (!stack || (const VALUE *)top <= stack || top >= dummy)
        return (sl_vm_top_frame){0};
    sl_vm_top_frame seen = {.context = context, .depth = (size_t)(dummy - top)};
    /* Without GVL events nothing holds up a thread's end, which unmaps its stack. */
    if (!SL_VM_HAS_GVL_EVENTS && context->thread != main_thread)
        return seen;
    const VALUE *ep = PEEK(top->ep);
    if (ep < stack - SL_VM_ENV_METHOD || ep >= (const VALUE *)top ||
        (PEEK(ep[SL_VM_ENV_FLAGS]) & FRAME_KIND_MASK) != FRAME_OF_C_METHOD)
        return seen;
    seen.c_method = PEEK(ep[SL_VM_ENV_METHOD]);
    seen.caller_iseq = PEEK(top[1].iseq);
    seen.caller_pc = PEEK(top[1].pc);
    return seen;
}

/* Every loop has a safe point, so an interrupted fiber that looks the same twice has stood still.
 * That is not so inside another job, such as a finalizer, where safe points are masked. */
sl_vm_top_frame sl_vm_top_frame_read(const sl_vm_context *context)
{
    sl_vm_top_frame first = look(context);
    sl_vm_top_frame second = look(context);
    if (memcmp(&first, &second, sizeof first) == 0 && sl_vm_context_is_interrupted(context) &&
        !(PEEK(context->masked_interrupts) & JOB_INTERRUPT))
        return first;
    return (sl_vm_top_frame){.context = first.context, .depth = first.depth};
}

void sl_vm_top_frame_mark(const sl_vm_context *context, sl_vm_top_frame *seen)
{
    if (!seen->c_method)
        return;
    sl_vm_stack frames = context == seen->context ? sl_vm_stack_of(context) : (sl_vm_stack){0};
    if (frames.depth >= seen->depth &&
        sl_vm_frame_at(frames, seen->depth - 1)->ep[SL_VM_ENV_METHOD] == seen->c_method)
        rb_gc_mark(seen->c_method);
    else
        seen->c_method = 0;
}

static bool is_c_method(VALUE word)
{
    return RB_TYPE_P(word, T_IMEMO) && sl_vm_is_method_entry(word) &&
           sl_vm_method_type(word) == SL_VM_METHOD_IN_C;
}

sl_vm_past_stack sl_vm_stack_at_tick(const sl_vm_context *context, const sl_vm_top_frame *seen)
{
    sl_vm_past_stack past = {.frames = sl_vm_stack_of(context)};
    if (seen->context != context || past.frames.depth + 1 < seen->depth)
        return past;
    if (past.frames.depth > seen->depth)
        past.frames.depth = seen->depth;
    if (!seen->c_method || seen->depth < 2)
        return past;
    const sl_vm_control_frame *caller = sl_vm_frame_at(past.frames, seen->depth - 2);
    bool is_still_there = past.frames.depth == seen->depth && caller->pc == seen->caller_pc &&
                          caller[-1].ep[SL_VM_ENV_METHOD] == seen->c_method;
    if (is_still_there || caller->iseq != seen->caller_iseq || !seen->caller_pc ||
        !sl_vm_code_of(caller, &past.gone[0]) || !past.gone[0].iseq || !is_c_method(seen->c_method))
        return past;
    past.frames.depth = seen->depth - 2;
    past.gone[0].pc = seen->caller_pc;
    past.gone[1] = (sl_vm_code){.method = seen->c_method};
    past.gone_count = 2;
    return past;
}
