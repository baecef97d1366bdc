#include "report/nursery_views.h"

#include <inttypes.h>

#include "report/table.h"
#include "report/words.h"

static void print_ranking(const sl_report *report, size_t index, const char *title, FILE *out)
{
    const sl_ranking *ranking = sl_profile_ranking(&report->profile, index);
    fputc('\n', out);
    sl_table_print_total(report, ranking, title, out);
    fputc('\n', out);
    sl_table_print_columns(report, ranking, out);
    sl_table_print_rows(report, ranking, 0, out);
    sl_table_print_hidden(ranking->rows.count - sl_report_rows_shown(report, ranking), out);
}

static void ask_for_buffers(sl_report *report)
{
    sl_query query = report->query;
    query.measure = SL_MEASURE_BUFFERS;
    sl_profile_ask(&report->profile, query);
}

static void print_paths(const sl_report *report, FILE *out)
{
    sl_amount buffers = sl_profile_ranking(&report->profile, SL_PATHS_VIEW_BUFFERS)->total.amount;
    sl_table_view_print(report, out);
    if (buffers.objects == 0)
        return;
    if (report->query.key != SL_KEY_PATH)
        print_ranking(report, SL_PATHS_VIEW_BUFFERS, "New TLABs, by the object that needed each",
                      out);
    fprintf(out, "\nThreads took %s%s from the nursery: %s, or %s each.\n",
            report->profile.is_estimated ? "about " : "",
            sl_format_counted(buffers.objects, "TLAB").text, sl_format_bytes(buffers.bytes).text,
            sl_format_bytes(buffers.bytes / buffers.objects).text);
}

const sl_view sl_paths_view = {
    .name = "paths",
    .question = "which allocation path (in Ruby, which slot size) objects take",
    .title = "Allocation paths",
    .measure = SL_MEASURE_ALLOCATED,
    .default_key = SL_KEY_PATH,
    .default_top = 20,
    .splits_by_path = true,
    .ask = ask_for_buffers,
    .print = print_paths,
};

static void ask_for_pinned(sl_report *report)
{
    sl_query query = report->query;
    query.measure = SL_MEASURE_PINNED;
    sl_profile_ask(&report->profile, query);
}

static void print_spells(const sl_report *report, FILE *out)
{
    const sl_vector *spells = &report->profile.nursery.spells;
    size_t shown = report->top && report->top < spells->count ? report->top : spells->count;
    fprintf(out,
            "\nPinned objects left the nursery no room for %s, in %s\n %8s %9s %9s %9s %9s %11s\n",
            sl_format_duration(report->profile.nursery.degraded_ns).text,
            sl_format_counted((double)spells->count, "spell").text, "pid", "began", "ended",
            "lasted", "bytes", "objects");
    for (size_t i = 0; i < shown; i++) {
        const sl_process_spell *own = sl_vector_at(spells, i);
        fprintf(out, " %8" PRIu32 " %9s %9s %9s %9s %11s\n", own->pid,
                sl_format_duration((double)own->spell.start_ns).text,
                sl_format_duration((double)own->spell.end_ns).text,
                sl_format_duration(sl_spell_ns(&own->spell)).text,
                sl_format_bytes((double)own->spell.bytes).text,
                sl_format_count((double)own->spell.objects).text);
    }
    sl_table_print_hidden(spells->count - shown, out);
}

static void print_degraded(const sl_report *report, FILE *out)
{
    sl_table_print_heading(report, out);
    if (report->profile.nursery.spells.count == 0) {
        fputs("\nNo degraded allocation was seen.\n", out);
        return;
    }
    print_spells(report, out);
    print_ranking(report, 0, "Allocated straight into the old generation", out);
    print_ranking(report, SL_DEGRADED_VIEW_PINNED, "Pinned in the nursery, at the worst", out);
}

const sl_view sl_degraded_view = {
    .name = "degraded",
    .question = "when pinned objects filled Mono's nursery, and whose they were",
    .measure = SL_MEASURE_DEGRADED,
    .default_key = SL_KEY_SITE,
    .default_top = 10,
    .ask = ask_for_pinned,
    .print = print_degraded,
};
