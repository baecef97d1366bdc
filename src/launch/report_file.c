#include "launch/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "launch/file_name.h"

#define TITLE "Slotlight report: run "
#define BEFORE_PID ", process "
#define UNFINISHED                                                                                 \
    "Unfinished. Once the process has ended, run slotlight write-report on this file.\n"
#define RECORDING "Recording: "

enum {
    IS_FOREIGN = -1,
    LONGEST_HEAD = 2 * PATH_MAX + 256,
};

static bool skip(FILE *file, const char *text)
{
    long start = ftell(file);
    while (*text && fgetc(file) == *text)
        text++;
    if (*text)
        fseek(file, start, SEEK_SET);
    return !*text;
}

bool sl_report_file_read_head(FILE *file, sl_report_head *head)
{
    char line[64];
    char *rest = NULL;
    if (!skip(file, TITLE) || !fgets(line, sizeof line, file))
        return false;
    head->run = strtoull(line, &rest, 16);
    if (strncmp(rest, BEFORE_PID, strlen(BEFORE_PID)) != 0)
        return false;
    head->pid = (int)strtol(rest + strlen(BEFORE_PID), NULL, 10);
    head->is_finished = !skip(file, UNFINISHED);
    return head->pid > 0;
}

void sl_report_file_write_head(FILE *file, const sl_report_head *head)
{
    fprintf(file, TITLE "%" PRIx64 BEFORE_PID "%d\n%s", head->run, head->pid,
            head->is_finished ? "" : UNFINISHED);
}

bool sl_report_file_read_recording(FILE *file, char path[PATH_MAX])
{
    if (!skip(file, RECORDING))
        return false;
    size_t size = 0;
    for (int byte = 0; size < PATH_MAX - 1 && (byte = fgetc(file)) != EOF && byte != '\n';) {
        if (byte == '\\')
            byte = fgetc(file) == 'n' ? '\n' : '\\';
        path[size++] = (char)byte;
    }
    path[size] = '\0';
    return true;
}

void sl_report_file_write_recording(FILE *file, const char *path)
{
    fputs(RECORDING, file);
    for (; *path; path++) {
        if (*path == '\n' || *path == '\\')
            fputc('\\', file);
        fputc(*path == '\n' ? 'n' : *path, file);
    }
    fputc('\n', file);
}

bool sl_report_file_is_orphan(const sl_report_head *head)
{
    return !head->is_finished && !sl_os_process_exists(head->pid);
}

/* ---- Claiming ---- */

/* Leaves the file ready for a recording's line. Returns EEXIST if it is another's to keep. */
static int take_over(FILE *file, bool may_replace, const sl_report_head *own)
{
    struct stat status;
    sl_report_head found;
    if (fstat(fileno(file), &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return ESPIPE;
    if (!sl_os_file_lock(fileno(file)))
        return EEXIST;
    if ((uint64_t)status.st_size + LONGEST_HEAD > sl_os_file_size_limit())
        return EFBIG;
    if (status.st_size > 0) {
        if (!sl_report_file_read_head(file, &found))
            return may_replace ? IS_FOREIGN : EEXIST;
        if (found.run == own->run && found.pid == own->pid && !found.is_finished)
            return fseek(file, 0, SEEK_END) == 0 ? 0 : errno;
        if (!may_replace || found.run == own->run ||
            !(found.is_finished || found.pid == own->pid || sl_report_file_is_orphan(&found)))
            return EEXIST;
    }
    if (fseek(file, 0, SEEK_SET) != 0 || ftruncate(fileno(file), 0) != 0)
        return errno;
    sl_report_file_write_head(file, own);
    return 0;
}

static int claim(const char *path, bool may_replace, uint64_t run, const char *recording)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, S_IRUSR | S_IWUSR);
    FILE *file = fd >= 0 ? fdopen(fd, "r+") : NULL;
    if (!file) {
        int error = errno;
        if (fd >= 0)
            close(fd);
        /* A worker that has dropped its privileges can't open its parent's file. */
        return error == EACCES && access(path, F_OK) == 0 ? EEXIST : error;
    }
    int error = take_over(file, may_replace, &(sl_report_head){run, getpid(), false});
    if (!error)
        sl_report_file_write_recording(file, recording);
    return fclose(file) == 0 || error ? error : errno;
}

const char *sl_report_file_claim(char path[PATH_MAX], const char *pattern, uint64_t run,
                                 const char *recording)
{
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST && attempt < SL_FILE_NAME_ATTEMPTS; attempt++) {
        error = sl_file_name(path, pattern, attempt)
                    ? claim(path, sl_file_name_may_replace(pattern, attempt), run, recording)
                    : ENAMETOOLONG;
    }
    if (error == IS_FOREIGN)
        return "it exists, and is not a report";
    if (error == ESPIPE)
        return "it is not a regular file";
    return error ? strerror(error) : NULL;
}
