/* One line of ObjectSpace.dump_all. It looks like JSON, but Ruby escapes nothing in the names of
 * files, nor before 3.3.8 in those of classes, so a JSON parser would refuse lines that hold real
 * objects. */
#ifndef SL_HEAP_GRAPH_DUMP_LINE_H
#define SL_HEAP_GRAPH_DUMP_LINE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/vector.h"

/* Bytes of the line, as they stand there. */
typedef struct {
    const char *at;
    size_t size;
} sl_span;

typedef struct {
    uint64_t address;
    uint64_t class_address;
    uint64_t superclass;
    uint64_t bytes;
    uint64_t line; /* an int, which Ruby writes as an unsigned long */
    sl_span type;
    sl_span kind; /* of a root, an internal object or a C struct */
    sl_span name;
    sl_span real_class_name;
    sl_span file;
    bool is_singleton;
} sl_dump_line;

/* Parses a line, up to the newline at `end`, and replaces what is in `references` (uint64_t).
 * Returns false, and says nothing, if it is not one whole record. */
bool sl_dump_line_parse(sl_dump_line *line, sl_vector *references, const char *at, const char *end);

/* Copies a span as UTF-8, which the caller frees. */
char *sl_span_text(sl_span span);

/* Copies a span as UTF-8, with JSON's escapes undone if they are all valid. The caller frees it. */
char *sl_span_unescaped_text(sl_span span);

static inline bool sl_span_is(sl_span span, const char *text)
{
    return span.size == strlen(text) && memcmp(span.at, text, span.size) == 0;
}

#endif
