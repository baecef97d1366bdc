#include "remote/waits.h"

#include <sys/syscall.h>

#include "base/call_frames.h"
#include "config/ruby_waits.h"
#include "util/containers.h"

enum {
    LIBC_FRAMES_MAX = 8,
};

/* Opening a FIFO is not among them, since Ruby raises its EINTR. */
static const long waits_for_files[] = {
#ifdef __x86_64__
    SYS_poll,    SYS_select,   SYS_epoll_wait,
#endif
    SYS_ppoll,   SYS_pselect6, SYS_epoll_pwait, SYS_read,  SYS_recvfrom,
    SYS_recvmsg, SYS_accept,   SYS_accept4,     SYS_wait4, SYS_flock,
};

sl_libc_tables sl_libc_tables_read(const sl_target *target)
{
    sl_libc_tables libc = {
        .images = {target->libc, sl_address_space_image_named(&target->space, "libpthread")}};
    for (size_t i = 0; i < SL_COUNT_OF(libc.images); i++) {
        if (libc.images[i])
            libc.tables[i] = sl_remote_unwind_tables(&target->space, libc.images[i]);
    }
    return libc;
}

static bool step_to_caller(const sl_address_space *space, const sl_remote_tables *tables,
                           sl_tracee_place *place)
{
    sl_unwind_rule rule = sl_unwind_rule_at(tables->tables, place->pc - 1 + tables->shift);
    place->sp = (rule.is_from_fp ? place->fp : place->sp) + (uintptr_t)rule.frame_offset;
    return rule.return_offset &&
           sl_address_space_read(space, place->sp + (uintptr_t)rule.return_offset, &place->pc,
                                 sizeof place->pc) &&
           (!rule.fp_offset || sl_address_space_read(space, place->sp + (uintptr_t)rule.fp_offset,
                                                     &place->fp, sizeof place->fp));
}

/* Returns NULL if it can't be told. */
static const sl_remote_image *caller_of_libc(const sl_address_space *space,
                                             const sl_libc_tables *libc, sl_tracee_place place)
{
    for (int depth = 0; depth < LIBC_FRAMES_MAX; depth++) {
        const sl_remote_image *image = sl_address_space_image_at(space, place.pc);
        if (!image || (image != libc->images[0] && image != libc->images[1]))
            return image;
        if (!step_to_caller(space, &libc->tables[image == libc->images[1]], &place))
            break;
    }
    return NULL;
}

/* A call that an earlier stop has restarted may show as restart_syscall. Of Ruby's waits only poll
 * and futex do that, and waking as for a thread suits both. */
sl_wait_kind sl_wait_at(const sl_target *target, const sl_libc_tables *libc, sl_tracee_place place)
{
    bool is_for_thread = place.system_call == SYS_futex || place.system_call == SYS_restart_syscall;
    sl_wait_kind kind = is_for_thread ? SL_WAIT_FOR_THREAD : SL_WAIT_NONE;
    for (size_t i = 0; i < SL_COUNT_OF(waits_for_files); i++) {
        if (place.system_call == waits_for_files[i])
            kind = SL_WAIT_FOR_FILE;
    }
    const sl_remote_image *caller = kind ? caller_of_libc(&target->space, libc, place) : NULL;
    return caller && (caller == target->ruby || sl_library_restarts_waits(caller->name))
               ? kind
               : SL_WAIT_NONE;
}
