/* The GC view: how long collections paused the program, why they ran, and which code set them off.
 */
#ifndef SL_REPORT_GC_VIEW_H
#define SL_REPORT_GC_VIEW_H

#include "report/report.h"

extern const sl_view sl_gc_view;

/* "GC: 40 collections, 3 major; paused 1.2 s, 12% of the run", and a line break. */
void sl_gc_view_print_total(const sl_gc_profile *gc, FILE *out);

#endif
