#include "analysis/charging.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/cycle_error.h"
#include "util/alloc.h"

/* An object that was counted with the chance 1/odds adds odds - 1 times its weighed square to the
 * variance. An origin's objects are taken to be of one size. */
sl_figures sl_usage_figures(const sl_recording *recording, const sl_census *census, size_t origin,
                            sl_measure measure)
{
    const sl_usage *usage = &census->usages[origin];
    sl_amount amount = usage->amounts[measure];
    double weight = fmax(sl_weight_of(recording, origin)->weight, 1);
    double odds = sl_cycle_error_covers(recording, measure) ? recording->interval : weight;
    double objects = measure == SL_MEASURE_GROWTH ? usage->growth_samples : amount.objects;
    sl_figures figures = {
        .amount = amount,
        .variance = {fmax(objects, 0) * (odds - 1),
                     amount.bytes * amount.bytes / fmax(objects, weight) * (odds - 1)},
        .live_objects = usage->amounts[SL_MEASURE_LIVE].objects,
    };
    memcpy(figures.died, usage->died, sizeof figures.died);
    return figures;
}

typedef struct {
    sl_labeller key;
    sl_labeller path;
    sl_labeller method;
} labellers;

static void describe(sl_row *row, labellers *label, const sl_origin *origin)
{
    const sl_source_frame *frame = sl_labeller_frame(&label->key, origin);
    const sl_source_file *file = sl_file_at(label->key.recording, frame->file);
    row->code = file->kind;
    row->method = sl_labeller_label(&label->method, origin);
    row->root_size = (uint32_t)(file->short_path - file->path);
}

static uint32_t find_row(sl_ranking *ranking, labellers *label, const sl_origin *origin)
{
    const sl_query *query = &ranking->query;
    sl_row_key key = {sl_labeller_label(&label->key, origin), 0};
    if (query->splits_by_path)
        key.path = sl_labeller_label(&label->path, origin);
    if (query->splits_by_thread)
        key.path = origin->path;
    return sl_need_id(sl_table_intern(&ranking->open_rows, &key));
}

/* Returns the id of its row, or 0. */
static uint32_t add_origin(sl_ranking *ranking, labellers *label, const sl_origin *origin,
                           const sl_figures *figures)
{
    if (!sl_thread_is_wanted(label->key.recording, origin->thread, ranking->query.only_thread))
        return 0;
    uint32_t id = find_row(ranking, label, origin);
    sl_row *row = sl_table_entry(&ranking->open_rows, id);
    sl_figures_add(&row->figures, figures);
    if (sl_key_is_code(ranking->query.key) &&
        (!row->method || sl_figures_size(figures) > row->biggest)) {
        row->biggest = sl_figures_size(figures);
        describe(row, label, origin);
    }
    return id;
}

static void add_objects(sl_ranking *ranking, labellers *label, const sl_census *census)
{
    const sl_query *query = &ranking->query;
    const sl_recording *recording = label->key.recording;
    uint32_t *rows = sl_zeroed(recording->origins.count, sizeof *rows);
    for (size_t index = 0; index < recording->origins.count; index++) {
        const sl_origin *origin = sl_vector_at(&recording->origins, index);
        sl_amount amount = census->usages[index].amounts[query->measure];
        if ((amount.objects == 0 && amount.bytes == 0) ||
            (query->only_class &&
             strcmp(sl_name_at(recording, origin->class_name), query->only_class) != 0))
            continue;
        sl_figures figures = sl_usage_figures(recording, census, index, query->measure);
        rows[index] = add_origin(ranking, label, origin, &figures);
    }
    sl_cycle_error_add(ranking, recording, census, rows);
    free(rows);
}

static void add_collections(sl_ranking *ranking, labellers *label)
{
    const sl_vector *cycles = &label->key.recording->cycles;
    for (size_t index = 0; index < cycles->count; index++) {
        const sl_cycle *cycle = sl_vector_at(cycles, index);
        sl_origin trigger = {.stack = cycle->stack, .thread = cycle->thread, .path = cycle->reason};
        sl_figures figures = {
            .collections = 1, .full_collections = cycle->is_full, .pause_ns = cycle->pause_ns};
        if (!cycle->is_closing)
            add_origin(ranking, label, &trigger, &figures);
    }
}

typedef struct {
    sl_origin origin;
    sl_time_figures figures;
} time_sum;

/* An origin's path is its thread's index in the time profile. */
static sl_table sum_samples(sl_ranking *ranking, const sl_recording *recording)
{
    const sl_time_record *time = &recording->time;
    sl_origin *origins = sl_zeroed(time->threads.count + 1, sizeof *origins);
    for (uint32_t id = 1; id <= time->threads.count; id++) {
        sl_name_id name = ((sl_thread *)sl_table_entry(&time->threads, id))->name;
        origins[id] = (sl_origin){.thread = name, .path = ranking->thread_count};
        ranking->thread_count += sl_thread_is_wanted(recording, name, ranking->query.only_thread);
    }
    sl_table sums = SL_TABLE_OF(time_sum, sl_origin);
    for (size_t i = 0; i < time->samples.count; i++) {
        const sl_sample *sample = sl_vector_at(&time->samples, i);
        origins[sample->thread].stack = sample->stack;
        uint32_t id = sl_need_id(sl_table_intern(&sums, &origins[sample->thread]));
        sl_time_figures figures = sl_time_figures_of(sample);
        sl_time_figures_add(&((time_sum *)sl_table_entry(&sums, id))->figures, &figures);
    }
    free(origins);
    return sums;
}

static bool is_app(const sl_labeller *labeller, const sl_origin *origin)
{
    const sl_source_frame *frame = sl_labeller_frame(labeller, origin);
    return sl_file_at(labeller->recording, frame->file)->kind == SL_CODE_APP;
}

/* The top frame gets the self time. Each row on the way down gets the total, once. */
static void add_stack_time(sl_ranking *ranking, labellers *label, const time_sum *sum)
{
    sl_origin origin = sum->origin;
    sl_figures figures = {.time = sum->figures};
    bool stays_in_app = ranking->query.to_app && is_app(&label->key, &origin);
    ranking->walks++;
    do {
        sl_row *row = sl_table_entry(&ranking->open_rows, find_row(ranking, label, &origin));
        if (row->last_walk != ranking->walks) {
            row->last_walk = ranking->walks;
            add_origin(ranking, label, &origin, &figures);
        }
        figures.time.samples = figures.time.self_ns = 0;
        origin.stack = sl_stack_at(label->key.recording, origin.stack)->callers;
    } while (origin.stack && ranking->query.key != SL_KEY_LABEL &&
             (!stays_in_app || is_app(&label->key, &origin)));
}

static void add_time(sl_ranking *ranking, labellers *label)
{
    sl_labeller_keep_builtins(&label->key);
    sl_labeller_keep_builtins(&label->method);
    sl_table sums = sum_samples(ranking, label->key.recording);
    for (uint32_t id = 1; id <= sums.count; id++)
        add_stack_time(ranking, label, sl_table_entry(&sums, id));
    sl_table_free(&sums);
}

static void add_compilations(sl_ranking *ranking, labellers *label)
{
    const sl_vector *compilations = &label->key.recording->time.compilations;
    for (size_t i = 0; i < compilations->count; i++) {
        const sl_compilation *work = sl_vector_at(compilations, i);
        sl_figures figures = {.time = {work->methods, work->duration_ns, work->duration_ns, {0}}};
        add_origin(ranking, label, &(sl_origin){.stack = work->stack}, &figures);
    }
}

void sl_ranking_add(sl_ranking *ranking, const sl_recording *recording, const sl_census *census)
{
    const sl_query *query = &ranking->query;
    labellers label = {
        sl_labeller_new(&ranking->labels, recording, query->key, query->to_app),
        sl_labeller_new(&ranking->labels, recording, SL_KEY_PATH, query->to_app),
        sl_labeller_new(&ranking->labels, recording, SL_KEY_METHOD, query->to_app),
    };
    if (query->subject == SL_OF_COLLECTIONS)
        add_collections(ranking, &label);
    else if (query->subject == SL_OF_TIME)
        add_time(ranking, &label);
    else if (query->subject == SL_OF_COMPILATIONS)
        add_compilations(ranking, &label);
    else
        add_objects(ranking, &label, census);
    sl_labeller_free(&label.key);
    sl_labeller_free(&label.path);
    sl_labeller_free(&label.method);
}
