/* The diagnosis of a run: its symptom, and the few findings that deserve attention, ranked over all
 * its processes by what is at stake. */
#ifndef SL_DIAGNOSIS_DIAGNOSIS_H
#define SL_DIAGNOSIS_DIAGNOSIS_H

#include "diagnosis/abrupt_end.h"
#include "diagnosis/symptom.h"
#include "diagnosis/threshold_snapshot.h"

enum {
    SL_FINDINGS_MAX = 3,
};

typedef struct {
    sl_profile *profile;       /* or NULL if there is no diagnosis */
    sl_vector symptoms;        /* sl_symptom, by process */
    sl_vector findings;        /* sl_finding; the first few, in order, once it is finished */
    const char *snapshot_file; /* that of `at_threshold`, or the first that has one, or NULL */
    bool has_doubt;            /* a warning says what could not be judged */
    sl_abrupt_end abrupt_end;
    sl_threshold_snapshot at_threshold;

    /* Set by `sl_diagnosis_finish`. */
    sl_vector symptom_lines; /* char * */
    size_t opening_lines;    /* the first of those, which are on a kill and on `at_threshold` */
    char *verdict;           /* if there is no finding */
} sl_diagnosis;

/* Makes a diagnosis of the recordings that a profile goes on to read. Neither may move. */
void sl_diagnosis_begin(sl_diagnosis *diagnosis, sl_profile *profile);

/* Ranks the findings, and adds to the profile's warnings, once the profile is finished. */
void sl_diagnosis_finish(sl_diagnosis *diagnosis);
void sl_diagnosis_free(sl_diagnosis *diagnosis);

#endif
