#include "reader/elf_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "util/containers.h"

enum {
    /* No real section that is read comes near these. */
    SMALL_SIZE_MAX = 1 << 20,
    TABLE_SIZE_MAX = 1 << 28,
};

/* Returns the bytes with a NUL after them, which the caller frees, or NULL. */
static void *read_part(const sl_elf_file *file, uint64_t offset, uint64_t size, uint64_t most)
{
    if (size > most || offset > file->size || size > file->size - offset)
        return NULL;
    char *bytes = calloc(size + 1, 1);
    if (bytes && pread(file->fd, bytes, size, (off_t)offset) == (ssize_t)size)
        return bytes;
    free(bytes);
    return NULL;
}

static void *read_section(const sl_elf_file *file, const ElfW(Shdr) * section, uint64_t most)
{
    return section && section->sh_type != SHT_NOBITS
               ? read_part(file, section->sh_offset, section->sh_size, most)
               : NULL;
}

static const ElfW(Shdr) * find_section(const sl_elf_file *file, const char *name)
{
    for (size_t i = 0; i < file->section_count; i++) {
        const ElfW(Shdr) *section = &file->sections[i];
        if (section->sh_type != SHT_NOBITS && section->sh_name < file->section_names_size &&
            strcmp(file->section_names + section->sh_name, name) == 0)
            return section;
    }
    return NULL;
}

bool sl_elf_has_section(const sl_elf_file *file, const char *name)
{
    return find_section(file, name);
}

char *sl_elf_debug_link(const sl_elf_file *file)
{
    return read_section(file, find_section(file, ".gnu_debuglink"), SMALL_SIZE_MAX);
}

char *sl_elf_dynamic_names(const sl_elf_file *file, size_t *size)
{
    const ElfW(Shdr) *section = find_section(file, ".dynstr");
    char *names = read_section(file, section, TABLE_SIZE_MAX);
    *size = names ? section->sh_size : 0;
    return names;
}

/* ---- Opening ---- */

static void find_build_id(sl_elf_file *file, const uint8_t *notes, uint64_t size)
{
    ElfW(Nhdr) note;
    for (uint64_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        uint64_t name = at + sizeof note;
        uint64_t id = name + ((uint64_t)note.n_namesz + 3) / 4 * 4;
        at = id + ((uint64_t)note.n_descsz + 3) / 4 * 4;
        if (at > size || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof "GNU" ||
            memcmp(notes + name, "GNU", sizeof "GNU") != 0 || note.n_descsz > SL_BUILD_ID_BYTES_MAX)
            continue;
        for (size_t i = 0; i < note.n_descsz; i++)
            snprintf(file->build_id + 2 * i, 3, "%02x", notes[id + i]);
    }
}

static bool read_headers(sl_elf_file *file)
{
    ElfW(Ehdr) header;
    if (pread(file->fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_shentsize != sizeof(ElfW(Shdr)) ||
        header.e_shstrndx >= header.e_shnum)
        return false;
    file->section_count = header.e_shnum;
    file->sections =
        read_part(file, header.e_shoff, file->section_count * sizeof(ElfW(Shdr)), SMALL_SIZE_MAX);
    if (!file->sections)
        return false;
    file->section_names = read_section(file, &file->sections[header.e_shstrndx], SMALL_SIZE_MAX);
    file->section_names_size = file->sections[header.e_shstrndx].sh_size;
    for (size_t i = 0; i < file->section_count && !*file->build_id; i++) {
        const ElfW(Shdr) *section = &file->sections[i];
        uint8_t *notes =
            section->sh_type == SHT_NOTE ? read_section(file, section, SMALL_SIZE_MAX) : NULL;
        if (notes)
            find_build_id(file, notes, section->sh_size);
        free(notes);
    }
    return file->section_names;
}

/* Merely opening a pipe or a device can wait, or do something. Files in /proc have no size. */
bool sl_elf_open(sl_elf_file *file, const char *path)
{
    struct stat status;
    bool is_plain = *path == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                    status.st_size >= (off_t)sizeof(ElfW(Ehdr));
    *file = (sl_elf_file){is_plain ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1,
                          .size = 0};
    if (file->fd >= 0 && fstat(file->fd, &status) == 0 && S_ISREG(status.st_mode)) {
        file->size = (uint64_t)status.st_size;
        file->changed_unix_ns =
            (uint64_t)status.st_ctim.tv_sec * SL_SECOND_NS + (uint64_t)status.st_ctim.tv_nsec;
        if (read_headers(file))
            return true;
    }
    sl_elf_close(file);
    return false;
}

void sl_elf_close(sl_elf_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    free(file->sections);
    free(file->section_names);
    *file = (sl_elf_file){.fd = -1};
}

/* ---- Symbols ---- */

/* Of a function's several names the plainest comes last, such as strdup after __strdup. */
static int compare_functions(const void *left_function, const void *right_function)
{
    const sl_elf_function *left = left_function;
    const sl_elf_function *right = right_function;
    int order = sl_descending((double)right->start, (double)left->start);
    if (!order)
        order = sl_descending((double)strspn(left->name, "_"), (double)strspn(right->name, "_"));
    if (!order)
        order = sl_descending((double)strcspn(left->name, "@"), (double)strcspn(right->name, "@"));
    return order ? order : strcmp(right->name, left->name);
}

sl_elf_symbols sl_elf_read_symbols(const sl_elf_file *file)
{
    sl_elf_symbols symbols = {SL_VECTOR_OF(sl_elf_function), NULL};
    const ElfW(Shdr) *table = find_section(file, ".symtab");
    table = table ? table : find_section(file, ".dynsym");
    if (!table || table->sh_link >= file->section_count)
        return symbols;
    const ElfW(Shdr) *names = &file->sections[table->sh_link];
    ElfW(Sym) *all = read_section(file, table, TABLE_SIZE_MAX);
    symbols.names = read_section(file, names, TABLE_SIZE_MAX);
    for (size_t i = 0; all && symbols.names && i < table->sh_size / sizeof *all; i++) {
        if (ELF64_ST_TYPE(all[i].st_info) == STT_FUNC && all[i].st_shndx != SHN_UNDEF &&
            all[i].st_size > 0 && all[i].st_name > 0 && all[i].st_name < names->sh_size)
            sl_append(&symbols.functions, &(sl_elf_function){all[i].st_value, all[i].st_size,
                                                             symbols.names + all[i].st_name});
    }
    free(all);
    sl_vector_sort(&symbols.functions, compare_functions);
    return symbols;
}

const sl_elf_function *sl_elf_find_function(const sl_elf_symbols *symbols, uint64_t address)
{
    const sl_elf_function *all = symbols->functions.items;
    size_t after = 0;
    for (size_t end = symbols->functions.count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (all[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    return after && address - all[after - 1].start < all[after - 1].size ? &all[after - 1] : NULL;
}
