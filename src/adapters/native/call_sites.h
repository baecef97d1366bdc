/* What is known of each return address that has been on a sampled stack: its library, its function,
 * and how to find its caller. It is learnt once, and kept for the life of the process. */
#ifndef SL_NATIVE_CALL_SITES_H
#define SL_NATIVE_CALL_SITES_H

#include "adapters/native/elf_image.h"
#include "base/call_frames.h"

/* The path of a site in the program itself, for which the loader has no name. */
#define SL_OWN_PROGRAM "/proc/self/exe"

typedef struct {
    uintptr_t address;
    sl_unwind_rule rule;
    uintptr_t library_base;
    uint32_t code; /* the bytes before the address, which change if another library comes to it */

    /* Ids of texts. The path is 0 for code in no library, such as a JIT's. */
    uint32_t path;
    uint32_t build_id;
    uint32_t symbol;
} sl_call_site;

/* Call it once, before any site is looked for. */
void sl_call_sites_prepare(void);

/* Empties the tables without freeing them: before their first use, and where fork has left them
 * half changed. */
void sl_call_sites_reset(void);

/* Returns the id of a return address's site, or 0 if it can't be had now. It needs the lock, which
 * it lets go of while it reads a library. `*is_locked` turns false if it can't get that back. */
uint32_t sl_call_site_find(uintptr_t address, bool *is_locked);

/* These need the lock, and their results last until it is released. */
const sl_call_site *sl_call_site_at(uint32_t id);
const char *sl_call_site_text(uint32_t id);

typedef struct {
    uintptr_t start;
    uintptr_t end;
} sl_code_range;

static inline bool sl_code_range_has(sl_code_range range, uintptr_t address)
{
    return address - range.start < range.end - range.start;
}

/* Where the code around an address lies: all of its library's, and the start of its function. Both
 * are 0 if it is in none. Call these without the lock. */
sl_code_range sl_library_code_at(uintptr_t address);
uintptr_t sl_function_start_at(uintptr_t address);

/* For the fork handlers. They keep a child from inheriting the loader's lock from a thread that is
 * reading a library. */
void sl_call_sites_before_fork(void);
void sl_call_sites_after_fork(bool is_child);

#endif
