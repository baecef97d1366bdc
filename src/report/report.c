#include "report/report.h"

#include <unistd.h>

#include "analysis/warnings.h"
#include "reader/input_set.h"

void sl_report_init(sl_report *report, const sl_view *view, sl_query query, const sl_filter *filter,
                    uint32_t top)
{
    query.measure = view->measure;
    query.split = query.split ? query.split : view->split;
    *report = (sl_report){view, .top = top, sl_profile_new(filter)};
    report->query = sl_query_with_match(query, &report->profile.filter);
    sl_profile_ask(&report->profile, report->query);
    report->profile.wants_requests = query.key == SL_KEY_LABEL;
    if (report->profile.wants_requests)
        report->profile.measures |= sl_request_measures(&report->profile.filter);
    if (view->ask)
        view->ask(report);
}

void sl_report_ask_for_calls(sl_report *report, bool wants_tree, const char *focus)
{
    report->stacks =
        sl_profile_ask(&report->profile, (sl_query){report->query.measure, SL_KEY_STACK,
                                                    .to_app = report->query.to_app});
    report->wants_tree = wants_tree;
    report->focus = focus;
}

bool sl_report_add_own_files(sl_report *report, const sl_vector *paths, bool is_lenient)
{
    sl_vector all = SL_VECTOR_OF(char *);
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = *(char **)sl_vector_at(paths, i);
        sl_input_set_find_pieces(path, &all);
        if (!is_lenient || i + 1 == paths->count || access(path, F_OK) == 0)
            sl_append_text(&all, sl_format("%s", path));
    }
    bool are_read = sl_profile_read(&report->profile, all.items, all.count, is_lenient);
    sl_free_texts(&all);
    return are_read;
}

void sl_report_finish(sl_report *report)
{
    sl_profile_finish(&report->profile);
    sl_profile_warn(&report->profile, report->view->measure, report->profile.measures);
    if (report->diagnosis.profile)
        sl_diagnosis_finish(&report->diagnosis);
    if (report->requires.profile)
        sl_require_tree_finish(&report->requires, report->query.match);
    if (report->stacks)
        report->calls = sl_call_tree_new(sl_profile_ranking(&report->profile, report->stacks),
                                         report->focus, report->query.match);
}

void sl_report_free(sl_report *report)
{
    sl_call_tree_free(&report->calls);
    sl_require_tree_free(&report->requires);
    sl_diagnosis_free(&report->diagnosis);
    sl_profile_free(&report->profile);
}
