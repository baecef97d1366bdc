#include "adapters/native/elf_image.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef ElfW(Dyn) dynamic_entry;
typedef ElfW(Rela) relocation;
typedef ElfW(Nhdr) note;

const sl_elf_segment *sl_elf_segment_of_type(const sl_elf_image *image, uint32_t type)
{
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        if (image->dlpi_phdr[i].p_type == type)
            return &image->dlpi_phdr[i];
    }
    return NULL;
}

const sl_elf_segment *sl_elf_segment_at(const sl_elf_image *image, uintptr_t address)
{
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const sl_elf_segment *segment = &image->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - image->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

/* ---- The dynamic section ---- */

static uintptr_t dynamic_value(const sl_elf_image *image, int64_t tag)
{
    const sl_elf_segment *section = sl_elf_segment_of_type(image, PT_DYNAMIC);
    if (!section)
        return 0;
    const dynamic_entry *entry = (const void *)(image->dlpi_addr + section->p_vaddr);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* glibc adds the load address to most of these in place, and musl to none. */
static void *dynamic_address(const sl_elf_image *image, int64_t tag)
{
    uintptr_t value = dynamic_value(image, tag);
    return (void *)(value && !sl_elf_segment_at(image, value) ? image->dlpi_addr + value : value);
}

/* A GNU hash table has no count. Its last symbol ends the chain of its highest bucket. */
static size_t count_symbols(const sl_elf_image *image)
{
    const uint32_t *header = dynamic_address(image, DT_HASH);
    if (header)
        return header[1];
    header = dynamic_address(image, DT_GNU_HASH);
    if (!header)
        return 0;
    const uint32_t *buckets = header + 4 + header[2] * (sizeof(uintptr_t) / sizeof *header);
    const uint32_t *chains = buckets + header[0];
    uint32_t first = header[1];
    uint32_t last = 0;
    for (const uint32_t *bucket = buckets; bucket < chains; bucket++)
        last = *bucket > last ? *bucket : last;
    if (last < first)
        return 0;
    while (!(chains[last - first] & 1))
        last++;
    return last + 1;
}

sl_elf_exports sl_elf_exports_of(const sl_elf_image *image)
{
    return (sl_elf_exports){dynamic_address(image, DT_SYMTAB), count_symbols(image),
                            dynamic_address(image, DT_STRTAB)};
}

static bool is_defined_function(const sl_elf_symbol *symbol)
{
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

sl_elf_symbol *sl_elf_function_named(const sl_elf_exports *exports, const char *name)
{
    for (size_t i = 0; i < exports->count; i++) {
        sl_elf_symbol *symbol = &exports->symbols[i];
        const char *own = exports->names + symbol->st_name;
        if (*own == *name && is_defined_function(symbol) && strcmp(own, name) == 0)
            return symbol;
    }
    return NULL;
}

/* Of several names for one function, the shortest is the one that people know. */
const char *sl_elf_function_at(const sl_elf_exports *exports, uintptr_t address)
{
    const char *found = "";
    for (size_t i = 0; i < exports->count; i++) {
        const sl_elf_symbol *symbol = &exports->symbols[i];
        const char *name = exports->names + symbol->st_name;
        if (address - symbol->st_value < symbol->st_size && is_defined_function(symbol) &&
            (!*found || strlen(name) < strlen(found)))
            found = name;
    }
    return found;
}

void sl_elf_visit_imports(const sl_elf_image *image,
                          void (*visit)(const sl_elf_image *image, uintptr_t *word))
{
    static const int64_t tables[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
    for (size_t table = 0; table < 2; table++) {
        const relocation *entries = dynamic_address(image, tables[table][0]);
        size_t count = entries ? dynamic_value(image, tables[table][1]) / sizeof *entries : 0;
        /* Those with no symbol come first, and are most. */
        for (size_t i = table == 0 ? dynamic_value(image, DT_RELACOUNT) : 0; i < count; i++) {
            uintptr_t address = image->dlpi_addr + entries[i].r_offset;
            if (ELF64_R_SYM((uint64_t)entries[i].r_info) && address % sizeof address == 0)
                visit(image, (uintptr_t *)address);
        }
    }
}

/* ---- Writing ---- */

/* After relocating, the loader makes the whole pages of one segment read-only. */
static int protection_of(const sl_elf_image *image, uintptr_t address, uintptr_t page_mask)
{
    const sl_elf_segment *relro = sl_elf_segment_of_type(image, PT_GNU_RELRO);
    uintptr_t start = relro ? image->dlpi_addr + relro->p_vaddr : 0;
    if (relro && address >= (start & page_mask) && address < ((start + relro->p_memsz) & page_mask))
        return PROT_READ;
    uint32_t flags = sl_elf_segment_at(image, address)->p_flags;
    return PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0);
}

int sl_elf_store(const sl_elf_image *image, uintptr_t *word, uintptr_t value)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)word & -page_size);
    int protection = protection_of(image, (uintptr_t)word, -page_size);
    bool is_protected = !(protection & PROT_WRITE);
    if (is_protected && mprotect(page, page_size, protection | PROT_WRITE) != 0)
        return errno;
    __atomic_store_n(word, value, __ATOMIC_SEQ_CST);
    return is_protected && mprotect(page, page_size, protection) != 0 ? errno : 0;
}

/* ---- Notes ---- */

static const note *find_build_id(const char *at, const char *end, size_t alignment)
{
    while (at + sizeof(note) <= end) {
        const note *header = (const void *)at;
        if (header->n_type == NT_GNU_BUILD_ID && header->n_namesz == sizeof "GNU")
            return header;
        at += (sizeof *header + header->n_namesz + alignment - 1) & -alignment;
        at += (header->n_descsz + alignment - 1) & -alignment;
    }
    return NULL;
}

void sl_elf_build_id(const sl_elf_image *image, char text[SL_BUILD_ID_SIZE])
{
    const note *found = NULL;
    for (size_t i = 0; !found && i < image->dlpi_phnum; i++) {
        const sl_elf_segment *segment = &image->dlpi_phdr[i];
        uintptr_t start = image->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE && sl_elf_segment_at(image, start))
            found = find_build_id((const char *)start, (const char *)start + segment->p_memsz,
                                  segment->p_align == 8 ? 8 : 4);
    }
    size_t size = found && found->n_descsz <= SL_BUILD_ID_SIZE / 2 ? found->n_descsz : 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = ((const uint8_t *)(found + 1))[sizeof "GNU" + i];
        *text++ = "0123456789abcdef"[byte >> 4];
        *text++ = "0123456789abcdef"[byte & 15];
    }
    *text = '\0';
}
