#include "report/fragmentation_view.h"

#include <inttypes.h>

#include "format/format.h"
#include "report/fragmentation_json.h"
#include "report/table.h"

static void ask(sl_report *report)
{
    report->profile.wants_heap = true;
}

static void print_row(const char *name, const sl_heap_row *row, FILE *out)
{
    fprintf(out, " %6s %9s %8s %5s %8s %8s %12s\n", name, sl_format_bytes(row->bytes).text,
            sl_format_count(row->pages.pages).text,
            sl_format_percent(row->survivor_bytes / row->bytes).text,
            sl_format_count(row->pages.empty_pages).text,
            sl_format_count(row->pages.sparse_pages).text,
            sl_format_count(row->compactable_pages).text);
}

static void print_pages(const sl_heap_profile *heap, FILE *out)
{
    const sl_heap_history *first = heap->histories.items;
    if (heap->histories.count == 1)
        fprintf(out, "\nPages after the major GC %" PRIu64 ", at %s\n", first->survey_collection,
                sl_format_duration((double)first->survey_ns).text);
    else
        fputs("\nPages after each process's last surveyed major GC\n", out);
    fprintf(out, " %6s %9s %8s %5s %8s %8s %12s\n", "slot", "bytes", "pages", "full", "empty",
            "sparse", "compactable");
    for (size_t i = 0; i < heap->rows.count; i++) {
        const sl_heap_row *row = sl_vector_at(&heap->rows, i);
        print_row(sl_format_bytes(row->pages.slot_size).text, row, out);
    }
    if (heap->rows.count > 1)
        print_row("all", &heap->total, out);
    fprintf(out, "Compaction could empty up to %s (%s); pinned objects may keep some.\n",
            sl_format_counted(heap->total.compactable_pages, "page").text,
            sl_format_bytes(heap->total.compactable_bytes).text);
}

static void print_stragglers(const sl_report *report, FILE *out)
{
    const sl_heap_row *total = &report->profile.heap.total;
    const sl_ranking *ranking = sl_profile_ranking(&report->profile, 0);
    fprintf(out, "\nSparse pages, at most %d%% full: %s, kept by %s\n",
            100 / SL_SPARSE_SLOTS_PER_SURVIVOR, sl_format_bytes(total->sparse_bytes).text,
            sl_format_counted(total->pages.stragglers, "object").text);
    sl_table_print(&report->profile, sl_profile_ranking(&report->profile, 0), report->top, out);
    double unrecorded = total->pages.stragglers - ranking->total.amount.count;
    const sl_filter *filter = &report->profile.filter;
    bool has_all = !filter->class_name && !filter->thread && !filter->label && !filter->match;
    if (unrecorded > 0 && has_all && !sl_profile_samples_objects(&report->profile))
        fprintf(out, "The birth of %s was not recorded.\n",
                sl_format_counted(unrecorded, "object").text);
}

static void print(const sl_report *report, FILE *out)
{
    const sl_heap_profile *heap = &report->profile.heap;
    sl_table_print_heading(&report->profile, report->view->measure, out);
    if (heap->rows.count > 0) {
        print_pages(heap, out);
        print_stragglers(report, out);
    }
}

const sl_view sl_fragmentation_view = {
    .name = "fragmentation",
    .question = "how full the heap's pages are, and what keeps the nearly empty ones",
    .measure = &sl_measures[SL_MEASURE_STRAGGLERS],
    .default_key = SL_KEY_SITE,
    .default_top = 5,
    .ask = ask,
    .print = print,
    .put_json = sl_json_put_fragmentation,
};
