/* `--view memory`: what each process's resident memory is made of. */
#ifndef SL_REPORT_MEMORY_VIEW_H
#define SL_REPORT_MEMORY_VIEW_H

#include "report/report.h"

extern const sl_view sl_memory_view;

/* Writes a process's `history`: the times, and for each part its bytes at those. */
void sl_json_put_resident_history(sl_json_writer *json, const sl_process *process);

#endif
