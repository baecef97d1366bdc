#include "report/json.h"

#include "report/json_output.h"

#if SL_HAVE_JSON_C

#include "report/json_fields.h"
#include "report/json_gc.h"
#include "report/json_heap.h"
#include "report/json_time.h"
#include "report/nursery_views.h"
#include "report/summary.h"
#include "report/words.h"

static void put_figures(json_object *object, const sl_report *report, const sl_ranking *ranking,
                        const sl_figures *figures)
{
    if (ranking->query.subject == SL_OF_COLLECTIONS) {
        put_count(object, "collections", figures->collections);
        put_count(object, "major_collections", figures->full_collections);
        put_count(object, "pause_ns", figures->pause_ns);
        return;
    }
    if (ranking->query.subject == SL_OF_COMPILATIONS) {
        put_count(object, "compiled_methods", figures->time.samples);
        put_count(object, "compile_ns", figures->time.self_ns);
        return;
    }
    if (ranking->query.subject == SL_OF_TIME) {
        put_count(object, "samples", figures->time.samples);
        put_count(object, "self_ns", figures->time.self_ns);
        put_count(object, "total_ns", figures->time.total_ns);
        return;
    }
    put_count(object, "objects", figures->amount.objects);
    put_count(object, "bytes", figures->amount.bytes);
    if (report->profile.is_estimated) {
        put_count(object, "objects_error", sl_figures_error(figures).objects);
        put_count(object, "bytes_error", sl_figures_error(figures).bytes);
    }
    if (report->view->shows_lifetimes) {
        json_object *died = put(object, "died_after", json_object_new_object());
        for (size_t group = 0; group < SL_AGE_GROUPS; group++)
            put_count(died, sl_age_groups[group].name, figures->died[group]);
        put_count(object, "live", figures->live_objects);
    }
}

static void put_row(json_object *object, const sl_report *report, const sl_ranking *ranking,
                    const sl_row *row)
{
    put_owned_text(object, "name", sl_ranking_name(ranking, row));
    put_figures(object, report, ranking, &row->figures);
    if (ranking->query.subject == SL_OF_TIME)
        sl_json_put_states(object, &row->figures.time);
    if (ranking->query.splits_by_thread)
        put_count(object, "thread", (double)row->key.path + 1);
    if (ranking->query.splits_by_path)
        put_text(object, ranking->query.subject == SL_OF_COLLECTIONS ? "reason" : "path",
                 sl_ranking_text(ranking, row->key.path));
    if (ranking->query.key == SL_KEY_SITE)
        put_text(object, "method", sl_ranking_text(ranking, row->method));
    if (sl_key_is_code(ranking->query.key))
        put_text(object, "code", sl_word_code(row->code));
}

static void put_ranking(json_object *object, const sl_report *report, size_t index)
{
    const sl_ranking *ranking = sl_profile_ranking(&report->profile, index);
    put_figures(put(object, "total", json_object_new_object()), report, ranking, &ranking->total);
    put_count(object, "row_count", (double)ranking->rows.count);
    json_object *rows = put(object, "rows", json_object_new_array());
    for (size_t i = 0; i < sl_report_rows_shown(report, ranking); i++)
        put_row(append(rows, json_object_new_object()), report, ranking,
                sl_ranking_row(ranking, i));
}

static void put_process(json_object *object, const sl_process *process)
{
    put_count(object, "pid", process->pid);
    put_count(object, "ppid", process->parent_pid);
    put_text(object, "runtime", process->runtime);
    put(object, "complete", json_object_new_boolean(process->ending == SL_ENDING_COMPLETE));
    put(object, "running", json_object_new_boolean(process->ending == SL_ENDING_RUNNING));
    put_text(object, "file", process->file);
    put_text(object, "program", process->program);
    put_text(object, "stacks", process->stacks);
    put_count(object, "interval", process->interval);
    if (process->first_piece) {
        put_count(object, "first_piece", process->first_piece);
        put_count(object, "last_piece", process->last_piece);
    }
    if (process->cycles_by_chance) {
        put_count(object, "cycles_by_chance", (double)process->cycles_by_chance);
        put_count(object, "cycles_watched", (double)process->watched_by_chance);
    }
    put_count(object, "duration_ns", (double)process->wall_ns);
    put_count(object, "collections", (double)process->collections);
    put_count(object, "peak_collection", (double)process->peak_collection);
    put_count(object, "peak_ns", (double)process->peak_wall_ns);
}

static void put_findings(json_object *root, const sl_report *report)
{
    json_object *findings = put(root, "findings", json_object_new_array());
    for (size_t i = 0; i < report->findings.count; i++) {
        const sl_finding *finding = &report->findings.found[i];
        json_object *object = append(findings, json_object_new_object());
        put_text(object, "kind", sl_finding_name(finding));
        put_owned_text(object, "text", sl_finding_sentence(finding));
        put_row(object, report, finding->ranking, finding->row);
        if (finding->setting)
            put_text(object, "setting", finding->setting);
        const sl_site_holder *holder = sl_report_holder_of(report, finding);
        if (holder)
            put_text(object, "held_by", holder->path);
    }
}

static void put_summary(json_object *root, const sl_report *report)
{
    put_ranking(put(root, "live", json_object_new_object()), report, SL_SUMMARY_LIVE);
    put_findings(root, report);
    if (sl_time_profile_is_empty(&report->profile.time))
        return;
    json_object *time = put(root, "time", json_object_new_object());
    put_ranking(time, report, SL_SUMMARY_TIME);
    sl_json_put_time(time, report);
}

json_object *sl_json_of_report(const sl_report *report)
{
    const sl_profile *profile = &report->profile;
    json_object *root = sl_json_begin(report->view->name);
    put_text(root, "by", sl_key_names[report->query.key]);
    put(root, "estimated",
        json_object_new_boolean(report->view->subject == SL_OF_TIME ||
                                (profile->is_estimated && report->view->subject == SL_OF_OBJECTS)));
    json_object *warnings = put(root, "warnings", json_object_new_array());
    for (size_t i = 0; i < profile->warnings.count; i++)
        append(warnings, json_object_new_string(*(char **)sl_vector_at(&profile->warnings, i)));
    json_object *processes = put(root, "processes", json_object_new_array());
    for (size_t i = 0; i < profile->processes.count; i++)
        put_process(append(processes, json_object_new_object()), sl_profile_process(profile, i));
    put_ranking(root, report, 0);
    if (report->view->subject == SL_OF_COLLECTIONS)
        sl_json_put_gc(root, &profile->gc);
    if (report->view->subject == SL_OF_TIME)
        sl_json_put_time(root, report);
    if (report->view == &sl_degraded_view)
        put_ranking(put(root, "pinned", json_object_new_object()), report, SL_DEGRADED_VIEW_PINNED);
    if (report->view == &sl_paths_view &&
        sl_profile_ranking(profile, SL_PATHS_VIEW_BUFFERS)->rows.count > 0)
        put_ranking(put(root, "tlabs", json_object_new_object()), report, SL_PATHS_VIEW_BUFFERS);
    if (report->view == &sl_degraded_view || report->view == &sl_summary_view)
        sl_json_put_nursery(root, &profile->nursery);
    if (profile->wants_heap)
        sl_json_put_heap(root, &profile->heap);
    if (report->view == &sl_summary_view)
        put_summary(root, report);
    return root;
}

bool sl_json_print(const sl_report *report, FILE *out)
{
    /* What is left takes as much as the output that was asked for: all rows, with whole stacks. */
    sl_memory_cap_end();
    return sl_json_end(sl_json_of_report(report), out);
}

#else

bool sl_json_print(const sl_report *report, FILE *out)
{
    (void)report;
    return sl_json_end(NULL, out);
}

#endif
