/* What the malloc sampler asks of an adapter. */
#ifndef SL_NATIVE_RUNTIME_H
#define SL_NATIVE_RUNTIME_H

#include "slotlight/recorder.h"

/* Where in the runtime's code a malloc is. All 0 for a thread that the runtime does not know. */
typedef struct {
    sl_stack_id stack; /* with its label */
    sl_name_id thread;
    uintptr_t waiter; /* instead of those, a thread that is to get them by `sl_malloc_place` */
    bool may_record;  /* the thread may wait for the recorder's lock here */
} sl_malloc_caller;

/* The callbacks run inside a malloc or a free of any thread. Any
 * but `classify` may be NULL. */
typedef struct {
    /* An address in the function at which C stacks end. Blocks that its library asks for are the
     * runtime's own, and not native. With 0 all are native, and stacks end at a JIT's code. */
    uintptr_t interpreter;

    /* Says whose code a library is. The result points into `path`. */
    sl_file_info (*classify)(sl_text path);

    sl_malloc_caller (*locate)(void);

    /* Is told that the calling thread's block now waits for its stack. */
    void (*request_stack)(void);

    /* Whether the calling thread is inside a collection. It must not allocate or wait. */
    bool (*is_collecting)(void);
} sl_malloc_runtime;

#endif
