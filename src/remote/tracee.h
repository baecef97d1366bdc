/* Stops a process's main thread with ptrace, and has it make a few calls. Other threads run on.
 *
 * The calls are made as a signal's handler is: below the stack pointer lies a signal frame with the
 * thread's own registers, and each call returns to libc's code for sigreturn. The tracer catches
 * that system call. If the tracer dies at any step, the thread makes it, and goes on where it was.
 *
 * Only what is safe in a signal's handler may be called. These functions say nothing. */
#ifndef SL_REMOTE_TRACEE_H
#define SL_REMOTE_TRACEE_H

#include "remote/address_space.h"

typedef struct sl_tracee sl_tracee;

/* Where the thread was stopped. */
typedef struct {
    uintptr_t pc, sp, fp;
    long system_call; /* that it was waiting in, or -1 */
} sl_tracee_place;

enum {
    SL_TRACEE_ARGUMENTS = 6,
};

/* Whether this kind of processor is known. If not, nothing can be stopped. */
bool sl_tracee_is_supported(void);

/* Finds the code for sigreturn in a C library, or returns 0. */
uintptr_t sl_tracee_find_sigreturn(const sl_address_space *space, const sl_remote_image *libc);

/* Returns NULL with errno set if it can't. */
sl_tracee *sl_tracee_stop(int pid, uintptr_t sigreturn);

sl_tracee_place sl_tracee_where(const sl_tracee *tracee);

/* Calls a function. Returns false if the stack has no room, or the call faults. */
bool sl_tracee_call(sl_tracee *tracee, uintptr_t function, const uintptr_t arguments[3]);

/* Makes a system call, and returns its result or a negative errno. */
long sl_tracee_system_call(sl_tracee *tracee, long number,
                           const uintptr_t arguments[SL_TRACEE_ARGUMENTS]);

/* Lets the thread go on, and frees the tracee. A system call that it was waiting in begins again,
 * or with `ends_wait` returns EINTR. */
void sl_tracee_resume(sl_tracee *tracee, bool ends_wait);

#endif
