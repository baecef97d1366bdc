#include "files/report_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/os.h"
#include "files/file_name.h"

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

/* Goes to the end of the list. If the last recording there had this one's name, it is now called
 * `before_exec`. */
static int continue_list(FILE *file, const char *recording, const char *before_exec)
{
    char path[PATH_MAX] = "";
    long last = ftell(file);
    for (long at = last; sl_report_file_read_recording(file, path); at = ftell(file))
        last = at;
    if (!*before_exec || strcmp(path, recording) != 0)
        return fseek(file, 0, SEEK_END) == 0 ? 0 : errno;
    if (fseek(file, last, SEEK_SET) != 0 || ftruncate(fileno(file), last) != 0)
        return errno;
    sl_report_file_write_recording(file, before_exec);
    return 0;
}

/* Leaves the file ready for a recording's line. Returns EEXIST if it is another's to keep. */
static int take_over(FILE *file, const sl_report_head *own, const char *recording,
                     const char *before_exec)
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
    if (status.st_size == 0) {
        sl_report_file_write_head(file, own);
        return 0;
    }
    if (!sl_report_file_read_head(file, &found))
        return IS_FOREIGN;
    bool is_own = found.run == own->run && found.pid == own->pid && !found.is_finished;
    return is_own ? continue_list(file, recording, before_exec) : EEXIST;
}

static int claim(const char *path, uint64_t run, const char *recording, const char *before_exec)
{
    bool is_new = false;
    int fd = sl_folder_open_file(path, false, &is_new);
    FILE *file = fd >= 0 ? fdopen(fd, "r+") : NULL;
    if (!file) {
        int error = errno;
        if (fd >= 0)
            close(fd);
        /* A worker that has dropped its privileges can't open its parent's file. */
        return error == EACCES && access(path, F_OK) == 0 ? EEXIST : error;
    }
    int error = take_over(file, &(sl_report_head){run, getpid(), false}, recording, before_exec);
    if (!error)
        sl_report_file_write_recording(file, recording);
    if (fclose(file) != 0 && !error)
        error = errno;
    if (is_new && error && error != EEXIST)
        unlink(path);
    return error;
}

const char *sl_report_file_claim(char path[PATH_MAX], const char *pattern, uint64_t run,
                                 const char *recording, const char *before_exec)
{
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST && attempt < SL_FILE_NAME_ATTEMPTS; attempt++) {
        error = sl_file_name(path, pattern, attempt) ? claim(path, run, recording, before_exec)
                                                     : ENAMETOOLONG;
        if (error == IS_FOREIGN && !sl_file_name_may_replace(pattern, attempt))
            error = EEXIST;
    }
    if (error == IS_FOREIGN)
        return "it exists, and is not a report";
    if (error == ESPIPE)
        return "it is not a regular file";
    return error ? strerror(error) : NULL;
}
