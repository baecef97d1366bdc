#include "adapters/native/sampling.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/prctl.h>

#include "adapters/native/block_writer.h"
#include "adapters/native/c_stacks.h"
#include "adapters/native/lock.h"
#include "base/compiler.h"
#include "base/os.h"

enum {
    THREAD_NAMES_MAX = 1000,
};

static const sl_malloc_runtime *_Atomic runtime;
static _Atomic uint64_t recording; /* changes at each start and stop */
static atomic_bool is_paused;
static const sl_sampling_observer *_Atomic observer;
static _Atomic pthread_t observed_thread;

void sl_sampling_switch(const sl_malloc_runtime *chosen)
{
    recording++;
    runtime = chosen;
    is_paused = false;
}

void sl_sampling_pause(void)
{
    recording++;
    is_paused = true;
}

void sl_sampling_observe(const sl_sampling_observer *chosen)
{
    observed_thread = pthread_self();
    observer = chosen;
}

static const sl_sampling_observer *own_observer(void)
{
    const sl_sampling_observer *found = observer;
    return found && pthread_equal(observed_thread, pthread_self()) ? found : NULL;
}

/* Slotlight's own blocks are left out before the adapter is asked, so it is never entered twice. */
static bool take_stacks(sl_malloc_sample *sample, size_t size)
{
    uint64_t present = recording;
    const sl_malloc_runtime *adapter = runtime;
    if (!adapter || is_paused || size > PTRDIFF_MAX)
        return false;
    sl_c_stack frames = sl_c_stack_capture();
    if (frames.is_own)
        return false;
    /* A thread that is ending may still point to what the runtime has freed of it. */
    sl_malloc_caller caller =
        adapter->locate && !frames.is_foreign ? adapter->locate() : (sl_malloc_caller){0};
    *sample = (sl_malloc_sample){{.flags = frames.is_of_runtime ? SL_BLOCK_OF_RUNTIME : 0,
                                  .size = size,
                                  .stack = caller.stack,
                                  .native_stack = frames.id,
                                  .thread = caller.thread},
                                 caller,
                                 present};
    return true;
}

bool sl_sampling_begin(sl_malloc_sample *sample, size_t size)
{
    int saved_errno = errno;
    const sl_sampling_observer *test = own_observer();
    if (test)
        test->on_allocation(size);
    bool is_wanted = !test && take_stacks(sample, size);
    errno = saved_errno;
    return is_wanted;
}

/* A thread's own name is at most 15 bytes. */
static sl_name_id name_native_thread(void)
{
    char name[sizeof "native " + 16] = "native ";
    prctl(PR_GET_NAME, name + strlen(name));
    uint32_t id = sl_live_blocks_name((sl_text){name, strlen(name), NULL}, THREAD_NAMES_MAX,
                                      "native threads");
    return id ? id | SL_UNRECORDED_NAME : 0;
}

/* A new high is written at once, since it may be what gets the process killed. */
void sl_sampling_finish(sl_malloc_sample *sample, uintptr_t address)
{
    int saved_errno = errno;
    sample->block.time_ns = sl_os_monotonic_ns();
    if (!sl_malloc_lock())
        return;
    const sl_malloc_runtime *adapter = sample->recording == recording ? runtime : NULL;
    if (adapter && !sample->block.thread)
        sample->block.thread = name_native_thread();
    bool is_new_high =
        adapter && sl_live_blocks_add(address, &sample->block, sample->caller.waiter);
    sl_malloc_unlock();
    if (adapter && sample->caller.waiter)
        adapter->request_stack();
    if (is_new_high && sample->caller.may_record)
        sl_block_writer_flush();
    errno = saved_errno;
}

static void forget(uintptr_t address, uint32_t flags)
{
    int saved_errno = errno;
    if (runtime && address && sl_malloc_lock()) {
        const sl_malloc_runtime *adapter = runtime;
        sl_live_block *block = adapter ? sl_live_blocks_find(address) : NULL;
        if (block && !flags && adapter->is_collecting && adapter->is_collecting())
            flags = SL_BLOCK_COLLECTED;
        if (block)
            sl_live_blocks_remove(block, flags);
        sl_malloc_unlock();
    }
    errno = saved_errno;
}

void sl_sampling_note_free(uintptr_t address)
{
    const sl_sampling_observer *test = own_observer();
    if (test)
        test->on_free(address);
    else
        forget(address, 0);
}

uintptr_t sl_sampling_note_reuse(uintptr_t address)
{
    forget(address, SL_BLOCK_FREED_UNSEEN);
    return address;
}
