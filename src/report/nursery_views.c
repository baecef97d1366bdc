#include "report/nursery_views.h"

#include <inttypes.h>

#include "report/json.h"
#include "report/table.h"

/* The index of each view's other ranking. */
enum {
    SECOND = 1,
};

static void ask_for(sl_report *report, sl_measure_id measure)
{
    sl_query query = report->query;
    query.measure = &sl_measures[measure];
    sl_profile_ask(&report->profile, query);
}

static void print_ranking(const sl_report *report, size_t index, const char *title, FILE *out)
{
    sl_table_print_section(&report->profile, sl_profile_ranking(&report->profile, index), title,
                           report->top, out);
}

/* ---- Paths ---- */

static void ask_for_buffers(sl_report *report)
{
    ask_for(report, SL_MEASURE_BUFFERS);
}

static void print_paths(const sl_report *report, FILE *out)
{
    sl_amount buffers = sl_profile_ranking(&report->profile, SECOND)->total.amount;
    sl_table_print_heading(&report->profile, report->view->measure, out);
    print_ranking(report, 0, "Allocation paths", out);
    if (buffers.count == 0)
        return;
    if (report->query.key != SL_KEY_PATH)
        print_ranking(report, SECOND, NULL, out);
    fprintf(out, "\nThreads took %s%s from the nursery: %s, or %s each.\n",
            sl_profile_samples_objects(&report->profile) ? "about " : "",
            sl_format_counted(buffers.count, "TLAB").text, sl_format_bytes(buffers.size).text,
            sl_format_bytes(buffers.size / buffers.count).text);
}

static void put_buffers(sl_json_writer *json, const sl_report *report)
{
    if (sl_profile_ranking(&report->profile, SECOND)->rows.count > 0)
        sl_json_put_section(json, report, SECOND);
}

const sl_view sl_paths_view = {
    .name = "paths",
    .question = "which allocation path (in Ruby, which slot size) objects take",
    .measure = &sl_measures[SL_MEASURE_ALLOCATED],
    .default_key = SL_KEY_PATH,
    .default_top = 20,
    .split = SL_SPLIT_BY_PATH,
    .ask = ask_for_buffers,
    .print = print_paths,
    .put_json = put_buffers,
};

/* ---- Degraded mode ---- */

static void ask_for_pinned(sl_report *report)
{
    ask_for(report, SL_MEASURE_PINNED);
}

static void print_spells(const sl_report *report, FILE *out)
{
    const sl_vector *spells = &report->profile.nursery.spells;
    fprintf(out,
            "\nPinned objects left the nursery no room for %s, in %s\n %8s %9s %9s %9s %9s %11s\n",
            sl_format_duration(report->profile.nursery.degraded_ns).text,
            sl_format_counted((double)spells->count, "spell").text, "pid", "began", "ended",
            "lasted", "bytes", "objects");
    for (size_t i = 0; i < sl_rows_shown(spells->count, report->top); i++) {
        const sl_process_spell *own = sl_vector_at(spells, i);
        fprintf(out, " %8" PRIu32 " %9s %9s %9s %9s %11s\n", own->pid,
                sl_format_duration((double)own->spell.start_ns).text,
                sl_format_duration((double)own->spell.end_ns).text,
                sl_format_duration((double)(own->spell.end_ns - own->spell.start_ns)).text,
                sl_format_bytes((double)own->spell.bytes).text,
                sl_format_count((double)own->spell.objects).text);
    }
    sl_table_print_hidden(spells->count, report->top, out);
}

static void print_degraded(const sl_report *report, FILE *out)
{
    sl_table_print_heading(&report->profile, report->view->measure, out);
    if (report->profile.nursery.spells.count == 0) {
        fputs("\nNo degraded allocation was seen.\n", out);
        return;
    }
    print_spells(report, out);
    print_ranking(report, 0, NULL, out);
    print_ranking(report, SECOND, NULL, out);
}

void sl_json_put_spells(sl_json_writer *json, const sl_nursery_profile *nursery)
{
    if (nursery->spells.count == 0)
        return;
    sl_json_amount(json, "degraded_ns", nursery->degraded_ns);
    sl_json_open(json, "spells", '[');
    SL_FOR_EACH (const sl_process_spell, own, &nursery->spells) {
        sl_json_open(json, NULL, '{');
        sl_json_integer(json, "pid", own->pid);
        sl_json_amount(json, "start_ns", (double)own->spell.start_ns);
        sl_json_amount(json, "end_ns", (double)own->spell.end_ns);
        sl_json_amount(json, "objects", (double)own->spell.objects);
        sl_json_amount(json, "bytes", (double)own->spell.bytes);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

static void put_degraded(sl_json_writer *json, const sl_report *report)
{
    sl_json_put_section(json, report, SECOND);
    sl_json_put_spells(json, &report->profile.nursery);
}

const sl_view sl_degraded_view = {
    .name = "degraded",
    .question = "when pinned objects filled Mono's nursery, and whose they were",
    .measure = &sl_measures[SL_MEASURE_DEGRADED],
    .default_key = SL_KEY_SITE,
    .default_top = 10,
    .ask = ask_for_pinned,
    .print = print_degraded,
    .put_json = put_degraded,
};
