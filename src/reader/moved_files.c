#include "reader/moved_files.h"

#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "files/archive.h"
#include "reader/recording.h"
#include "util/alloc.h"

/* 0 if the file is no recording. */
static uint64_t run_of(const char *path)
{
    sl_recording start;
    sl_recording_peek(&start, path);
    uint64_t run = start.run;
    sl_recording_free(&start);
    return run;
}

static char *find_in_archive(const char *archive, const char *name, uint64_t run)
{
    sl_vector folders = SL_VECTOR_OF(char *);
    sl_folder_list(archive, &folders);
    char *found = NULL;
    for (size_t i = 0; !found && i < folders.count; i++) {
        char path[PATH_MAX];
        if (sl_path_join(path, *(char **)sl_vector_at(&folders, i), name) && run_of(path) == run)
            found = sl_format("%s", path);
    }
    sl_folder_list_free(&folders);
    return found;
}

char *sl_moved_file_find(const char *path, uint64_t run)
{
    uint64_t present_run = run_of(path);
    if (present_run == run)
        return sl_format("%s", path);
    char folder[PATH_MAX];
    sl_vector entries = SL_VECTOR_OF(char *);
    sl_path_folder(folder, path);
    sl_folder_list(folder, &entries);
    char *found = NULL;
    for (size_t i = 0; !found && i < entries.count; i++) {
        const char *entry = *(char **)sl_vector_at(&entries, i);
        const char *dot = strrchr(entry, '.');
        if (dot && strcmp(dot, SL_ARCHIVE_SUFFIX) == 0)
            found = find_in_archive(entry, sl_path_name(path), run);
    }
    sl_folder_list_free(&entries);
    return found || present_run ? found : sl_format("%s", path);
}
