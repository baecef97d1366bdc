/* Source lines and inlined functions, from DWARF. A build without libdw finds none. */
#ifndef SL_READER_DEBUG_INFO_H
#define SL_READER_DEBUG_INFO_H

#include "reader/elf_file.h"

typedef struct sl_debug_info sl_debug_info;

/* A function at one of its lines. What is not known is NULL or 0. */
typedef struct {
    const char *function;
    const char *source;
    int32_t line;
} sl_source_place;

/* Returns NULL if the file has none. The result is never freed, and outlives the file. */
sl_debug_info *sl_debug_info_open(const sl_elf_file *file);

/* Appends to a vector of `sl_source_place` the function that holds an address, and then each that
 * is inlined there. Names are mangled. */
void sl_debug_info_find(sl_debug_info *info, uint64_t address, sl_vector *places);

#endif
