#include "heap_graph/snapshot.h"

#include "analysis/aggregate.h"
#include "base/container.h"
#include "base/varint.h"
#include "config/threshold_names.h"
#include "heap_graph/builder.h"
#include "reader/fields.h"
#include "reader/rotation.h"
#include "util/progress.h"

enum {
    /* The most that a graph, its dominators and its paths take. */
    BYTES_PER_OBJECT = 90,
    BYTES_PER_REFERENCE = 20,
};

typedef struct {
    const sl_recording *recording;
    sl_builder builder;
    sl_vector class_addresses; /* uint64_t, by type */
    uint32_t *variables;       /* by name id, as far as they were needed */
    uint64_t address;          /* of the last object */
} object_reader;

typedef struct {
    sl_aggregation cells; /* it only makes them, and sums nothing */
    sl_namer namer;
    sl_vector origins; /* size_t: what each origin id means now */
    size_t origins_seen;
    uint32_t *sites; /* by origin, as far as they were needed */
} site_reader;

static sl_fields records_from(const sl_recording *recording, size_t start)
{
    const uint8_t *bytes = recording->bytes.items;
    if (recording->good_size < start)
        return (sl_fields){0};
    return (sl_fields){bytes + start, bytes + recording->good_size, false};
}

static size_t position_of(const sl_recording *recording, const sl_fields *rest)
{
    return recording->good_size - (size_t)(rest->end - rest->at);
}

static void read_threshold(sl_fields *property, double *bytes)
{
    char *key = sl_fields_text(property);
    char *value = sl_fields_text(property);
    if (strcmp(key, SL_THRESHOLD_PROPERTY) == 0)
        *bytes = (double)strtoull(value, NULL, 10);
    free(key);
    free(value);
}

sl_vector sl_snapshots_list(const sl_recording *recording)
{
    sl_vector marks = SL_VECTOR_OF(sl_snapshot_mark);
    sl_snapshot_mark open = {0};
    sl_fields rest = records_from(recording, SL_HEADER_SIZE);
    sl_fields record;
    for (sl_tag tag = SL_TAG_NONE; (tag = sl_fields_record(&rest, &record)) != SL_TAG_NONE;) {
        if (tag == SL_TAG_PROPERTY) {
            read_threshold(&record, &open.threshold_bytes);
        } else if (tag == SL_TAG_SNAPSHOT) {
            open.wall_ns = sl_fields_number(&record) - recording->piece.start_ns;
            open.collections = sl_fields_number(&record) & SL_COLLECTION_NUMBER_MASK;
            open.start = position_of(recording, &rest);
        } else if (tag == SL_TAG_SNAPSHOT_END && open.start) {
            sl_append(&marks, &open);
            open.start = 0;
        }
    }
    return marks;
}

uint32_t sl_snapshots_age_between(const sl_snapshot_mark *earlier, const sl_snapshot_mark *later)
{
    return (later->collections - earlier->collections) & SL_COLLECTION_NUMBER_MASK;
}

/* ---- The room that one needs ---- */

static uint64_t weigh_items(sl_fields *record)
{
    uint64_t bytes = 0;
    while (record->at < record->end && !record->is_invalid) {
        sl_item_kind kind = sl_fields_number(record) & ((1U << SL_ITEM_KIND_BITS) - 1);
        if (kind == SL_ITEM_TITLE)
            free(sl_fields_text(record));
        if (kind == SL_ITEM_OBJECT)
            sl_fields_number(record);
        if (kind == SL_ITEM_OBJECT || kind == SL_ITEM_LABELLED)
            sl_fields_number(record);
        bytes += kind == SL_ITEM_OBJECT ? BYTES_PER_OBJECT : BYTES_PER_REFERENCE;
    }
    return bytes;
}

static uint64_t weigh(const sl_recording *recording, const sl_snapshot_mark *mark)
{
    uint64_t bytes = 0;
    sl_fields rest = records_from(recording, mark->start);
    sl_fields record;
    for (sl_tag tag = SL_TAG_NONE; (tag = sl_fields_record(&rest, &record)) != SL_TAG_SNAPSHOT_END;)
        bytes += tag == SL_TAG_OBJECTS ? weigh_items(&record) : 0;
    return bytes;
}

bool sl_snapshot_fits(const sl_recording *recording, const sl_snapshot_mark *mark)
{
    sl_container *container = sl_zeroed(1, sizeof *container);
    sl_memory_limit_find("/proc/self", &container->limit);
    uint64_t limit = container->limit.bytes;
    bool fits = !limit || sl_container_used_bytes(container) + weigh(recording, mark) < limit;
    sl_container_close(container);
    free(container);
    return fits;
}

/* ---- Objects and references ---- */

static void read_type(object_reader *reader, sl_fields *record)
{
    uint32_t name = sl_graph_keep_text(reader->builder.graph, sl_fields_text(record));
    uint64_t class_address = sl_fields_number(record) << SL_WORD_SHIFT;
    unsigned flags = sl_fields_within(record, 0, UINT32_MAX);
    if (!name && !(flags & SL_TYPE_ROOT))
        name = sl_graph_intern(reader->builder.graph, "(unknown)");
    sl_builder_add_type(&reader->builder, name, flags);
    sl_append(&reader->class_addresses, &class_address);
}

static void read_object(object_reader *reader, sl_fields *record, uint64_t address)
{
    reader->address = address;
    sl_node *node = sl_builder_add_node(&reader->builder, address);
    node->type = sl_fields_within(record, 1, reader->class_addresses.count - 1);
    node->bytes = sl_fields_number(record);
    record->is_invalid |= node->bytes > SL_OBJECT_BYTES_MAX;
    uint64_t class_address = ((const uint64_t *)reader->class_addresses.items)[node->type];
    if (class_address)
        sl_builder_add_edge(&reader->builder, class_address, 0);
}

static uint32_t read_variable(object_reader *reader, sl_fields *record)
{
    sl_name_id name = sl_name_find(reader->recording,
                                   sl_fields_within(record, 1, reader->recording->piece.last_name));
    if (!reader->variables[name])
        reader->variables[name] =
            sl_graph_intern(reader->builder.graph, sl_name_at(reader->recording, name));
    return reader->variables[name];
}

static void read_items(object_reader *reader, sl_fields *record)
{
    sl_graph *graph = reader->builder.graph;
    while (record->at < record->end && !record->is_invalid) {
        uint64_t head = sl_fields_number(record);
        sl_item_kind kind = head & ((1U << SL_ITEM_KIND_BITS) - 1);
        uint64_t address =
            reader->address + ((uint64_t)sl_unzigzag(head >> SL_ITEM_KIND_BITS) << SL_WORD_SHIFT);
        record->is_invalid |= kind != SL_ITEM_OBJECT && graph->nodes.count == 1;
        if (kind == SL_ITEM_OBJECT)
            read_object(reader, record, address);
        else if (kind == SL_ITEM_TITLE)
            ((sl_node *)sl_vector_at(&graph->nodes, graph->nodes.count - 1))->title =
                sl_graph_keep_text(graph, sl_fields_text(record));
        else
            sl_builder_add_edge(&reader->builder, address,
                                kind == SL_ITEM_LABELLED ? read_variable(reader, record) : 0);
    }
}

static bool read_objects(object_reader *reader, size_t start)
{
    sl_fields rest = records_from(reader->recording, start);
    sl_fields record = {0};
    for (sl_tag tag = SL_TAG_NONE; tag != SL_TAG_SNAPSHOT_END && !record.is_invalid;) {
        tag = sl_fields_record(&rest, &record);
        sl_progress_show("Reading", position_of(reader->recording, &rest),
                         reader->recording->good_size);
        if (tag == SL_TAG_TYPE)
            read_type(reader, &record);
        else if (tag == SL_TAG_OBJECTS)
            read_items(reader, &record);
    }
    return !record.is_invalid;
}

/* ---- Where the tracked ones were allocated ---- */

static void note_origin(site_reader *sites, sl_fields *record)
{
    uint64_t id = sl_fields_number(record);
    if (id > sites->origins.count)
        sl_need(sl_vector_extend(&sites->origins, 1));
    *(size_t *)sl_vector_at(&sites->origins, id - 1) = sites->origins_seen++;
}

static sl_cell cell_of(site_reader *sites, size_t origin)
{
    sl_cost cost = {.origin = sl_vector_at(&sites->cells.reader.recording->origins, origin)};
    return sl_aggregation_cell(&sites->cells, &sl_measures[SL_MEASURE_LIVE], &cost);
}

static uint32_t site_of(site_reader *sites, sl_graph *graph, size_t origin)
{
    if (!sites->sites[origin]) {
        sl_cell cell = cell_of(sites, origin);
        sites->sites[origin] = sl_graph_keep_text(
            graph, sl_namer_spell(&sites->namer, sl_namer_name(&sites->namer, &cell)));
    }
    return sites->sites[origin];
}

static uint32_t line_of(sl_namer *namer, sl_graph *graph, const sl_cell *cell)
{
    return sl_graph_intern(graph,
                           sl_text_at(namer->methods.source->texts, sl_namer_name(namer, cell).id));
}

/* Of every origin, so that a line whose objects have all died is still known. */
static void read_lines(site_reader *sites, sl_graph *graph)
{
    const sl_stack_table *stacks = &sites->cells.symbols->stacks;
    sl_namer own = sl_namer_new(stacks, (sl_grouping){.key = SL_KEY_SITE});
    sl_namer app = sl_namer_new(stacks, (sl_grouping){.key = SL_KEY_SITE, .to_app = true});
    for (size_t origin = 0; origin < sites->cells.reader.recording->origins.count; origin++) {
        sl_cell cell = cell_of(sites, origin);
        sl_graph_lines lines = {.site = line_of(&own, graph, &cell)};
        lines.app_site = line_of(&app, graph, &cell);
        sl_append(&graph->lines, &lines);
    }
    sl_namer_free(&own);
    sl_namer_free(&app);
}

static void read_tracked(site_reader *sites, const sl_builder *builder, sl_fields *record,
                         const sl_snapshot_mark *mark)
{
    sl_graph *graph = builder->graph;
    uint32_t age = 1 + ((mark->collections - sl_fields_number(record)) & SL_COLLECTION_NUMBER_MASK);
    for (uint64_t address = 0, origin_id = 0; record->at < record->end && !record->is_invalid;) {
        address += (uint64_t)sl_fields_signed(record) << SL_WORD_SHIFT;
        origin_id += (uint64_t)sl_fields_signed(record);
        record->is_invalid |= origin_id - 1 >= sites->origins.count;
        sl_node_id node = record->is_invalid ? 0 : sl_builder_find(builder, address);
        if (!node)
            continue;
        size_t origin = *(size_t *)sl_vector_at(&sites->origins, origin_id - 1);
        graph->ages[node] = age;
        graph->origins[node] = (uint32_t)origin + 1;
        ((sl_node *)sl_vector_at(&graph->nodes, node))->site = site_of(sites, graph, origin);
    }
}

static bool read_sites(const object_reader *reader, const sl_snapshot_mark *mark, sl_grouping style)
{
    const sl_recording *recording = reader->recording;
    site_reader sites = {
        {.reader.recording = recording, .symbols = sl_symbols_new(), .filter = &(sl_filter){0}},
        .origins = SL_VECTOR_OF(size_t),
        .sites = sl_zeroed(recording->origins.count, sizeof(uint32_t))};
    sl_aggregation_begin(&sites.cells);
    sites.namer = sl_namer_new(&sites.cells.symbols->stacks, style);
    read_lines(&sites, reader->builder.graph);
    sl_fields rest = records_from(recording, SL_HEADER_SIZE);
    sl_fields record = {0};
    while (!record.is_invalid) {
        bool is_inside = position_of(recording, &rest) >= mark->start;
        sl_tag tag = sl_fields_record(&rest, &record);
        if (tag == SL_TAG_ORIGIN)
            note_origin(&sites, &record);
        else if (is_inside && tag == SL_TAG_TRACKED)
            read_tracked(&sites, &reader->builder, &record, mark);
        else if (is_inside && tag == SL_TAG_SNAPSHOT_END)
            break;
    }
    free(sites.sites);
    sl_vector_free(&sites.origins);
    sl_namer_free(&sites.namer);
    sl_aggregation_free(&sites.cells);
    sl_symbols_free(sites.cells.symbols);
    return !record.is_invalid;
}

bool sl_snapshot_read(sl_graph *graph, const sl_recording *recording, const sl_snapshot_mark *mark,
                      sl_grouping style)
{
    object_reader reader = {recording, sl_builder_new(graph), SL_VECTOR_OF(uint64_t),
                            .variables = sl_zeroed(recording->names.count, sizeof(uint32_t))};
    sl_need(sl_vector_extend(&reader.class_addresses, 1));
    graph->has_variables = true;
    bool is_whole = read_objects(&reader, mark->start);
    if (is_whole) {
        sl_builder_link(&reader.builder);
        graph->ages = sl_zeroed(sl_graph_size(graph), sizeof *graph->ages);
        graph->origins = sl_zeroed(sl_graph_size(graph), sizeof *graph->origins);
        is_whole = !reader.builder.repeated && read_sites(&reader, mark, style);
    }
    free(reader.variables);
    sl_vector_free(&reader.class_addresses);
    sl_builder_free(&reader.builder);
    return is_whole;
}
