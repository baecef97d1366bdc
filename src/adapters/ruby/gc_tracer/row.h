/* The text of GC::Tracer's log: a table in which every cell, the last one too, ends with a tab. */
#ifndef SL_RUBY_GC_TRACER_ROW_H
#define SL_RUBY_GC_TRACER_ROW_H

#include <stdbool.h>

#include "adapters/ruby/vm/ruby_api.h"
#include "base/vector.h"

enum {
    SL_CUSTOM_FIELDS_MAX = 128,
};

typedef enum {
    SL_TICK_NONE,
    SL_TICK_HARDWARE,
    SL_TICK_MICROSECONDS,
    SL_TICK_NANOSECONDS,
} sl_tick;

typedef struct {
    ID name;
    _Atomic long value;
} sl_custom_field;

typedef struct {
    sl_tick tick;
    bool has_stat;
    bool has_info;
    bool has_usage;
    size_t field_count;
    sl_custom_field fields[SL_CUSTOM_FIELDS_MAX];
} sl_tracer_columns;

/* One line of the log. The caller frees `text`. */
typedef struct {
    sl_vector text;
    bool lacks_memory;
} sl_tracer_row;

/* Makes the columns' names. Call it outside any hook. */
sl_tracer_row sl_tracer_row_header(const sl_tracer_columns *columns);

/* Makes a row of this moment's figures. It works inside any hook, and in any Ractor. */
sl_tracer_row sl_tracer_row_now(const sl_tracer_columns *columns, const char *type);

#endif
