/* Reads what names code from an ELF file of this machine's kind. The file is untrusted. */
#ifndef SL_READER_ELF_FILE_H
#define SL_READER_ELF_FILE_H

#include <link.h>
#include <stdbool.h>

#include "base/vector.h"

enum {
    SL_BUILD_ID_BYTES_MAX = 64,
};

typedef struct {
    int fd;
    uint64_t size;
    uint64_t changed_unix_ns;
    char build_id[2 * SL_BUILD_ID_BYTES_MAX + 1]; /* in hexadecimal, or empty */
    ElfW(Shdr) * sections;
    size_t section_count;
    char *section_names;
    size_t section_names_size;
} sl_elf_file;

/* Returns false, and says nothing, unless the path names a regular ELF file. */
bool sl_elf_open(sl_elf_file *file, const char *path);
void sl_elf_close(sl_elf_file *file);

bool sl_elf_has_section(const sl_elf_file *file, const char *name);

/* The name of the file that has its debug information, which the caller frees, or NULL. */
char *sl_elf_debug_link(const sl_elf_file *file);

/* The names of its imports, exports and their versions, each ended by a zero byte. The caller frees
 * them. */
char *sl_elf_dynamic_names(const sl_elf_file *file, size_t *size);

typedef struct {
    uint64_t start;
    uint64_t size;
    const char *name;
} sl_elf_function;

typedef struct {
    sl_vector functions; /* sl_elf_function, by address */
    char *names;
} sl_elf_symbols;

/* Reads the full symbol table, or else that of the exported symbols. It is never freed. */
sl_elf_symbols sl_elf_read_symbols(const sl_elf_file *file);

/* The function that holds an address, or NULL. */
const sl_elf_function *sl_elf_find_function(const sl_elf_symbols *symbols, uint64_t address);

#endif
