#include "base/memory_limit.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

/* Version 1 spells "none" as the highest multiple of the page size. */
#define NO_LIMIT (UINT64_C(1) << 62)

typedef struct {
    bool is_version_1;
    char name[PATH_MAX];
    char path[2 * PATH_MAX];
    char line[3 * PATH_MAX];
} cgroup;

static bool lists_memory(char *list)
{
    for (const char *item = NULL; (item = strsep(&list, ",\n"));) {
        if (strcmp(item, "memory") == 0)
            return true;
    }
    return false;
}

static FILE *open_in(cgroup *group, const char *folder, const char *name)
{
    int size = snprintf(group->line, sizeof group->line, "%s/%s", folder, name);
    return size < (int)sizeof group->line ? fopen(group->line, "re") : NULL;
}

/* A line is "ID:CONTROLLERS:NAME". Where both versions are mounted, only one has the controller. */
static void find_name(cgroup *group, FILE *file)
{
    while (!group->is_version_1 && fgets(group->line, sizeof group->line, file)) {
        char *rest = group->line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (!rest || (*controllers && !lists_memory(controllers)))
            continue;
        group->is_version_1 = *controllers;
        snprintf(group->name, sizeof group->name, "%s", strsep(&rest, "\n"));
    }
}

/* The kernel writes a space as \040. */
static char *unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; to++) {
        bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(is_escape ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0')
                               : *from);
        from += is_escape ? 4 : 1;
    }
    *to = '\0';
    return text;
}

/* A line is "ID PARENT DEVICE ROOT FOLDER ... - TYPE SOURCE OPTIONS". If it mounts the cgroup, this
 * sets its path, and returns the length of the mount's folder. A container may mount only its own
 * part of the tree. */
static size_t find_path(cgroup *group)
{
    char *kind = strstr(group->line, group->is_version_1 ? " - cgroup " : " - cgroup2 ");
    if (!kind || (group->is_version_1 && !lists_memory(strrchr(kind, ' ') + 1)))
        return 0;
    char *rest = group->line;
    char *fields[5];
    for (size_t i = 0; i < SL_COUNT_OF(fields); i++)
        fields[i] = strsep(&rest, " ");
    if (!rest)
        return 0;
    const char *root = unescape(fields[3]);
    size_t size = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group->name, root, size) != 0 || (group->name[size] && group->name[size] != '/'))
        return 0;
    int length =
        snprintf(group->path, sizeof group->path, "%s%s", unescape(fields[4]), group->name + size);
    return length < (int)sizeof group->path ? strlen(fields[4]) : 0;
}

/* The number after `key` on the first line that starts with it. */
static uint64_t read_limit(cgroup *group, const char *name, const char *key)
{
    FILE *file = open_in(group, group->path, name);
    uint64_t limit = 0;
    while (file && !limit && fgets(group->line, sizeof group->line, file)) {
        if (strncmp(group->line, key, strlen(key)) == 0)
            limit = strtoull(group->line + strlen(key), NULL, 10);
    }
    if (file)
        fclose(file);
    return limit ? limit : NO_LIMIT;
}

/* Of two cgroups with one limit, the outer one reaches it first. */
static void offer(sl_memory_limit *least, const cgroup *group, uint64_t bytes)
{
    size_t size = strlen(group->path) + 1;
    if (bytes >= NO_LIMIT || (least->bytes && bytes > least->bytes))
        return;
    least->bytes = bytes;
    least->is_version_1 = group->is_version_1;
    least->folder[0] = '\0';
    if (size <= sizeof least->folder)
        memcpy(least->folder, group->path, size);
}

/* Version 1 also tells the limit of the ancestors that are not mounted. */
static void find_least(cgroup *group, size_t mount_length, sl_memory_limit *least)
{
    const char *name = group->is_version_1 ? "memory.limit_in_bytes" : "memory.max";
    for (char *end = group->path + strlen(group->path); end && end >= group->path + mount_length;
         end = strrchr(group->path, '/')) {
        *end = '\0';
        offer(least, group, read_limit(group, name, ""));
        if (group->is_version_1 && end == group->path + mount_length)
            offer(least, group, read_limit(group, "memory.stat", "hierarchical_memory_limit "));
    }
}

void sl_memory_limit_find(const char *process, sl_memory_limit *limit)
{
    *limit = (sl_memory_limit){0};
    cgroup *group = calloc(1, sizeof *group);
    FILE *file = group ? open_in(group, process, "cgroup") : NULL;
    if (file) {
        find_name(group, file);
        fclose(file);
        file = *group->name ? open_in(group, process, "mountinfo") : NULL;
    }
    size_t mount_length = 0;
    while (file && !mount_length && fgets(group->line, sizeof group->line, file))
        mount_length = find_path(group);
    if (file)
        fclose(file);
    if (mount_length)
        find_least(group, mount_length, limit);
    free(group);
}

uint64_t sl_memory_limit_read(const char *process)
{
    sl_memory_limit *limit = malloc(sizeof *limit);
    if (limit)
        sl_memory_limit_find(process, limit);
    uint64_t bytes = limit ? limit->bytes : 0;
    free(limit);
    return bytes;
}
