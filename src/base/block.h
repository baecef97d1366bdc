/* Memory for code that Slotlight's own threads may run. Callable from any thread and inside a GC.
 *
 * glibc reserves 64 MB of address space for each thread that calls malloc or free, which can kill
 * a program under `ulimit -v`. So a thread can opt out, and then gets whole pages from the kernel.
 * Any thread may resize or free any block. */
#ifndef SL_BASE_BLOCK_H
#define SL_BASE_BLOCK_H

#include <stdbool.h>
#include <stddef.h>

/* Sets whether the calling thread avoids malloc. */
void sl_block_avoid_malloc(bool is_avoided);
bool sl_block_avoids_malloc(void);

/* Like realloc and free, but a block is aligned only to 8 bytes. */
void *sl_block_resize(void *block, size_t size);
void sl_block_free(void *block);

/* The bytes of all blocks in use that malloc gave. The others are among `sl_os_pages_in_use`. */
size_t sl_block_bytes_from_malloc(void);

#endif
