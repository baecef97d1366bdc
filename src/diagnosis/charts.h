/* The small charts that are the evidence of findings. */
#ifndef SL_DIAGNOSIS_CHARTS_H
#define SL_DIAGNOSIS_CHARTS_H

#include "diagnosis/finding.h"

/* A line of the highest resident memory in each stretch of the process's life. */
sl_chart sl_chart_resident(const sl_examination *exam);

/* A line of the running sum of bytes by slices of the work. */
sl_chart sl_chart_sum(const sl_examination *exam, const char *title, const sl_slices *bytes);

/* Bars of the size that some charges, which are of the finding's measure, have in each stretch. */
sl_chart sl_chart_charges(const sl_examination *exam, const char *title, const sl_finding *finding,
                          const sl_vector *charges);

#endif
