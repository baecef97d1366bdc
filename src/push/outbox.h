/* One folder: the recordings that are in it, and which of them are to be sent. */
#ifndef SL_PUSH_OUTBOX_H
#define SL_PUSH_OUTBOX_H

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
} sl_outbox_file;

typedef struct {
    char *folder; /* as it was given, with a slash at its end, or "" */
    char *real_folder;
    const sl_filter *filter; /* which may want only some processes */
    bool wants_all;
    sl_vector names;    /* char *: the files that were named */
    bool follows_names; /* a name also stands for its pieces, and for its forks' files */

    sl_receipts receipts;
    sl_table files;           /* sl_outbox_file, as of the last scan */
    sl_string_set complaints; /* of files that can't be read, as of the last scan */
} sl_outbox;

/* Adds a file or a folder to a vector of sl_outbox. Returns false after one line. */
bool sl_outboxes_add(sl_vector *outboxes, const char *path, bool follows_names);
void sl_outboxes_free(sl_vector *outboxes);

/* Opens its receipts, which are in `state_folder` unless that is NULL. */
bool sl_outbox_open(sl_outbox *outbox, const char *destination, const char *state_folder);

/* Lists it afresh, or adds what a second look finds. A file that can't be read is named once. */
bool sl_outbox_scan(sl_outbox *outbox);
bool sl_outbox_scan_again(sl_outbox *outbox);

/* Whether the file's name still leads to that piece. */
bool sl_outbox_file_is_in_place(const sl_outbox_file *file);

#endif
