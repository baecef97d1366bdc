/* One folder: the recordings that are in it, and which of them are to be sent. */
#ifndef SL_PUSH_SOURCE_FOLDER_H
#define SL_PUSH_SOURCE_FOLDER_H

#include "analysis/filter.h"
#include "push/receipts.h"

typedef struct {
    sl_piece_id id;
    uint64_t number;
    uint64_t process_start_unix_ns;
    char *path;
    bool is_wanted;
    bool is_locked;
    bool is_trimmed; /* it has no space reserved at its end, so it may be finished */
} sl_piece_file;

typedef struct {
    char *prefix; /* as it was given, with a slash at its end, or "" */
    char *real_path;
    const sl_filter *filter; /* which may want only some processes */
    bool wants_all;
    sl_vector names;    /* char *: the files that were named */
    bool follows_names; /* a name also stands for its pieces, and for its forks' files */

    sl_receipts receipts;
    sl_table files;           /* sl_piece_file, as of the last scan */
    sl_string_set unreadable; /* of files that can't be read, as of the last scan */
} sl_source_folder;

/* Adds a file or a folder to a vector of sl_source_folder. */
bool sl_source_folders_add(sl_vector *folders, const char *path, bool follows_names);
void sl_source_folders_free(sl_vector *folders);

/* Opens a folder's receipts, which are in `state_folder` unless that is NULL. */
bool sl_source_folder_open(sl_source_folder *folder, const char *destination,
                           const char *state_folder);

/* Lists a folder afresh. A file that can't be read is named once. */
bool sl_source_folder_scan(sl_source_folder *folder);

/* Adds to the last listing what another look finds. */
bool sl_source_folder_scan_again(sl_source_folder *folder);

/* Whether the file's name still leads to that piece. */
bool sl_piece_file_is_in_place(const sl_piece_file *file);

#endif
