/* The files that a command was given, opened one recording at a time. Pieces that follow each other
 * come as one recording, in whatever order they were named. */
#ifndef SL_READER_SHELF_H
#define SL_READER_SHELF_H

#include <limits.h>

#include "reader/recording.h"

typedef struct {
    const char *path;
    sl_identity identity;
    size_t group; /* the place of its process's first file */
} sl_shelved_file;

typedef struct {
    sl_vector files; /* sl_shelved_file */
    size_t next;
} sl_shelf;

/* The paths must outlive it. */
sl_shelf sl_shelf_new(char *const *paths, size_t count);
void sl_shelf_free(sl_shelf *shelf);

static inline bool sl_shelf_has_more(const sl_shelf *shelf)
{
    return shelf->next < shelf->files.count;
}

/* As `sl_recording_open`. `*path` becomes that of the last file that was read. */
char *sl_shelf_open_next(sl_shelf *shelf, sl_recording *recording, const char **path);

/* Looks for one piece beside the recording at `path`. Returns false if it is not there. */
bool sl_shelf_find_piece(char name[PATH_MAX], const char *path, sl_identity wanted);

/* Adds the paths (char *) of the earlier pieces that lie beside a recording. */
void sl_shelf_find_pieces(const char *path, sl_vector *paths);

#endif
