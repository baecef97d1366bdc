/* The files that a command was given, opened one recording at a time. Pieces that follow each other
 * come as one recording, in whatever order they were named. */
#ifndef SL_READER_INPUT_SET_H
#define SL_READER_INPUT_SET_H

#include <limits.h>

#include "reader/recording.h"

typedef struct {
    const char *path;
    sl_identity identity;
    size_t group; /* the place of its process's first file */
} sl_input_file;

typedef struct {
    sl_vector files; /* sl_input_file */
    size_t next;
} sl_input_set;

/* Which process and piece a regular file is of, by its first bytes. The pid is 0 for any other. */
sl_identity sl_file_identity(const char *path);

/* Orders the files by process and piece. The paths must outlive the set. */
sl_input_set sl_input_set_new(char *const *paths, size_t count);
void sl_input_set_free(sl_input_set *inputs);

/* Lists the files' sl_identity. The caller frees the vector. */
sl_vector sl_input_set_identities(const sl_input_set *inputs);

static inline bool sl_input_set_has_more(const sl_input_set *inputs)
{
    return inputs->next < inputs->files.count;
}

/* A recording that has been read, or has failed to be. It must be freed either way. */
typedef struct {
    sl_recording recording;
    const char *path; /* of the last file that was read */
    int error;
} sl_loaded_recording;

/* Reads the next recording. It says nothing, and so can be a task. */
void sl_input_set_load_next(sl_input_set *inputs, sl_loaded_recording *input);

/* Returns false, after one line on stderr, if it could not be read. */
bool sl_loaded_recording_check(const sl_loaded_recording *input);

/* Opens the next recording, which must be freed even if that fails. `*path` becomes that of the
 * last file that was read. */
bool sl_input_set_open_next(sl_input_set *inputs, sl_recording *recording, const char **path);

/* Looks for one piece beside the recording at `path`. Returns false if it is not there. */
bool sl_input_set_find_piece(char name[PATH_MAX], const char *path, sl_identity wanted);

/* How long after the first process of its run a recording begins. `identities` are those of the
 * files that are read with it. Each run has its own clock, so that two days can be compared. */
uint64_t sl_run_offset_ns(const sl_vector *identities, const sl_recording *recording);

/* When the last process ended, on the clock of `sl_run_offset_ns`. It stops looking at one that
 * lasts beyond `enough_ns`. A pipe can be read only once, and is taken to last for ever. */
uint64_t sl_input_set_end_ns(const sl_input_set *inputs, const sl_vector *identities,
                             uint64_t enough_ns);

/* Adds the paths (char *) of the earlier pieces that lie beside a recording. */
void sl_input_set_find_pieces(const char *path, sl_vector *paths);

#endif
