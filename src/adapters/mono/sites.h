/* What is known of each address in machine code, shared by all threads. Asking Mono takes
 * microseconds, so it is asked once. A lookup is a safepoint. */
#ifndef SL_ADAPTERS_MONO_SITES_H
#define SL_ADAPTERS_MONO_SITES_H

#include "adapters/mono/names.h"
#include "adapters/mono/prologue.h"

typedef struct {
    uintptr_t address;
    MonoMethod *method; /* NULL in native code */
    sl_method_info info;
    sl_frame_rule rule;
} sl_site;

/* A number that changes whenever addresses may have got a new meaning. */
extern atomic_uint sl_sites_version;

void sl_sites_start(void);

/* Looks an address up. For a return address, give the byte before it. `is_next` says that the
 * instruction there has not begun. */
sl_site sl_sites_find(uintptr_t address, bool is_next);

/* Looks up a frame that Mono's own walker found on the calling thread. */
sl_method_info sl_sites_describe(MonoMethod *method, uint32_t offset);

/* Returns the offset of an address in its method, or -1 in native code. */
int32_t sl_sites_offset(uintptr_t address);

/* Returns whether an address is in a loaded file, as native code and Mono's AOT code are. */
bool sl_sites_is_precompiled(uintptr_t address);

/* Empties all caches by address. No lookup may be under way. */
void sl_sites_forget(void);

void sl_sites_add_domain(MonoDomain *domain);

/* Forgets a domain before Mono frees it. It waits for lookups that are under way. */
void sl_sites_remove_domain(MonoDomain *domain);

#endif
