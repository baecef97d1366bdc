/* Sends the process's calls of the allocator to other functions, with no preload.
 *
 * It changes two things: the import slots of all that is loaded, and the allocator's own exported
 * symbols. By the second, libraries that are loaded later and `dlsym` get the other functions too.
 * Slotlight's own imports stay as they are. Call these from one thread at a time. */
#ifndef SL_NATIVE_IMPORTS_H
#define SL_NATIVE_IMPORTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    uintptr_t hook; /* or 0 to only find the real function */
    uintptr_t real; /* 0 if the allocator has none of that name */
} sl_redirection;

/* Fills in the real functions, from the library that defines the first one for the process. Returns
 * false if there is none. The table must last. */
bool sl_imports_find(sl_redirection *table, size_t count);

/* Returns 0 or an errno. After a failure, restore them. */
int sl_imports_redirect(void);

/* A pointer to a hook that the program has copied stays, so hooks must go on working. */
void sl_imports_restore(void);

#endif
