/* Writes recordings in other tools' formats. A new format is one file, and a line in formats.c.
 *
 * All input is read before anything is written, so only reading can refuse. */
#ifndef SL_EXPORT_EXPORT_H
#define SL_EXPORT_EXPORT_H

#include "analysis/packed_costs.h"
#include "analysis/profile.h"
#include "heap_graph/graph.h"
#include "util/json_writer.h"

typedef struct sl_export sl_export;

/* One quantity of one measure, which is what a stack weighs in most formats. */
typedef struct {
    const sl_measure *measure;
    sl_quantity quantity;
} sl_column;

/* How many columns a format shows. Many are those of all that was recorded, or of the view that was
 * asked for. As in Go, allocations and live objects come together, and so do the
 * measures of native memory. */
typedef enum {
    SL_COLUMNS_NONE,
    SL_COLUMNS_ONE,
    SL_COLUMNS_MANY_BY_DEFAULT, /* and one, if a view or a quantity is asked for */
    SL_COLUMNS_MANY,
} sl_column_choice;

typedef struct {
    const char *name;
    const char *purpose;
    const char *lack;       /* how to install a library that this build is without, or NULL */
    unsigned only_measures; /* a bit for each that it can show, or 0 for any */
    sl_detail detail;
    size_t depth_max; /* of the stacks that its viewer can open, or 0 for any */
    sl_column_choice columns;
    unsigned timeline_parts;
    bool has_signs;     /* a weight can be negative */
    bool has_tags;      /* it tells classes and labels apart */
    bool is_by_process; /* it reads `process_costs`, and not `costs` */
    bool is_binary;
    bool has_graph; /* it is of one heap, and of nothing else */

    /* NULL, or a function that sees each recording. It returns false, after one line on stderr, if
     * that can't join those before it. */
    bool (*add)(sl_export *export, const sl_aggregation *aggregation);
    void (*write)(const sl_export *export, FILE *out);
} sl_export_format;

/* All the formats. The list ends with NULL. */
extern const sl_export_format *const sl_export_formats[];

typedef struct {
    const sl_export_format *format;
    sl_column column; /* its measure is NULL unless one was asked for */
    bool has_quantity;
    unsigned more_measures; /* a bit for each that joins the usual ones */
    sl_filter filter;
    size_t snapshot; /* from 1, or 0 for the last */
    bool wants_rusage;
    bool is_part_of_whole; /* as in a profile */
} sl_export_options;

/* A stretch with one stack and state. It is as long as its samples weigh, and overlaps no other of
 * its thread. Times count from the start of its own process. */
typedef struct {
    uint32_t stack;
    sl_thread_state state;
    uint64_t start_ns;
    uint64_t end_ns;
} sl_slice;

struct sl_export {
    sl_export_options options;
    sl_column column;  /* the only one, or that which a viewer should open with */
    unsigned measures; /* a bit for each of which there are columns */
    sl_vector notes;   /* char *: the warnings, and what is an estimate */

    sl_profile profile;
    sl_stack_copy stacks;    /* with the format's detail */
    sl_cost_table costs;     /* its cells have those stacks, and only what else the format shows */
    sl_vector process_costs; /* sl_packed_costs with such cells, by process */
    sl_vector slices;        /* for each thread id, a vector of sl_slice */
    sl_graph graph;

    /* For a format with an `add`: its text so far, and the line that heads it, or NULL. */
    sl_draft draft;
    char *header;
};

/* Returns false after one line on stderr. The export must not be moved, and must be freed either
 * way. */
bool sl_export_read(sl_export *export, sl_export_options options, char *const *paths, size_t count);
void sl_export_free(sl_export *export);

/* Unpacks the costs of one process. The caller frees the table. */
sl_cost_table sl_export_process_costs(const sl_export *export, size_t process);

typedef struct {
    uint32_t thread;
    uint32_t stack;
} sl_stack_sum_key;

typedef struct {
    sl_stack_sum_key key;
    double value;
} sl_stack_sum;

/* One column by stack, as sl_stack_sum, ordered by thread. Unless `splits_by_thread`, every thread
 * is 0. Sums that are not positive are left out, and `lost`, unless NULL, gets their total. The
 * caller frees the vector. */
sl_vector sl_export_sums(const sl_export *export, sl_column column, bool splits_by_thread,
                         double *lost);

/* The depth of the deepest stack that has a figure in some column. */
size_t sl_export_depth(const sl_export *export);

/* When the first process began, in Unix time, and how long after that the last one ended. */
uint64_t sl_export_start_ns(const sl_export *export);
uint64_t sl_export_duration_ns(const sl_export *export);

/* How long after the first a process began. */
uint64_t sl_export_offset_ns(const sl_export *export, const sl_process *process);

static inline const char *sl_export_note(const sl_export *export, size_t index)
{
    return *(char **)sl_vector_at(&export->notes, index);
}

static inline const char *sl_export_text(const sl_export *export, uint32_t text)
{
    return sl_profile_text(&export->profile, text);
}

static inline const sl_vector *sl_export_slices(const sl_export *export, uint32_t thread)
{
    return sl_vector_at(&export->slices, thread);
}

static inline sl_unit sl_column_unit(sl_column column)
{
    return column.measure->subject->quantities[column.quantity].unit;
}

/* Whether a column is the time of the threads' slices. */
static inline bool sl_column_is_time(sl_column column)
{
    return column.measure == &sl_measures[SL_MEASURE_TIME] && column.quantity == SL_SIZE;
}

#endif
