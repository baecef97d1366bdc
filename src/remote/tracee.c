#include "remote/tracee.h"

#include <errno.h>

#ifdef __x86_64__

#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "remote/signal_frame.h"
#include "util/containers.h"

#define BIT_OF(signal) (UINT64_C(1) << ((signal)-1))

/* The kernel would reset the program's handler for one of these if it were blocked. */
#define FAULTS                                                                                     \
    (BIT_OF(SIGSEGV) | BIT_OF(SIGBUS) | BIT_OF(SIGILL) | BIT_OF(SIGFPE) | BIT_OF(SIGTRAP) |        \
     BIT_OF(SIGSYS))

enum {
    /* The kernel's own results for a wait that a stop has broken off. */
    RESTART_ALWAYS = 512,
    RESTART_UNLESS_HANDLED = 514,
    RESTART_BY_BLOCK = 516,

    SYSCALL_BYTES = 2,
    SYSCALL_STOP = SIGTRAP | 0x80,
    DIRECTION_FLAG = 0x400,
};

struct sl_tracee {
    int pid;
    uintptr_t sigreturn;
    sl_thread_registers own;
    uintptr_t frame; /* or 0 until the first call */
};

typedef enum {
    STOP_PAUSE, /* where the kernel handles signals, and decides whether a system call restarts */
    STOP_SYSTEM_CALL,
    STOP_FAULT,
    STOP_LOST,
} stop_kind;

bool sl_tracee_is_supported(void)
{
    return true;
}

uintptr_t sl_tracee_find_sigreturn(const sl_address_space *space, const sl_remote_image *libc)
{
    /* mov $SYS_rt_sigreturn, %rax; syscall */
    static const uint8_t wanted[] = {0x48, 0xc7, 0xc0, SYS_rt_sigreturn, 0, 0, 0, 0x0f, 0x05};
    size_t size = libc->code_end - libc->code_start;
    char *code = sl_address_space_copy(space, libc->code_start, size);
    const char *found = code ? memmem(code, size, wanted, sizeof wanted) : NULL;
    uintptr_t address = found ? libc->code_start + (uintptr_t)(found - code) : 0;
    free(code);
    return address;
}

/* ---- Stops ---- */

static bool request(const sl_tracee *tracee, uint16_t what, uintptr_t address, uintptr_t data)
{
    return ptrace(what, tracee->pid, (void *)address, (void *)data) == 0;
}

static bool set_registers(const sl_tracee *tracee, const struct user_regs_struct *registers)
{
    return request(tracee, PTRACE_SETREGS, 0, (uintptr_t)registers);
}

static bool set_blocked_signals(const sl_tracee *tracee, uint64_t mask)
{
    return request(tracee, PTRACE_SETSIGMASK, sizeof mask, (uintptr_t)&mask);
}

static bool is_fault_of_call(const sl_tracee *tracee, int signal)
{
    siginfo_t info;
    return tracee->frame && (FAULTS & BIT_OF(signal)) &&
           request(tracee, PTRACE_GETSIGINFO, 0, (uintptr_t)&info) && info.si_code > 0;
}

/* Any stop uses up an interrupt, so one that is wanted is asked for again each time. */
static bool go_on(const sl_tracee *tracee, stop_kind wanted, int signal)
{
    if (wanted == STOP_SYSTEM_CALL)
        return request(tracee, PTRACE_SYSCALL, 0, (uintptr_t)signal);
    return request(tracee, PTRACE_INTERRUPT, 0, 0) &&
           request(tracee, PTRACE_CONT, 0, (uintptr_t)signal);
}

/* The program's own signals are passed on to it. */
static stop_kind await_stop(const sl_tracee *tracee, stop_kind wanted)
{
    for (int status = 0; waitpid(tracee->pid, &status, __WALL) > 0 && WIFSTOPPED(status);) {
        bool is_pause = status >> 16 == PTRACE_EVENT_STOP;
        int signal = is_pause ? 0 : WSTOPSIG(status);
        if (is_pause ? wanted == STOP_PAUSE : signal == SYSCALL_STOP)
            return wanted;
        if (signal && is_fault_of_call(tracee, signal))
            return STOP_FAULT;
        if (!go_on(tracee, wanted, signal))
            break;
    }
    return STOP_LOST;
}

static bool run_until(const sl_tracee *tracee, stop_kind wanted)
{
    return go_on(tracee, wanted, 0) && await_stop(tracee, wanted) == wanted;
}

/* ---- The thread's own state ---- */

static bool was_waiting(const struct user_regs_struct *registers)
{
    long error = -(long)registers->rax;
    return (long)registers->orig_rax >= 0 && error >= RESTART_ALWAYS && error <= RESTART_BY_BLOCK;
}

/* A stop fails a few calls outright, such as epoll_wait. A close has closed even so. */
static bool save_registers(sl_tracee *tracee)
{
    struct user_regs_struct *own = &tracee->own.general;
    if (!request(tracee, PTRACE_GETREGS, 0, (uintptr_t)own))
        return false;
    if ((long)own->orig_rax < 0 || (long)own->rax != -EINTR || own->orig_rax == SYS_close)
        return true;
    own->rax = (unsigned long)-RESTART_UNLESS_HANDLED;
    return set_registers(tracee, own);
}

sl_tracee *sl_tracee_stop(int pid, uintptr_t sigreturn)
{
    sl_tracee *tracee = sl_zeroed(1, sizeof *tracee);
    tracee->pid = pid;
    tracee->sigreturn = sigreturn;
    bool is_seized = request(tracee, PTRACE_SEIZE, 0, PTRACE_O_TRACESYSGOOD);
    if (is_seized && request(tracee, PTRACE_INTERRUPT, 0, 0) &&
        await_stop(tracee, STOP_PAUSE) == STOP_PAUSE && save_registers(tracee))
        return tracee;
    int error = is_seized ? ESRCH : errno;
    free(tracee);
    errno = error;
    return NULL;
}

sl_tracee_place sl_tracee_where(const sl_tracee *tracee)
{
    const struct user_regs_struct *own = &tracee->own.general;
    return (sl_tracee_place){own->rip, own->rsp, own->rbp,
                             was_waiting(own) ? (long)own->orig_rax : -1};
}

/* sigreturn restarts no system call, so the frame leads to the instruction that made it. */
static bool push_frame(sl_tracee *tracee)
{
    sl_thread_registers *own = &tracee->own;
    struct iovec extended = {own->extended, sizeof own->extended};
    if (!request(tracee, PTRACE_GETREGSET, NT_X86_XSTATE, (uintptr_t)&extended) ||
        !request(tracee, PTRACE_GETSIGMASK, sizeof own->blocked_signals,
                 (uintptr_t)&own->blocked_signals))
        return false;
    own->extended_size = extended.iov_len;
    sl_thread_registers afterwards = *own;
    if (was_waiting(&own->general)) {
        afterwards.general.rip -= SYSCALL_BYTES;
        afterwards.general.rax = own->general.orig_rax;
    }
    tracee->frame = sl_signal_frame_push(tracee->pid, &afterwards, tracee->sigreturn);
    return tracee->frame;
}

/* The registers come last: until then, the frame would put everything back. */
void sl_tracee_resume(sl_tracee *tracee, bool ends_wait)
{
    sl_thread_registers *own = &tracee->own;
    if (tracee->frame) {
        struct iovec extended = {own->extended, own->extended_size};
        request(tracee, PTRACE_SETREGSET, NT_X86_XSTATE, (uintptr_t)&extended);
        set_blocked_signals(tracee, own->blocked_signals);
    }
    if (ends_wait && was_waiting(&own->general))
        own->general.rax = (unsigned long)-EINTR;
    set_registers(tracee, &own->general);
    request(tracee, PTRACE_DETACH, 0, 0);
    free(tracee);
}

/* ---- Calls ---- */

/* Runs from `registers` until the thread is about to call sigreturn, and leaves them as they are
 * then. Signals are blocked only once the frame is there to unblock them. */
static bool run_to_sigreturn(const sl_tracee *tracee, struct user_regs_struct *registers)
{
    registers->orig_rax = (unsigned long)-1;
    registers->eflags &= ~(unsigned long)DIRECTION_FLAG;
    if (!set_registers(tracee, registers) || !set_blocked_signals(tracee, ~FAULTS))
        return false;
    while (run_until(tracee, STOP_SYSTEM_CALL) &&
           request(tracee, PTRACE_GETREGS, 0, (uintptr_t)registers)) {
        if (registers->orig_rax == SYS_rt_sigreturn &&
            registers->rsp == tracee->frame + sizeof(uintptr_t))
            return true;
    }
    return false;
}

/* Makes another call in place of sigreturn, which is then again the thread's next step. */
static long substitute(const sl_tracee *tracee, struct user_regs_struct *registers, long number)
{
    registers->orig_rax = (unsigned long)number;
    registers->rip = tracee->sigreturn;
    bool is_made = set_registers(tracee, registers) && run_until(tracee, STOP_PAUSE) &&
                   request(tracee, PTRACE_GETREGS, 0, (uintptr_t)registers);
    return is_made ? (long)registers->rax : -EFAULT;
}

bool sl_tracee_call(sl_tracee *tracee, uintptr_t function, const uintptr_t arguments[3])
{
    if (!tracee->frame && !push_frame(tracee))
        return false;
    struct user_regs_struct registers = tracee->own.general;
    registers.rip = function;
    registers.rsp = tracee->frame;
    registers.rdi = arguments[0];
    registers.rsi = arguments[1];
    registers.rdx = arguments[2];
    return run_to_sigreturn(tracee, &registers) && substitute(tracee, &registers, SYS_getpid) > 0;
}

long sl_tracee_system_call(sl_tracee *tracee, long number,
                           const uintptr_t arguments[SL_TRACEE_ARGUMENTS])
{
    if (!tracee->frame && !push_frame(tracee))
        return -EFAULT;
    struct user_regs_struct registers = tracee->own.general;
    registers.rip = tracee->sigreturn;
    registers.rsp = tracee->frame + sizeof(uintptr_t);
    registers.rdi = arguments[0];
    registers.rsi = arguments[1];
    registers.rdx = arguments[2];
    registers.r10 = arguments[3];
    registers.r8 = arguments[4];
    registers.r9 = arguments[5];
    return run_to_sigreturn(tracee, &registers) ? substitute(tracee, &registers, number) : -EFAULT;
}

#else

#include "base/compiler.h"

bool sl_tracee_is_supported(void)
{
    return false;
}

uintptr_t sl_tracee_find_sigreturn(SL_UNUSED const sl_address_space *space,
                                   SL_UNUSED const sl_remote_image *libc)
{
    return 0;
}

sl_tracee *sl_tracee_stop(SL_UNUSED int pid, SL_UNUSED uintptr_t sigreturn)
{
    errno = ENOSYS;
    return NULL;
}

sl_tracee_place sl_tracee_where(SL_UNUSED const sl_tracee *tracee)
{
    return (sl_tracee_place){.system_call = -1};
}

bool sl_tracee_call(SL_UNUSED sl_tracee *tracee, SL_UNUSED uintptr_t function,
                    SL_UNUSED const uintptr_t arguments[3])
{
    return false;
}

long sl_tracee_system_call(SL_UNUSED sl_tracee *tracee, SL_UNUSED long number,
                           SL_UNUSED const uintptr_t arguments[SL_TRACEE_ARGUMENTS])
{
    return -ENOSYS;
}

void sl_tracee_resume(SL_UNUSED sl_tracee *tracee, SL_UNUSED bool ends_wait)
{
}

#endif
