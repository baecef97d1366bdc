/* Each of these looks for some kinds of finding in one recording, and adds those that deserve
 * attention. A new one is a file, and a line in diagnosis.c. */
#ifndef SL_DIAGNOSIS_FINDERS_H
#define SL_DIAGNOSIS_FINDERS_H

#include "diagnosis/finding.h"

/* Memory that C code takes and does not give back. */
void sl_find_native_leaks(const sl_examination *exam);

/* Objects that pile up, and containers that grow. */
void sl_find_leaks(const sl_examination *exam);

/* Peaks, and resident memory that objects don't account for. It needs the leaks. */
void sl_find_excess_memory(const sl_examination *exam);

/* A nursery that pinned objects have filled, and code that triggers needless collections. */
void sl_find_gc_trouble(const sl_examination *exam);

/* A route or job that takes much of the CPU, and threads that mostly wait for the GVL. */
void sl_find_lost_time(const sl_examination *exam);

/* Shared pages that a worker copies, by its writes or for want of `Process.warmup`. */
void sl_find_copied_pages(const sl_examination *exam);

/* The test that leaves most alive. It needs the leaks. */
void sl_find_heavy_test(const sl_examination *exam);

#endif
