/* Allocation for the command, which has nothing to save when memory runs out. */
#ifndef SL_UTIL_ALLOC_H
#define SL_UTIL_ALLOC_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/compiler.h"
#include "base/vector.h"

/* A few bytes of a file can stand for much: a page of slots, a long name again, or a run of gzip.
 * So the process's memory is capped in proportion to what it has read. Child processes inherit the
 * cap. */
void sl_memory_cap_begin(void);
void sl_memory_cap_note_input(uint64_t bytes);

/* Each returns its argument, or ends the command with one line if that is NULL or 0. */
void *sl_need(void *allocated) __attribute__((returns_nonnull));
uint32_t sl_need_id(uint32_t id);

void *sl_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));

/* The caller frees the string. */
char *sl_format(const char *format, ...) SL_PRINTF(1, 2) __attribute__((returns_nonnull));

/* Formats a string, and adds it to a vector of them. */
void sl_append_format(sl_vector *texts, const char *format, ...) SL_PRINTF(2, 3);

/* Frees a vector of strings, and the strings. */
void sl_free_texts(sl_vector *texts);

/* Text that is written to memory through `out`. It must not move while it is open. */
typedef struct {
    FILE *out;
    char *text;
    size_t size;
} sl_draft;

void sl_draft_open(sl_draft *draft);

/* Returns the text, which the caller frees. */
char *sl_draft_close(sl_draft *draft);

#endif
