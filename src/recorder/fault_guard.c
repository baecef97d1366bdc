#include "recorder/fault_guard.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compiler.h"

struct sl_fault_guard {
    struct {
        atomic_uintptr_t start;
        atomic_size_t size;
    } ranges[SL_GUARDED_RANGES];
    atomic_size_t range_count;
    atomic_bool is_taken;
    atomic_bool tripped;
};

static sl_fault_guard guards[16];
static struct sigaction previous_action;
static size_t page_size;

static bool covers(const sl_fault_guard *guard, const char *address)
{
    for (size_t i = 0; i < guard->range_count; i++) {
        if ((uintptr_t)address - guard->ranges[i].start < guard->ranges[i].size)
            return true;
    }
    return false;
}

static bool absorb(char *address)
{
    for (size_t i = 0; i < SL_COUNT_OF(guards); i++) {
        if (!covers(&guards[i], address))
            continue;
        guards[i].tripped = true;
        return mmap(address - (uintptr_t)address % page_size, page_size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
    }
    return false;
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    bool is_fault = info->si_code > 0;
    if (is_fault && absorb(info->si_addr)) {
        errno = saved_errno;
    } else if (previous_action.sa_flags & SA_SIGINFO) {
        previous_action.sa_sigaction(number, info, context);
    } else if (previous_action.sa_handler != SIG_DFL && previous_action.sa_handler != SIG_IGN) {
        previous_action.sa_handler(number);
    } else {
        sigaction(number, &previous_action, NULL);
        raise(number);
    }
}

static void install(void)
{
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    sigaction(SIGBUS, &action, &previous_action);
}

sl_fault_guard *sl_fault_guard_add(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    for (size_t i = 0; i < SL_COUNT_OF(guards); i++) {
        if (!atomic_exchange(&guards[i].is_taken, true)) {
            guards[i].tripped = false;
            return &guards[i];
        }
    }
    return NULL;
}

void sl_fault_guard_cover(sl_fault_guard *guard, void *start, size_t size)
{
    if (!guard)
        return;
    guard->ranges[guard->range_count].start = (uintptr_t)start;
    guard->ranges[guard->range_count].size = size;
    guard->range_count++;
}

void sl_fault_guard_remove(sl_fault_guard *guard)
{
    if (!guard)
        return;
    guard->range_count = 0;
    guard->is_taken = false;
}

bool sl_fault_guard_has_tripped(const sl_fault_guard *guard)
{
    return guard && guard->tripped;
}
