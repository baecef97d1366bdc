#include "diagnosis/threshold_snapshot.h"

#include <math.h>

#include "diagnosis/blame.h"
#include "heap_graph/retention.h"
#include "util/paths.h"

enum {
    HOLDERS_MAX = 3,
};

/* What any holder needs of resident memory to be listed, and one after the first of the heap. */
static const double least_share = 0.02;
static const double listed_share = 0.1;
/* Of a holder, what a class, a line or a label needs to be named. */
static const double named_share = 0.25;
/* A sampled object stands for others only below this share of its holder, or else the one big
 * object that a sample happened to meet would outweigh all the rest. */
static const double weighed_share = 0.001;

/* The biggest holders that have one path. */
typedef struct {
    sl_heap_path_id path;
    double bytes;
} holder;

typedef struct {
    uint32_t id;
    double bytes;
} part;

typedef struct {
    const sl_examination *exam;
    sl_graph graph;
    sl_dominators dominators;
    sl_heap_paths paths;
    sl_heap_path_id *holder_of; /* by node, or 0 */
} heap;

/* ---- One holder ---- */

static void add_to(sl_table *parts, uint32_t id, double bytes)
{
    if (id)
        ((part *)sl_entry(parts, &id))->bytes += bytes;
}

/* Frees the table. The id is 0 if none has its share of `whole`. */
static part take_biggest(sl_table *parts, double whole)
{
    part biggest = {0, named_share * whole};
    SL_FOR_EACH (const part, each, &parts->entries)
        biggest = each->bytes > biggest.bytes ? *each : biggest;
    sl_table_free(parts);
    return biggest;
}

static uint32_t find_label(const sl_examination *exam, sl_table *origins, double whole)
{
    sl_table labels = SL_TABLE_OF(part, uint32_t);
    SL_FOR_EACH (const part, origin, &origins->entries)
        add_to(&labels, sl_charge_of_origin(exam, origin->id - 1, (sl_amount){0, 0}).cell.label,
               origin->bytes);
    sl_table_free(origins);
    part label = take_biggest(&labels, whole);
    return label.bytes > whole / 2 && sl_names_work(exam, label.id) ? label.id : 0;
}

/* The caller frees the line. */
static char *describe_holder(const heap *all, const holder *held)
{
    const sl_graph *graph = &all->graph;
    sl_table classes = SL_TABLE_OF(part, uint32_t);
    sl_table lines = SL_TABLE_OF(part, uint32_t);
    sl_table origins = SL_TABLE_OF(part, uint32_t);
    for (sl_node_id node = 1; node < sl_graph_size(graph); node++) {
        if (all->holder_of[node] != held->path)
            continue;
        double bytes = (double)sl_graph_node(graph, node)->bytes;
        add_to(&classes, sl_graph_type_of(graph, node)->name, bytes);
        uint32_t origin = graph->origins[node];
        double weight = origin && bytes < weighed_share * held->bytes
                            ? sl_weight_of(all->exam->recording, origin - 1)->weight
                            : 1;
        add_to(&lines, sl_graph_lines_of(graph, node).app_site, bytes * weight);
        add_to(&origins, origin, bytes * weight);
    }
    part type = take_biggest(&classes, held->bytes);
    part site = take_biggest(&lines, held->bytes);
    uint32_t label = find_label(all->exam, &origins, held->bytes);
    char *path = sl_heap_paths_spell(&all->paths, held->path);
    sl_draft line;
    sl_draft_open(&line);
    fputs(sl_format_bytes(held->bytes).text, line.out);
    if (type.id)
        fprintf(line.out, ", %s %s", type.bytes > held->bytes / 2 ? "mostly" : "much of it",
                sl_graph_text(graph, type.id));
    if (site.id)
        fprintf(line.out, ", %s made at %s", site.bytes > held->bytes / 2 ? "most" : "much",
                sl_shorten_path(sl_graph_text(graph, site.id)));
    if (label && !strstr(path, sl_profile_text(all->exam->profile, label)))
        fprintf(line.out, "%s under %s", site.id ? "" : ", made",
                sl_profile_text(all->exam->profile, label));
    fprintf(line.out, ", was held by %s", path);
    free(path);
    return sl_draft_close(&line);
}

/* ---- The heap ---- */

static int compare_holders(const void *left, const void *right)
{
    return sl_descending(((const holder *)left)->bytes, ((const holder *)right)->bytes);
}

/* Fills in `holder_of`, and returns a table whose entries are sorted, the biggest first. */
static sl_table group_holders(heap *all)
{
    sl_table holders = SL_TABLE_OF(holder, sl_heap_path_id);
    sl_vector nodes = sl_retention_holders(&all->graph, &all->dominators);
    all->holder_of = sl_zeroed(sl_graph_size(&all->graph), sizeof *all->holder_of);
    SL_FOR_EACH (const sl_node_id, node, &nodes) {
        all->holder_of[*node] = sl_heap_paths_to(&all->paths, *node);
        ((holder *)sl_entry(&holders, &all->holder_of[*node]))->bytes +=
            (double)all->dominators.retained[*node];
    }
    sl_vector_free(&nodes);
    for (sl_node_id i = 1; i < all->dominators.reached; i++) {
        sl_node_id node = all->dominators.order[i];
        if (!all->holder_of[node])
            all->holder_of[node] = all->holder_of[all->dominators.parent[node]];
    }
    sl_vector_sort(&holders.entries, compare_holders);
    return holders;
}

static void find_holders(sl_threshold_snapshot *snapshot, heap *all)
{
    all->dominators = sl_dominators_new(&all->graph);
    all->paths = sl_heap_paths_new(&all->graph);
    for (sl_node_id node = 1; node < sl_graph_size(&all->graph); node++)
        snapshot->object_bytes += (double)sl_graph_node(&all->graph, node)->bytes;
    sl_table holders = group_holders(all);
    for (size_t i = 0; i < holders.entries.count && i < HOLDERS_MAX; i++) {
        const holder *held = sl_vector_at(&holders.entries, i);
        if (held->bytes >= least_share * snapshot->resident_bytes &&
            (i == 0 || held->bytes >= listed_share * snapshot->object_bytes))
            sl_append_text(&snapshot->holders, describe_holder(all, held));
    }
    sl_table_free(&holders);
    free(all->holder_of);
    sl_heap_paths_free(&all->paths);
    sl_dominators_free(&all->dominators);
}

static void read_snapshot(sl_threshold_snapshot *snapshot, const sl_examination *exam,
                          const sl_snapshot_mark *mark)
{
    heap all = {exam, .graph = sl_graph_new()};
    if (!sl_snapshot_fits(exam->recording, mark))
        snapshot->obstacle = "this container has too little room to read it, so copy the file out";
    else if (!sl_snapshot_read(&all.graph, exam->recording, mark,
                               (sl_grouping){.key = SL_KEY_SITE}))
        snapshot->obstacle = "it is damaged";
    else
        find_holders(snapshot, &all);
    sl_graph_free(&all.graph);
}

bool sl_threshold_snapshot_offer(sl_threshold_snapshot *kept, const sl_examination *exam,
                                 const sl_vector *marks)
{
    const sl_snapshot_mark *all = marks->items;
    size_t number = marks->count;
    while (number > 0 && all[number - 1].threshold_bytes <= 0)
        number--;
    if (number == 0)
        return false;
    const sl_snapshot_mark *mark = &all[number - 1];
    bool is_abrupt = exam->process->ending == SL_ENDING_ABRUPT && !exam->process->is_replaced;
    if (is_abrupt == kept->has_ended_abruptly ? mark->threshold_bytes <= kept->resident_bytes
                                              : !is_abrupt)
        return true;
    sl_threshold_snapshot_free(kept);
    *kept = (sl_threshold_snapshot){number,
                                    number == marks->count,
                                    exam->aggregation->process,
                                    is_abrupt,
                                    exam->process->offset_ns + mark->wall_ns,
                                    mark->threshold_bytes,
                                    .holders = SL_VECTOR_OF(char *)};
    read_snapshot(kept, exam, mark);
    return true;
}

void sl_threshold_snapshot_describe(const sl_threshold_snapshot *snapshot,
                                    const sl_profile *profile, bool is_named, sl_vector *lines)
{
    if (!snapshot->number)
        return;
    const sl_process *process = sl_profile_process(profile, snapshot->process);
    sl_draft line;
    sl_draft_open(&line);
    fputs(is_named ? "It" : process->title, line.out);
    if (!is_named && profile->processes.count > 1)
        fprintf(line.out, " (pid %u)", (unsigned)process->pid);
    fprintf(line.out, " took a snapshot at %s, with %s resident",
            sl_format_duration((double)snapshot->time_ns).text,
            sl_format_bytes(snapshot->resident_bytes).text);
    if (snapshot->obstacle)
        fprintf(line.out, ", but %s", snapshot->obstacle);
    else
        fprintf(line.out, " and %s in live objects", sl_format_bytes(snapshot->object_bytes).text);
    if (!snapshot->obstacle && snapshot->object_bytes < snapshot->resident_bytes / 3)
        fputs("; so most was garbage, free or native, which --view memory tells apart", line.out);
    fputc(snapshot->holders.count > 0 ? ':' : '.', line.out);
    sl_append_text(lines, sl_draft_close(&line));
    SL_FOR_EACH (char *, held, &snapshot->holders)
        sl_append_format(lines, "- %s", *held);
}

void sl_threshold_snapshot_free(sl_threshold_snapshot *snapshot)
{
    sl_free_texts(&snapshot->holders);
}
