#include "push/label_groups.h"

#include <math.h>

#include "export/label_pairs.h"

typedef struct {
    sl_export *export;
    const char *const *taken_keys;
    sl_string_set series; /* a group's number is its id here, less one */
    uint32_t *ids;        /* in `series`, by a label's text, or 0 */
    sl_vector groups;
} grouping;

static int compare_keys(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Labels that differ only in their order, or by keys with no value, are one series. */
static char *name_series(const char *label, const char *const *taken_keys)
{
    sl_vector pairs = *label ? sl_label_pairs(label, taken_keys) : SL_VECTOR_OF(char *);
    char **texts = pairs.items;
    if (pairs.count > 0)
        qsort(texts, pairs.count / 2, 2 * sizeof *texts, compare_keys);
    sl_draft name;
    sl_draft_open(&name);
    fputc('{', name.out);
    for (size_t i = 0; i < pairs.count; i += 2) {
        if (*texts[i + 1])
            fprintf(name.out, "%s=%zu:%s", texts[i], strlen(texts[i + 1]), texts[i + 1]);
    }
    sl_free_texts(&pairs);
    return sl_draft_close(&name);
}

static sl_label_group *group_of(grouping *all, uint32_t label)
{
    if (!all->ids[label]) {
        char *name = name_series(sl_export_text(all->export, label), all->taken_keys);
        all->ids[label] = sl_intern_text(&all->series, name);
        sl_label_group group = {sl_cost_table_new(SL_ONE_PERIOD), strlen(name) > 1, 0,
                                all->groups.count};
        if (all->ids[label] > all->groups.count)
            sl_append(&all->groups, &group);
        free(name);
    }
    return sl_vector_at(&all->groups, all->ids[label] - 1);
}

/* Pyroscope allows 5,000 series. So threads are merged, and the class is the top frame. It drops a
 * whole sample for one negative value. */
static void add_row(grouping *all, const sl_measure *measure, const sl_cell *whole,
                    const sl_cost_row *row)
{
    sl_stack_table *stacks = &all->export->stacks.table;
    sl_amount amount = {fmax(row->sum.amount.size, 0), fmax(row->sum.amount.count, 0)};
    if (amount.size == 0 && amount.count == 0)
        return;
    sl_cell cell = {.stack = whole->stack, .label = whole->label};
    if (whole->class_name)
        cell.stack = sl_stack_table_push(stacks, cell.stack,
                                         sl_stack_table_marker(stacks, whole->class_name));
    sl_label_group *group = group_of(all, cell.label);
    sl_cost_table_add(&group->costs, measure,
                      (sl_cost_key){.cell = sl_intern(&group->costs.cells, &cell)},
                      (sl_cost_sum){.amount = amount});
    group->size += amount.size;
}

static int compare_groups(const void *left, const void *right)
{
    const sl_label_group *one = left;
    const sl_label_group *other = right;
    if (one->has_labels != other->has_labels)
        return one->has_labels ? 1 : -1;
    int order = sl_descending(one->size, other->size);
    return order ? order : sl_ascending(one->number, other->number);
}

sl_vector sl_label_groups(sl_export *export, unsigned measures, const char *const *taken_keys)
{
    grouping all = {
        export, taken_keys, sl_string_set_new(),
        sl_zeroed(sl_string_set_count(&export->profile.symbols->texts) + 1, sizeof *all.ids),
        SL_VECTOR_OF(sl_label_group)};
    for (size_t i = 0; i < export->process_costs.count; i++) {
        sl_cost_table costs = sl_export_process_costs(export, i);
        SL_FOR_EACH_MEASURE (measure) {
            if (!(measures & sl_measure_bit(measure)))
                continue;
            SL_FOR_EACH (const sl_cost_row, row, sl_cost_table_rows(&costs, measure))
                add_row(&all, measure, sl_cost_table_cell(&costs, row->key.cell), row);
        }
        sl_cost_table_free(&costs);
    }
    sl_vector_sort(&all.groups, compare_groups);
    sl_string_set_free(&all.series);
    free(all.ids);
    return all.groups;
}

void sl_label_groups_free(sl_vector *groups)
{
    SL_FOR_EACH (sl_label_group, group, groups)
        sl_cost_table_free(&group->costs);
    sl_vector_free(groups);
}
