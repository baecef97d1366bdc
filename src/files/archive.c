#include "files/archive.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/folder.h"

enum {
    RUNS_KEPT = 5,
    RUN_DIGITS = 16,
};

static bool parse(const char *path, sl_archived_run *run)
{
    const char *name = sl_path_name(path);
    char *rest = NULL;
    struct stat status;
    run->number = strtoul(name, &rest, 10);
    if (!isdigit((unsigned char)*name) || *rest != '-' || strlen(rest + 1) != RUN_DIGITS)
        return false;
    run->run = strtoull(rest + 1, &rest, 16);
    return !*rest && lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           snprintf(run->folder, PATH_MAX, "%s", path) < PATH_MAX;
}

static int compare_numbers(const void *left, const void *right)
{
    return sl_ascending(((const sl_archived_run *)left)->number,
                        ((const sl_archived_run *)right)->number);
}

sl_vector sl_archive_list(const char *name)
{
    sl_vector runs = SL_VECTOR_OF(sl_archived_run);
    sl_vector paths = SL_VECTOR_OF(char *);
    sl_archived_run run;
    if (snprintf(run.folder, PATH_MAX, "%s" SL_ARCHIVE_SUFFIX, name) < PATH_MAX)
        sl_folder_list(run.folder, &paths);
    SL_FOR_EACH (char *, path, &paths) {
        if (parse(*path, &run))
            sl_vector_push(&runs, &run);
    }
    sl_folder_list_free(&paths);
    sl_vector_sort(&runs, compare_numbers);
    return runs;
}

static bool find(char folder[PATH_MAX], const char *name, uint64_t run, unsigned long *last_number)
{
    sl_vector runs = sl_archive_list(name);
    bool is_found = false;
    *last_number = 0;
    SL_FOR_EACH (const sl_archived_run, archived, &runs) {
        *last_number = archived->number;
        if (archived->run == run) {
            memcpy(folder, archived->folder, PATH_MAX);
            is_found = true;
        }
    }
    sl_vector_free(&runs);
    return is_found;
}

bool sl_archive_find(char folder[PATH_MAX], const char *name, uint64_t run)
{
    unsigned long last_number = 0;
    return find(folder, name, run, &last_number);
}

/* Leaves room for one more run. A folder that someone has put other files in stays, with those. */
static void make_room(const char *name, const sl_archive_kind *kind)
{
    sl_vector runs = sl_archive_list(name);
    const sl_archived_run *all = runs.items;
    size_t count = runs.count;
    for (sl_run_ending ending = SL_RUN_FINISHED; ending < SL_RUN_STILL_WRITING; ending++) {
        for (size_t i = 0; count >= RUNS_KEPT && i < runs.count; i++) {
            const char *folder = all[i].folder;
            if ((kind->ending ? kind->ending(folder, name) : SL_RUN_FINISHED) != ending)
                continue;
            kind->delete_files(folder, name);
            rmdir(folder);
            count--;
        }
    }
    sl_vector_free(&runs);
}

int sl_archive_add(char folder[PATH_MAX], const char *name, uint64_t run,
                   const sl_archive_kind *kind)
{
    unsigned long last_number = 0;
    if (find(folder, name, run, &last_number))
        return 0;
    if (snprintf(folder, PATH_MAX, "%s" SL_ARCHIVE_SUFFIX "/%lu-%0*" PRIx64, name, last_number + 1,
                 RUN_DIGITS, run) >= PATH_MAX)
        return ENAMETOOLONG;
    make_room(name, kind);
    int error = sl_folder_make_parents(folder);
    return error || mkdir(folder, 0777) == 0 || errno == EEXIST ? error : errno;
}
