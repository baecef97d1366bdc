#include "util/paths.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *sl_shorten_path(const char *path)
{
    static char directory[PATH_MAX];
    if (!directory[0] && !getcwd(directory, sizeof directory))
        return path;
    size_t size = strlen(directory);
    return strncmp(path, directory, size) == 0 && path[size] == '/' ? path + size + 1 : path;
}
