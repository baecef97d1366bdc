#include "files/file_name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"

#define PID_MARK "$PID"
#define NEXT_SUFFIX ".next"
#define DIGITS "0123456789"

static bool append(char *path, const char *text, size_t size)
{
    size_t used = strlen(path);
    if (used + size >= PATH_MAX)
        return false;
    memcpy(path + used, text, size);
    path[used + size] = '\0';
    return true;
}

static bool append_expanded(char *path, const char *from, const char *to, const char *pid)
{
    for (const char *mark = NULL; (mark = strstr(from, PID_MARK)) && mark < to;) {
        if (!append(path, from, (size_t)(mark - from)) || !append(path, pid, strlen(pid)))
            return false;
        from = mark + strlen(PID_MARK);
    }
    return append(path, from, (size_t)(to - from));
}

/* Its dot, or else its end. */
static const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && dot > sl_path_name(path) ? dot : path + strlen(path);
}

bool sl_file_name(char path[PATH_MAX], const char *pattern, unsigned attempt)
{
    char pid[16];
    char suffix[32] = "";
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    if (attempt > 0 && strstr(pattern, PID_MARK))
        snprintf(suffix, sizeof suffix, "-%u", attempt + 1);
    else if (attempt == 1)
        snprintf(suffix, sizeof suffix, "-%s", pid);
    else if (attempt > 1)
        snprintf(suffix, sizeof suffix, "-%s-%u", pid, attempt);

    const char *end = pattern + strlen(pattern);
    const char *extension = extension_of(pattern);
    path[0] = '\0';
    return append_expanded(path, pattern, extension, pid) && append(path, suffix, strlen(suffix)) &&
           append_expanded(path, extension, end, pid);
}

/* Pids repeat in containers, where the last run's file may be the one that was killed. */
bool sl_file_name_may_replace(const char *pattern, unsigned attempt)
{
    return attempt == 0 && !strstr(pattern, PID_MARK);
}

typedef struct {
    char text[16];
} attempt_suffix;

static attempt_suffix suffix_of(unsigned attempt)
{
    attempt_suffix suffix = {""};
    if (attempt > 0)
        snprintf(suffix.text, sizeof suffix.text, "-%u", attempt + 1);
    return suffix;
}

bool sl_file_name_of_piece(char piece[PATH_MAX], const char *path, unsigned number,
                           unsigned attempt)
{
    const char *extension = extension_of(path);
    return snprintf(piece, PATH_MAX, "%.*s.%06u%s%s", (int)(extension - path), path, number,
                    suffix_of(attempt).text, extension) < PATH_MAX;
}

bool sl_file_name_of_next_piece(char next[PATH_MAX], const char *path, unsigned attempt)
{
    return snprintf(next, PATH_MAX, "%s" NEXT_SUFFIX "%s", path, suffix_of(attempt).text) <
           PATH_MAX;
}

/* Each of these returns what is left of the name, or NULL. */
static const char *skip_expanded(const char *name, const char *from, const char *to)
{
    while (name && from < to) {
        size_t digits = strspn(name, DIGITS);
        if (strncmp(from, PID_MARK, strlen(PID_MARK)) == 0) {
            name = digits ? name + digits : NULL;
            from += strlen(PID_MARK);
        } else {
            name = *name == *from++ ? name + 1 : NULL;
        }
    }
    return name;
}

static const char *skip_number(const char *name, char mark, size_t least_digits)
{
    size_t digits = *name == mark ? strspn(name + 1, DIGITS) : 0;
    return digits >= least_digits ? name + 1 + digits : name;
}

bool sl_file_name_fits(const char *name, const char *pattern, bool *is_piece)
{
    const char *extension = extension_of(pattern);
    name = skip_expanded(name, pattern, extension);
    if (!name)
        return false;
    name = skip_number(skip_number(name, '-', 1), '-', 1);
    const char *end = extension + strlen(extension);
    const char *rest = skip_expanded(name, extension, end);
    *is_piece = !rest || *rest;
    const char *after_number = skip_number(name, '.', 6);
    if (*is_piece && after_number != name)
        rest = skip_expanded(skip_number(after_number, '-', 1), extension, end);
    return rest && !*rest;
}

bool sl_file_name_fits_next_piece(const char *name, const char *pattern)
{
    const char *suffix = extension_of(name);
    char stem[NAME_MAX + 1];
    bool is_piece = false;
    snprintf(stem, sizeof stem, "%.*s", (int)(suffix - name), name);
    return strncmp(suffix, NEXT_SUFFIX, strlen(NEXT_SUFFIX)) == 0 &&
           !*skip_number(suffix + strlen(NEXT_SUFFIX), '-', 1) &&
           sl_file_name_fits(stem, pattern, &is_piece) && !is_piece;
}

uint64_t sl_file_name_pid(const char *name, const char *pattern)
{
    const char *rest = skip_expanded(name, pattern, extension_of(pattern));
    return rest && *rest == '-' ? strtoull(rest + 1, NULL, 10) : 0;
}
