#include "cli/recordings.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "base/message.h"
#include "util/alloc.h"

static int is_recording(const struct dirent *entry)
{
    return fnmatch("*.slot", entry->d_name, FNM_PERIOD) == 0;
}

static void add(sl_vector *paths, char *path)
{
    sl_need(sl_vector_push(paths, &path));
}

bool sl_recordings_add(sl_vector *paths, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_recording, alphasort);
    /* Whatever is wrong with it, the reader will say. */
    if (count < 0)
        add(paths, sl_format("%s", path));
    if (count == 0)
        sl_say("the folder %s has no .slot file", path);
    for (int i = 0; i < count; i++) {
        add(paths, sl_format("%s/%s", path, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return count != 0;
}

bool sl_recordings_add_all(sl_vector *paths, char *const *given, int count)
{
    for (int i = 0; i < count; i++) {
        if (!sl_recordings_add(paths, given[i]))
            return false;
    }
    return true;
}
