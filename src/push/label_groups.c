#include "push/label_groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "export/label_pairs.h"
#include "util/alloc.h"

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
    char *name = sl_format("{");
    for (size_t i = 0; i < pairs.count; i += 2) {
        if (!*texts[i + 1])
            continue;
        char *longer = sl_format("%s%s=%zu:%s", name, texts[i], strlen(texts[i + 1]), texts[i + 1]);
        free(name);
        name = longer;
    }
    sl_free_texts(&pairs);
    return name;
}

static sl_label_group *group_of(grouping *all, uint32_t stack)
{
    uint32_t label = sl_stack_set_stack(&all->export->stacks, stack)->label;
    if (!all->ids[label]) {
        char *name = name_series(sl_stack_set_text(&all->export->stacks, label), all->taken_keys);
        all->ids[label] = sl_need_id(sl_string_set_intern(&all->series, name, strlen(name)));
        sl_label_group group = {SL_TABLE_OF(sl_tally_row, sl_tally_key), strlen(name) > 1, 0,
                                all->groups.count};
        if (all->ids[label] > all->groups.count)
            sl_need(sl_vector_push(&all->groups, &group));
        free(name);
    }
    return sl_vector_at(&all->groups, all->ids[label] - 1);
}

/* Pyroscope allows 5,000 series. So threads are merged, and the class is the top frame. It drops a
 * whole sample for one negative value. */
static void add_row(grouping *all, const sl_tally_row *row, unsigned views)
{
    sl_tally_key key = {.stack = row->key.stack};
    if (row->key.class_name)
        key.stack = sl_stack_set_extend(&all->export->stacks, key.stack, row->key.class_name);
    for (sl_export_view view = 0; view < SL_EXPORT_VIEWS; view++) {
        if (!(views & SL_VIEW_BIT(view)) || (row->counts[view] <= 0 && row->sizes[view] <= 0))
            continue;
        sl_label_group *group = group_of(all, key.stack);
        sl_tally_row *sum =
            sl_table_entry(&group->rows, sl_need_id(sl_table_intern(&group->rows, &key)));
        sum->counts[view] += fmax(row->counts[view], 0);
        sum->sizes[view] += fmax(row->sizes[view], 0);
        group->size += fmax(row->sizes[view], 0);
    }
}

static int compare_groups(const void *left, const void *right)
{
    const sl_label_group *one = left;
    const sl_label_group *other = right;
    if (one->has_labels != other->has_labels)
        return one->has_labels ? 1 : -1;
    if (one->size != other->size)
        return one->size > other->size ? -1 : 1;
    return (one->number > other->number) - (one->number < other->number);
}

sl_vector sl_label_groups(sl_export *export, unsigned views, const char *const *taken_keys)
{
    grouping all = {export, taken_keys, sl_string_set_new(),
                    sl_zeroed(sl_string_set_count(&export->stacks.texts) + 1, sizeof *all.ids),
                    SL_VECTOR_OF(sl_label_group)};
    for (uint32_t id = 1; id <= export->tally.count; id++)
        add_row(&all, sl_table_entry(&export->tally, id), views);
    sl_vector_sort(&all.groups, compare_groups);
    sl_string_set_free(&all.series);
    free(all.ids);
    return all.groups;
}

void sl_label_groups_free(sl_vector *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        sl_table_free(&((sl_label_group *)sl_vector_at(groups, i))->rows);
    sl_vector_free(groups);
}
