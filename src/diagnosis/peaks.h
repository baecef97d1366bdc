/* Finds the code behind a peak of memory. */
#ifndef SL_DIAGNOSIS_PEAKS_H
#define SL_DIAGNOSIS_PEAKS_H

#include "diagnosis/memory_account.h"

/* Adds a finding if a collection found far more alive than usual, which was then given back or was
 * the process's end. */
void sl_find_live_peak(const sl_memory_account *memory);

/* Adds a finding of a peak that no collection saw, if at least this many bytes were allocated in
 * the two cycles up to a collection. Returns whether it did. */
bool sl_find_unseen_peak(const sl_memory_account *memory, size_t collection, double least);

#endif
