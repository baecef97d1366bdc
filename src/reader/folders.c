#include "reader/folders.h"

#include <dirent.h>
#include <fnmatch.h>

#include "reader/input_set.h"
#include "util/containers.h"
#include "util/errors.h"

static int is_recording(const struct dirent *entry)
{
    return fnmatch("*.slot", entry->d_name, FNM_PERIOD) == 0;
}

bool sl_folders_add(sl_vector *paths, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_recording, alphasort);
    /* Whatever is wrong with it, the reader will say. */
    if (count < 0)
        sl_append_text(paths, sl_format("%s", path));
    for (int i = 0; i < count; i++) {
        sl_append_text(paths, sl_format("%s/%s", path, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return count != 0 || SL_FAIL("the folder %s has no .slot file", path);
}

void sl_folders_add_latest_run(sl_vector *paths)
{
    struct dirent **entries = NULL;
    int found = scandir(".", &entries, is_recording, alphasort);
    size_t count = found > 0 ? (size_t)found : 0;
    sl_identity *identities = sl_zeroed(count, sizeof *identities);
    sl_identity latest = {0};
    for (size_t i = 0; i < count; i++) {
        identities[i] = sl_file_identity(entries[i]->d_name);
        if (identities[i].start_unix_ns > latest.start_unix_ns)
            latest = identities[i];
    }
    for (size_t i = 0; i < count; i++) {
        if (latest.pid && identities[i].run == latest.run)
            sl_append_format(paths, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(identities);
    free(entries);
}

bool sl_folders_expand(sl_vector *paths)
{
    sl_vector given = *paths;
    *paths = SL_VECTOR_OF(char *);
    bool is_fine = true;
    SL_FOR_EACH (char *, path, &given)
        is_fine = is_fine && sl_folders_add(paths, *path);
    sl_free_texts(&given);
    return is_fine;
}
