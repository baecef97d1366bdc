/* Reads the shape of a frame from the first instructions of Mono's x86-64 code. Frame pointers are
 * no help, since most methods have none. */
#ifndef SL_ADAPTERS_MONO_PROLOGUE_H
#define SL_ADAPTERS_MONO_PROLOGUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t size;      /* from the stack pointer up to the return address, unless `uses_bp` */
    uint16_t bp_offset; /* from the stack pointer up to the caller's bp, if `has_saved_bp` */
    bool is_known : 1;
    bool uses_bp : 1;
    bool has_saved_bp : 1;
} sl_frame_rule;

/* Returns the frame's shape while the instruction at `offset` is running, or with `is_next`, just
 * before it runs. It only reads the code, so any thread may call it. */
sl_frame_rule sl_prologue_read(const uint8_t *code, size_t offset, bool is_next);

#endif
