/* Where earlier runs are kept, so that a new run can have their names. The archive of app.slot is
 * the folder app.slot.earlier, with a folder for each run: its number in turn, and its id.
 *
 *     app.slot.earlier/7-5c0e91d2a4b3f687/app.slot */
#ifndef SL_FILES_ARCHIVE_H
#define SL_FILES_ARCHIVE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

#define SL_ARCHIVE_SUFFIX ".earlier"

/* How a run ended. A later value is more worth keeping. */
typedef enum {
    SL_RUN_FINISHED,
    SL_RUN_LOST_A_PROCESS, /* to a kill, or to exit!, which looks the same */
    SL_RUN_KILLED,         /* the process that had the name */
    SL_RUN_STILL_WRITING,
} sl_run_ending;

/* What an archive holds. Both functions get a run's folder, and the name whose archive it is. */
typedef struct {
    sl_run_ending (*ending)(const char *folder, const char *name); /* NULL if it can't be told */
    void (*delete_files)(const char *folder, const char *name);    /* only those of this kind */
} sl_archive_kind;

typedef struct {
    unsigned long number;
    uint64_t run;
    char folder[PATH_MAX];
} sl_archived_run;

/* The runs (sl_archived_run) in the archive of `name`, oldest first. */
sl_vector sl_archive_list(const char *name);

/* Finds a run's folder. Returns false if the run is not in the archive. */
bool sl_archive_find(char folder[PATH_MAX], const char *name, uint64_t run);

/* Makes the run's folder, unless it has one, and deletes other runs until there are five: those
 * that are least worth keeping, oldest first. Returns 0 or an errno. */
int sl_archive_add(char folder[PATH_MAX], const char *name, uint64_t run,
                   const sl_archive_kind *kind);

#endif
