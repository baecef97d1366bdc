/* Finds the free memory in glibc's arenas that fewer of them would not keep. */
#ifndef SL_DIAGNOSIS_ARENA_FINDER_H
#define SL_DIAGNOSIS_ARENA_FINDER_H

#include "diagnosis/memory_account.h"

/* Returns whether it added a finding. */
bool sl_find_idle_arenas(const sl_memory_account *memory);

#endif
