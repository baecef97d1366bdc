/* A file with heaps in it: a recording with its snapshots, or a dump, which is one heap. */
#ifndef SL_HEAP_GRAPH_HEAP_FILE_H
#define SL_HEAP_GRAPH_HEAP_FILE_H

#include "heap_graph/input.h"
#include "heap_graph/snapshot.h"

typedef struct {
    const char *path;
    bool is_dump;
    sl_input input;
    sl_recording recording;
    sl_vector marks; /* sl_snapshot_mark */
} sl_heap_file;

/* Each returns false after one line on stderr. The file must be closed either way. */
bool sl_heap_file_open(sl_heap_file *file, const char *path);

/* Fills a new graph with the snapshot of that number, from 1. A dump can be read once. */
bool sl_heap_file_read(sl_heap_file *file, size_t number, sl_grouping style, sl_graph *graph);

bool sl_heap_file_has(const sl_heap_file *file, size_t number);
void sl_heap_file_close(sl_heap_file *file);

static inline size_t sl_heap_file_count(const sl_heap_file *file)
{
    return file->is_dump ? 1 : file->marks.count;
}

static inline const sl_snapshot_mark *sl_heap_file_mark(const sl_heap_file *file, size_t number)
{
    return sl_vector_at(&file->marks, number - 1);
}

#endif
