/* `slotlight heap` as JSON. docs/heap.md lists the fields, which only ever grow. */
#include "report/graph_report.h"
#include "report/json_output.h"

#if SL_HAVE_JSON_C

#include "report/json_fields.h"

static json_object *put_size(json_object *object, sl_weight weight)
{
    put_count(object, "objects", (double)weight.objects);
    put_count(object, "bytes", (double)weight.bytes);
    return object;
}

static json_object *put_weight(json_object *object, sl_weight weight)
{
    put_count(put_size(object, weight), "retained_bytes", (double)weight.retained);
    return object;
}

static void put_texts(json_object *object, const char *key, const sl_vector *texts)
{
    json_object *array = put(object, key, json_object_new_array());
    for (size_t i = 0; i < texts->count; i++)
        append(array, json_object_new_string(*(char **)sl_vector_at(texts, i)));
}

static void put_source(json_object *root, const sl_graph_report *report)
{
    const sl_heap_file *file = &report->file;
    put_text(root, "source", file->is_dump ? "dump" : "snapshot");
    if (!file->is_dump) {
        put_count(root, "snapshot", (double)report->query.number);
        put_count(root, "snapshots", (double)sl_heap_file_count(file));
        put_count(root, "time_ns", (double)sl_heap_file_mark(file, report->query.number)->wall_ns);
        put_count(root, "pid", file->recording.pid);
        put_text(root, "runtime", sl_recording_property(&file->recording, "runtime", "(unknown)"));
    }
    put_texts(root, "warnings", &report->graph.warnings);
    const char *notes[4];
    sl_graph_report_notes(report, notes);
    json_object *array = put(root, "notes", json_object_new_array());
    for (const char **note = notes; *note; note++)
        append(array, json_object_new_string(*note));
    put_count(root, "skipped_lines", (double)report->graph.skipped_lines);
    put_size(put(root, "heap", json_object_new_object()), report->total);
    put_size(put(root, "unreached", json_object_new_object()), report->unreached);
}

static void put_holders(json_object *root, sl_graph_report *report)
{
    json_object *rows = put(root, "holders", json_object_new_array());
    for (size_t i = 0; i < sl_graph_report_shown(report, &report->holders); i++) {
        sl_node_id node = *(sl_node_id *)sl_vector_at(&report->holders, i);
        json_object *row = put_weight(append(rows, json_object_new_object()),
                                      (sl_weight){1, sl_graph_node(&report->graph, node)->bytes,
                                                  report->dominators.retained[node]});
        put_text(row, "class",
                 sl_graph_text(&report->graph, sl_graph_type_of(&report->graph, node)->name));
        sl_vector words = sl_paths_words(&report->paths, sl_paths_to(&report->paths, node));
        put_texts(row, "path", &words);
        sl_vector_free(&words);
    }
}

static void put_classes(json_object *root, const sl_graph_report *report)
{
    put_count(root, "row_count", (double)report->classes.count);
    json_object *rows = put(root, "rows", json_object_new_array());
    for (size_t i = 0; i < report->classes.count; i++) {
        const sl_class_row *row = sl_vector_at(&report->classes, i);
        put_text(put_weight(append(rows, json_object_new_object()), row->weight), "name",
                 sl_graph_text(&report->graph, row->name));
    }
}

static void put_tree(json_object *root, const sl_graph_report *report)
{
    json_object *rows = put(root, "tree", json_object_new_array());
    for (size_t i = 0; i < report->branches.count; i++) {
        const sl_branch *branch = sl_vector_at(&report->branches, i);
        json_object *row = put_weight(append(rows, json_object_new_object()), branch->weight);
        put_count(row, "depth", branch->depth);
        put_text(row, "name", sl_graph_text(&report->graph, branch->name));
        if (branch->class_name)
            put_text(row, "class", sl_graph_text(&report->graph, branch->class_name));
        if (branch->label)
            put_text(row, "variable", sl_graph_text(&report->graph, branch->label));
    }
}

static void put_holding(json_object *row, const sl_holding *holding, bool has_earlier)
{
    put_weight(row, sl_holding_gain(holding));
    put_text(row, "name", holding->path);
    put_text(row, "class", holding->class_name);
    put_texts(row, "path", &holding->words);
    if (has_earlier)
        put_weight(put(row, "earlier", json_object_new_object()), holding->earlier);
    if (holding->example)
        put_text(row, "example", holding->example);
    json_object *sites = put(row, "sites", json_object_new_array());
    for (size_t i = 0; i < holding->sites.count; i++) {
        const sl_site_count *site = sl_vector_at(&holding->sites, i);
        json_object *object = append(sites, json_object_new_object());
        put_text(object, "name", site->name);
        put_count(object, "objects", (double)site->objects);
    }
}

static void put_holdings(json_object *root, const sl_graph_report *report)
{
    bool is_by_path = report->comparison == SL_COMPARED_BY_PATH;
    if (report->query.class_name)
        put_text(root, "class", report->query.class_name);
    if (report->comparison != SL_COMPARED_NOT)
        put_text(root, "compared_by", is_by_path ? "path" : "object");
    put_weight(put(root, "total", json_object_new_object()), report->chosen);
    put_count(root, "row_count", (double)report->holdings.count);
    json_object *rows = put(root, "rows", json_object_new_array());
    for (size_t i = 0; i < sl_graph_report_shown(report, &report->holdings); i++)
        put_holding(append(rows, json_object_new_object()), sl_vector_at(&report->holdings, i),
                    is_by_path);
}

bool sl_graph_report_print_json(sl_graph_report *report, FILE *out)
{
    json_object *root = sl_json_begin(report->comparison != SL_COMPARED_NOT ? "since"
                                      : report->query.class_name            ? "why"
                                                                            : "heap");
    put_source(root, report);
    if (sl_graph_report_has_holdings(report)) {
        put_holdings(root, report);
    } else {
        put_classes(root, report);
        put_holders(root, report);
        put_tree(root, report);
    }
    return sl_json_end(root, out);
}

#else

bool sl_graph_report_print_json(sl_graph_report *report, FILE *out)
{
    (void)report;
    return sl_json_end(NULL, out);
}

#endif
