/* The views of where objects are placed: by which path, and while the nursery was full. */
#ifndef SL_REPORT_NURSERY_VIEWS_H
#define SL_REPORT_NURSERY_VIEWS_H

#include "report/report.h"

extern const sl_view sl_paths_view;
extern const sl_view sl_degraded_view;

/* Writes the members "degraded_ns" and "spells", if there were any. */
void sl_json_put_spells(sl_json_writer *json, const sl_nursery_profile *nursery);

#endif
