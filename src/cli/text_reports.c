#include "cli/text_reports.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/os.h"
#include "cli/command.h"
#include "files/report_file.h"
#include "reader/moved_files.h"
#include "report/summary.h"
#include "report/threads_view.h"

typedef struct {
    sl_report_head head;
    sl_vector recordings; /* char * */
} request;

static bool read_request(const char *path, request *wanted)
{
    *wanted = (request){.recordings = SL_VECTOR_OF(char *)};
    FILE *file = fopen(path, "re");
    if (!file)
        return SL_FAIL("%s: %s", path, strerror(errno));
    bool is_report = sl_report_file_read_head(file, &wanted->head);
    bool is_replaced = false;
    for (char name[PATH_MAX]; is_report && sl_report_file_read_recording(file, name);) {
        char *recording = sl_moved_file_find(name, wanted->head.run);
        if (recording)
            sl_append(&wanted->recordings, &recording);
        is_replaced |= !recording;
    }
    fclose(file);
    if (is_replaced)
        return SL_FAIL("%s: its recording is gone, and another run has that name", path);
    return wanted->recordings.count > 0 ||
           SL_FAIL("%s: it is not a file that --report began", path);
}

static void print_ending(const sl_text_reports *reports, int pid, const sl_profile *profile,
                         FILE *out)
{
    double wall_ns = 0;
    SL_FOR_EACH (const sl_process, process, &profile->processes)
        wall_ns += (double)process->wall_ns;
    int status = reports->wait_status;
    fprintf(out, "\nProcess %d: exit status ", pid);
    if (pid != reports->pid)
        fputs(sl_os_process_exists(pid) ? "not yet known" : "unknown", out);
    else if (WIFSIGNALED(status))
        fprintf(out, "%d (signal %d, %s)", SL_EXIT_SIGNAL_BASE + WTERMSIG(status), WTERMSIG(status),
                strsignal(WTERMSIG(status)));
    else
        fprintf(out, "%d", WEXITSTATUS(status));
    fprintf(out, ", run time %s\n", sl_format_duration(wall_ns).text);
}

static bool analyse(const sl_text_reports *reports, const request *wanted, const sl_view *view,
                    sl_report *report)
{
    sl_report_init(report, view, (sl_query){.key = view->default_key}, NULL,
                   reports->has_top ? reports->top : sl_threads_view.default_top);
    bool are_read = sl_report_add_own_files(report, &wanted->recordings, false);
    sl_report_finish(report);
    return are_read;
}

static bool print_report(const sl_text_reports *reports, const request *wanted, FILE *out)
{
    sl_report_file_write_head(out, &(sl_report_head){wanted->head.run, wanted->head.pid, true});
    SL_FOR_EACH (char *, recording, &wanted->recordings)
        sl_report_file_write_recording(out, *recording);
    fputc('\n', out);
    sl_report threads;
    bool is_fine = analyse(reports, wanted, &sl_threads_view, &threads);
    const sl_profile *profile = &threads.profile;
    bool has_time = sl_profile_has_time(profile);
    if (is_fine && (!has_time || sl_profile_times_objects(profile))) {
        sl_report summary;
        is_fine = analyse(reports, wanted, &sl_summary_view, &summary);
        sl_summary_view.print(&summary, out);
        sl_report_free(&summary);
        fputs(has_time ? "\n"
                       : "\nWith --time cpu or --time wall, each thread has a section here.\n",
              out);
    }
    if (has_time)
        sl_threads_view.print(&threads, out);
    print_ending(reports, wanted->head.pid, profile, out);
    sl_report_free(&threads);
    return is_fine;
}

/* The text is whole before the file is touched, so a failure leaves the request in it. */
static bool answer(const sl_text_reports *reports, const request *wanted, const char *path)
{
    sl_draft draft;
    sl_draft_open(&draft);
    bool is_fine = print_report(reports, wanted, draft.out);
    char *text = sl_draft_close(&draft);
    FILE *file = is_fine ? fopen(path, "we") : NULL;
    bool is_written = file && fwrite(text, 1, draft.size, file) == draft.size;
    if (file && fclose(file) != 0)
        is_written = false;
    if (is_fine && !is_written)
        sl_say("cannot write %s: %s", path, strerror(errno));
    free(text);
    return is_written;
}

bool sl_text_reports_write(sl_text_reports *reports, const char *path, bool has_ended)
{
    request wanted;
    bool is_read = read_request(path, &wanted);
    reports->run = wanted.head.run;
    reports->pid = has_ended ? wanted.head.pid : 0;
    bool is_written = is_read && answer(reports, &wanted, path);
    sl_free_texts(&wanted.recordings);
    return is_written;
}

static void adopt(const sl_text_reports *reports, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
        status.st_size == 0)
        return;
    request wanted;
    sl_errors_hold();
    bool is_read = read_request(path, &wanted);
    free(sl_errors_release());
    if (is_read && wanted.head.run == reports->run && sl_report_file_is_orphan(&wanted.head))
        answer(reports, &wanted, path);
    sl_free_texts(&wanted.recordings);
}

void sl_text_reports_adopt_orphans(const sl_text_reports *reports, const char *neighbour)
{
    char folder[PATH_MAX];
    sl_vector paths = SL_VECTOR_OF(char *);
    sl_path_folder(folder, neighbour);
    sl_folder_list(folder, &paths);
    SL_FOR_EACH (char *, path, &paths)
        adopt(reports, *path);
    sl_folder_list_free(&paths);
}
