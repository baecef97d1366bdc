#include "reader/accruals.h"

#include <math.h>

#include "util/containers.h"

enum {
    OBJECTS,
    BYTES,
    QUANTITIES,
};

typedef struct {
    sl_range time;
    double amounts[QUANTITIES];
} accrual;

typedef struct {
    size_t origin;
    sl_vector epochs;        /* accrual */
    size_t next[QUANTITIES]; /* the first epoch that has some left */
    bool is_being_divided;
} origin_accruals;

sl_table sl_accruals_new(void)
{
    return SL_TABLE_OF(origin_accruals, size_t);
}

void sl_accruals_clear(sl_table *accruals)
{
    for (uint32_t id = 1; id <= accruals->count; id++)
        sl_vector_free(&((origin_accruals *)sl_table_entry(accruals, id))->epochs);
    sl_table_free(accruals);
}

void sl_accruals_add(sl_table *accruals, const sl_event *accrued)
{
    origin_accruals *own = sl_entry(accruals, &accrued->origin);
    if (own->epochs.count == 0 || own->is_being_divided) {
        sl_vector_free(&own->epochs);
        *own = (origin_accruals){accrued->origin, .epochs = SL_VECTOR_OF(accrual)};
    }
    sl_append(&own->epochs, &(accrual){accrued->time, {accrued->objects, accrued->bytes}});
}

static int compare_times(const void *left_accrual, const void *right_accrual)
{
    sl_range left = ((const accrual *)left_accrual)->time;
    sl_range right = ((const accrual *)right_accrual)->time;
    if (left.from_ns != right.from_ns)
        return left.from_ns < right.from_ns ? -1 : 1;
    return (left.to_ns > right.to_ns) - (left.to_ns < right.to_ns);
}

/* Sums the rows of each epoch. What is then negative is taken from the epochs before. */
static void net_epochs(sl_vector *epochs)
{
    sl_vector_sort(epochs, compare_times);
    accrual *all = epochs->items;
    for (size_t i = epochs->count; i-- > 0;) {
        bool is_repeat = i > 0 && compare_times(&all[i - 1], &all[i]) == 0;
        for (int quantity = 0; quantity < QUANTITIES; quantity++) {
            double moved = is_repeat ? all[i].amounts[quantity] : fmin(all[i].amounts[quantity], 0);
            all[i].amounts[quantity] -= moved;
            if (i > 0)
                all[i - 1].amounts[quantity] += moved;
        }
    }
}

/* Returns the earliest epoch that can give some of what is wanted, or one past the last. */
static size_t next_epoch(const origin_accruals *own, const double wanted[QUANTITIES])
{
    size_t first = own->epochs.count;
    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
        if (wanted[quantity] > 0 && own->next[quantity] < first)
            first = own->next[quantity];
    }
    return first;
}

static double take(origin_accruals *own, size_t epoch, int quantity, double wanted[QUANTITIES])
{
    if (own->next[quantity] != epoch)
        return 0;
    double *left = &((accrual *)sl_vector_at(&own->epochs, epoch))->amounts[quantity];
    double taken = fmin(*left, wanted[quantity]);
    *left -= taken;
    wanted[quantity] -= taken;
    own->next[quantity] += *left <= 0;
    return taken;
}

void sl_accruals_divide(sl_table *accruals, sl_event births, sl_event_visitor *visit, void *context)
{
    uint32_t id = accruals->count ? sl_table_find(accruals, &births.origin) : 0;
    if (!id) {
        visit(context, &births);
        return;
    }
    origin_accruals *own = sl_table_entry(accruals, id);
    if (!own->is_being_divided)
        net_epochs(&own->epochs);
    own->is_being_divided = true;
    double wanted[QUANTITIES] = {births.objects, births.bytes};
    for (size_t epoch = 0; (epoch = next_epoch(own, wanted)) < own->epochs.count;) {
        sl_event part = births;
        part.time = ((accrual *)sl_vector_at(&own->epochs, epoch))->time;
        part.objects = take(own, epoch, OBJECTS, wanted);
        part.bytes = take(own, epoch, BYTES, wanted);
        part.covered_bytes = fmin(births.covered_bytes, part.bytes);
        births.covered_bytes -= part.covered_bytes;
        if (part.objects > 0 || part.bytes > 0)
            visit(context, &part);
    }
    births.objects = wanted[OBJECTS];
    births.bytes = wanted[BYTES];
    if (births.objects > 0 || births.bytes > 0)
        visit(context, &births);
}
