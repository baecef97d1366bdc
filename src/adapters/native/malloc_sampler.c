#include "adapters/native/malloc_sampler.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#include "adapters/common/poller.h"
#include "adapters/native/block_writer.h"
#include "adapters/native/c_stacks.h"
#include "adapters/native/hooks.h"
#include "adapters/native/lock.h"
#include "adapters/native/owners.h"
#include "adapters/native/pointer_scan.h"
#include "adapters/native/sampling.h"
#include "base/message.h"

#if defined __x86_64__ || defined __aarch64__
#define IS_SUPPORTED true
#else
#define IS_SUPPORTED false
#endif

static const sl_malloc_runtime *runtime; /* NULL unless the hooks are installed */
static char obstacle[200];
static sl_recorder *open_recorder;
static bool is_inherited; /* the live blocks are a parent's */

static void after_fork_in_parent(void)
{
    sl_call_sites_after_fork(false);
}

/* It frees nothing, since `spawn` forks too. */
static void after_fork_in_child(void)
{
    sl_sampling_pause();
    is_inherited = true;
    sl_call_sites_after_fork(true);
    sl_block_writer_after_fork();
    if (!sl_malloc_lock_renew()) {
        sl_c_stacks_reset();
        sl_live_blocks_reset(false);
    }
}

static void prepare(void)
{
    sl_malloc_lock_renew();
    sl_call_sites_prepare();
    sl_c_stacks_reset();
    sl_live_blocks_reset(true);
    pthread_atfork(sl_call_sites_before_fork, after_fork_in_parent, after_fork_in_child);
}

/* Returns NULL, or why the hooks are not installed. */
static const char *install(const sl_malloc_wrapper *wrappers, size_t count)
{
    uintptr_t allocator = IS_SUPPORTED ? sl_malloc_hooks_prepare() : 0;
    if (!allocator)
        return IS_SUPPORTED ? "no library exports it" : "this processor's stacks can't be read";
    if (sl_is_runtime_code(allocator))
        return "it is linked into the runtime, whose frees can't be seen";
    int error = sl_malloc_hooks_install();
    if (error)
        return error == ENOMEM ? strerror(error) : "the process may not change its imports";
    if (sl_malloc_self_test(wrappers, count))
        return NULL;
    sl_malloc_hooks_uninstall();
    return "the self-test failed";
}

void sl_malloc_install(const sl_malloc_runtime *chosen, const sl_malloc_wrapper *wrappers,
                       size_t count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    if (runtime)
        return;
    sl_c_stacks_prepare(chosen->interpreter);
    const char *reason = install(wrappers, count);
    runtime = reason ? NULL : chosen;
    if (!reason)
        return;
    snprintf(obstacle, sizeof obstacle, "malloc is not sampled, so native memory is not seen: %s",
             reason);
    sl_say("%s", obstacle);
}

static void forget_blocks(void)
{
    sl_sampling_switch(NULL);
    is_inherited = false;
    if (sl_malloc_lock()) {
        sl_live_blocks_reset(true);
        sl_malloc_unlock();
    }
}

void sl_malloc_uninstall(void)
{
    if (runtime && is_inherited)
        forget_blocks();
    if (runtime)
        sl_malloc_hooks_uninstall();
    runtime = NULL;
}

bool sl_malloc_open(sl_recorder *recorder)
{
    if (!runtime) {
        sl_recorder_warn(recorder, "native", obstacle);
        return false;
    }
    open_recorder = recorder;
    sl_native_begin(recorder, SL_MALLOC_INTERVAL);
    sl_block_writer_open(recorder, runtime);
    if (is_inherited && sl_malloc_lock()) {
        sl_live_blocks_inherit();
        sl_malloc_unlock();
    }
    is_inherited = false;
    sl_owners_reset();
    sl_malloc_hooks_reseed();
    sl_sampling_switch(runtime);
    sl_poller_start(SL_POLL_BLOCKS, sl_block_writer_flush);
    return true;
}

static void write_last_changes(void)
{
    sl_poller_stop(SL_POLL_BLOCKS);
    if (!sl_recorder_has_failed(open_recorder))
        sl_pointer_scan_run();
    sl_sampling_switch(NULL);
    for (uintptr_t waiter = 0; (waiter = sl_malloc_next_waiter());)
        sl_malloc_place(waiter, 0, 0);
    sl_block_writer_flush();
    forget_blocks();
}

void sl_malloc_close(void)
{
    if (open_recorder && !is_inherited)
        write_last_changes();
    sl_block_writer_close();
    open_recorder = NULL;
}

uintptr_t sl_malloc_next_waiter(void)
{
    if (!sl_malloc_lock())
        return 0;
    uintptr_t waiter = sl_live_blocks_next_waiter();
    sl_malloc_unlock();
    return waiter;
}

void sl_malloc_place(uintptr_t waiter, sl_stack_id stack, sl_name_id thread)
{
    if (!sl_malloc_lock())
        return;
    sl_live_blocks_place(waiter, stack, thread);
    sl_malloc_unlock();
}
