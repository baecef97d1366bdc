/* Writes recordings in other tools' formats. A new format is one file, and a line in formats.c.
 *
 * All input is read before anything is written, so only reading can refuse. */
#ifndef SL_EXPORT_EXPORT_H
#define SL_EXPORT_EXPORT_H

#include <stdio.h>

#include "analysis/profile.h"
#include "export/tally.h"
#include "export/timeline.h"
#include "heap_graph/graph.h"

typedef struct sl_export sl_export;

/* How many of the tally's columns a format shows. Many are those of all that was recorded, or of
 * the view that was asked for. As in Go, allocations and live objects come together. */
typedef enum {
    SL_COLUMNS_NONE,
    SL_COLUMNS_ONE,
    SL_COLUMNS_MANY_BY_DEFAULT, /* and one, if a view or a measure is asked for */
    SL_COLUMNS_MANY,
} sl_column_choice;

typedef struct {
    const char *name;
    const char *purpose;
    const char *lack; /* how to install a library that this build is without, or NULL */
    unsigned views;   /* those that can be asked for */
    sl_detail detail;
    size_t depth_max; /* of the stacks that its viewer can open, or 0 for any */
    sl_column_choice columns;
    bool has_signs; /* a weight can be negative */
    bool is_binary;
    bool has_timeline;
    bool has_process_tracks; /* its timeline shows collections and memory too */
    bool has_graph;          /* it is of one heap, and of nothing else */

    /* NULL, or a function that returns NULL, or why the recording can't join those before it. */
    const char *(*add)(sl_export *export, const sl_recording *recording);
    void (*write)(const sl_export *export, FILE *out);
} sl_export_format;

typedef struct {
    const sl_export_format *format;
    bool has_view;
    bool has_measure;
    sl_column column;
    size_t snapshot; /* from 1, or 0 for the last */
    bool wants_rusage;
    bool is_part_of_whole; /* as in a profile */
} sl_export_options;

struct sl_export {
    sl_export_options options;
    sl_column column; /* the only one, or that which a viewer should open with */
    unsigned views;   /* those of which there are columns */
    sl_vector notes;  /* char *: the warnings, and what is an estimate */

    sl_profile profile;
    sl_stack_set stacks;
    sl_table tally; /* sl_tally_row */
    sl_timeline timeline;
    sl_graph graph;

    /* For a format with an `add`: its text so far, and the line that heads it, or NULL. */
    FILE *draft;
    char *draft_text;
    size_t draft_size;
    char *header;
};

/* `paths` ends with NULL. Returns false after one line on stderr. The export must not be moved, and
 * must be freed either way. */
bool sl_export_read(sl_export *export, sl_export_options options, char *const *paths);
void sl_export_free(sl_export *export);

/* When the first process began, in Unix time, and how long after that the last one ended. */
uint64_t sl_export_start_ns(const sl_export *export);
uint64_t sl_export_duration_ns(const sl_export *export);

/* How long after the first this process began, in whole microseconds so that sums stay exact. */
uint64_t sl_export_offset_ns(const sl_export *export, size_t process);

/* The program that ran, or else its runtime. */
const char *sl_export_program(const sl_export *export, size_t process);

static inline const char *sl_export_note(const sl_export *export, size_t index)
{
    return *(char **)sl_vector_at(&export->notes, index);
}

extern const sl_export_format sl_pprof_format;
extern const sl_export_format sl_collapsed_format;
extern const sl_export_format sl_speedscope_format;
extern const sl_export_format sl_chrome_format;
extern const sl_export_format sl_firefox_format;
extern const sl_export_format sl_heapsnapshot_format;
extern const sl_export_format sl_gc_tsv_format;

/* Ends with NULL. */
extern const sl_export_format *const sl_export_formats[];

#endif
