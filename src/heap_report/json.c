/* `slotlight heap` as JSON. docs/json.md lists the fields, which only ever grow. */
#include "heap_report/report.h"
#include "util/json_writer.h"

/* The object stays open for more members. */
static void open_size(sl_json_writer *json, const char *key, sl_weight weight)
{
    sl_json_open(json, key, '{');
    sl_json_amount(json, "objects", (double)weight.objects);
    sl_json_amount(json, "bytes", (double)weight.bytes);
}

static void open_weight(sl_json_writer *json, const char *key, sl_weight weight)
{
    open_size(json, key, weight);
    sl_json_amount(json, "retained_bytes", (double)weight.retained);
}

static void put_source(sl_json_writer *json, const sl_heap_report *report)
{
    const sl_heap_file *file = &report->file;
    sl_json_text(json, "source", file->is_dump ? "dump" : "snapshot");
    if (!file->is_dump) {
        sl_json_amount(json, "snapshot", (double)report->file.number);
        sl_json_amount(json, "snapshots", (double)sl_heap_file_count(file));
        sl_json_amount(json, "time_ns",
                       (double)sl_heap_file_mark(file, report->file.number)->wall_ns);
        sl_json_integer(json, "pid", file->process.recording.pid);
        sl_json_text(json, "runtime",
                     sl_recording_property(&file->process.recording, "runtime", "(unknown)"));
    }
    sl_json_texts(json, "warnings", &report->graph.warnings);
    const char *notes[4];
    sl_heap_report_notes(report, notes);
    sl_json_open(json, "notes", '[');
    for (const char **note = notes; *note; note++)
        sl_json_text(json, NULL, *note);
    sl_json_close(json, ']');
    sl_json_amount(json, "skipped_lines", (double)report->graph.skipped_lines);
    open_size(json, "heap", report->total);
    sl_json_close(json, '}');
    open_size(json, "unreached", report->unreached);
    sl_json_close(json, '}');
}

static void put_holders(sl_json_writer *json, sl_heap_report *report)
{
    sl_json_open(json, "holders", '[');
    for (size_t i = 0; i < sl_heap_report_shown(report, &report->holders); i++) {
        sl_node_id node = *(sl_node_id *)sl_vector_at(&report->holders, i);
        open_weight(json, NULL,
                    (sl_weight){1, sl_graph_node(&report->graph, node)->bytes,
                                report->dominators.retained[node]});
        sl_json_text(json, "class",
                     sl_graph_text(&report->graph, sl_graph_type_of(&report->graph, node)->name));
        sl_vector parts =
            sl_heap_paths_parts(&report->paths, sl_heap_paths_to(&report->paths, node));
        sl_json_texts(json, "path", &parts);
        sl_vector_free(&parts);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

static void put_classes(sl_json_writer *json, const sl_heap_report *report)
{
    sl_json_amount(json, "row_count", (double)report->classes.count);
    sl_json_open(json, "rows", '[');
    SL_FOR_EACH (const sl_class_row, row, &report->classes) {
        open_weight(json, NULL, row->weight);
        sl_json_text(json, "name", sl_graph_text(&report->graph, row->name));
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

static void put_tree(sl_json_writer *json, const sl_heap_report *report)
{
    sl_json_open(json, "tree", '[');
    SL_FOR_EACH (const sl_branch, branch, &report->branches) {
        open_weight(json, NULL, branch->weight);
        sl_json_amount(json, "depth", branch->depth);
        sl_json_text(json, "name", sl_graph_text(&report->graph, branch->name));
        if (branch->class_name)
            sl_json_text(json, "class", sl_graph_text(&report->graph, branch->class_name));
        if (branch->variable)
            sl_json_text(json, "variable", sl_graph_text(&report->graph, branch->variable));
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

static void put_holding(sl_json_writer *json, const sl_holding *holding, bool has_earlier)
{
    open_weight(json, NULL, sl_holding_gain(holding));
    sl_json_text(json, "name", holding->path);
    sl_json_text(json, "class", holding->class_name);
    sl_json_texts(json, "path", &holding->parts);
    if (has_earlier) {
        open_weight(json, "earlier", holding->earlier);
        sl_json_close(json, '}');
    }
    if (holding->example)
        sl_json_text(json, "example", holding->example);
    sl_json_open(json, "sites", '[');
    SL_FOR_EACH (const sl_site_count, site, &holding->sites) {
        sl_json_open(json, NULL, '{');
        sl_json_text(json, "name", site->name);
        sl_json_amount(json, "objects", (double)site->objects);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
    sl_json_close(json, '}');
}

static void put_entry(sl_json_writer *json, const sl_holder_entry *entry)
{
    sl_json_open(json, "entry", '{');
    sl_json_text(json, "name", entry->path);
    sl_json_amount(json, "objects", (double)entry->objects);
    sl_json_amount(json, "held_bytes", (double)entry->held_bytes);
    if (entry->site) {
        sl_json_text(json, "site", entry->site);
        sl_json_text(json, "app_site", entry->app_site);
    }
    sl_json_close(json, '}');
}

static void put_holdings(sl_json_writer *json, const sl_heap_report *report)
{
    bool is_by_path = report->comparison == SL_COMPARED_BY_PATH;
    if (report->query.class_name)
        sl_json_text(json, "class", report->query.class_name);
    if (report->query.site)
        sl_json_text(json, "site", report->query.site);
    if (report->holder.entry.path)
        put_entry(json, &report->holder.entry);
    if (report->comparison != SL_COMPARED_NOT)
        sl_json_text(json, "compared_by", is_by_path ? "path" : "object");
    open_weight(json, "total", report->chosen);
    sl_json_close(json, '}');
    sl_json_amount(json, "row_count", (double)report->holdings.count);
    sl_json_open(json, "rows", '[');
    for (size_t i = 0; i < sl_heap_report_shown(report, &report->holdings); i++)
        put_holding(json, sl_vector_at(&report->holdings, i), is_by_path);
    sl_json_close(json, ']');
}

void sl_heap_report_print_json(sl_heap_report *report, FILE *out)
{
    sl_json_writer json = sl_json_begin_report(out, report->comparison != SL_COMPARED_NOT ? "since"
                                                    : sl_heap_report_subject(report)      ? "why"
                                                                                          : "heap");
    put_source(&json, report);
    if (sl_heap_report_has_holdings(report)) {
        put_holdings(&json, report);
    } else {
        put_classes(&json, report);
        put_holders(&json, report);
        put_tree(&json, report);
    }
    sl_json_end(&json);
}
