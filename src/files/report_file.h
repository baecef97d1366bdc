/* The head of a process's text report. The process writes it when it starts to record, which claims
 * the name, and tells the command what to report on if the process is killed.
 *
 *     Slotlight report: run 1f2e, process 41
 *     Unfinished. Once the process has ended, run slotlight write-report on this file.
 *     Recording: /tmp/slotlight-41.slot
 *
 * The second line goes when the report is written. Each exec adds a recording. In a path, \\ stands
 * for a backslash and \n for a newline. */
#ifndef SL_FILES_REPORT_FILE_H
#define SL_FILES_REPORT_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    uint64_t run;
    int pid;
    bool is_finished;
} sl_report_head;

/* Claims a name for this process's report. Returns NULL, or why no file could be had. Either way
 * `path` is the last name tried. `before_exec` is empty, or the new name of the recording that had
 * this one's before an exec. */
const char *sl_report_file_claim(char path[PATH_MAX], const char *pattern, uint64_t run,
                                 const char *recording, const char *before_exec);

/* Reads the head. Returns false if the file is no report. */
bool sl_report_file_read_head(FILE *file, sl_report_head *head);
void sl_report_file_write_head(FILE *file, const sl_report_head *head);

/* Reads the next recording after the head. Returns false after the last one. */
bool sl_report_file_read_recording(FILE *file, char path[PATH_MAX]);
void sl_report_file_write_recording(FILE *file, const char *path);

/* Whether the report is unfinished, and its process is gone. */
bool sl_report_file_is_orphan(const sl_report_head *head);

#endif
