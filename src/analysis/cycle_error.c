#include "analysis/cycle_error.h"

#include <math.h>

#include "analysis/object_costs.h"

typedef struct {
    uint64_t number;
    double objects;
    double unwatched; /* the chance of that */
} cycle;

typedef struct {
    uint32_t row; /* 0 for all rows together */
    uint32_t cycle;
} part_key;

typedef struct {
    part_key key;
    sl_amount amount;
} part;

typedef struct {
    const sl_recording *recording;
    const uint32_t *cells; /* by origin */
    const uint32_t *rows;  /* by cell */
    const sl_watched_cycles *watched;
    sl_table cycles;
    sl_table parts;
    double scale; /* by which the estimates were brought to the true total */
} estimator;

/* The chance that the cycle of an origin's objects was watched. */
static double chance_of(const estimator *work, size_t origin)
{
    return work->recording->interval / sl_weight_of(work->recording, origin)->odds;
}

static void add_to_cycle(void *context, const sl_event *event)
{
    estimator *work = context;
    double watched = event->kind == SL_EVENT_COLLECTION ? 1 : chance_of(work, event->origin);
    if (watched >= 1)
        return;
    work->scale =
        sl_weight_of(work->recording, event->origin)->weight * watched / work->recording->interval;
    sl_cost cost = sl_allocation_cost(work->recording, event);
    cycle *own =
        sl_entry(&work->cycles, &(uint64_t){sl_watched_cycles_number(work->watched, &cost)});
    own->objects += cost.amount.count;
    own->unwatched = fmax(own->unwatched, 1 - watched);
}

static void add_to_parts(void *context, const sl_cost *cost, sl_amount amount)
{
    estimator *work = context;
    if (cost->part || !cost->cycle)
        return;
    uint32_t row = work->rows[work->cells[sl_origin_index(work->recording, cost)]];
    if (!row)
        return;
    uint32_t id = sl_intern(&work->cycles, &(uint64_t){cost->cycle});
    sl_amount_add(&((part *)sl_entry(&work->parts, &(part_key){row, id}))->amount, amount);
    sl_amount_add(&((part *)sl_entry(&work->parts, &(part_key){0, id}))->amount, amount);
}

/* A row's residual in a cycle is its figure there, less its usual share of the cycle's objects.
 * These are sums of powers of residuals, each weighed by the cycle's chance of going unwatched. */
typedef struct {
    double share;
    double squares;
    double fourths;
    double slope; /* what it has of each object by which a cycle is bigger than the others */
} spread;

typedef struct {
    double objects;
    double count; /* as many cycles of one size would tell as much */
    double mean_size;
    double size_squares; /* about that mean */
    double unseen;       /* the objects that scaling added */
    spread of_nothing;   /* for a row with a share of 1 that has nothing in any cycle */
} all_cycles;

static void add_residual(spread *own, const cycle *when, double residual, double sign)
{
    double square = when->unwatched * residual * residual;
    own->squares += sign * square;
    own->fourths += sign * square * square;
}

static double size_of(const cycle *own)
{
    return own->objects * (1 - own->unwatched);
}

static void compare_sizes(all_cycles *all, const estimator *work)
{
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (uint32_t id = 1; id <= work->cycles.count; id++) {
        double size = size_of(sl_table_entry(&work->cycles, id));
        count += size > 0;
        sum += size;
        squares += size * size;
    }
    if (all->count == 0 || work->scale <= 0)
        return;
    all->mean_size = sum / count;
    /* Cycles that differ by under a tenth tell little of what makes a big one. */
    all->size_squares = squares - sum * all->mean_size + sum * all->mean_size / 100;
    all->unseen = all->objects * (1 - 1 / work->scale);
}

/* With too few cycles to show how shares differ, no credit is taken for the scaling. */
static all_cycles sum_cycles(const sl_table *cycles)
{
    all_cycles all = {0};
    double squares = 0;
    for (uint32_t id = 1; id <= cycles->count; id++) {
        const cycle *own = sl_table_entry(cycles, id);
        all.objects += own->objects;
        squares += own->objects * own->objects;
        add_residual(&all.of_nothing, own, own->objects, 1);
    }
    all.count = all.objects > 0 ? all.objects * all.objects / squares : 0;
    return all.count + 0.5 < SL_WATCHES_TO_TRUST ? (all_cycles){0} : all;
}

/* Student's t widens the interval, by Satterthwaite's degrees of freedom. So a variance that rests
 * on a few bursts is taken to be as unsure as it is.
 *
 * Scaling shares the unseen objects out evenly, but they may be bursts that no watched cycle had,
 * and belong to the rows that make cycles big. The difference counts as error too. */
static double variance_of(const spread *own, const all_cycles *all)
{
    double squares = own->squares + pow(own->share, 2) * all->of_nothing.squares;
    double fourths = own->fourths + pow(own->share, 4) * all->of_nothing.fourths;
    if (squares <= 0 || all->count == 0)
        return fmax(squares, 0);
    double unevenness = fourths / (squares * squares) - 1 / all->count;
    double freedom = fmax(2 / fmax(unevenness, 2 / (all->count - 1)), 2);
    double t_over_z = 1 + 1.21 / freedom + 2.3 / (freedom * freedom);
    double misplaced = (own->slope - own->share) * all->unseen;
    return squares * t_over_z * t_over_z * all->count / (all->count - 1) + misplaced * misplaced;
}

/* The slope leans to the share by as much as sizes are alike. */
static void add_to_shares(spread *row, const cycle *when, double figure, const all_cycles *all)
{
    if (when->objects <= 0 || all->size_squares <= 0)
        return;
    row->share += figure / all->objects;
    row->slope += figure * (1 - when->unwatched) *
                  (size_of(when) - all->mean_size + all->mean_size / 100) / all->size_squares;
}

/* By row. The caller frees them. */
static double *find_variances(const estimator *work, size_t rows, sl_quantity quantity)
{
    all_cycles all = sum_cycles(&work->cycles);
    compare_sizes(&all, work);
    spread *spreads = sl_zeroed(rows, sizeof *spreads);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t id = 1; id <= work->parts.count; id++) {
            const part *own = sl_table_entry(&work->parts, id);
            const cycle *when = sl_table_entry(&work->cycles, own->key.cycle);
            double figure = sl_amount_of(own->amount, quantity);
            spread *row = &spreads[own->key.row];
            if (pass == 0) {
                add_to_shares(row, when, figure, &all);
                continue;
            }
            /* In place of the residual that it would have with nothing there. */
            add_residual(row, when, row->share * when->objects, -1);
            add_residual(row, when, figure - row->share * when->objects, 1);
        }
    }
    double *variances = sl_zeroed(rows, sizeof *variances);
    for (size_t row = 0; row < rows; row++)
        variances[row] = variance_of(&spreads[row], &all);
    free(spreads);
    return variances;
}

static void add_variances(const estimator *work, sl_ranking *ranking)
{
    size_t rows = (size_t)sl_table_last_id(&ranking->open_rows) + 1;
    double *sizes = find_variances(work, rows, SL_SIZE);
    double *counts = find_variances(work, rows, SL_COUNT);
    sl_amount_add(&ranking->covariance, (sl_amount){sizes[0], counts[0]});
    for (uint32_t id = 1; id < rows; id++) {
        sl_row *row = sl_table_entry(&ranking->open_rows, id);
        sl_amount_add(&row->figures.variance, (sl_amount){sizes[id], counts[id]});
        sl_amount_add(&ranking->covariance, (sl_amount){-sizes[id], -counts[id]});
    }
    free(sizes);
    free(counts);
}

static estimator read_cycles(const sl_aggregation *aggregation)
{
    estimator work = {aggregation->reader.recording, aggregation->cells,
                      .watched = &aggregation->cycles, SL_TABLE_OF(cycle, uint64_t),
                      SL_TABLE_OF(part, part_key)};
    if (work.recording->watches.count > 0)
        sl_recording_replay(work.recording, add_to_cycle, &work);
    return work;
}

sl_cycle_model sl_cycle_model_new(const sl_aggregation *aggregation)
{
    estimator work = read_cycles(aggregation);
    all_cycles all = sum_cycles(&work.cycles);
    compare_sizes(&all, &work);
    sl_cycle_model model = {all.count, all.unseen, SL_VECTOR_OF(sl_cycle_terms)};
    SL_FOR_EACH (const cycle, own, &work.cycles.entries) {
        spread of_one = {0};
        add_to_shares(&of_one, own, 1, &all);
        sl_append(&model.cycles, &(sl_cycle_terms){own->number, own->objects, own->unwatched,
                                                   of_one.share, of_one.slope});
    }
    sl_table_free(&work.cycles);
    return model;
}

void sl_cycle_error_add(sl_ranking *ranking, const sl_aggregation *aggregation,
                        const uint32_t *rows)
{
    const sl_recording *recording = aggregation->reader.recording;
    if (recording->watches.count == 0 || !ranking->query.measure->knows_cycles ||
        !aggregation->cells)
        return;
    estimator work = read_cycles(aggregation);
    work.rows = rows;
    sl_aggregation_read(aggregation, ranking->query.measure, add_to_parts, &work);
    add_variances(&work, ranking);
    sl_table_free(&work.cycles);
    sl_table_free(&work.parts);
}
