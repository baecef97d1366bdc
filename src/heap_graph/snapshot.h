/* Reads the snapshots in a recording. All input is untrusted. */
#ifndef SL_HEAP_GRAPH_SNAPSHOT_H
#define SL_HEAP_GRAPH_SNAPSHOT_H

#include "analysis/keys.h"
#include "heap_graph/graph.h"

typedef struct {
    uint64_t wall_ns;
    uint32_t collections;   /* before it; the number wraps around */
    size_t start;           /* where its first record is in the file */
    double threshold_bytes; /* resident as it began, if it is that of `--snapshot-at`; or else 0 */
} sl_snapshot_mark;

/* Lists the whole snapshots, as sl_snapshot_mark, the oldest first. The caller frees the vector. */
sl_vector sl_snapshots_list(const sl_recording *recording);

/* Whether the container that the command runs in has room for a snapshot's graph and paths. A
 * summary is often made in the very container whose limit killed the program. */
bool sl_snapshot_fits(const sl_recording *recording, const sl_snapshot_mark *mark);

/* Fills a new graph with a snapshot. Returns false, and says nothing, if the snapshot is damaged.
 */
bool sl_snapshot_read(sl_graph *graph, const sl_recording *recording, const sl_snapshot_mark *mark,
                      sl_grouping style);

/* The objects of `later` whose age is at most this were allocated after `earlier`. */
uint32_t sl_snapshots_age_between(const sl_snapshot_mark *earlier, const sl_snapshot_mark *later);

#endif
