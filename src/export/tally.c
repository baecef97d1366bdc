#include "export/tally.h"

#include "util/alloc.h"

static void charge(sl_table *rows, sl_tally_key key, sl_export_view view, double count, double size)
{
    sl_tally_row *row = sl_table_entry(rows, sl_need_id(sl_table_intern(rows, &key)));
    row->counts[view] += count;
    row->sizes[view] += size;
}

static void add_objects(sl_table *rows, sl_importer *importer, const sl_census *census,
                        sl_export_view view)
{
    const sl_recording *recording = importer->recording;
    for (size_t i = 0; i < recording->origins.count; i++) {
        const sl_origin *origin = sl_vector_at(&recording->origins, i);
        sl_amount amount = census->usages[i].amounts[sl_export_views[view].measure];
        if (amount.objects == 0 && amount.bytes == 0)
            continue;
        sl_tally_key key = {.stack = sl_importer_stack(importer, origin->stack)};
        key.class_name =
            sl_stack_set_intern(importer->set, sl_name_at(recording, origin->class_name));
        key.thread = sl_importer_thread(importer, origin->thread);
        charge(rows, key, view, amount.objects, amount.bytes);
    }
}

static void add_collections(sl_table *rows, sl_importer *importer)
{
    const sl_vector *cycles = &importer->recording->cycles;
    for (size_t i = 0; i < cycles->count; i++) {
        const sl_cycle *cycle = sl_vector_at(cycles, i);
        if (cycle->is_closing)
            continue;
        sl_tally_key key = {.stack = sl_importer_stack(importer, cycle->stack)};
        key.thread = sl_importer_thread(importer, cycle->thread);
        charge(rows, key, SL_EXPORT_GC, 1, cycle->pause_ns);
    }
}

static void add_samples(sl_table *rows, sl_importer *importer)
{
    const sl_vector *samples = &importer->recording->time.samples;
    for (size_t i = 0; i < samples->count; i++) {
        const sl_sample *sample = sl_vector_at(samples, i);
        sl_tally_key key = {.stack = sl_importer_stack(importer, sample->stack)};
        key.thread = sl_importer_sampled_thread(importer, sample);
        charge(rows, key, SL_EXPORT_TIME, sample->count, (double)sample->weight_ns);
    }
}

void sl_tally_add(sl_table *rows, sl_importer *importer, unsigned views, bool is_replaced)
{
    if (is_replaced)
        views &= ~(SL_VIEW_BIT(SL_EXPORT_LIVE) | SL_VIEW_BIT(SL_EXPORT_GROWTH));
    if (is_replaced && importer->recording->ending == SL_ENDING_ROTATED)
        views &= ~SL_VIEW_BIT(SL_EXPORT_PEAK);
    if (views & SL_OBJECT_VIEWS) {
        sl_census census = sl_census_take(importer->recording);
        for (sl_export_view view = 0; view < SL_EXPORT_VIEWS; view++) {
            if (views & SL_OBJECT_VIEWS & SL_VIEW_BIT(view))
                add_objects(rows, importer, &census, view);
        }
        sl_census_free(&census);
    }
    if (views & SL_VIEW_BIT(SL_EXPORT_GC))
        add_collections(rows, importer);
    if (views & SL_VIEW_BIT(SL_EXPORT_TIME))
        add_samples(rows, importer);
}

static int compare_sums(const void *left, const void *right)
{
    sl_stack_sum_key one = ((const sl_stack_sum *)left)->key;
    sl_stack_sum_key other = ((const sl_stack_sum *)right)->key;
    if (one.thread != other.thread)
        return one.thread < other.thread ? -1 : 1;
    return (one.stack > other.stack) - (one.stack < other.stack);
}

sl_vector sl_tally_sum(const sl_table *rows, sl_column column, bool splits_by_thread, double *lost)
{
    sl_table all = SL_TABLE_OF(sl_stack_sum, sl_stack_sum_key);
    for (uint32_t id = 1; id <= rows->count; id++) {
        const sl_tally_row *row = sl_table_entry(rows, id);
        sl_stack_sum_key key = {splits_by_thread ? row->key.thread : 0, row->key.stack};
        sl_stack_sum *sum = sl_table_entry(&all, sl_need_id(sl_table_intern(&all, &key)));
        sum->value += sl_tally_value(row, column);
    }
    sl_vector sums = SL_VECTOR_OF(sl_stack_sum);
    for (uint32_t id = 1; id <= all.count; id++) {
        const sl_stack_sum *sum = sl_table_entry(&all, id);
        if (sum->value > 0)
            sl_need(sl_vector_push(&sums, sum));
        else if (lost)
            *lost -= sum->value;
    }
    sl_table_free(&all);
    sl_vector_sort(&sums, compare_sums);
    return sums;
}
