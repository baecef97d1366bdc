/* One thread's copies of the shared sites, which it reads with no lock. Zeroed, it is empty. */
#ifndef SL_ADAPTERS_MONO_SITE_CACHE_H
#define SL_ADAPTERS_MONO_SITE_CACHE_H

#include "adapters/mono/sites.h"
#include "base/hash.h"

enum {
    SL_SITE_CACHE_BITS = 12,
};

/* A pair fills one line of the processor's cache, and keeps two sites from evicting each other. */
typedef struct {
    _Alignas(64) sl_site pairs[1 << SL_SITE_CACHE_BITS][2];
    sl_site transient;
} sl_site_cache;

const sl_site *sl_site_cache_load(sl_site_cache *cache, sl_site pair[2], uintptr_t address,
                                  bool is_next);

/* As `sl_sites_find`, for an address other than 0. The site lasts until the next call. */
static inline const sl_site *sl_site_cache_find(sl_site_cache *cache, uintptr_t address,
                                                bool is_next)
{
    sl_site *pair = cache->pairs[address * SL_HASH_MULTIPLIER >> (64 - SL_SITE_CACHE_BITS)];
    const sl_site *site = &pair[pair[0].address != address];
    return site->address == address ? site : sl_site_cache_load(cache, pair, address, is_next);
}

#endif
