#include "report/summary.h"

#include "report/findings.h"
#include "report/gc_view.h"
#include "report/json.h"
#include "report/nursery_views.h"
#include "report/table.h"
#include "report/time_json.h"
#include "report/time_view.h"
#include "util/paths.h"
#include "util/terminal.h"

enum {
    DEFAULT_WIDTH = 100,
    CLASSES_NAMED = 2,
    FEWER_ROWS = 3,
    CLASS_ROOM = 20,
};

/* Its rankings, in the profile. Each of the first two is followed by one of its classes. */
enum {
    ALLOCATED = 0,
    LIVE = 2,
    TIME = 4,
};

static void ask(sl_report *report)
{
    sl_query rows = report->query;
    sl_query classes = rows;
    classes.key = SL_KEY_CLASS;
    sl_profile_ask(&report->profile, classes);
    rows.measure = classes.measure = &sl_measures[SL_MEASURE_LIVE];
    sl_profile_ask(&report->profile, rows);
    sl_profile_ask(&report->profile, classes);
    sl_profile_ask(&report->profile,
                   (sl_query){&sl_measures[SL_MEASURE_TIME], SL_KEY_METHOD, .to_app = rows.to_app});
    sl_time_view_ask(report);
    sl_diagnosis_begin(&report->diagnosis, &report->profile);
}

static bool shows_time(const sl_profile *profile)
{
    return sl_profile_has_time(profile) &&
           sl_filter_applies_to(&profile->filter, &sl_measures[SL_MEASURE_TIME]);
}

/* Unless more are asked for, rows make room for findings. */
static uint32_t rows_shown(const sl_report *report)
{
    bool is_crowded =
        report->top == report->view->default_top && report->diagnosis.findings.count > 1;
    return is_crowded ? FEWER_ROWS : report->top;
}

static void print_classes(const sl_ranking *classes, FILE *out)
{
    for (size_t i = 0; i < classes->rows.count && i < CLASSES_NAMED; i++) {
        const sl_row *row = sl_ranking_row(classes, i);
        fputs(i ? ", " : "; ", out);
        sl_terminal_put_name(out, sl_ranking_text(classes, row->key.name), CLASS_ROOM);
        fprintf(out, " %s", sl_format_percent(sl_ranking_share(classes, row)).text);
    }
}

static void print_section(const sl_report *report, size_t index, size_t width, FILE *out)
{
    const sl_profile *profile = &report->profile;
    const sl_ranking *ranking = sl_profile_ranking(profile, index);
    fputc('\n', out);
    sl_table_print_total(profile, ranking, NULL, out);
    if (!profile->filter.class_name)
        print_classes(ranking + 1, out);
    fputc('\n', out);
    sl_table_print_rows(profile, ranking, rows_shown(report), width, out);
}

static void print_time(const sl_report *report, size_t width, FILE *out)
{
    const sl_profile *profile = &report->profile;
    const sl_ranking *ranking = sl_profile_ranking(profile, TIME);
    fputc('\n', out);
    sl_time_view_print_total(profile, out);
    sl_table_print_columns(profile, ranking, out);
    sl_table_print_rows(profile, ranking, rows_shown(report), width, out);
}

static void print(const sl_report *report, FILE *out)
{
    const sl_profile *profile = &report->profile;
    size_t width = sl_terminal_width(out) ? sl_terminal_width(out) : DEFAULT_WIDTH;
    sl_table_print_heading(&report->profile, report->view->measure, out);
    sl_diagnosis_print(&report->diagnosis, width, out);
    if (sl_profile_has_objects(profile)) {
        print_section(report, ALLOCATED, width, out);
        print_section(report, LIVE, width, out);
    }
    bool has_time = shows_time(profile);
    if (has_time)
        print_time(report, width, out);
    fputc('\n', out);
    if (!sl_profile_has_objects(profile))
        sl_gc_view_print_total(&profile->gc, out);
    fprintf(out, "More: slotlight report --view %s",
            has_time                          ? "time"
            : sl_profile_has_objects(profile) ? "live"
                                              : "gc");
    sl_print_files(profile, out);
    fputc('\n', out);
    if (report->diagnosis.snapshot_file) {
        fputs("What holds it: slotlight heap ", out);
        sl_terminal_put_quoted(out, sl_shorten_path(report->diagnosis.snapshot_file));
        const sl_threshold_snapshot *at_threshold = &report->diagnosis.at_threshold;
        if (at_threshold->number && !at_threshold->is_last)
            fprintf(out, " --at %zu", at_threshold->number);
        fputc('\n', out);
    }
}

static void put_json(sl_json_writer *json, const sl_report *report)
{
    sl_json_put_spells(json, &report->profile.nursery);
    sl_json_put_section(json, report, LIVE);
    sl_json_put_diagnosis(json, &report->diagnosis);
    if (!shows_time(&report->profile))
        return;
    sl_json_open(json, "time", '{');
    sl_json_put_ranking(json, report, TIME);
    sl_json_put_time(json, report);
    sl_json_close(json, '}');
}

const sl_view sl_summary_view = {
    .name = "summary",
    .question = "what to look at first",
    .measure = &sl_measures[SL_MEASURE_ALLOCATED],
    .default_key = SL_KEY_SITE,
    .default_top = 5,
    .ask = ask,
    .print = print,
    .put_json = put_json,
};
