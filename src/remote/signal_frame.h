/* Writes onto a stopped thread's stack what Linux on x86-64 writes there for a signal, so that
 * sigreturn gives the thread the registers that are in it:
 *
 *   | room for calls | return address | context | siginfo | XSAVE area | red zone | the stack
 *                    ^ the frame
 */
#ifndef SL_REMOTE_SIGNAL_FRAME_H
#define SL_REMOTE_SIGNAL_FRAME_H

#include <stddef.h>
#include <stdint.h>

#ifdef __x86_64__

#include <sys/user.h>

enum {
    SL_XSAVE_BYTES_MAX = 16384,
};

/* As ptrace gives them. */
typedef struct {
    struct user_regs_struct general;
    uint64_t blocked_signals;
    uint8_t extended[SL_XSAVE_BYTES_MAX]; /* the vector registers, as XSAVE lays them out */
    size_t extended_size;
} sl_thread_registers;

/* Returns the frame's address, or 0 if the stack has no room. The thread is not changed. */
uintptr_t sl_signal_frame_push(int pid, const sl_thread_registers *registers,
                               uintptr_t return_address);

#endif

#endif
