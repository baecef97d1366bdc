/* What is known of each address in machine code, shared by all threads. Asking Mono takes
 * microseconds, so it is asked once. A thread can be parked in a lookup. */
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

/* It changes whenever addresses may have got a new meaning. */
extern atomic_uint sl_sites_epoch;

void sl_sites_start(void);

/* For a return address, give the byte before it. `is_next` is as for a prologue. */
sl_site sl_sites_find(uintptr_t address, bool is_next);

/* For a frame that Mono's own walker found on the calling thread. */
sl_method_info sl_sites_describe(MonoMethod *method, uint32_t offset);

/* The offset of a managed site in its method, or -1. */
int32_t sl_sites_offset(uintptr_t address);

/* Whether an address is in a file that was loaded, as native code is and Mono's AOT code. */
bool sl_sites_is_precompiled(uintptr_t address);

void sl_sites_add_domain(MonoDomain *domain);

/* Before it is freed. It waits for lookups that are under way. */
void sl_sites_remove_domain(MonoDomain *domain);

#endif
