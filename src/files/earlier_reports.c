#include "files/earlier_reports.h"

#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/folder.h"
#include "files/archive.h"
#include "files/file_name.h"
#include "files/report_file.h"

enum {
    LAST_LINE_MAX = 128,
};

/* NULL unless it is a report. The file is then at its list of recordings. */
static FILE *open_report(const char *path, sl_report_head *head)
{
    struct stat status;
    FILE *file = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file || sl_report_file_read_head(file, head))
        return file;
    fclose(file);
    return NULL;
}

static bool read_head(const char *path, sl_report_head *head)
{
    FILE *file = open_report(path, head);
    return file && fclose(file) == 0;
}

/* ---- Archived runs ---- */

void sl_earlier_reports_delete(const char *folder, SL_UNUSED const char *name)
{
    sl_vector paths = SL_VECTOR_OF(char *);
    sl_folder_list(folder, &paths);
    SL_FOR_EACH (char *, path, &paths) {
        if (read_head(*path, &(sl_report_head){0}))
            unlink(*path);
    }
    sl_folder_list_free(&paths);
}

/* A report's last line has the exit status, and any signal. */
static sl_run_ending ending_of(const char *folder, const char *name)
{
    char path[PATH_MAX];
    char tail[LAST_LINE_MAX + 1] = "";
    sl_report_head head;
    FILE *file = sl_path_join(path, folder, sl_path_name(name)) ? open_report(path, &head) : NULL;
    if (!file)
        return SL_RUN_FINISHED;
    if (fseek(file, -LAST_LINE_MAX, SEEK_END) == 0)
        tail[fread(tail, 1, LAST_LINE_MAX, file)] = '\0';
    fclose(file);
    return !head.is_finished || strstr(tail, "(signal 9,") ? SL_RUN_KILLED : SL_RUN_FINISHED;
}

static const sl_archive_kind reports = {ending_of, sl_earlier_reports_delete};

/* ---- Moving ---- */

/* A process that is still running will write its report where it began it. */
static bool may_move(const sl_report_head *head, uint64_t own_run)
{
    return head->run != own_run &&
           (head->is_finished || head->pid == getpid() || sl_report_file_is_orphan(head));
}

static bool has_recording_in(FILE *report, const char *folder)
{
    char recording[PATH_MAX];
    char path[PATH_MAX];
    while (sl_report_file_read_recording(report, recording)) {
        if (sl_path_join(path, folder, sl_path_name(recording)) && access(path, F_OK) == 0)
            return true;
    }
    return false;
}

/* Moves the reports of `*run`, or with NULL those whose recordings are in the folder. */
static void move_reports(const char *pattern, uint64_t own_run, const uint64_t *run,
                         const char *folder)
{
    char beside[PATH_MAX];
    sl_vector paths = SL_VECTOR_OF(char *);
    sl_path_folder(beside, pattern);
    sl_folder_list(beside, &paths);
    SL_FOR_EACH (char *, path, &paths) {
        bool is_piece = false;
        sl_report_head head;
        FILE *file = sl_file_name_fits(sl_path_name(*path), sl_path_name(pattern), &is_piece)
                         ? open_report(*path, &head)
                         : NULL;
        if (!file)
            continue;
        bool belongs = run ? head.run == *run : has_recording_in(file, folder);
        fclose(file);
        if (belongs && may_move(&head, own_run))
            sl_folder_move_into(*path, folder);
    }
    sl_folder_list_free(&paths);
}

void sl_earlier_reports_archive(const char *pattern, uint64_t own_run, const char *recordings)
{
    char folder[PATH_MAX];
    sl_report_head holder;
    if (*recordings)
        move_reports(pattern, own_run, NULL, recordings);
    if (sl_file_name_may_replace(pattern, 0) && read_head(pattern, &holder) &&
        may_move(&holder, own_run) && sl_archive_add(folder, pattern, holder.run, &reports) == 0)
        move_reports(pattern, own_run, &holder.run, folder);
}
