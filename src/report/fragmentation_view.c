#include "report/fragmentation_view.h"

#include <inttypes.h>
#include <math.h>

#include "format/format.h"
#include "report/fragmentation_json.h"
#include "report/table.h"

enum {
    MOMENTS_SHOWN = 8,
    PROCESSES_SHOWN = 3,
    NOTABLE_GROWTH_BYTES = 10000000,
};

static const struct {
    const char *heading;
    const char *growth;
} parts[SL_MEMORY_PARTS] = {
    [SL_PART_SLOTS] = {"slots", "object slots: see --view growth, and the pages above"},
    [SL_PART_PROFILER] = {"Slotlight", "Slotlight's own tables: try --alloc sampled"},
    [SL_PART_OWNED] = {"owned", "what objects own, such as strings' bytes: see --view growth"},
    [SL_PART_MALLOC_FREE] = {"malloc free", "memory that malloc holds free: bloat, and no leak"},
    [SL_PART_REST] = {"the rest", "outside the recorded objects, as a C extension's leak would be"},
};

/* The program's own parts come first. */
static const sl_memory_part columns[SL_MEMORY_PARTS] = {
    SL_PART_SLOTS, SL_PART_OWNED, SL_PART_MALLOC_FREE, SL_PART_REST, SL_PART_PROFILER};

static void ask(sl_report *report)
{
    report->profile.wants_heap = true;
}

/* ---- Pages ---- */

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

/* ---- Resident memory ---- */

static void print_split(const char *when, const sl_memory_split *split, FILE *out)
{
    fprintf(out, " %8s %11s", when, sl_format_bytes(split->resident_bytes).text);
    for (size_t i = 0; i < SL_MEMORY_PARTS; i++) {
        double bytes = split->parts[columns[i]];
        fprintf(out, " %11s", isnan(bytes) ? "unknown" : sl_format_bytes(bytes).text);
    }
    fputc('\n', out);
}

/* The first and the last, and between them the first of each equal stretch of time. */
static void print_moments(const sl_vector *all, FILE *out)
{
    const sl_memory_split *splits = all->items;
    double stretch_ns = (double)splits[all->count - 1].wall_ns / (MOMENTS_SHOWN - 1);
    double due_ns = 0;
    for (size_t i = 0; i < all->count; i++) {
        double wall_ns = (double)splits[i].wall_ns;
        if (wall_ns < due_ns && i + 1 < all->count)
            continue;
        due_ns = (floor(wall_ns / stretch_ns) + 1) * stretch_ns;
        print_split(sl_format_duration(wall_ns).text, &splits[i], out);
    }
}

static void print_verdict(const sl_memory_split *change, FILE *out)
{
    for (sl_memory_part part = 0; part < SL_MEMORY_PARTS; part++) {
        /* The rest has in it whatever is unknown. */
        if (part == SL_PART_REST &&
            isnan(change->parts[SL_PART_OWNED] + change->parts[SL_PART_MALLOC_FREE]))
            return;
        if (change->resident_bytes >= NOTABLE_GROWTH_BYTES &&
            change->parts[part] > change->resident_bytes / 2) {
            fprintf(out, "Most of the growth is %s.\n", parts[part].growth);
            return;
        }
    }
}

static void print_history(const sl_heap_history *history, FILE *out)
{
    if (history->splits.count == 0)
        return;
    fprintf(out, "\nResident memory of pid %" PRIu32 "\n %8s %11s", history->pid, "at", "resident");
    for (size_t i = 0; i < SL_MEMORY_PARTS; i++)
        fprintf(out, " %11s", parts[columns[i]].heading);
    fputc('\n', out);
    print_moments(&history->splits, out);
    sl_memory_split change = sl_heap_history_change(history);
    print_split("change", &change, out);
    print_verdict(&change, out);
}

static void print(const sl_report *report, FILE *out)
{
    const sl_heap_profile *heap = &report->profile.heap;
    sl_table_print_heading(&report->profile, report->view->measure, out);
    if (heap->rows.count > 0) {
        print_pages(heap, out);
        print_stragglers(report, out);
    }
    size_t shown = report->top && heap->histories.count > PROCESSES_SHOWN ? PROCESSES_SHOWN
                                                                          : heap->histories.count;
    for (size_t i = 0; i < shown; i++)
        print_history(sl_vector_at(&heap->histories, i), out);
    if (shown < heap->histories.count)
        fprintf(out, "\nand %s; --top 0 shows all\n",
                sl_format_counted((double)(heap->histories.count - shown), "smaller process").text);
}

const sl_view sl_fragmentation_view = {
    .name = "fragmentation",
    .question = "how full the heap is, and what resident memory is made of",
    .measure = &sl_measures[SL_MEASURE_STRAGGLERS],
    .default_key = SL_KEY_SITE,
    .default_top = 5,
    .ask = ask,
    .print = print,
    .put_json = sl_json_put_fragmentation,
};
