#include "diagnosis/leak_charges.h"

#include <math.h>

#include "diagnosis/charts.h"

enum {
    NOTABLE_BYTES = 100000,
};

static const double notable_share_of_resident = 0.004;

static sl_vector charge_objects(const sl_examination *exam)
{
    sl_amount *amounts = sl_zeroed(exam->recording->origins.count, sizeof *amounts);
    for (size_t i = 0; i < exam->recording->origins.count; i++) {
        const sl_leak *leak = sl_leak_of(exam->leaks, i);
        if (!leak)
            continue;
        sl_amount live = exam->leaks->survivors.live_of[i][leak->census];
        amounts[i] = (sl_amount){live.size * leak->amount.size / fmax(leak->live.size, 1),
                                 live.count * leak->amount.count / fmax(leak->live.count, 1)};
    }
    sl_vector charges = sl_charges_by_origin(exam, amounts);
    SL_FOR_EACH (sl_charge, charge, &charges)
        charge->leak = sl_leak_of(exam->leaks, charge->origin);
    free(amounts);
    return charges;
}

static void charge_blocks(const sl_examination *exam, bool are_native, sl_vector *charges)
{
    sl_cell_filter filter =
        sl_cell_filter_new(&exam->profile->filter, &sl_measures[SL_MEASURE_LIVE], exam->stacks);
    SL_FOR_EACH (const sl_leaked_block, leaked, &exam->leaks->blocks) {
        const sl_leak *leak = sl_vector_at(&exam->leaks->of_blocks, leaked->leak);
        sl_cost cost = sl_leaked_block_cost(exam->leaks, leaked, 1);
        if (sl_leak_is_native(leak) != are_native || cost.amount.size <= 0)
            continue;
        sl_charge charge = sl_charge_of_cost(exam, &cost);
        if (!sl_cell_filter_keeps(&filter, &charge.cell))
            continue;
        charge.cell.class_name = leaked->at.class_name ? charge.cell.class_name : 0;
        charge.leak = leak;
        charge.block = leaked->block;
        charge.cell.label = leak->is_of_any_label ? exam->aggregation->no_label : charge.cell.label;
        sl_append(charges, &charge);
    }
    sl_cell_filter_free(&filter);
}

sl_vector sl_leak_charges(const sl_examination *exam, bool are_native)
{
    if (!sl_judges_leaks(exam))
        return SL_VECTOR_OF(sl_charge);
    sl_vector charges = are_native ? SL_VECTOR_OF(sl_charge) : charge_objects(exam);
    charge_blocks(exam, are_native, &charges);
    return charges;
}

double sl_notable_leak_bytes(const sl_examination *exam)
{
    return fmax(NOTABLE_BYTES, notable_share_of_resident * exam->process->resident_bytes);
}

void sl_add_leak_history(const sl_examination *exam, sl_finding *finding, const sl_vector *charges)
{
    sl_slices bytes = {{0}};
    double unconfirmed = 0;
    double gone = 0;
    SL_FOR_EACH (const sl_charge, charge, charges) {
        const sl_leak *leak = charge->leak;
        double share = charge->amount.size / fmax(sl_slices_total(&leak->bytes), 1);
        for (size_t slice = 0; slice < SL_SLICES; slice++)
            bytes.at[slice] += leak->bytes.at[slice] * share;
        bool is_gone = leak->census != SL_AT_END && exam->recording->ending == SL_ENDING_COMPLETE;
        gone += is_gone ? charge->amount.size : 0;
        unconfirmed += leak->is_confirmed || leak->is_container ? 0 : charge->amount.size;
    }
    size_t end = SL_SLICES;
    while (end > 1 && bytes.at[end - 1] == 0)
        end--;
    finding->is_gone = gone > finding->amount.size / 2;
    finding->may_be_garbage = unconfirmed > finding->amount.size / 2;
    finding->chart = sl_chart_sum(exam, "Still alive, by when it was made", &bytes);
    finding->time = (sl_range){
        finding->chart.points[sl_slice_of(sl_trend_of(&bytes, NULL, SL_SLICES).onset)].time_ns,
        finding->chart.points[end].time_ns};
    finding->per_second = sl_finding_pace(finding);
}
