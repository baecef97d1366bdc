#include "adapters/ruby/vm/wakeup.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "adapters/ruby/vm/threads.h"
#include "base/compiler.h"
#include "base/os.h"
#include "config/ruby_waits.h"

enum {
    THREAD_WORDS = 48,
    /* The timer's, another thread's raise or kill, jobs, and signals. */
    ORDINARY_INTERRUPTS = 0x0f,
    JOB_INTERRUPT = 0x04,
};

/* How a thread that has given up the GVL is interrupted. It can't come back without the lock. */
typedef struct {
    VALUE pending_errors;
    VALUE error_masks;
    pthread_mutex_t lock;
    rb_unblock_function_t *unblock;
    void *argument;
} vm_blocking;

typedef struct {
    VALUE flags;
    void *function;
} vm_c_definition;

/* The methods that go on after EINTR. Others, such as opening a FIFO, can raise it. */
static const char *const restartable_names[] = {
    "select", "accept",   "sysaccept", "wait",        "wait_readable", "wait_writable",
    "wait2",  "waitpid",  "waitpid2",  "waitall",     "system",        "`",
    "read",   "gets",     "readline",  "readpartial", "readlines",     "each_line",
    "each",   "getc",     "getbyte",   "readchar",    "readbyte",      "eof?",
    "recv",   "recvfrom", "__recvmsg", "flock",       "sleep",         "pop"};

static ID restartable_methods[SL_COUNT_OF(restartable_names)];
static size_t blocking_word;
static rb_unblock_function_t *unblock_by_signal;
static const sl_vm_thread *main_thread;

static vm_blocking *blocking_of(const sl_vm_thread *thread, size_t word)
{
    return (vm_blocking *)((VALUE *)thread + word);
}

/* ---- The self-test ---- */

static void do_not_unblock(void *unused)
{
    (void)unused;
}

static void *find_blocking(void *thread)
{
    static const char idle_lock[sizeof(pthread_mutex_t)];
    for (size_t word = 1; word < THREAD_WORDS; word++) {
        const vm_blocking *found = blocking_of(thread, word);
        if (found->unblock != do_not_unblock || found->argument != &blocking_word)
            continue;
        if (found->pending_errors && found->error_masks &&
            memcmp((const char *)&found->lock, idle_lock, sizeof idle_lock) == 0)
            blocking_word = word;
        break;
    }
    return NULL;
}

static void *learn_signaller(void *thread)
{
    unblock_by_signal = blocking_of(thread, blocking_word)->unblock;
    return NULL;
}

void sl_vm_wakeup_prepare(void)
{
    for (size_t i = 0; i < SL_COUNT_OF(restartable_names); i++)
        restartable_methods[i] = rb_intern(restartable_names[i]);
    void *own = (void *)sl_vm_thread_of(rb_thread_current());
    /* Without this flag, 3.1 and 3.2 start a thread. */
    rb_nogvl(find_blocking, own, do_not_unblock, &blocking_word, RB_NOGVL_UBF_ASYNC_SAFE);
    if (blocking_word)
        rb_nogvl(learn_signaller, own, RUBY_UBF_IO, NULL, 0);
    sl_vm_wakeup_note_main();
}

void sl_vm_wakeup_note_main(void)
{
    main_thread = sl_vm_thread_of(rb_thread_main());
}

/* ---- Waking ---- */

static bool is_in_ruby(const void *code)
{
    Dl_info ruby;
    Dl_info found;
    return dladdr((void *)unblock_by_signal, &ruby) && dladdr(code, &found) &&
           found.dli_fbase == ruby.dli_fbase;
}

static bool is_in_restartable_library(const void *code)
{
    Dl_info found;
    const char *slash = dladdr(code, &found) ? strrchr(found.dli_fname, '/') : NULL;
    return (slash && sl_library_restarts_waits(slash + 1)) || is_in_ruby(code);
}

/* Another thread's GC may be moving the frame's environment or its method. */
static bool is_in_restartable_method(const sl_vm_context *context)
{
    VALUE words[1 - SL_VM_ENV_METHOD];
    const VALUE *environment = words - SL_VM_ENV_METHOD;
    sl_vm_method_entry method;
    vm_c_definition definition;
    if (!sl_os_read_safely(words, (uintptr_t)(context->top->ep + SL_VM_ENV_METHOD), sizeof words) ||
        !(environment[SL_VM_ENV_FLAGS] & SL_VM_ENV_IS_C_FRAME) ||
        !sl_os_read_safely(&method, environment[SL_VM_ENV_METHOD], sizeof method) ||
        !sl_os_read_safely(&definition, (uintptr_t)method.definition, sizeof definition) ||
        (definition.flags & SL_VM_METHOD_TYPE_MASK) != SL_VM_METHOD_IN_C)
        return false;
    for (size_t i = 0; i < SL_COUNT_OF(restartable_methods); i++) {
        if (method.called_id == restartable_methods[i])
            return is_in_restartable_library(definition.function);
    }
    return false;
}

/* An extension's own way to unblock may cancel its work, and Ruby's signal fails a system call. */
static bool goes_on_afterwards(rb_unblock_function_t *unblock, const sl_vm_context *context)
{
    return unblock == unblock_by_signal ? is_in_restartable_method(context)
                                        : is_in_ruby((void *)unblock);
}

void sl_vm_wake_main(void)
{
    if (!unblock_by_signal)
        return;
    vm_blocking *blocking = blocking_of(main_thread, blocking_word);
    if (pthread_mutex_trylock(&blocking->lock) != 0)
        return;
    sl_vm_context *context = blocking->unblock ? sl_vm_thread_context(main_thread) : NULL;
    if (context && goes_on_afterwards(blocking->unblock, context)) {
        sl_vm_context_interrupt(context);
        blocking->unblock(blocking->argument);
    }
    pthread_mutex_unlock(&blocking->lock);
}

/* ---- Interrupts ---- */

static sl_vm_context *own_context(void)
{
    return sl_vm_thread_context(sl_vm_thread_of(rb_thread_current()));
}

bool sl_vm_is_in_job(void)
{
    return own_context()->masked_interrupts & JOB_INTERRUPT;
}

unsigned sl_vm_interrupts_hold(void)
{
    unsigned before = own_context()->masked_interrupts;
    own_context()->masked_interrupts |= ORDINARY_INTERRUPTS;
    return before;
}

void sl_vm_interrupts_put_back(unsigned mask)
{
    own_context()->masked_interrupts = mask;
}
