/* Works out which line, label and class some costs are mostly of. */
#ifndef SL_DIAGNOSIS_BLAME_H
#define SL_DIAGNOSIS_BLAME_H

#include "diagnosis/finding.h"

typedef struct {
    sl_cell cell;
    uint32_t line; /* the frame of the application's nearest line, or else `site` */
    uint32_t site;
    sl_amount amount;
    sl_amount variance;
    size_t origin; /* if it is of one */

    /* Only for a leak's. The last two are for one of a sampled block. */
    const sl_leak *leak;
    const sl_malloc_block *block;
    uint32_t function; /* the name of the C function that asked for it */
} sl_charge;

sl_charge sl_charge_of_origin(const sl_examination *exam, size_t origin, sl_amount amount);

/* `cost` is in the recording's ids, and carries its variance. */
sl_charge sl_charge_of_cost(const sl_examination *exam, const sl_cost *cost);

/* Returns a charge for each cell of a measure. The caller frees the vector. */
sl_vector sl_charges_of(const sl_examination *exam, sl_measure_id measure);

/* Returns a charge for each origin that has an amount and passes the filter. The caller frees the
 * vector. */
sl_vector sl_charges_by_origin(const sl_examination *exam, const sl_amount *amounts);

/* Names one of a charge's ids, as in SL_CHARGE_FIELD(cell.label). */
#define SL_CHARGE_FIELD(member) offsetof(sl_charge, member)

typedef struct {
    uint32_t id;
    sl_amount amount;
    double share;     /* of the size of all */
    double runner_up; /* the next one's size */
    size_t rivals;    /* the others that have a size */
} sl_heaviest;

/* The value of a field that has the biggest size. */
sl_heaviest sl_find_heaviest(const sl_vector *charges, size_t field);

/* Removes the charges whose field has another value, or with `wanted` false that value. */
void sl_charges_keep(sl_vector *charges, size_t field, uint32_t id, bool wanted);

sl_amount sl_charges_sum(const sl_vector *charges);

/* Sets a finding's amount to the sum of some charges, and its label, class and line to those that
 * have most of it. */
void sl_blame(const sl_examination *exam, sl_finding *finding, const sl_vector *charges);

/* Sets a finding's label, its line and what that called, by the biggest of some charges. */
void sl_blame_line(const sl_examination *exam, sl_finding *finding, const sl_vector *charges);

/* Whether a label names a route or job. A request that is not routed yet has none. */
bool sl_names_work(const sl_examination *exam, uint32_t label);

static inline bool sl_is_app_line(const sl_stack_table *stacks, uint32_t frame)
{
    return frame && sl_stack_table_frame(stacks, frame)->kind == SL_CODE_APP;
}

#endif
