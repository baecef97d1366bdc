#include "diagnosis/charts.h"

#include <math.h>

#include "diagnosis/blame.h"

static double position_of(const sl_examination *exam, uint64_t wall_ns)
{
    return fmin((double)wall_ns / fmax((double)exam->recording->wall_ns, 1), 1) * SL_SLICES;
}

static uint64_t time_of(const sl_examination *exam, size_t position)
{
    return exam->process->offset_ns + exam->recording->wall_ns / SL_SLICES * position;
}

sl_chart sl_chart_resident(const sl_examination *exam)
{
    sl_chart chart = {.title = "Resident memory", SL_UNIT_BYTES};
    const sl_point *readings = exam->resident.items;
    for (size_t i = 0, next = 0; i <= SL_SLICES; i++) {
        double value = next > 0 ? readings[next - 1].value : readings[0].value;
        for (size_t first = next;
             next < exam->resident.count && position_of(exam, readings[next].time_ns) <= (double)i;
             next++)
            value = next == first ? readings[next].value : fmax(value, readings[next].value);
        chart.points[i] = (sl_point){time_of(exam, i), value};
    }
    return chart;
}

sl_chart sl_chart_sum(const sl_examination *exam, const char *title, const sl_slices *bytes)
{
    sl_chart chart = {.title = title, SL_UNIT_BYTES};
    for (size_t i = 0; i <= SL_SLICES; i++)
        chart.points[i] =
            (sl_point){exam->process->offset_ns + sl_work_wall_ns(&exam->leaks->clock, (double)i),
                       sl_slices_sum(bytes, 0, (double)i)};
    return chart;
}

typedef struct {
    const sl_examination *exam;
    const sl_measure *measure;
    sl_table cells;
    sl_slices sizes;
} bars;

static void add_to_bars(void *context, const sl_cost *cost, sl_amount amount)
{
    bars *own = context;
    sl_cell cell = sl_aggregation_cell(own->exam->aggregation, own->measure, cost);
    if (sl_table_find(&own->cells, &cell))
        sl_slices_spread(&own->sizes, position_of(own->exam, cost->time.from_ns),
                         position_of(own->exam, cost->time.to_ns), amount.size);
}

sl_chart sl_chart_charges(const sl_examination *exam, const char *title, const sl_finding *finding,
                          const sl_vector *charges)
{
    bars own = {exam, &sl_measures[finding->kind->measure], .cells = SL_TABLE_OF(sl_cell, sl_cell)};
    SL_FOR_EACH (const sl_charge, charge, charges)
        sl_intern(&own.cells, &charge->cell);
    sl_aggregation_read(exam->aggregation, own.measure, add_to_bars, &own);
    sl_table_free(&own.cells);
    sl_chart chart = {.title = title, own.measure->subject->quantities[SL_SIZE].unit, true};
    for (size_t i = 0; i <= SL_SLICES; i++)
        chart.points[i] = (sl_point){time_of(exam, i), i < SL_SLICES ? own.sizes.at[i] : 0};
    return chart;
}
