/* Picks the few rows of a profile that are worth looking at first. */
#ifndef SL_DIAGNOSIS_FINDINGS_H
#define SL_DIAGNOSIS_FINDINGS_H

#include "analysis/profile.h"

/* In the order of their urgency. */
typedef enum {
    SL_FINDING_DEGRADED,
    SL_FINDING_PINNED, /* what made it so */
    SL_FINDING_GROWTH,
    SL_FINDING_GC, /* its row is a site and a reason */
    SL_FINDING_PEAK,
    SL_FINDING_LIVE,
    SL_FINDING_BYTES,
    SL_FINDING_OWN_CODE, /* the user's code behind the most bytes, when those are in a library */
    SL_FINDING_OBJECTS,
    SL_FINDING_KINDS,
} sl_finding_kind;

typedef struct {
    const char *name;
    const char *title;
    const char *options; /* of `slotlight report`, that show the evidence */
    sl_measure_id measure;
    sl_quantity order;
    bool to_app;
} sl_finding_info;

extern const sl_finding_info sl_finding_kinds[SL_FINDING_KINDS];

/* The row is a site, and belongs to the profile. */
typedef struct {
    sl_finding_kind kind;
    const sl_ranking *ranking;
    const sl_row *row;
    uint32_t setting; /* the text of the runtime's setting that bears on it, or 0 */
} sl_finding;

enum {
    SL_FINDINGS_MAX = 3,
};

typedef struct {
    size_t first_ranking;
    size_t count;
    sl_finding found[SL_FINDINGS_MAX];
} sl_findings;

/* Asks the profile for the rankings that findings rest on. */
sl_findings sl_findings_ask(sl_profile *profile, bool to_app);

/* Picks the findings, once the profile is finished. */
void sl_findings_pick(sl_findings *findings, const sl_profile *profile);

#endif
