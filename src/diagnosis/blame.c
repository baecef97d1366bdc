#include "diagnosis/blame.h"

#include <math.h>

/* Of a finding: what a label or class needs to be named, and the application's line. */
static const double named_share = 0.6;
static const double app_share = 0.1;

static sl_charge charge_of(const sl_examination *exam, const sl_cell *cell, sl_amount amount)
{
    const sl_call_stack *stack = sl_stack_table_stack(exam->stacks, cell->stack);
    return (sl_charge){*cell, sl_stack_table_stack(exam->stacks, stack->app)->key.frame,
                       sl_stack_table_stack(exam->stacks, stack->site)->key.frame,
                       .amount = amount};
}

sl_vector sl_charges_of(const sl_examination *exam, sl_measure_id measure)
{
    const sl_cost_table *table = &exam->aggregation->table;
    sl_cost_sum *sums = sl_cost_table_sums(table, &sl_measures[measure]);
    sl_vector charges = SL_VECTOR_OF(sl_charge);
    for (uint32_t id = 1; id <= table->cells.count; id++) {
        if (sl_cost_sum_is_empty(&sums[id]))
            continue;
        sl_charge charge = charge_of(exam, sl_cost_table_cell(table, id), sums[id].amount);
        charge.variance = sums[id].variance;
        sl_append(&charges, &charge);
    }
    free(sums);
    return charges;
}

/* An origin's objects are taken to be of one size, as in the cost table. */
sl_charge sl_charge_of_origin(const sl_examination *exam, size_t origin, sl_amount amount)
{
    sl_cost cost = {.origin = sl_vector_at(&exam->recording->origins, origin)};
    sl_cell cell = sl_aggregation_cell(exam->aggregation, &sl_measures[SL_MEASURE_LIVE], &cost);
    sl_charge charge = charge_of(exam, &cell, amount);
    double weight = fmax(sl_weight_of(exam->recording, origin)->weight, 1);
    charge.variance = (sl_amount){pow(amount.size, 2) / fmax(amount.count, weight) * (weight - 1),
                                  amount.count * (weight - 1)};
    charge.origin = origin;
    return charge;
}

sl_charge sl_charge_of_cost(const sl_examination *exam, const sl_cost *cost)
{
    sl_cell cell = sl_aggregation_cell(exam->aggregation, &sl_measures[SL_MEASURE_LIVE], cost);
    sl_charge charge = charge_of(exam, &cell, cost->amount);
    charge.variance = cost->variance;
    return charge;
}

sl_vector sl_charges_by_origin(const sl_examination *exam, const sl_amount *amounts)
{
    sl_cell_filter filter =
        sl_cell_filter_new(&exam->profile->filter, &sl_measures[SL_MEASURE_LIVE], exam->stacks);
    sl_vector charges = SL_VECTOR_OF(sl_charge);
    for (size_t i = 0; i < exam->recording->origins.count; i++) {
        if (amounts[i].size <= 0)
            continue;
        sl_charge charge = sl_charge_of_origin(exam, i, amounts[i]);
        if (sl_cell_filter_keeps(&filter, &charge.cell))
            sl_append(&charges, &charge);
    }
    sl_cell_filter_free(&filter);
    return charges;
}

static uint32_t id_of(const sl_charge *charge, size_t field)
{
    return *(const uint32_t *)((const char *)charge + field);
}

sl_heaviest sl_find_heaviest(const sl_vector *charges, size_t field)
{
    sl_table sums = SL_TABLE_OF(sl_heaviest, uint32_t);
    SL_FOR_EACH (const sl_charge, charge, charges) {
        sl_heaviest *sum = sl_entry(&sums, &(uint32_t){id_of(charge, field)});
        sl_amount_add(&sum->amount, charge->amount);
    }
    sl_heaviest best = {0};
    double runner_up = 0;
    SL_FOR_EACH (const sl_heaviest, sum, &sums.entries) {
        runner_up = fmax(runner_up, fmin(sum->amount.size, best.amount.size));
        best = sum->amount.size > best.amount.size ? *sum : best;
    }
    best.share = best.amount.size / fmax(sl_charges_sum(charges).size, 1);
    best.runner_up = runner_up;
    best.rivals = sums.count - (sums.count > 0);
    sl_table_free(&sums);
    return best;
}

void sl_charges_keep(sl_vector *charges, size_t field, uint32_t id, bool wanted)
{
    sl_charge *all = charges->items;
    size_t kept = 0;
    for (size_t i = 0; i < charges->count; i++) {
        if ((id_of(&all[i], field) == id) == wanted)
            all[kept++] = all[i];
    }
    charges->count = kept;
}

sl_amount sl_charges_sum(const sl_vector *charges)
{
    sl_amount sum = {0, 0};
    SL_FOR_EACH (const sl_charge, charge, charges)
        sl_amount_add(&sum, charge->amount);
    return sum;
}

bool sl_names_work(const sl_examination *exam, uint32_t label)
{
    return label && label != exam->aggregation->no_label &&
           !strstr(sl_profile_text(exam->profile, label), "=(unrouted)");
}

void sl_blame_line(const sl_examination *exam, sl_finding *finding, const sl_vector *charges)
{
    sl_heaviest label = sl_find_heaviest(charges, SL_CHARGE_FIELD(cell.label));
    bool is_named = label.share >= named_share && sl_names_work(exam, label.id);
    finding->label = is_named ? label.id : 0;
    finding->top_label = !is_named && sl_names_work(exam, label.id) ? label.id : 0;
    finding->other_labels = label.rivals;
    sl_vector own = SL_VECTOR_OF(sl_charge);
    SL_FOR_EACH (const sl_charge, charge, charges) {
        if (sl_is_app_line(exam->stacks, charge->line))
            sl_append(&own, charge);
    }
    bool is_app = sl_charges_sum(&own).size >= app_share * sl_charges_sum(charges).size;
    finding->line = sl_find_heaviest(is_app ? &own : charges, SL_CHARGE_FIELD(line)).id;
    sl_charges_keep(&own, SL_CHARGE_FIELD(line), finding->line, true);
    finding->made_at = own.count ? sl_find_heaviest(&own, SL_CHARGE_FIELD(site)).id : finding->line;
    sl_vector_free(&own);
}

void sl_blame(const sl_examination *exam, sl_finding *finding, const sl_vector *charges)
{
    finding->amount = sl_charges_sum(charges);
    SL_FOR_EACH (const sl_charge, charge, charges)
        sl_amount_add(&finding->variance, charge->variance);
    sl_heaviest type = sl_find_heaviest(charges, SL_CHARGE_FIELD(cell.class_name));
    bool has_most_objects =
        type.amount.count > 0 && type.amount.count >= named_share * finding->amount.count;
    finding->class_name = type.share >= named_share || has_most_objects ? type.id : 0;
    sl_blame_line(exam, finding, charges);
}
