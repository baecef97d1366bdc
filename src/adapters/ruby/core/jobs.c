#include "adapters/ruby/core/jobs.h"

#include <errno.h>
#include <stdatomic.h>

#include "adapters/ruby/vm/threads.h"

static void (*functions[SL_JOBS])(void);
static atomic_bool is_due[SL_JOBS];
static atomic_bool is_deferring;
static bool has_room;

static void run_due(void *unused);

#if RUBY_API_VERSION_CODE >= 30300

static rb_postponed_job_handle_t handle;

static bool register_with_ruby(void)
{
    handle = rb_postponed_job_preregister(0, run_due, NULL);
    return handle != POSTPONED_JOB_HANDLE_INVALID;
}

static void trigger(bool is_native)
{
    (void)is_native;
    rb_postponed_job_trigger(handle);
}

#else

static bool register_with_ruby(void)
{
    return true;
}

static void trigger(bool is_native)
{
    if (is_native)
        sl_vm_work_queue(run_due);
    else
        rb_postponed_job_register_one(0, run_due, NULL);
}

#endif

static void run_due(void *unused)
{
    (void)unused;
    int saved_errno = errno;
    sl_vm_work_reserve();
    for (sl_job job = 0; job < SL_JOBS; job++) {
        if (is_due[job] && !ruby_stack_check() && atomic_exchange(&is_due[job], false))
            functions[job]();
    }
    errno = saved_errno;
}

bool sl_jobs_prepare(void)
{
    has_room = register_with_ruby();
    return has_room;
}

void sl_job_define(sl_job job, void (*run)(void))
{
    functions[job] = run;
}

void sl_job_request(sl_job job)
{
    is_due[job] = true;
    if (has_room && !is_deferring && ruby_native_thread_p())
        trigger(false);
}

bool sl_jobs_allow_native_threads(void)
{
    return has_room && sl_vm_threads_prepare() && sl_vm_work_reserve();
}

void sl_job_request_natively(sl_job job)
{
    is_due[job] = true;
    trigger(true);
}

void sl_jobs_defer(bool defers)
{
    is_deferring = defers;
}

void sl_jobs_after_fork(void)
{
    sl_vm_work_reserve();
}
