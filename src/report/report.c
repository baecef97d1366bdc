#include "report/report.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "util/alloc.h"

sl_report sl_report_new(const sl_view *view, sl_query query, uint32_t top)
{
    query.measure = view->measure;
    query.subject = view->subject;
    if (query.key == SL_KEY_CLASS && view->subject != SL_OF_OBJECTS)
        query.key = SL_KEY_OWNER;
    query.splits_by_path = view->splits_by_path;
    query.splits_by_thread = view->splits_by_thread;
    sl_report report = {.view = view,
                        .query = query,
                        .top = top,
                        .profile = sl_profile_new(),
                        .holders = sl_site_holders_new()};
    report.profile.time.only_thread = query.only_thread;
    sl_profile_ask(&report.profile, query);
    if (view->ask)
        view->ask(&report);
    if (view->has_findings)
        report.findings = sl_findings_ask(&report.profile, query);
    return report;
}

void sl_report_ask_for_calls(sl_report *report, bool wants_tree, const char *focus)
{
    sl_query query = report->query;
    query.key = SL_KEY_STACK;
    report->stacks = report->profile.rankings.count;
    report->wants_tree = wants_tree;
    report->focus = focus;
    sl_profile_ask(&report->profile, query);
}

static bool add_next(sl_report *report, sl_input_set *shelf)
{
    sl_recording recording;
    const char *path = NULL;
    char *error = sl_input_set_open_next(shelf, &recording, &path);
    bool is_read = !error;
    if (!is_read)
        sl_say("%s: %s", path, error);
    else if (sl_profile_add(&report->profile, &recording, path) && report->view->has_findings)
        sl_site_holders_add(&report->holders, &recording, path, report->query.to_app);
    sl_recording_free(&recording);
    free(error);
    return is_read;
}

bool sl_report_add_files(sl_report *report, char *const *paths, size_t count, bool is_lenient)
{
    sl_input_set shelf = sl_input_set_new(paths, count);
    sl_profile_expect(&report->profile, &shelf);
    bool are_read = true;
    while (sl_input_set_has_more(&shelf) && (are_read || is_lenient))
        are_read &= add_next(report, &shelf);
    sl_input_set_free(&shelf);
    return are_read;
}

bool sl_report_add_own_files(sl_report *report, const sl_vector *paths, bool is_lenient)
{
    sl_vector all = SL_VECTOR_OF(char *);
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = *(char **)sl_vector_at(paths, i);
        sl_input_set_find_pieces(path, &all);
        if (!is_lenient || i + 1 == paths->count || access(path, F_OK) == 0)
            sl_need(sl_vector_push(&all, &(char *){sl_need(strdup(path))}));
    }
    bool are_read = sl_report_add_files(report, all.items, all.count, is_lenient);
    sl_free_texts(&all);
    return are_read;
}

void sl_report_finish(sl_report *report)
{
    sl_profile_finish(&report->profile);
    if (report->view->has_findings)
        sl_findings_pick(&report->findings, &report->profile);
    if (report->stacks)
        report->calls = sl_call_tree_new(sl_vector_at(&report->profile.rankings, report->stacks),
                                         report->focus);
}

void sl_report_free(sl_report *report)
{
    sl_call_tree_free(&report->calls);
    sl_site_holders_free(&report->holders);
    sl_profile_free(&report->profile);
}

const sl_site_holder *sl_report_holder_of(const sl_report *report, const sl_finding *finding)
{
    if (finding->kind != SL_FINDING_GROWTH && finding->kind != SL_FINDING_LIVE)
        return NULL;
    char *site = sl_ranking_name(finding->ranking, finding->row);
    const sl_site_holder *holder = sl_site_holders_find(&report->holders, site);
    free(site);
    return holder;
}

size_t sl_report_rows_shown(const sl_report *report, const sl_ranking *ranking)
{
    return report->top && report->top < ranking->rows.count ? report->top : ranking->rows.count;
}
