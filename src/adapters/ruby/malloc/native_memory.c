#include "adapters/ruby/malloc/native_memory.h"

#include "adapters/native/call_sites.h"
#include "adapters/native/malloc_sampler.h"
#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/malloc/block_owners.h"
#include "adapters/ruby/malloc/callers.h"
#include "adapters/ruby/malloc/covered_buffers.h"
#include "adapters/ruby/stacks/sources.h"
#include "adapters/ruby/stacks/stacks.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/threads.h"

char *ruby_strdup(const char *text);

static sl_malloc_runtime runtime;
static bool knows_threads;
static bool is_open;
static bool has_warned_of_ractors;

/* ---- Ruby's ways to allocate for an extension ---- */

static void *allocate_array(size_t size)
{
    return ruby_xmalloc2(size, 1);
}

static void *allocate_zeroed(size_t size)
{
    return ruby_xcalloc(size, 1);
}

static void *allocate_by_resizing(size_t size)
{
    return ruby_xrealloc(NULL, size);
}

static void *resize(size_t size)
{
    return ruby_xrealloc(ruby_xmalloc(1), size);
}

static void *resize_array(size_t size)
{
    return ruby_xrealloc2(ruby_xmalloc(1), size, 1);
}

static void *duplicate_text(size_t size)
{
    char *text = memset(alloca(size), '.', size);
    text[size - 1] = '\0';
    return ruby_strdup(text);
}

static const sl_malloc_wrapper wrappers[] = {
    {ruby_xmalloc, ruby_xfree},         {allocate_array, ruby_xfree}, {allocate_zeroed, ruby_xfree},
    {allocate_by_resizing, ruby_xfree}, {resize, ruby_xfree},         {resize_array, ruby_xfree},
    {duplicate_text, ruby_xfree},
};

/* ---- The steps ---- */

/* A library outside any gem is the system's, since the user's own code is what called it. */
static sl_file_info classify(sl_text path)
{
    sl_file_info file = sl_source_classify(path);
    file.kind = file.kind == SL_CODE_APP ? SL_CODE_BUILTIN : file.kind;
    return file;
}

/* Failing that, any of Ruby's functions will tell its library, and stacks go on to their root. */
static uintptr_t find_interpreter(void)
{
    uintptr_t address = knows_threads ? sl_vm_interpreter_address() : 0;
    bool is_in_ruby = sl_code_range_has(sl_library_code_at((uintptr_t)rb_eval_string), address);
    return is_in_ruby ? address : (uintptr_t)rb_eval_string;
}

static void run_job(void)
{
    if (!is_open || !sl_ractors_in_main() || !sl_session_enter())
        return;
    sl_thread_state activity = sl_gvl_activity_switch(SL_STATE_PROFILER);
    sl_callers_resolve();
    sl_gvl_activity_switch(activity);
    sl_session_leave();
}

void sl_native_memory_attach(void)
{
    if (!sl_session.settings.native)
        return;
    knows_threads = sl_jobs_allow_native_threads();
    sl_job_define(SL_JOB_MALLOC, run_job);
    runtime = (sl_malloc_runtime){
        find_interpreter(), classify, knows_threads ? sl_callers_locate : NULL,
        sl_callers_request_stack, knows_threads ? sl_callers_is_collecting : NULL};
    sl_malloc_install(&runtime, wrappers, SL_COUNT_OF(wrappers));
}

void sl_native_memory_open(void)
{
    if (!sl_session.settings.native)
        return;
    has_warned_of_ractors = false;
    /* Naming code takes the VM's lock once there are Ractors, whose hooks wait for the session. */
    if (knows_threads && sl_ractors_surely_alone())
        sl_stacks_check_for_malloc(sl_vm_thread_context(sl_vm_thread_of(rb_thread_current())));
    is_open = sl_malloc_open(sl_session.recorder);
    sl_block_owners_enable(is_open);
    if (is_open && knows_threads)
        sl_covered_buffers_start(sl_session.recorder);
    if (is_open && !knows_threads)
        sl_recorder_warn(sl_session.recorder, "native",
                         "this Ruby's threads failed a self-test, so malloc's blocks have no "
                         "Ruby frames");
}

void sl_native_memory_close(void)
{
    is_open = false;
    sl_block_owners_enable(false);
    sl_malloc_close();
}

void sl_native_memory_detach(void)
{
    sl_malloc_uninstall();
}

void sl_native_memory_poll(void)
{
    if (!is_open || !sl_ractors_in_main())
        return;
    sl_block_owners_ask_extensions(false);
    if (has_warned_of_ractors || sl_ractors_surely_alone() || !sl_session_enter())
        return;
    has_warned_of_ractors = true;
    sl_recorder_warn(sl_session.recorder, "native",
                     "while Ractors ran, malloc's blocks got no Ruby frames");
    sl_session_leave();
}
