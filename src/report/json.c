#include "report/json.h"

#include "report/requests.h"

static void put_process(sl_json_writer *json, const sl_process *process)
{
    sl_json_open(json, NULL, '{');
    sl_json_integer(json, "pid", process->pid);
    sl_json_integer(json, "ppid", process->parent_pid);
    sl_json_text(json, "runtime", process->runtime);
    sl_json_bool(json, "complete", process->ending == SL_ENDING_COMPLETE);
    sl_json_bool(json, "running", process->ending == SL_ENDING_RUNNING);
    sl_json_text(json, "file", process->file);
    sl_json_text(json, "program", process->program);
    sl_json_text(json, "title", process->title);
    sl_json_text(json, "role", sl_role_names[process->role]);
    sl_json_text(json, "stacks", process->stacks);
    sl_json_integer(json, "interval", process->interval);
    if (process->first_piece) {
        sl_json_integer(json, "first_piece", process->first_piece);
        sl_json_integer(json, "last_piece", process->last_piece);
    }
    if (process->cycles_by_chance) {
        sl_json_amount(json, "cycles_by_chance", (double)process->cycles_by_chance);
        sl_json_amount(json, "cycles_watched", (double)process->watched_by_chance);
    }
    sl_json_amount(json, "offset_ns", (double)process->offset_ns);
    sl_json_amount(json, "duration_ns", (double)process->wall_ns);
    sl_json_amount(json, "collections", (double)process->collections);
    sl_json_amount(json, "peak_collection", (double)process->peak.collection);
    sl_json_amount(json, "peak_ns", (double)process->peak.time_ns);
    sl_json_bool(json, "peak_between_collections", process->peak.is_of_blocks);
    if (process->sharing.shares.count > 0) {
        sl_json_amount(json, "private_bytes", process->sharing.share.private_bytes);
        sl_json_amount(json, "shared_bytes", process->sharing.share.shared_bytes);
        sl_json_amount(json, "proportional_bytes", process->sharing.share.proportional_bytes);
    }
    if (process->sharing.copies.stride) {
        sl_json_amount(json, "inherited_bytes", process->sharing.copies.inherited_bytes);
        sl_json_amount(json, "copied_bytes", process->sharing.copied_bytes);
        sl_json_amount(json, "unshared_bytes", process->sharing.copies.unshared_bytes);
    }
    if (process->sharing.limit_bytes > 0)
        sl_json_amount(json, "limit_bytes", process->sharing.limit_bytes);
    sl_json_close(json, '}');
}

void sl_json_put_processes(sl_json_writer *json, const sl_profile *profile)
{
    sl_json_open(json, "processes", '[');
    SL_FOR_EACH (const sl_process, process, &profile->processes)
        put_process(json, process);
    sl_json_close(json, ']');
    if (profile->family.processes == 0)
        return;
    sl_json_open(json, "family", '{');
    sl_json_amount(json, "processes", (double)profile->family.processes);
    sl_json_amount(json, "proportional_bytes", profile->family.bytes);
    sl_json_amount(json, "time_ns", (double)profile->family.time_ns);
    sl_json_close(json, '}');
}

void sl_json_put_range(sl_json_writer *json, const sl_filter *filter)
{
    if (!filter->has_range)
        return;
    sl_json_open(json, "range", '{');
    sl_json_amount(json, "from_ns", (double)filter->range.from_ns);
    if (filter->range.to_ns != UINT64_MAX)
        sl_json_amount(json, "to_ns", (double)filter->range.to_ns);
    sl_json_close(json, '}');
}

/* The parts that are in a group come first. */
void sl_json_put_parts(sl_json_writer *json, const sl_measure *measure, const sl_figures *figures)
{
    size_t part = 0;
    if (measure->parts[0].group) {
        sl_json_open(json, measure->parts[0].group, '{');
        for (; part < SL_PARTS_MAX && measure->parts[part].group; part++)
            sl_json_amount(json, measure->parts[part].field, figures->parts[part]);
        sl_json_close(json, '}');
    }
    for (; part < SL_PARTS_MAX && measure->parts[part].field; part++)
        sl_json_amount(json, measure->parts[part].field, figures->parts[part]);
}

void sl_json_put_figures(sl_json_writer *json, const sl_profile *profile, const sl_measure *measure,
                         const sl_figures *figures)
{
    for (sl_quantity quantity = SL_QUANTITIES; quantity-- > 0;) {
        const char *field = measure->subject->quantities[quantity].field;
        sl_json_amount(json, field, sl_amount_of(figures->amount, quantity));
        if (sl_profile_has_errors(profile, measure))
            sl_json_put_error(json, field, sl_amount_of(sl_error_of(figures->variance), quantity));
    }
    if (measure->subject->has_totals)
        sl_json_amount(json, sl_total_quantity.field, figures->total);
}

void sl_json_put_row(sl_json_writer *json, const sl_profile *profile, const sl_ranking *ranking,
                     const sl_row *row)
{
    const sl_query *query = &ranking->query;
    sl_json_owned_text(json, "name", sl_ranking_name(ranking, row));
    sl_json_put_figures(json, profile, query->measure, &row->figures);
    sl_json_put_parts(json, query->measure, &row->figures);
    if (query->split == SL_SPLIT_BY_THREAD)
        sl_json_integer(json, "thread",
                        sl_symbols_thread(profile->symbols, row->key.split)->number);
    if (query->split == SL_SPLIT_BY_PATH)
        sl_json_text(json, query->measure->subject->path_field,
                     sl_ranking_text(ranking, row->key.split));
    if (query->key == SL_KEY_LABEL && profile->wants_requests)
        sl_json_put_requests(json, profile, row->key.name);
    sl_json_put_code(json, ranking, row);
}

void sl_json_put_code(sl_json_writer *json, const sl_ranking *ranking, const sl_row *row)
{
    if (sl_ranking_key(ranking) == SL_KEY_SITE)
        sl_json_text(json, "method", sl_ranking_method(ranking, row));
    if (sl_key_is_code(sl_ranking_key(ranking)))
        sl_json_text(json, "code", sl_code_kind_names[sl_ranking_frame(ranking, row)->kind]);
}

void sl_json_put_error(sl_json_writer *json, const char *field, double error)
{
    char *key = sl_format("%s_error", field);
    sl_json_amount(json, key, error);
    free(key);
}

void sl_json_put_ranking(sl_json_writer *json, const sl_report *report, size_t index)
{
    const sl_ranking *ranking = sl_profile_ranking(&report->profile, index);
    const sl_measure *measure = ranking->query.measure;
    sl_json_open(json, "total", '{');
    sl_json_put_figures(json, &report->profile, measure, &ranking->total);
    /* Where rows have totals, their parts overlap. */
    if (!measure->subject->has_totals)
        sl_json_put_parts(json, measure, &ranking->total);
    sl_json_close(json, '}');
    sl_json_amount(json, "row_count", (double)ranking->rows.count);
    sl_json_open(json, "rows", '[');
    for (size_t i = 0; i < sl_rows_shown(ranking->rows.count, report->top); i++) {
        sl_json_open(json, NULL, '{');
        sl_json_put_row(json, &report->profile, ranking, sl_ranking_row(ranking, i));
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

void sl_json_put_section(sl_json_writer *json, const sl_report *report, size_t index)
{
    sl_json_open(json, sl_profile_ranking(&report->profile, index)->query.measure->name, '{');
    sl_json_put_ranking(json, report, index);
    sl_json_close(json, '}');
}

sl_json_writer sl_json_begin_view(const sl_report *report, FILE *out)
{
    const sl_profile *profile = &report->profile;
    sl_json_writer json = sl_json_begin_report(out, report->view->name);
    sl_json_text(&json, "by",
                 report->view->is_of_whole_processes ? "part" : sl_key_names[report->query.key]);
    sl_json_bool(&json, "estimated", sl_profile_is_estimated(profile, report->view->measure));
    sl_json_put_range(&json, &profile->filter);
    sl_json_texts(&json, "warnings", &profile->warnings);
    sl_json_put_processes(&json, profile);
    if (report->view->put_rows)
        report->view->put_rows(&json, report);
    else
        sl_json_put_ranking(&json, report, 0);
    if (report->view->put_json)
        report->view->put_json(&json, report);
    return json;
}
