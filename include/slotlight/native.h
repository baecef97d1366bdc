/* Optional: a sample of malloc's blocks, for `--view native`, and for peaks and growth that no
 * collection sees.
 *
 * The adapter samples by bytes: it takes a block of n bytes with the chance 1 - e^(-n / interval).
 * A block has two stacks, the runtime's and the C frames below it, which reports join. */
#ifndef SLOTLIGHT_NATIVE_H
#define SLOTLIGHT_NATIVE_H

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Interns a program or a shared library. `build_id` is in hexadecimal, or empty. */
sl_file_id sl_library_intern(sl_recorder *recorder, const sl_file_info *file, sl_text build_id);

/* Interns a call in a library. `address` is where it returns to, and `function` where its function
 * starts, both as the library's file has them. `symbol` is that function's name, or empty. */
sl_frame_id sl_library_frame_intern(sl_recorder *recorder, sl_file_id library, sl_text symbol,
                                    uint32_t function, uint32_t address);

/* These values are stored in recordings. */
typedef enum {
    SL_BLOCK_BORN = 0,
    SL_BLOCK_CHANGED = 1, /* its stack, thread, owner or flags, even once it is freed */
    SL_BLOCK_FREED = 2,   /* only its id, time and flags are read */
    SL_BLOCK_BRIEF = 3,   /* blocks of about one size that were born and freed, and have no id */
} sl_block_change;

/* These values are stored in recordings. */
enum {
    SL_BLOCK_OF_RUNTIME = 1,    /* the runtime asked for it, as it does for an object's buffer */
    SL_BLOCK_COLLECTED = 2,     /* a collection freed it */
    SL_BLOCK_EXAMINED = 4,      /* an object that owns it was looked for */
    SL_BLOCK_SCANNED = 8,       /* all memory was searched for a pointer to it */
    SL_BLOCK_LOST = 16,         /* and there was none */
    SL_BLOCK_FREED_UNSEEN = 32, /* at some time before malloc gave its address out again */
    SL_BLOCK_INHERITED = 64,    /* it is from before a fork, and counts only in `--view memory` */
};

/* Times here are by CLOCK_MONOTONIC. */
typedef struct {
    sl_block_change change;
    uint32_t flags;
    uint64_t id; /* not 0, and not that of another block */
    uint64_t time_ns;
    uint64_t size;          /* of all of them, if they are brief */
    uint64_t replaced_size; /* what realloc gave back for that */
    uint64_t duration_ns;   /* from the first birth to the last free, if they are brief */
    uint32_t count;         /* if they are brief */
    sl_stack_id stack;
    sl_stack_id native_stack;
    sl_name_id thread;
    sl_name_id owner; /* the class of the object in whose size it counts, if that is known */
} sl_sampled_block;

/* Says that blocks are sampled, with this many bytes between two samples on average. */
sl_status sl_native_begin(sl_recorder *recorder, uint64_t interval_bytes);

/* Returns how many of an object's `bytes` are in blocks of at least the size that was given to
 * `sl_native_cover`. It is called wherever a measurer or a judge is, and has their limits. */
typedef uint64_t sl_cover_measurer(uintptr_t object, uint64_t bytes);

/* Says that objects' large buffers are among the blocks that the runtime asks for. Reports can then
 * take those bytes from the blocks, which miss no big one, and not count them twice. Call it after
 * `sl_native_begin`, and before any object is sized. */
sl_status sl_native_cover(sl_recorder *recorder, uint64_t least_bytes, sl_cover_measurer *measure);

/* Adds changes, which are in the file when this returns. Batches take less room than single ones.
 */
sl_status sl_native_add(sl_recorder *recorder, const sl_sampled_block *blocks, size_t count);

#ifdef __cplusplus
}
#endif

#endif
