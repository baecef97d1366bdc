/* A file with heaps in it: a recording with its snapshots, or a dump, which is one heap. */
#ifndef SL_HEAP_GRAPH_HEAP_FILE_H
#define SL_HEAP_GRAPH_HEAP_FILE_H

#include "analysis/one_process.h"
#include "heap_graph/input.h"
#include "heap_graph/snapshot.h"

/* Which heap is wanted. */
typedef struct {
    char *const *paths; /* of one dump, or of any number of recordings */
    size_t count;
    size_t number;    /* of the snapshot, from 1, or 0 for the last in the filter's range */
    sl_filter filter; /* which may pick a process and a range of time */
} sl_heap_source;

typedef struct {
    const char *path;
    bool is_dump;
    sl_input input;
    sl_one_process process;
    sl_vector marks; /* sl_snapshot_mark */
    size_t number;   /* of the snapshot that was wanted */
} sl_heap_file;

/* Opens the file that has the heap. It must be closed even if that fails. */
bool sl_heap_file_open(sl_heap_file *file, const sl_heap_source *source);
void sl_heap_file_close(sl_heap_file *file);

/* Fills a new graph with the snapshot of that number, from 1. A dump can be read once. */
bool sl_heap_file_read(sl_heap_file *file, size_t number, sl_grouping style, sl_graph *graph);

/* Fails if the file has no snapshot of that number. */
bool sl_heap_file_has(const sl_heap_file *file, size_t number);

static inline size_t sl_heap_file_count(const sl_heap_file *file)
{
    return file->is_dump ? 1 : file->marks.count;
}

static inline const sl_snapshot_mark *sl_heap_file_mark(const sl_heap_file *file, size_t number)
{
    return sl_vector_at(&file->marks, number - 1);
}

#endif
