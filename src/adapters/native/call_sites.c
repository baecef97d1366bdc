#include "adapters/native/call_sites.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>

#include "adapters/native/live_blocks.h"
#include "adapters/native/lock.h"
#include "base/string_set.h"

enum {
    /* A JIT that makes code for ever must not make the table grow for ever. */
    JIT_SITES_MAX = 20000,
};

typedef struct {
    uintptr_t address;
    uint32_t site;
} index_entry;

/* What glibc's `_dl_find_object` fills in. It is there from 2.35, and takes no lock. */
typedef struct {
    uint64_t flags;
    const void *start;
    const void *end;
    const struct link_map *map;
    uint64_t rest[12];
} loaded_object;

static int (*find_object)(void *address, loaded_object *found);
static sl_vector sites;
static sl_table by_address;
static sl_string_set texts;
static size_t jit_sites;
static uint32_t last_jit_site;
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;

void sl_call_sites_prepare(void)
{
    find_object = dlsym(RTLD_DEFAULT, "_dl_find_object");
    dlerror();
}

void sl_call_sites_reset(void)
{
    sites = SL_VECTOR_OF(sl_call_site);
    by_address = SL_TABLE_OF(index_entry, uintptr_t);
    texts = sl_string_set_new();
    jit_sites = 0;
}

const sl_call_site *sl_call_site_at(uint32_t id)
{
    return sl_vector_at(&sites, id - 1);
}

const char *sl_call_site_text(uint32_t id)
{
    return id ? sl_string_set_at(&texts, id) : "";
}

/* ---- Reading libraries ---- */

/* The texts lie in the library, which stays loaded while the thread's stack has a call from it. */
typedef struct {
    uintptr_t address;
    sl_code_range code;
    sl_unwind_rule rule;
    uintptr_t base;
    const char *path;
    const char *symbol;
    char build_id[SL_BUILD_ID_SIZE];
} lookup;

static int look_in(sl_elf_image *image, size_t size, void *context)
{
    (void)size;
    lookup *found = context;
    const sl_elf_segment *segment = sl_elf_segment_at(image, found->address);
    if (!segment)
        return false;
    uintptr_t start = image->dlpi_addr + segment->p_vaddr;
    sl_elf_exports exports = sl_elf_exports_of(image);
    found->code = (sl_code_range){start, start + segment->p_memsz};
    const sl_elf_segment *tables = sl_elf_segment_of_type(image, PT_GNU_EH_FRAME);
    found->rule =
        sl_unwind_rule_at(tables ? image->dlpi_addr + tables->p_vaddr : 0, found->address);
    found->base = image->dlpi_addr;
    found->path = image->dlpi_name && *image->dlpi_name ? image->dlpi_name : SL_OWN_PROGRAM;
    found->symbol = sl_elf_function_at(&exports, found->address - found->base);
    sl_elf_build_id(image, found->build_id);
    return true;
}

/* The program's own mapping need not start with its header. */
static bool look_up_without_lock(lookup *found)
{
    loaded_object object;
    if (find_object((void *)found->address, &object) != 0)
        return true;
    const ElfW(Ehdr) *header = object.start;
    sl_elf_image image = {object.map->l_addr, object.map->l_name,
                          .dlpi_phdr = (const void *)getauxval(AT_PHDR),
                          .dlpi_phnum = (uint16_t)getauxval(AT_PHNUM)};
    if (*image.dlpi_name) {
        if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
            return false;
        image.dlpi_phdr = (const void *)((const char *)header + header->e_phoff);
        image.dlpi_phnum = header->e_phnum;
    }
    return look_in(&image, sizeof image, found);
}

/* A child never gets the lock of `dl_iterate_phdr` if another thread had it at the fork. Waiting
 * for a fork could deadlock too, since that waits for locks which this thread may hold. */
static bool look_up(lookup *found)
{
    if (find_object && look_up_without_lock(found))
        return true;
    if (sl_malloc_has_frozen_others() || pthread_rwlock_tryrdlock(&fork_lock) != 0)
        return false;
    dl_iterate_phdr(look_in, found);
    pthread_rwlock_unlock(&fork_lock);
    return true;
}

sl_code_range sl_library_code_at(uintptr_t address)
{
    lookup found = {.address = address};
    dl_iterate_phdr(look_in, &found);
    return found.code;
}

uintptr_t sl_function_start_at(uintptr_t address)
{
    lookup found = {.address = address};
    dl_iterate_phdr(look_in, &found);
    return found.rule.function;
}

void sl_call_sites_before_fork(void)
{
    pthread_rwlock_wrlock(&fork_lock);
}

void sl_call_sites_after_fork(bool is_child)
{
    if (is_child)
        pthread_rwlock_init(&fork_lock, NULL);
    else
        pthread_rwlock_unlock(&fork_lock);
}

/* ---- The table ---- */

static uint32_t code_before(uintptr_t address)
{
    uint32_t code = 0;
    memcpy(&code, (const char *)address - sizeof code, sizeof code);
    return code;
}

static bool intern_text(const char *text, uint32_t *id)
{
    return !text || !*text || (*id = sl_string_set_intern(&texts, text, strlen(text)));
}

static uint32_t add(uintptr_t address, const lookup *found)
{
    if (!found->path && jit_sites == JIT_SITES_MAX)
        return last_jit_site;
    sl_call_site site = {address, found->rule, found->base,
                         .code = found->path ? code_before(address) : 0};
    index_entry *entry = sl_table_intern_entry(&by_address, &address);
    if (!entry || !intern_text(found->path, &site.path) ||
        !intern_text(found->build_id, &site.build_id) ||
        !intern_text(found->symbol, &site.symbol) || !sl_vector_push(&sites, &site)) {
        sl_live_blocks_fail();
        return 0;
    }
    if (!found->path) {
        jit_sites++;
        last_jit_site = (uint32_t)sites.count;
    }
    return entry->site = (uint32_t)sites.count;
}

/* A call can be its function's last instruction, so the byte before the return address is asked
 * about. The loader's lock is never taken inside ours, as its holder may call malloc. */
uint32_t sl_call_site_find(uintptr_t address, bool *is_locked)
{
    const index_entry *entry = sl_table_find_entry(&by_address, &address);
    const sl_call_site *site = entry && entry->site ? sl_call_site_at(entry->site) : NULL;
    if (site && (!site->path || site->code == code_before(address)))
        return entry->site;
    sl_malloc_unlock();
    lookup found = {.address = address - 1};
    bool is_answered = look_up(&found);
    *is_locked = sl_malloc_lock();
    return *is_locked && is_answered ? add(address, &found) : 0;
}
