#include "adapters/mono/sites.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "base/table.h"

typedef struct {
    MonoMethod *method;
    uintptr_t offset;
} place;

typedef struct {
    place key;
    sl_method_info info;
} walked_site;

typedef struct {
    MonoDomain *domain;
    MonoMethod *method; /* or NULL */
    const uint8_t *start;
} compiled_method;

atomic_uint sl_sites_version;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sl_table sites;
static sl_table walked_sites;
static sl_vector domains; /* MonoDomain *, with NULL in the place of one that is gone */
static atomic_int lookups;

void sl_sites_start(void)
{
    sites = SL_TABLE_OF(sl_site, uintptr_t);
    walked_sites = SL_TABLE_OF(walked_site, place);
    domains = SL_VECTOR_OF(MonoDomain *);
}

/* An entry starts with its key. */
static bool recall(const sl_table *table, void *entry)
{
    pthread_mutex_lock(&lock);
    uint32_t id = sl_table_find(table, entry);
    if (id)
        memcpy(entry, sl_table_entry(table, id), table->entries.item_size);
    pthread_mutex_unlock(&lock);
    return id;
}

static void remember(sl_table *table, const void *entry)
{
    pthread_mutex_lock(&lock);
    if (table->count >= sl_mono.settings.max_stacks)
        sl_table_free(table);
    uint32_t id = sl_table_intern(table, entry);
    if (id)
        memcpy(sl_table_entry(table, id), entry, table->entries.item_size);
    pthread_mutex_unlock(&lock);
}

/* ---- Domains ---- */

static MonoDomain **place_of(const MonoDomain *domain)
{
    SL_FOR_EACH (MonoDomain *, each, &domains) {
        if (*each == domain)
            return each;
    }
    return NULL;
}

void sl_sites_add_domain(MonoDomain *domain)
{
    pthread_mutex_lock(&lock);
    MonoDomain **vacant = place_of(NULL);
    if (vacant)
        *vacant = domain;
    else if (!sl_vector_push(&domains, &domain))
        sl_mono_fail_for_memory();
    pthread_mutex_unlock(&lock);
}

static void wait_for_lookups(void)
{
    while (lookups > 0)
        usleep(50);
}

void sl_sites_remove_domain(MonoDomain *domain)
{
    pthread_mutex_lock(&lock);
    MonoDomain **own = place_of(domain);
    if (own)
        *own = NULL;
    pthread_mutex_unlock(&lock);
    sl_mono_wait(wait_for_lookups);
    sl_sites_forget();
}

void sl_sites_forget(void)
{
    pthread_mutex_lock(&lock);
    sl_table_free(&sites);
    sl_table_free(&walked_sites);
    pthread_mutex_unlock(&lock);
    sl_mono_names_forget_addresses();
    sl_sites_version++;
}

/* Returns false past the last. */
static bool read_domain(size_t index, MonoDomain **domain)
{
    pthread_mutex_lock(&lock);
    bool is_there = index < domains.count;
    *domain = is_there ? *(MonoDomain **)sl_vector_at(&domains, index) : NULL;
    pthread_mutex_unlock(&lock);
    return is_there;
}

/* ---- Lookups ---- */

/* A stack can cross domains, and each has its own code. */
static compiled_method locate(uintptr_t address)
{
    MonoDomain *domain = NULL;
    for (size_t i = 0; read_domain(i, &domain); i++) {
        MonoJitInfo *code = domain ? mono_jit_info_table_find(domain, (void *)address) : NULL;
        if (code)
            return (compiled_method){domain, mono_jit_info_get_method(code),
                                     mono_jit_info_get_code_start(code)};
    }
    return (compiled_method){0};
}

bool sl_sites_is_precompiled(uintptr_t address)
{
    Dl_info file;
    return dladdr((const void *)address, &file);
}

static sl_site learn(uintptr_t address, bool is_next, compiled_method code)
{
    sl_site site = {.address = address, .method = code.method};
    if (code.method) {
        uint32_t offset = (uint32_t)(address - (uintptr_t)code.start);
        site.info = sl_mono_names_describe(code.method, offset, code.domain);
        site.rule = sl_prologue_read(code.start, offset, is_next);
    } else {
        /* Anywhere else, the JIT may yet put a method. */
        site.info.is_transient = !sl_sites_is_precompiled(address);
    }
    remember(&sites, &site);
    return site;
}

/* Under a profiler Mono reuses a dynamic method's code address, but never its MonoMethod. */
sl_site sl_sites_find(uintptr_t address, bool is_next)
{
    sl_site site = {.address = address};
    bool is_known = recall(&sites, &site);
    if (is_known && !site.info.is_transient)
        return site;
    lookups++;
    compiled_method code = locate(address);
    if (!is_known || code.method != site.method)
        site = learn(address, is_next, code);
    lookups--;
    return site;
}

int32_t sl_sites_offset(uintptr_t address)
{
    lookups++;
    compiled_method code = locate(address);
    lookups--;
    return code.method ? (int32_t)(address - (uintptr_t)code.start) : -1;
}

sl_method_info sl_sites_describe(MonoMethod *method, uint32_t offset)
{
    walked_site site = {.key = {method, offset}};
    if (!recall(&walked_sites, &site)) {
        site.info = sl_mono_names_describe(method, offset, mono_domain_get());
        remember(&walked_sites, &site);
    }
    return site.info;
}
