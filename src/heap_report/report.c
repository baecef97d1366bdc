#include "heap_report/report.h"

#include "heap_graph/path_keys.h"
#include "heap_graph/site_names.h"
#include "util/errors.h"
#include "util/progress.h"

enum {
    SMALLEST_BRANCH = 100, /* parts of the heap */
};

/* ---- One heap ---- */

/* A class that the heap does not know is refused, since "no objects" would read as "no leak". */
static bool find_class(sl_heap_report *report)
{
    const char *typed = report->query.class_name;
    if (!typed)
        return true;
    sl_class_names_add(&report->known, &report->graph, &report->file.process.recording);
    sl_progress_clear();
    sl_errors_hold();
    report->query.class_name = sl_class_names_find(&report->known, typed);
    /* A dump that lacks objects may lack the class for that reason, so the one line says both. */
    if (!report->query.class_name && report->file.is_dump && report->graph.warnings.count > 0)
        sl_say("%s", *(char **)sl_vector_at(&report->graph.warnings, 0));
    char *said = sl_errors_release();
    if (said)
        sl_say("%s", said);
    free(said);
    return report->query.class_name;
}

static bool find_subject(sl_heap_report *report)
{
    if (!report->query.site)
        return find_class(report);
    sl_progress_clear();
    report->query.site = report->whole_site = sl_site_find(&report->graph, report->query.site);
    return report->query.site;
}

static void add_totals(sl_heap_report *report)
{
    for (sl_node_id id = 1; id < sl_graph_size(&report->graph); id++) {
        if (!sl_graph_is_object(&report->graph, id))
            continue;
        const sl_node *node = sl_graph_node(&report->graph, id);
        bool is_unreached = report->dominators.parent[id] == SL_UNREACHED;
        report->total.objects++;
        report->total.bytes += node->bytes;
        report->unreached.objects += is_unreached;
        report->unreached.bytes += is_unreached ? node->bytes : 0;
        report->with_site += node->site != 0;
    }
}

static bool analyse(sl_heap_report *report, sl_heap_file *file, size_t number)
{
    report->graph = sl_graph_new();
    if (!sl_heap_file_read(file, number, report->query.style, &report->graph))
        return false;
    report->dominators = sl_dominators_new(&report->graph);
    report->paths = sl_heap_paths_new(&report->graph);
    add_totals(report);
    return true;
}

static void add_overview(sl_heap_report *report)
{
    report->classes = sl_retention_by_class(&report->graph, &report->dominators);
    report->holders = sl_retention_holders(&report->graph, &report->dominators);
    sl_path_keys_name(&report->paths, report->holders.items, report->holders.count, SL_KEYS_ALL);
    report->branches = sl_retention_tree(&report->paths, &report->dominators,
                                         report->total.bytes / SMALLEST_BRANCH + 1);
}

static void add_holdings(sl_heap_report *report, sl_object_selection choice)
{
    choice.class_name = report->query.class_name;
    choice.site = report->query.site;
    choice.is_compared = report->comparison == SL_COMPARED_BY_PATH;
    report->holdings = sl_holdings_new(&report->paths, &report->dominators, choice);
    if (!sl_heap_report_subject(report) || choice.is_compared)
        return;
    sl_vector chosen = sl_objects_select(&report->graph, choice);
    report->holder = sl_main_holder_find(&report->paths, &chosen);
    sl_vector_free(&chosen);
}

static void free_analysis(sl_heap_report *report)
{
    free(report->whole_site);
    sl_site_holder_free(&report->holder);
    sl_heap_paths_free(&report->paths);
    sl_dominators_free(&report->dominators);
    sl_graph_free(&report->graph);
}

/* ---- Two heaps ---- */

/* The earlier file may be a copy that was made while the recording went on. */
static bool is_same_recording(const sl_heap_file *one, const sl_heap_file *other)
{
    return !one->is_dump && !other->is_dump &&
           one->process.recording.run == other->process.recording.run &&
           one->process.recording.pid == other->process.recording.pid &&
           one->process.recording.start_unix_ns == other->process.recording.start_unix_ns;
}

static bool choose_earlier_number(sl_heap_report *report, const sl_heap_file *earlier)
{
    sl_heap_query *query = &report->query;
    bool is_same = is_same_recording(earlier, &report->file);
    size_t count = sl_heap_file_count(earlier);
    if (!query->earlier.number)
        query->earlier.number = is_same && count >= report->file.number ? 1 : count;
    if (earlier->is_dump != report->file.is_dump)
        return SL_FAIL(
            "a dump's paths lack the names that a snapshot's have, so compare two of one kind");
    if (is_same && query->earlier.number >= report->file.number)
        return SL_FAIL(
            "%s: --since needs a snapshot before number %zu; take one with Slotlight.snapshot",
            report->file.path, report->file.number);
    return sl_heap_file_has(earlier, query->earlier.number);
}

/* The earlier heap need not know the class, which may have been loaded since. */
static void add_earlier_class(sl_heap_report *report, sl_heap_report *earlier,
                              const sl_heap_file *file)
{
    sl_class_names_add(&report->known, &earlier->graph, &file->process.recording);
    sl_errors_hold();
    const char *whole = sl_class_names_find(&report->known, report->query.class_name);
    if (whole)
        earlier->query.class_name = whole;
    free(sl_errors_release());
}

/* Nor need it know the site. */
static void add_earlier_site(sl_heap_report *earlier)
{
    sl_errors_hold();
    earlier->whole_site = sl_site_find(&earlier->graph, earlier->query.site);
    if (earlier->whole_site)
        earlier->query.site = earlier->whole_site;
    free(sl_errors_release());
}

/* One graph at a time is in memory. */
static bool compare_by_path(sl_heap_report *report, sl_heap_file *file)
{
    report->comparison = SL_COMPARED_BY_PATH;
    sl_heap_report earlier = {.query = report->query, .comparison = SL_COMPARED_BY_PATH};
    bool is_fine = analyse(&earlier, file, report->query.earlier.number);
    if (is_fine && report->query.class_name)
        add_earlier_class(report, &earlier, file);
    if (is_fine && report->query.site)
        add_earlier_site(&earlier);
    if (is_fine)
        add_holdings(&earlier, (sl_object_selection){0});
    sl_vector warnings = earlier.graph.warnings;
    earlier.graph.warnings = SL_VECTOR_OF(char *);
    free_analysis(&earlier);
    is_fine =
        is_fine && analyse(report, &report->file, report->file.number) && find_subject(report);
    if (is_fine) {
        add_holdings(report, (sl_object_selection){0});
        sl_holdings_compare(&report->holdings, &earlier.holdings);
    }
    for (size_t i = 0; is_fine && file != &report->file && i < warnings.count; i++)
        sl_append_format(&report->graph.warnings, "%s: %s", file->path,
                         *(char **)sl_vector_at(&warnings, i));
    sl_free_texts(&warnings);
    sl_holdings_free(&earlier.holdings);
    return is_fine;
}

static bool compare(sl_heap_report *report, sl_heap_file *earlier)
{
    const sl_heap_query *query = &report->query;
    if (!choose_earlier_number(report, earlier))
        return false;
    if (!is_same_recording(earlier, &report->file) || report->file.process.recording.interval != 1)
        return compare_by_path(report, earlier);
    report->comparison = SL_COMPARED_BY_OBJECT;
    if (!analyse(report, &report->file, report->file.number) || !find_subject(report))
        return false;
    uint32_t age = sl_snapshots_age_between(sl_heap_file_mark(earlier, query->earlier.number),
                                            sl_heap_file_mark(&report->file, report->file.number));
    add_holdings(report, (sl_object_selection){.is_by_age = true, .age_max = age});
    return true;
}

static bool answer(sl_heap_report *report)
{
    const sl_heap_query *query = &report->query;
    if (query->earlier.count > 0) {
        sl_heap_file earlier;
        bool is_fine = sl_heap_file_open(&earlier, &query->earlier);
        if (is_fine)
            report->earlier_path = sl_format("%s", earlier.path);
        is_fine = is_fine && compare(report, &earlier);
        sl_heap_file_close(&earlier);
        return is_fine;
    }
    if (query->earlier.number && report->file.is_dump)
        return SL_FAIL("%s: a dump is one heap, so give --since an earlier dump",
                       report->file.path);
    if (query->earlier.number)
        return compare(report, &report->file);
    if (!analyse(report, &report->file, report->file.number) || !find_subject(report))
        return false;
    if (sl_heap_report_subject(report))
        add_holdings(report, (sl_object_selection){0});
    else
        add_overview(report);
    return true;
}

bool sl_heap_report_make(sl_heap_report *report, sl_heap_query query)
{
    *report = (sl_heap_report){.query = query, .known = sl_class_names_new()};
    bool is_fine = sl_heap_file_open(&report->file, &query.heap) && answer(report);
    for (size_t i = 0; i < report->holdings.count; i++) {
        sl_weight gain = sl_holding_gain(sl_vector_at(&report->holdings, i));
        report->chosen.objects += gain.objects;
        report->chosen.bytes += gain.bytes;
        report->chosen.retained += gain.retained;
    }
    sl_progress_clear();
    return is_fine;
}

void sl_heap_report_free(sl_heap_report *report)
{
    free(report->earlier_path);
    sl_vector_free(&report->classes);
    sl_vector_free(&report->holders);
    sl_vector_free(&report->branches);
    sl_holdings_free(&report->holdings);
    sl_class_names_free(&report->known);
    free_analysis(report);
    sl_heap_file_close(&report->file);
}

void sl_heap_report_notes(const sl_heap_report *report, const char *notes[static 4])
{
    bool needs_sites = sl_heap_report_has_holdings(report);
    if (report->file.is_dump)
        *notes++ = "A dump names no variable or constant, so its paths show only classes.";
    if (needs_sites && !report->with_site)
        *notes++ = report->file.is_dump
                       ? "It was made without allocation tracing, so it has no allocation sites."
                       : "No allocations were recorded, so there are no allocation sites.";
    else if (needs_sites && report->file.process.recording.interval > 1)
        *notes++ = "Only the sampled objects have allocation sites.";
    if (report->comparison == SL_COMPARED_BY_PATH)
        *notes++ = "Compared by class and path: only one exact recording follows each object.";
    else if (report->query.class_name && report->holdings.count == 0)
        *notes++ = "Objects of its subclasses, or of classes that include it, are not counted.";
    *notes = NULL;
}
