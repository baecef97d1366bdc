#include "base/mappings.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    GUARD_SIZE_MAX = 64 * 1024,
    ARENA_SIZE = 64 << 20,
};

typedef struct {
    uintptr_t start;
    uintptr_t end;
    bool is_reserved; /* nothing may touch it */
    bool is_file;
    sl_mapping_kind kind;
    uint64_t resident;
} mapping;

typedef struct {
    ino_t chosen_file;
    mapping last;
    sl_mapping_sums sums;
} reader;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *next_field(const char *at)
{
    at += strcspn(at, " ");
    return at + strspn(at, " ");
}

/* A stack lies just above its guard page. */
static sl_mapping_kind kind_of_anonymous(const mapping *now, const mapping *last, const char *name)
{
    bool follows = last->end == now->start;
    if (starts_with(name, "[heap]"))
        return SL_MAPPING_MAIN_ARENA;
    if (starts_with(name, "[stack]") || (follows && last->is_reserved && !last->is_file &&
                                         last->end - last->start <= GUARD_SIZE_MAX))
        return SL_MAPPING_STACK;
    return SL_MAPPING_OTHER;
}

/* glibc reserves each thread's arena whole, at a multiple of its size, and uses it from the start.
 */
static void finish_last(reader *all, const mapping *next)
{
    mapping *last = &all->last;
    uintptr_t end = next->is_reserved && next->start == last->end ? next->end : last->end;
    if ((last->kind == SL_MAPPING_OTHER || last->kind == SL_MAPPING_STACK) &&
        last->start % ARENA_SIZE == 0 &&
        (end % ARENA_SIZE == 0 || (end != last->end && end - last->start >= ARENA_SIZE)))
        last->kind = SL_MAPPING_THREAD_ARENA;
    all->sums.bytes[last->kind] += last->resident;
    all->sums.total += last->resident;
    *last = *next;
}

/* "START-END rw-p OFFSET DEVICE INODE NAME". Shared anonymous memory has an inode too. */
static void read_heading(reader *all, const char *line)
{
    char *rest = NULL;
    mapping now = {.start = strtoull(line, &rest, 16)};
    now.end = strtoull(rest + 1, NULL, 16);
    const char *access = next_field(line);
    const char *inode = next_field(next_field(next_field(access)));
    const char *name = next_field(inode);
    now.is_reserved = starts_with(access, "---");
    now.is_file = *name == '/' && !starts_with(name, "/dev/zero");
    if (now.is_file)
        now.kind = strtoull(inode, NULL, 10) == all->chosen_file ? SL_MAPPING_CHOSEN_FILE
                                                                 : SL_MAPPING_FILE;
    else if (starts_with(name, "[v"))
        now.kind = SL_MAPPING_FILE;
    else if (access[2] == 'x' && !starts_with(name, "[stack"))
        now.kind = SL_MAPPING_EXECUTABLE;
    else
        now.kind = kind_of_anonymous(&now, &all->last, name);
    finish_last(all, &now);
}

static void read_line(reader *all, const char *line)
{
    if (starts_with(line, "Rss:"))
        all->last.resident = strtoull(line + strlen("Rss:"), NULL, 10) * 1024;
    else if ((*line >= '0' && *line <= '9') || (*line >= 'a' && *line <= 'f'))
        read_heading(all, line);
}

sl_mapping_sums sl_mappings_sum(ino_t chosen_file)
{
    /* Twice the longest line. It is not on the stack, which may be nearly full. */
    static char text[2 * 8192];
    reader all = {.chosen_file = chosen_file};
    int fd = open("/proc/self/smaps", O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : 1;
    for (size_t kept = 0; size > 0;) {
        size = read(fd, text + kept, sizeof text - 1 - kept);
        text[kept + (size > 0 ? (size_t)size : 0)] = '\0';
        char *line = text;
        for (char *end = NULL; (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            read_line(&all, line);
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
    if (fd >= 0)
        close(fd);
    finish_last(&all, &(mapping){0});
    return size == 0 ? all.sums : (sl_mapping_sums){0};
}
