/* A process's resident memory, and how much of it the recorded objects account for. */
#ifndef SL_DIAGNOSIS_MEMORY_ACCOUNT_H
#define SL_DIAGNOSIS_MEMORY_ACCOUNT_H

#include "diagnosis/finding.h"

/* Resident bytes for each of an object's, with the allocator's waste. */
#define SL_OVERHEAD 1.5

typedef struct {
    const sl_examination *exam;
    sl_vector live;       /* sl_point: at the start, and after each collection */
    sl_vector accounted;  /* sl_point: the most that objects and their heap have needed so far */
    double usual_garbage; /* the bytes that are allocated between two collections */
    double malloc_free;   /* the most that malloc has held free */
    double first_objects; /* their bytes, when the work began */
    double base;          /* resident when the work began */
    sl_point top;         /* the highest resident memory since then */
} sl_memory_account;

sl_memory_account sl_memory_account_of(const sl_examination *exam);
void sl_memory_account_free(sl_memory_account *memory);

/* The bytes that deserve attention in this process: `least`, or more in a big one. */
double sl_notable_bytes(const sl_memory_account *memory, double least);

#endif
