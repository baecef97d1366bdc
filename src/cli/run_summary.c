#include "cli/run_summary.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "reader/moved_files.h"
#include "report/summary.h"
#include "util/progress.h"

bool sl_run_create_journal(sl_settings *settings)
{
    const char *directory = getenv("TMPDIR");
    snprintf(settings->journal, sizeof settings->journal, "%s/slotlight-XXXXXX",
             directory && *directory == '/' ? directory : "/tmp");
    int fd = mkostemp(settings->journal, O_CLOEXEC);
    if (fd >= 0)
        return close(fd) == 0;
    if (!settings->quiet)
        sl_say("there will be no summary: %s: %s", settings->journal, strerror(errno));
    settings->journal[0] = '\0';
    return false;
}

/* A name that passed on at an exec is there twice, and counts where it came last. */
void sl_run_read_journal(FILE *journal, sl_vector *files)
{
    sl_vector paths = SL_VECTOR_OF(char *);
    char *entry = NULL;
    size_t capacity = 0;
    while (getdelim(&entry, &capacity, '\0', journal) > 0) {
        char *rest = NULL;
        uint64_t run = strtoull(entry, &rest, 16);
        char *path = *rest == ' ' ? sl_moved_file_find(rest + 1, run) : NULL;
        if (path)
            sl_append(&paths, &path);
    }
    free(entry);
    sl_string_set later = sl_string_set_new();
    char **all = paths.items;
    for (size_t i = paths.count; i-- > 0;) {
        uint32_t count = sl_string_set_count(&later);
        if (sl_intern_text(&later, all[i]) <= count)
            all[i][0] = '\0';
    }
    for (size_t i = 0; i < paths.count; i++) {
        if (all[i][0])
            sl_append_text(files, sl_format("%s", all[i]));
    }
    sl_string_set_free(&later);
    sl_free_texts(&paths);
}

void sl_run_summarize(const sl_settings *settings, const sl_vector *files, const char *opening,
                      FILE *out)
{
    sl_query query = {.key = sl_summary_view.default_key};
    uint32_t top = settings->has_top ? settings->top : sl_summary_view.default_top;
    sl_report report;
    sl_report_init(&report, &sl_summary_view, query, NULL, top);
    sl_progress_start();
    sl_report_add_own_files(&report, files, true);
    sl_report_finish(&report);
    if (report.profile.processes.count > 0) {
        fputs(opening, out);
        sl_summary_view.print(&report, out);
        fflush(out);
    }
    sl_report_free(&report);
}
