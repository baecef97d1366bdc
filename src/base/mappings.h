/* Sums the process's resident memory by the kind of mapping that it is in. The kernel takes about
 * 2 ms for each 100 MB. It calls no malloc. Not thread-safe. */
#ifndef SL_BASE_MAPPINGS_H
#define SL_BASE_MAPPINGS_H

#include <stdint.h>
#include <sys/types.h>

typedef enum {
    SL_MAPPING_OTHER,
    SL_MAPPING_FILE,
    SL_MAPPING_CHOSEN_FILE,
    SL_MAPPING_STACK,
    SL_MAPPING_EXECUTABLE, /* and in no file */
    SL_MAPPING_MAIN_ARENA,
    SL_MAPPING_THREAD_ARENA, /* as glibc lays one out */
    SL_MAPPING_KINDS,
} sl_mapping_kind;

typedef struct {
    uint64_t bytes[SL_MAPPING_KINDS];
    uint64_t total; /* 0 if they can't be read */
} sl_mapping_sums;

sl_mapping_sums sl_mappings_sum(ino_t chosen_file);

#endif
