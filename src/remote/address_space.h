/* Reads the programs and libraries of another process from its memory. Their files may be in
 * another container, or have been replaced since. What is read is untrusted. */
#ifndef SL_REMOTE_ADDRESS_SPACE_H
#define SL_REMOTE_ADDRESS_SPACE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

/* A mapped file. */
typedef struct {
    char *name; /* without its folder */
    uintptr_t start;
    uintptr_t code_start, code_end; /* both 0 if it has no code */
} sl_remote_image;

typedef struct {
    int memory;       /* which reads nothing once the process has ended or called exec; or -1 */
    sl_vector images; /* sl_remote_image */
} sl_address_space;

/* Returns 0, or the errno of a process that may not be traced. The images may be known even so.
 * Close it in either case. The process does not notice. */
int sl_address_space_open(sl_address_space *space, int pid);
void sl_address_space_close(sl_address_space *space);

bool sl_address_space_read(const sl_address_space *space, uintptr_t address, void *copy,
                           size_t size);

/* A copy with a zero byte after it, which the caller frees, or NULL. */
char *sl_address_space_copy(const sl_address_space *space, uintptr_t address, size_t size);

/* The image whose code has that address, or NULL. */
const sl_remote_image *sl_address_space_image_at(const sl_address_space *space, uintptr_t address);

/* The first image with code whose name begins so, or NULL. */
const sl_remote_image *sl_address_space_image_named(const sl_address_space *space,
                                                    const char *prefix);

/* The address of what an image exports under a name, or 0. */
uintptr_t sl_remote_symbol(const sl_address_space *space, const sl_remote_image *image,
                           const char *name);

/* The names of its symbols and their versions, each ended by a zero byte. The caller frees them. */
char *sl_remote_names(const sl_address_space *space, const sl_remote_image *image, size_t *size);

/* A copy of the segment that has an image's unwind tables. */
typedef struct {
    char *bytes;      /* which the caller frees, or NULL */
    uintptr_t tables; /* within them, or 0 */
    uintptr_t shift;  /* add it to an address of the image before asking the tables about it */
} sl_remote_tables;

sl_remote_tables sl_remote_unwind_tables(const sl_address_space *space,
                                         const sl_remote_image *image);

#endif
