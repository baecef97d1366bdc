/* Puts the sites that grow together into groups, each of which is one finding.
 *
 * Lines go together if they leak under the same route or job, or else if one's method calls the
 * other's. What libraries made for them, and the containers that hold them, go with those. */
#ifndef SL_DIAGNOSIS_LEAK_GROUPS_H
#define SL_DIAGNOSIS_LEAK_GROUPS_H

#include "diagnosis/blame.h"

typedef struct {
    sl_vector charges;  /* sl_charge */
    sl_vector suspects; /* those of them whose line may be the cause */
} sl_leak_group;

/* Returns a vector of groups, of leaks' charges. Free each, and then the vector. */
sl_vector sl_group_leaks(const sl_examination *exam, const sl_vector *charges);
void sl_leak_group_free(sl_leak_group *own);

/* If a charge is of a block that its line made, the calls from the line to where the block became
 * an object. Otherwise SIZE_MAX. */
size_t sl_closure_depth(const sl_examination *exam, const sl_charge *charge);

#endif
