#include "adapters/mono/cpu_timer.h"

#include <errno.h>
#include <ucontext.h>

#include "adapters/common/ticker.h"
#include "base/os.h"

/* musl has the name that the man page gives, and glibc may not. */
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum {
    ROOM_MIN = 32 << 10,
    COPY_MAX = 16 << 20,
};

static int number;

static void start_at_interruption(sl_stack_view *view, const ucontext_t *context)
{
#if SL_MONO_IS_X86_64
    const greg_t *registers = context->uc_mcontext.gregs;
    uintptr_t sp = (uintptr_t)registers[REG_RSP];
    /* A fault's handler runs on another stack. */
    if (sp >= view->low && sp < view->high) {
        view->ip = (uintptr_t)registers[REG_RIP];
        view->bp = (uintptr_t)registers[REG_RBP];
        view->sp = sp;
    }
#else
    (void)view, (void)context;
#endif
}

/* Room for a whole stack would double the address space that threads take. mmap takes no lock. */
static bool make_room(sl_cpu_timer *timer, size_t size)
{
    if (size <= timer->room_size)
        return true;
    size_t room_size = sl_greater_of(size + size / 2, ROOM_MIN);
    void *room = size <= COPY_MAX ? sl_os_pages_allocate(room_size) : NULL;
    if (!room)
        return false;
    sl_os_pages_free(timer->room, timer->room_size);
    timer->room = room;
    timer->room_size = room_size;
    return true;
}

static void take_sample(SL_UNUSED int signal_number, siginfo_t *info, void *context)
{
    sl_cpu_timer *timer = info->si_code == SI_TIMER ? info->si_value.sival_ptr : NULL;
    const sl_mutator *own = sl_own_mutator;
    if (!timer || !own || timer->has_sample)
        return;
    int saved_errno = errno;
    timer->time_ns = sl_os_monotonic_ns();
    timer->cpu_ns = sl_os_thread_cpu_ns(0);
    timer->activity = own->activity;
    timer->view = sl_mutator_view(own);
    start_at_interruption(&timer->view, context);
    if (!make_room(timer, sl_stack_view_trim(&timer->view)))
        timer->view.low = timer->view.high;
    sl_stack_view_copy(&timer->view, timer->room);
    timer->has_sample = true;
    sl_ticker_charge(sl_os_thread_cpu_ns(0) - timer->cpu_ns);
    errno = saved_errno;
}

/* Mono takes its own from the low end. With all signals blocked, no GC stops a thread in the
 * handler, where its registers would be out of sight. */
bool sl_cpu_timers_prepare(void)
{
    struct sigaction action = {.sa_sigaction = take_sample,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (number = SIGRTMAX - 1; number >= SIGRTMIN; number--) {
        struct sigaction before;
        if (sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            return sigaction(number, &action, NULL) == 0;
    }
    return false;
}

bool sl_cpu_timers_lost_signal(void)
{
    struct sigaction now;
    return sigaction(number, NULL, &now) != 0 || now.sa_sigaction != take_sample;
}

bool sl_cpu_timer_start(sl_cpu_timer *timer, const sl_mutator *own, uint32_t hz)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = number,
                             .sigev_value.sival_ptr = timer,
                             .sigev_notify_thread_id = (pid_t)own->native_id};
    struct timespec period = {hz == 1, hz == 1 ? 0 : (long)(SL_SECOND_NS / hz)};
    /* Or a thread that lives for less than a period would never be seen. */
    struct itimerspec schedule = {.it_interval = period, .it_value = {0, 1}};
    timer->has_sample = false;
    timer->is_set = make_room(timer, ROOM_MIN / 2) &&
                    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer->timer) == 0;
    return timer->is_set && timer_settime(timer->timer, 0, &schedule, NULL) == 0;
}

void sl_cpu_timer_stop(sl_cpu_timer *timer)
{
    if (timer->is_set)
        timer_delete(timer->timer);
    timer->is_set = false;
}
