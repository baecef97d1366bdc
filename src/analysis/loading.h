/* Finds the `require` or `load` that each of a recording's stacks is under. */
#ifndef SL_ANALYSIS_LOADING_H
#define SL_ANALYSIS_LOADING_H

#include "reader/recording.h"

enum {
    SL_NO_LOAD,
    SL_IN_LOADER, /* the loader's own work, such as finding and compiling a file */
    SL_FIRST_LOAD,
};

/* Returns the innermost load of each stack, in an array that the caller frees. A load is one file's
 * top-level code under one caller, and has a number from SL_FIRST_LOAD up to `*end`. */
uint32_t *sl_number_loads(const sl_recording *recording, uint32_t *end);

/* Whether a method, named with its owner, loads files. */
bool sl_is_loader(const char *method);

#endif
