/* `slotlight heap` as text. */
#include <stdlib.h>

#include "heap_report/report.h"
#include "report/table.h"
#include "util/paths.h"
#include "util/terminal.h"
#include "util/units.h"

enum {
    SITES_NAMED = 2,
    PATH_COLUMN = 34,
};

static sl_short_text bytes(uint64_t count)
{
    return sl_format_bytes((double)count);
}

static sl_short_text objects(uint64_t count)
{
    return sl_format_counted((double)count, "object");
}

static void print_line(FILE *out, const char *before, const char *text)
{
    fputs(before, out);
    sl_terminal_put(out, text);
    fputc('\n', out);
}

static void print_source(const sl_heap_report *report, FILE *out)
{
    const sl_heap_file *file = &report->file;
    sl_terminal_put(out, sl_shorten_path(file->path));
    if (file->is_dump) {
        fputs(": a dump", out);
        return;
    }
    uint64_t wall_ns = sl_heap_file_mark(file, report->file.number)->wall_ns;
    fprintf(out, ": snapshot %zu of %zu, %s into pid %u, ", report->file.number,
            sl_heap_file_count(file), sl_format_duration((double)wall_ns).text,
            (unsigned)file->process.recording.pid);
    sl_terminal_put(out, sl_recording_property(&file->process.recording, "runtime", "(unknown)"));
}

static void print_heading(const sl_heap_report *report, FILE *out)
{
    print_source(report, out);
    fprintf(out, "\n%s, %s", objects(report->total.objects).text, bytes(report->total.bytes).text);
    if (report->unreached.objects)
        fprintf(out, "; no root reaches %s of them, %s",
                sl_format_count((double)report->unreached.objects).text,
                bytes(report->unreached.bytes).text);
    fputc('\n', out);
    const char *notes[4];
    sl_heap_report_notes(report, notes);
    for (const char **note = notes; *note; note++)
        print_line(out, "", *note);
    for (size_t i = 0; i < report->graph.warnings.count; i++)
        print_line(out, "warning: ", *(char **)sl_vector_at(&report->graph.warnings, i));
}

static void print_columns(const char *name, FILE *out)
{
    fprintf(out, " %9s %9s %11s  %s\n", "retained", "own", "objects", name);
}

static void print_weight(sl_weight weight, FILE *out)
{
    fprintf(out, " %9s %9s %11s  ", bytes(weight.retained).text, bytes(weight.bytes).text,
            weight.objects ? sl_format_count((double)weight.objects).text : "-");
}

/* ---- The overview ---- */

static void print_holders(sl_heap_report *report, FILE *out)
{
    fprintf(out, "\nBiggest holders: single objects, of which none holds another's bytes\n");
    fprintf(out, " %9s %6s  %s\n", "retained", "share", "path");
    for (size_t i = 0; i < sl_heap_report_shown(report, &report->holders); i++) {
        sl_node_id node = *(sl_node_id *)sl_vector_at(&report->holders, i);
        uint64_t retained = report->dominators.retained[node];
        char *path = sl_heap_paths_spell(&report->paths, sl_heap_paths_to(&report->paths, node));
        fprintf(out, " %9s %6s", bytes(retained).text,
                sl_format_part((double)retained, (double)report->total.bytes).text);
        print_line(out, "  ", path);
        free(path);
    }
}

static void print_classes(const sl_heap_report *report, FILE *out)
{
    size_t shown = sl_heap_report_shown(report, &report->classes);
    fputs("\nClasses: what the objects of each retain, with no byte counted twice in a row\n", out);
    print_columns("class", out);
    for (size_t i = 0; i < shown; i++) {
        const sl_class_row *row = sl_vector_at(&report->classes, i);
        print_weight(row->weight, out);
        print_line(out, "", sl_graph_text(&report->graph, row->name));
    }
    sl_table_print_hidden(report->classes.count, shown, out);
}

static void print_tree(const sl_heap_report *report, FILE *out)
{
    fputs("\nDominator tree, down to 1% of the heap: each row alone keeps those under it alive\n",
          out);
    print_columns("holder", out);
    SL_FOR_EACH (const sl_branch, branch, &report->branches) {
        print_weight(branch->weight, out);
        fprintf(out, "%*s", (int)branch->depth * 2, "");
        sl_terminal_put(out, sl_graph_text(&report->graph, branch->variable));
        fputs(branch->variable ? ": " : "", out);
        print_line(out, sl_branch_keyword(&report->graph, branch),
                   sl_graph_text(&report->graph, branch->name));
    }
}

static void print_overview(sl_heap_report *report, FILE *out)
{
    print_holders(report, out);
    print_classes(report, out);
    print_tree(report, out);
    fputs("\nMore: slotlight heap ", out);
    sl_terminal_put_quoted(out, sl_shorten_path(report->file.path));
    fputs(" --why CLASS\n", out);
}

/* ---- Paths ---- */

static void print_sites(const sl_holding *holding, FILE *out)
{
    const sl_vector *sites = &holding->sites;
    for (size_t i = 0; i < sites->count && i < SITES_NAMED; i++) {
        const sl_site_count *site = sl_vector_at(sites, i);
        fprintf(out, "%*s", PATH_COLUMN, "");
        if (site->objects != holding->weight.objects)
            fprintf(out, "%s ", sl_format_count((double)site->objects).text);
        print_line(out, "allocated at ", sl_shorten_path(site->name));
    }
    if (sites->count > SITES_NAMED)
        fprintf(out, "%*sand at %s more\n", PATH_COLUMN, "",
                sl_format_count((double)(sites->count - SITES_NAMED)).text);
    if (holding->example) {
        fprintf(out, "%*s", PATH_COLUMN, "");
        print_line(out, "such as: ", holding->example);
    }
}

static void print_choice(const sl_heap_report *report, FILE *out)
{
    const sl_heap_query *query = &report->query;
    fputc('\n', out);
    if (query->site) {
        fputs("Allocated at ", out);
        sl_terminal_put(out, sl_shorten_path(query->site));
    } else {
        sl_terminal_put(out, query->class_name ? query->class_name : "All classes");
    }
    if (report->comparison != SL_COMPARED_NOT) {
        fputs(report->comparison == SL_COMPARED_BY_OBJECT ? ", new since " : ", more than in ",
              out);
        if (!report->file.is_dump)
            fprintf(out, "snapshot %zu%s", query->earlier.number,
                    report->earlier_path ? " of " : "");
        sl_terminal_put(out, report->earlier_path ? sl_shorten_path(report->earlier_path) : "");
    }
    if (report->holdings.count == 0)
        fputs(": no objects\n", out);
    else
        fprintf(out, ": %s, %s, retaining %s\n", objects(report->chosen.objects).text,
                bytes(report->chosen.bytes).text, bytes(report->chosen.retained).text);
}

/* Where the entries are the first row, that has said all but the application's line. */
static void print_entry(const sl_heap_report *report, FILE *out)
{
    const sl_holder_entry *entry = &report->holder.entry;
    if (!entry->path)
        return;
    const sl_holding *first = sl_vector_at(&report->holdings, 0);
    if (strcmp(first->path, entry->path) == 0 &&
        (!entry->site || strcmp(entry->site, entry->app_site) == 0))
        return;
    fprintf(out, "\n%s of these bytes are held through %s entries of one container:\n",
            sl_format_part((double)entry->held_bytes, (double)report->holder.site_bytes).text,
            sl_format_count((double)entry->objects).text);
    print_line(out, "  ", entry->path);
    if (entry->site)
        print_line(out, "  The entries were made at ", sl_shorten_path(entry->app_site));
}

static void print_holdings(const sl_heap_report *report, FILE *out)
{
    size_t shown = sl_heap_report_shown(report, &report->holdings);
    print_choice(report, out);
    if (shown)
        print_columns("held by", out);
    for (size_t i = 0; i < shown; i++) {
        const sl_holding *holding = sl_vector_at(&report->holdings, i);
        print_weight(sl_holding_gain(holding), out);
        print_line(out, "", holding->path);
        if (holding->earlier.objects)
            fprintf(out, "%*s%s before, %s now\n", PATH_COLUMN, "",
                    sl_format_count((double)holding->earlier.objects).text,
                    sl_format_count((double)holding->weight.objects).text);
        print_sites(holding, out);
    }
    sl_table_print_hidden(report->holdings.count, shown, out);
    print_entry(report, out);
}

void sl_heap_report_print(sl_heap_report *report, FILE *out)
{
    print_heading(report, out);
    if (sl_heap_report_has_holdings(report))
        print_holdings(report, out);
    else
        print_overview(report, out);
}
