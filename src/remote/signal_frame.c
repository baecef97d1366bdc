#include "remote/signal_frame.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <stdbool.h>
#include <sys/uio.h>

#include "util/containers.h"

enum {
    RED_ZONE = 128,
    ROOM_FOR_CALLS = 4096,

    XSAVE_LEAF = 0xd,
    XSAVE_ALIGNMENT = 64,
    XSAVE_NOTE_OFFSET = 464,
    XSAVE_IN_USE_OFFSET = 512,
    XSAVE_LEAST_SIZE = 576,
    XSAVE_LEGACY_PARTS = 3,
    XSAVE_FIRST_MAGIC = 0x46505853,
    XSAVE_LAST_MAGIC = 0x46505845,

    /* UC_FP_XSTATE, UC_SIGCONTEXT_SS and UC_STRICT_RESTORE_SS. */
    CONTEXT_FLAGS = 7,
    /* sigreturn ignores a signal stack that is not valid, so the thread keeps its own. */
    NO_VALID_STACK_FLAGS = 0x7f,
};

/* The kernel's rt_sigframe. */
typedef struct {
    uint64_t return_address;
    uint64_t flags, link;
    uint64_t signal_stack, signal_stack_flags, signal_stack_size;
    uint64_t r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp, rip;
    uint64_t eflags;
    uint16_t cs, gs, fs, ss;
    uint64_t fault[4];
    uint64_t extended;
    uint64_t reserved[8];
    uint64_t blocked_signals;
    uint8_t siginfo[128];
} frame_head;

/* The kernel's _fpx_sw_bytes, by which it knows an XSAVE area. */
typedef struct {
    uint32_t magic;
    uint32_t size_with_last_magic;
    uint64_t parts;
    uint32_t size;
} xsave_note;

/* ptrace gives room for every part that the processor has, and sigreturn refuses more than the
 * thread may use. The parts that are left out are in their initial state. */
static xsave_note describe_extended(const sl_thread_registers *registers)
{
    xsave_note note = {XSAVE_FIRST_MAGIC, .size = XSAVE_LEAST_SIZE};
    memcpy(&note.parts, registers->extended + XSAVE_IN_USE_OFFSET, sizeof note.parts);
    for (unsigned part = 2; part < 64; part++) {
        unsigned size = 0;
        unsigned offset = 0;
        unsigned unused = 0;
        if (note.parts >> part & 1)
            __get_cpuid_count(XSAVE_LEAF, part, &size, &offset, &unused, &unused);
        note.size = (uint32_t)sl_greater_of(note.size, offset + size);
    }
    note.parts |= XSAVE_LEGACY_PARTS;
    note.size_with_last_magic = note.size + (uint32_t)sizeof(uint32_t);
    return note;
}

static frame_head head_of(const struct user_regs_struct *own)
{
    return (frame_head){.flags = CONTEXT_FLAGS,
                        .signal_stack_flags = NO_VALID_STACK_FLAGS,
                        // clang-format off
                        .r8 = own->r8, own->r9, own->r10, own->r11, own->r12, own->r13, own->r14,
                        own->r15, own->rdi, own->rsi, own->rbp, own->rbx, own->rdx, own->rax,
                        own->rcx, own->rsp, own->rip, own->eflags,
                        // clang-format on
                        .cs = (uint16_t)own->cs,
                        .ss = (uint16_t)own->ss};
}

/* process_vm_writev fails at a guard page, where /proc/PID/mem would write through it. */
uintptr_t sl_signal_frame_push(int pid, const sl_thread_registers *registers,
                               uintptr_t return_address)
{
    xsave_note note = describe_extended(registers);
    if (note.size > registers->extended_size)
        return 0;
    uintptr_t end = registers->general.rsp - RED_ZONE;
    uintptr_t extended = (end - note.size_with_last_magic) / XSAVE_ALIGNMENT * XSAVE_ALIGNMENT;
    uintptr_t frame = (extended - sizeof(frame_head)) / 16 * 16 - sizeof return_address;
    uintptr_t start = frame - ROOM_FOR_CALLS;

    frame_head head = head_of(&registers->general);
    head.return_address = return_address;
    head.extended = extended;
    head.blocked_signals = registers->blocked_signals;
    uint8_t *bytes = sl_zeroed(end - start, 1);
    uint8_t *area = bytes + (extended - start);
    memcpy(bytes + ROOM_FOR_CALLS, &head, sizeof head);
    memcpy(area, registers->extended, note.size);
    memcpy(area + XSAVE_NOTE_OFFSET, &note, sizeof note);
    memcpy(area + note.size, &(uint32_t){XSAVE_LAST_MAGIC}, sizeof(uint32_t));

    struct iovec own = {bytes, end - start};
    struct iovec theirs = {(void *)start, end - start};
    bool is_written = process_vm_writev(pid, &own, 1, &theirs, 1, 0) == (ssize_t)own.iov_len;
    free(bytes);
    return is_written ? frame : 0;
}

#endif
