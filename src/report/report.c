#include "report/report.h"

#include <unistd.h>

#include "analysis/warnings.h"
#include "reader/input_set.h"

void sl_report_init(sl_report *report, const sl_view *view, sl_query query, const sl_filter *filter,
                    uint32_t top)
{
    query.measure = view->measure;
    query.split = view->split;
    *report =
        (sl_report){view, .top = top, sl_profile_new(filter), .holders = sl_site_holders_new()};
    report->query = sl_query_with_match(query, &report->profile.filter);
    sl_profile_ask(&report->profile, report->query);
    if (view->ask)
        view->ask(report);
}

static bool add_holders(void *context, sl_aggregation *aggregation)
{
    sl_report *report = context;
    sl_site_holders_add(&report->holders, aggregation->reader.recording,
                        sl_profile_process(&report->profile, aggregation->process)->file,
                        report->query.to_app);
    return true;
}

void sl_report_ask_for_findings(sl_report *report)
{
    report->findings = sl_findings_ask(&report->profile, report->query.to_app);
    sl_append(&report->profile.observers, &(sl_observer){add_holders, report});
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
    if (report->findings.first_ranking)
        sl_findings_pick(&report->findings, &report->profile);
    if (report->stacks)
        report->calls = sl_call_tree_new(sl_profile_ranking(&report->profile, report->stacks),
                                         report->focus, report->query.match);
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
