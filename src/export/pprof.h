/* pprof's profile.proto, for a caller that wants the bytes and no file. */
#ifndef SL_EXPORT_PPROF_H
#define SL_EXPORT_PPROF_H

#include "export/export.h"

extern const sl_export_format sl_pprof_format;

/* What goes into one profile. */
typedef struct {
    /* A cell is a sample, and a class or a thread of 0 gets no label. NULL is all of the export. */
    const sl_cost_table *costs;
    uint32_t cells_done; /* it starts after these, and encoding moves this on */
    double remainders[SL_QUANTITIES * SL_MEASURES]; /* of rounding, carried on so totals hold */
    unsigned measures;
    sl_column column; /* that which a viewer opens with */
    uint64_t time_ns;
    const char *const *taken_keys; /* those that the program's labels can't have; ends with NULL */
    bool has_period_of_space;      /* as Go's heap profiles have */

    /* It ends with the sample that reaches either. The size is that before compression. */
    size_t samples_max;
    size_t size_max;
} sl_pprof_part;

/* Encodes part of an export that was read with `sl_pprof_format`. The bytes are gzipped, and the
 * caller frees them. The same input gives the same bytes. */
sl_vector sl_pprof_encode(const sl_export *export, sl_pprof_part *part);

#endif
