/* Says what held the memory in the snapshot of `--snapshot-at`. */
#ifndef SL_DIAGNOSIS_THRESHOLD_SNAPSHOT_H
#define SL_DIAGNOSIS_THRESHOLD_SNAPSHOT_H

#include "diagnosis/finding.h"
#include "heap_graph/snapshot.h"

/* It must start zeroed. */
typedef struct {
    size_t number; /* among its process's snapshots, from 1; or 0 if there is none */
    bool is_last;
    uint32_t process;
    bool has_ended_abruptly;
    uint64_t time_ns; /* on the run's clock */
    double resident_bytes;
    double object_bytes;
    const char *obstacle; /* why it was not read, or NULL */
    sl_vector holders;    /* char *: a line on each of the biggest */
} sl_threshold_snapshot;

/* Reads the examined process's, unless that of a process that was killed or is bigger has been
 * kept. `marks` are its snapshots. Returns whether it has one. */
bool sl_threshold_snapshot_offer(sl_threshold_snapshot *kept, const sl_examination *exam,
                                 const sl_vector *marks);

/* Adds its lines, if there is one. `is_named` says that the lines before are of its process. */
void sl_threshold_snapshot_describe(const sl_threshold_snapshot *snapshot,
                                    const sl_profile *profile, bool is_named, sl_vector *lines);
void sl_threshold_snapshot_free(sl_threshold_snapshot *snapshot);

#endif
