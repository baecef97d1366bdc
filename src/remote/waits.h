/* Tells whether a stopped main thread is in one of Ruby's own waits, which look for jobs when they
 * are disturbed, and then go on. Another library's wait might fail instead. */
#ifndef SL_REMOTE_WAITS_H
#define SL_REMOTE_WAITS_H

#include "remote/target.h"
#include "remote/tracee.h"

typedef enum {
    SL_WAIT_NONE,       /* it runs, or must be left to wait */
    SL_WAIT_FOR_FILE,   /* or for time or a child; EINTR wakes it */
    SL_WAIT_FOR_THREAD, /* on a condition variable, which ignores EINTR */
} sl_wait_kind;

/* The unwind tables of the C library, and of its threads where they are a library apart. */
typedef struct {
    const sl_remote_image *images[2];
    sl_remote_tables tables[2];
} sl_libc_tables;

/* Copies them ahead, so that the thread is stopped only briefly. They are never freed. */
sl_libc_tables sl_libc_tables_read(const sl_target *target);

sl_wait_kind sl_wait_at(const sl_target *target, const sl_libc_tables *libc, sl_tracee_place place);

#endif
