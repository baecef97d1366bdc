/* Reads from a library's unwind tables how to get from one call to its caller.
 *
 * The compiler's unwinder works that out anew for each frame, at about a microsecond, and may take
 * a lock that it also holds while it calls malloc. A rule from here can be kept. */
#ifndef SL_BASE_CALL_FRAMES_H
#define SL_BASE_CALL_FRAMES_H

#include <stdbool.h>
#include <stdint.h>

/* The frame address is the caller's stack pointer. */
typedef struct {
    uintptr_t function; /* where it starts, or 0 if the tables lack it */
    int32_t frame_offset;
    int32_t return_offset; /* from the frame address, or 0 if the caller can't be found */
    int32_t fp_offset;     /* of the caller's frame pointer, or 0 if that is unchanged */
    bool is_from_fp;       /* `frame_offset` counts from the frame pointer, not the stack pointer */
    bool is_root;          /* its thread began there */
} sl_unwind_rule;

/* The rule for an instruction. `tables` is where its library's PT_GNU_EH_FRAME segment lies, or 0.
 * The library must stay loaded meanwhile. */
sl_unwind_rule sl_unwind_rule_at(uintptr_t tables, uintptr_t address);

#endif
