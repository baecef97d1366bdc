#include "report/gc_view.h"

#include "report/gc_json.h"
#include "report/table.h"
#include "util/terminal.h"

void sl_gc_view_print_total(const sl_gc_profile *gc, FILE *out)
{
    fprintf(out, "GC: %s, %s major", sl_format_counted(gc->collections, "collection").text,
            sl_format_count(gc->full_collections).text);
    if (gc->concurrent_collections > 0)
        fprintf(out, " (%s concurrent)", sl_format_count(gc->concurrent_collections).text);
    fprintf(out, "; paused %s, %s of the run\n", sl_format_duration(gc->pause_ns).text,
            sl_format_percent(sl_gc_profile_share(gc)).text);
}

static void print_pauses(const sl_gc_profile *gc, bool has_objects, FILE *out)
{
    fprintf(out, "%s: median %s, p90 %s, p99 %s, longest %s\n",
            sl_format_counted((double)gc->durations.count, "pause").text,
            sl_format_duration(sl_durations_percentile(&gc->durations, 0.5)).text,
            sl_format_duration(sl_durations_percentile(&gc->durations, 0.9)).text,
            sl_format_duration(sl_durations_percentile(&gc->durations, 0.99)).text,
            sl_format_duration(sl_durations_percentile(&gc->durations, 1)).text);
    double own_share = gc->pause_ns > 0 ? gc->own_ns / gc->pause_ns : 0;
    if (own_share >= 0.05)
        fprintf(out, "%s of that is Slotlight's own work%s.\n", sl_format_percent(own_share).text,
                has_objects ? ", most of which --alloc off leaves out" : "");
}

static void print_reasons(const sl_profile *profile, FILE *out)
{
    const sl_gc_profile *gc = &profile->gc;
    fprintf(out, "\n %5s %9s %8s  %s\n", "share", "paused", "GCs", "reason");
    SL_FOR_EACH (const sl_gc_reason, reason, &gc->reasons) {
        fprintf(out, " %5s %9s %8s  %s by ",
                sl_format_percent(gc->pause_ns > 0 ? reason->pause_ns / gc->pause_ns : 0).text,
                sl_format_duration(reason->pause_ns).text,
                sl_format_count(reason->collections).text, reason->full_reason ? "major" : "minor");
        sl_terminal_put(out, sl_profile_text(profile, reason->reason));
        if (reason->full_reason && reason->full_reason != reason->reason) {
            fputs(", made major by ", out);
            sl_terminal_put(out, sl_profile_text(profile, reason->full_reason));
        }
        fputc('\n', out);
    }
}

static void print(const sl_report *report, FILE *out)
{
    const sl_gc_profile *gc = &report->profile.gc;
    sl_table_print_heading(&report->profile, report->view->measure, out);
    fputc('\n', out);
    sl_gc_view_print_total(gc, out);
    if (gc->collections == 0)
        return;
    print_pauses(gc, sl_profile_has_objects(&report->profile), out);
    print_reasons(&report->profile, out);
    fputc('\n', out);
    sl_table_print(&report->profile, sl_profile_ranking(&report->profile, 0), report->top, out);
}

const sl_view sl_gc_view = {
    .name = "gc",
    .question = "how long the GC pauses, why, and which code triggers it",
    .default_key = SL_KEY_SITE,
    .default_top = 10,
    .measure = &sl_measures[SL_MEASURE_GC],
    .timeline_parts = SL_TIMELINE_COLLECTIONS | SL_TIMELINE_GAUGES,
    .print = print,
    .put_json = sl_json_put_gc,
};
