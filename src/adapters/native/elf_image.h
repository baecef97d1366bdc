/* Reads a program or a library as it lies in memory. Use it inside `dl_iterate_phdr`, which keeps
 * the image loaded. Nothing here allocates. */
#ifndef SL_NATIVE_ELF_IMAGE_H
#define SL_NATIVE_ELF_IMAGE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct dl_phdr_info sl_elf_image;
typedef ElfW(Phdr) sl_elf_segment;
typedef ElfW(Sym) sl_elf_symbol;

/* The first segment of a type, or NULL. */
const sl_elf_segment *sl_elf_segment_of_type(const sl_elf_image *image, uint32_t type);

/* The loaded segment that an address is in, or NULL. */
const sl_elf_segment *sl_elf_segment_at(const sl_elf_image *image, uintptr_t address);

/* The symbols that the loader looks names up in. */
typedef struct {
    sl_elf_symbol *symbols;
    size_t count;
    const char *names;
} sl_elf_exports;

sl_elf_exports sl_elf_exports_of(const sl_elf_image *image);

/* The function that the image exports under a name, or NULL. */
sl_elf_symbol *sl_elf_function_named(const sl_elf_exports *exports, const char *name);

/* The name of the exported function that has this address of the file within it, or "". */
const char *sl_elf_function_at(const sl_elf_exports *exports, uintptr_t address);

/* Visits each word that the loader fills with the address of a symbol. */
void sl_elf_visit_imports(const sl_elf_image *image,
                          void (*visit)(const sl_elf_image *image, uintptr_t *word));

/* Stores a word, even in a page that is read-only. Returns 0 or an errno. */
int sl_elf_store(const sl_elf_image *image, uintptr_t *word, uintptr_t value);

enum {
    SL_BUILD_ID_SIZE = 2 * 32 + 1,
};

/* Writes the build id in hexadecimal, or "" if there is none. */
void sl_elf_build_id(const sl_elf_image *image, char text[SL_BUILD_ID_SIZE]);

#endif
