#include "util/paths.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"

const char *sl_shorten_path(const char *path)
{
    static char directory[PATH_MAX];
    if (!directory[0] && !getcwd(directory, sizeof directory))
        return path;
    size_t size = strlen(directory);
    return strncmp(path, directory, size) == 0 && path[size] == '/' ? path + size + 1 : path;
}

char *sl_path_beside_command(const char *name)
{
    char *command = realpath("/proc/self/exe", NULL);
    char *path = sl_format("%s/%s", command ? dirname(command) : "", name);
    free(command);
    return path;
}
