#include "remote/address_space.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include "base/folder.h"
#include "remote/process.h"
#include "util/containers.h"

enum {
    SEGMENTS_MAX = 32,
    DYNAMIC_ENTRIES_MAX = 256,
    CHAIN_MAX = 1024,
    COPY_BYTES_MAX = 16 << 20,
};

/* ---- Mappings ---- */

/* A line is "start-end rwxp offset device inode path". An image begins at offset 0. */
static void add_mapping(sl_address_space *space, char *line)
{
    char *path = strchr(line, '/');
    if (!path)
        return;
    char *mark = strstr(path, " (deleted)\n");
    *(mark ? mark : strchrnul(path, '\n')) = '\0';
    const char *name = sl_path_name(path);
    char *at = line;
    uintptr_t start = strtoull(at, &at, 16);
    uintptr_t end = strtoull(at + 1, &at, 16);
    bool is_code = at[3] == 'x';
    if (strtoull(at + sizeof " rwxp", NULL, 16) == 0)
        sl_append(&space->images, &(sl_remote_image){sl_format("%s", name), .start = start});
    if (!is_code || space->images.count == 0)
        return;
    sl_remote_image *last = sl_vector_at(&space->images, space->images.count - 1);
    if (strcmp(last->name, name) == 0) {
        last->code_start = last->code_start ? last->code_start : start;
        last->code_end = end;
    }
}

/* The memory comes first, so that the mappings are never older than it. */
int sl_address_space_open(sl_address_space *space, int pid)
{
    int memory = sl_process_open(pid, "mem", O_RDWR);
    int error = memory < 0 ? errno : 0;
    *space = (sl_address_space){memory, SL_VECTOR_OF(sl_remote_image)};
    FILE *maps = fdopen(sl_process_open(pid, "maps", O_RDONLY), "r");
    char *line = NULL;
    size_t capacity = 0;
    while (maps && getline(&line, &capacity, maps) > 0)
        add_mapping(space, line);
    free(line);
    if (maps)
        fclose(maps);
    return error;
}

void sl_address_space_close(sl_address_space *space)
{
    if (space->memory >= 0)
        close(space->memory);
    space->memory = -1;
    SL_FOR_EACH (sl_remote_image, image, &space->images)
        free(image->name);
    sl_vector_free(&space->images);
}

bool sl_address_space_read(const sl_address_space *space, uintptr_t address, void *copy,
                           size_t size)
{
    return pread(space->memory, copy, size, (off_t)address) == (ssize_t)size;
}

char *sl_address_space_copy(const sl_address_space *space, uintptr_t address, size_t size)
{
    char *copy = size <= COPY_BYTES_MAX ? sl_zeroed(size + 1, 1) : NULL;
    if (copy && sl_address_space_read(space, address, copy, size))
        return copy;
    free(copy);
    return NULL;
}

const sl_remote_image *sl_address_space_image_at(const sl_address_space *space, uintptr_t address)
{
    SL_FOR_EACH (const sl_remote_image, image, &space->images) {
        if (address >= image->code_start && address < image->code_end)
            return image;
    }
    return NULL;
}

const sl_remote_image *sl_address_space_image_named(const sl_address_space *space,
                                                    const char *prefix)
{
    SL_FOR_EACH (const sl_remote_image, image, &space->images) {
        if (image->code_start && strncmp(image->name, prefix, strlen(prefix)) == 0)
            return image;
    }
    return NULL;
}

/* ---- Segments ---- */

typedef struct {
    ElfW(Phdr) all[SEGMENTS_MAX];
    size_t count;
    uintptr_t bias; /* from an address in the file to that in the process */
} segment_list;

static const ElfW(Phdr) * segment_of_type(const segment_list *segments, uint32_t type)
{
    for (size_t i = 0; i < segments->count; i++) {
        if (segments->all[i].p_type == type)
            return &segments->all[i];
    }
    return NULL;
}

static void read_segments(const sl_address_space *space, const sl_remote_image *image,
                          segment_list *segments)
{
    ElfW(Ehdr) header;
    bool is_read = sl_address_space_read(space, image->start, &header, sizeof header) &&
                   memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                   header.e_phentsize == sizeof(ElfW(Phdr)) && header.e_phnum <= SEGMENTS_MAX &&
                   sl_address_space_read(space, image->start + header.e_phoff, segments->all,
                                         header.e_phnum * sizeof(ElfW(Phdr)));
    segments->count = is_read ? header.e_phnum : 0;
    const ElfW(Phdr) *first = segment_of_type(segments, PT_LOAD);
    segments->bias = first ? image->start - (first->p_vaddr - first->p_offset) : 0;
}

sl_remote_tables sl_remote_unwind_tables(const sl_address_space *space,
                                         const sl_remote_image *image)
{
    segment_list segments;
    read_segments(space, image, &segments);
    const ElfW(Phdr) *tables = segment_of_type(&segments, PT_GNU_EH_FRAME);
    for (size_t i = 0; tables && i < segments.count; i++) {
        const ElfW(Phdr) *segment = &segments.all[i];
        if (segment->p_type != PT_LOAD || tables->p_vaddr - segment->p_vaddr >= segment->p_filesz)
            continue;
        uintptr_t start = segments.bias + segment->p_vaddr;
        char *bytes = sl_address_space_copy(space, start, segment->p_filesz);
        uintptr_t shift = (uintptr_t)bytes - start;
        return (sl_remote_tables){bytes, bytes ? segments.bias + tables->p_vaddr + shift : 0,
                                  shift};
    }
    return (sl_remote_tables){0};
}

/* ---- Symbols ---- */

typedef struct {
    uintptr_t bias, hashes, symbols, names;
    size_t names_size;
} export_tables;

/* glibc's loader adds the bias to these addresses in place, and musl's does not. */
static export_tables find_exports(const sl_address_space *space, const sl_remote_image *image)
{
    segment_list segments;
    read_segments(space, image, &segments);
    const ElfW(Phdr) *dynamic = segment_of_type(&segments, PT_DYNAMIC);
    export_tables found = {.bias = segments.bias};
    ElfW(Dyn) entry;
    for (size_t i = 0; dynamic && i < DYNAMIC_ENTRIES_MAX; i++) {
        uintptr_t place = found.bias + dynamic->p_vaddr + i * sizeof entry;
        if (!sl_address_space_read(space, place, &entry, sizeof entry) || entry.d_tag == DT_NULL)
            break;
        uintptr_t address = entry.d_un.d_ptr + (entry.d_un.d_ptr < image->start ? found.bias : 0);
        if (entry.d_tag == DT_GNU_HASH)
            found.hashes = address;
        else if (entry.d_tag == DT_SYMTAB)
            found.symbols = address;
        else if (entry.d_tag == DT_STRTAB)
            found.names = address;
        else if (entry.d_tag == DT_STRSZ)
            found.names_size = entry.d_un.d_val;
    }
    return found;
}

char *sl_remote_names(const sl_address_space *space, const sl_remote_image *image, size_t *size)
{
    export_tables tables = find_exports(space, image);
    char *names = sl_address_space_copy(space, tables.names, tables.names_size);
    *size = names ? tables.names_size : 0;
    return names;
}

static uint32_t gnu_hash(const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}

static uintptr_t address_if_named(const sl_address_space *space, const export_tables *tables,
                                  uint32_t index, const char *name)
{
    ElfW(Sym) symbol;
    if (!sl_address_space_read(space, tables->symbols + index * sizeof symbol, &symbol,
                               sizeof symbol) ||
        symbol.st_shndx == SHN_UNDEF)
        return 0;
    char *own = sl_address_space_copy(space, tables->names + symbol.st_name, strlen(name) + 1);
    bool is_named = own && strcmp(own, name) == 0;
    free(own);
    return is_named ? tables->bias + symbol.st_value : 0;
}

/* The table is a header, a Bloom filter, each bucket's first symbol, and a word for each symbol
 * whose lowest bit ends its bucket. */
uintptr_t sl_remote_symbol(const sl_address_space *space, const sl_remote_image *image,
                           const char *name)
{
    export_tables tables = find_exports(space, image);
    struct {
        uint32_t buckets, first_symbol, filter_words, filter_shift;
    } header;
    if (!sl_address_space_read(space, tables.hashes, &header, sizeof header) || !header.buckets)
        return 0;
    uint32_t index = 0;
    uintptr_t buckets = tables.hashes + sizeof header + header.filter_words * sizeof(uintptr_t);
    uintptr_t chain = buckets + header.buckets * sizeof index;
    uintptr_t bucket = buckets + gnu_hash(name) % header.buckets * sizeof index;
    uint32_t word = !sl_address_space_read(space, bucket, &index, sizeof index) || !index;
    for (uint32_t i = index; word % 2 == 0 && i - index < CHAIN_MAX; i++) {
        uintptr_t address = address_if_named(space, &tables, i, name);
        uintptr_t place = chain + (i - header.first_symbol) * sizeof word;
        if (address || !sl_address_space_read(space, place, &word, sizeof word))
            return address;
    }
    return 0;
}
