#include "adapters/mono/site_cache.h"

#include "base/compiler.h"

SL_SLOW_PATH const sl_site *sl_site_cache_load(sl_site_cache *cache, sl_site pair[2],
                                               uintptr_t address, bool is_next)
{
    sl_site site = sl_sites_find(address, is_next);
    if (site.info.is_transient) {
        cache->transient = site;
        return &cache->transient;
    }
    pair[1] = pair[0];
    pair[0] = site;
    return pair;
}
