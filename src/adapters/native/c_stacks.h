/* Takes the C frames between a malloc and the runtime's own code, and tells who asked for the
 * block. Callable inside any malloc, without the lock.
 *
 * The compiler's unwinder takes longer for one stack than the program does for the allocations
 * between two samples, and can hold a lock while it calls malloc, so this reads the unwind
 * tables itself. A stack that meets Slotlight's own code is dropped, so an adapter is never
 * entered twice. */
#ifndef SL_NATIVE_C_STACKS_H
#define SL_NATIVE_C_STACKS_H

#include "adapters/native/call_sites.h"

enum {
    SL_C_STACK_DEPTH_MAX = 64,
};

/* Says which code is the runtime's. `interpreter` is an address in the function at which stacks
 * end, or 0 if no blocks count as the runtime's. Call it before any capture. */
void sl_c_stacks_prepare(uintptr_t interpreter);

/* Names the one function of Slotlight's that calls the program's C code. Stacks end there too. */
void sl_c_stacks_end_in(uintptr_t function);

/* Empties the tables without freeing them: before their first use, and where fork has left them
 * half changed. */
void sl_c_stacks_reset(void);

bool sl_is_runtime_code(uintptr_t address);

typedef struct {
    uint32_t id; /* 0 for no frames */
    bool is_of_runtime;
    bool is_foreign; /* it is the thread's whole stack, and has none of the runtime's code */
    bool is_own;     /* Slotlight asked for the block, or the stack can't be read */
} sl_c_stack;

sl_c_stack sl_c_stack_capture(void);

/* Notes that the functions between this malloc and Slotlight's call only pass a request on, as
 * `ruby_xmalloc` does. Returns whether the stack could be read. */
bool sl_c_stack_learn_wrappers(void);

/* Copies the ids of a stack's sites, the newest first, and returns their number. Needs the lock. */
size_t sl_c_stack_read(uint32_t id, uint32_t sites[SL_C_STACK_DEPTH_MAX]);

#endif
