/* A cost table in about a tenth of its memory, for the outputs that keep each process's figures
 * apart. It can only be read through, and gives back exactly what went in. */
#ifndef SL_ANALYSIS_PACKED_COSTS_H
#define SL_ANALYSIS_PACKED_COSTS_H

#include "analysis/cost_table.h"

typedef struct {
    uint64_t period_ns;
    uint32_t cell_count;
    sl_vector cells;             /* bytes */
    sl_vector rows[SL_MEASURES]; /* bytes */
} sl_packed_costs;

/* `map` may be NULL. Cells that it makes equal are merged when they are unpacked. */
sl_packed_costs sl_costs_pack(const sl_cost_table *table, sl_cell_mapper *map, void *context);
void sl_packed_costs_free(sl_packed_costs *packed);

size_t sl_packed_costs_bytes(const sl_packed_costs *packed);

/* Adds them to a table, as `sl_cost_table_merge` does. */
void sl_costs_unpack(sl_cost_table *table, const sl_packed_costs *packed, sl_cell_mapper *map,
                     void *context);

/* Adds the sizes and the counts of a measure's rows, without their signs, to an array by stack. */
void sl_packed_costs_weigh(const sl_packed_costs *packed, const sl_measure *measure,
                           sl_amount *by_stack);

#endif
