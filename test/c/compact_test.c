/* The small forms that the command keeps events and costs in give back exactly what went in. */
#include <math.h>
#include <stdlib.h>

#include "analysis/packed_costs.h"
#include "reader/event_cache.h"
#include "toy_runtime.h"

enum {
    ITEMS = 5000,
};

/* Mostly small and whole, as in a recording. */
static double any_number(unsigned *seed)
{
    static const double rare[] = {0.25, -1.5, 3e9, -3e9, 0x1p62, 0x1p70};
    int pick = rand_r(seed) % 200;
    return pick < (int)SL_COUNT_OF(rare) ? rare[pick] : pick % 3 ? pick - 50 : 0;
}

static void keep(void *events, const sl_event *event)
{
    sl_append(events, event);
}

static bool is_same_event(const sl_event *one, const sl_event *other)
{
    return one->kind == other->kind && one->collection == other->collection &&
           one->origin == other->origin && one->age == other->age &&
           one->objects == other->objects && one->bytes == other->bytes &&
           one->gained_bytes == other->gained_bytes &&
           one->allocated_bytes == other->allocated_bytes &&
           one->covered_bytes == other->covered_bytes && one->covered_gain == other->covered_gain &&
           one->time.from_ns == other->time.from_ns && one->time.to_ns == other->time.to_ns;
}

static sl_event any_event(unsigned *seed, size_t number)
{
    return (sl_event){.kind = (sl_event_kind)(number / 97 % 3),
                      .collection = number / 500,
                      .origin = (size_t)rand_r(seed),
                      .age = (uint32_t)(number / 61 % 2),
                      .objects = round(any_number(seed)),
                      .bytes = round(any_number(seed)),
                      .gained_bytes = round(any_number(seed)),
                      .allocated_bytes = round(any_number(seed)),
                      .covered_bytes = number % 41 ? 0 : 8,
                      .covered_gain = number % 43 ? 0 : -8,
                      .time = {number / 150, number / 70}};
}

static void cached_events_replay_in_both_forms(void **state)
{
    (void)state;
    static sl_event forms[2][ITEMS];
    sl_event_cache cache = sl_event_cache_new();
    unsigned seed = 1;
    for (size_t i = 0; i < ITEMS; i++) {
        forms[0][i] = any_event(&seed, i);
        forms[1][i] = sl_event_uncovered(forms[0][i]);
        forms[1][i].allocated_bytes -= i % 47 == 0;
        sl_event_cache_add(&cache, &forms[0][i], &forms[1][i]);
    }
    assert_in_range(sl_event_cache_bytes(&cache), 1, sizeof forms / 3);
    for (int form = 0; form < 2; form++) {
        sl_vector replayed = SL_VECTOR_OF(sl_event);
        sl_event_cache_replay(&cache, form, keep, &replayed);
        assert_int_equal(replayed.count, ITEMS);
        for (size_t i = 0; i < ITEMS; i++)
            assert_true(is_same_event(sl_vector_at(&replayed, i), &forms[form][i]));
        sl_vector_free(&replayed);
    }
    sl_event_cache_free(&cache);
}

static sl_cost_table any_table(void)
{
    sl_cost_table table = sl_cost_table_new(SL_MILLISECOND_NS);
    unsigned seed = 2;
    for (uint32_t i = 0; i < ITEMS; i++) {
        sl_cell cell = {1, (uint32_t)rand_r(&seed) % 300, .label = i % 2 ? UINT32_MAX : 0,
                        .part = i % 3};
        uint32_t period = (uint32_t)rand_r(&seed) % 40;
        sl_cost_table_add(&table, &sl_measures[i % SL_MEASURES],
                          (sl_cost_key){sl_intern(&table.cells, &cell), period, i % 5, period / 2},
                          (sl_cost_sum){{any_number(&seed), any_number(&seed)},
                                        {any_number(&seed), any_number(&seed)},
                                        any_number(&seed)});
    }
    return table;
}

static void assert_same_entries(const sl_vector *one, const sl_vector *other)
{
    assert_int_equal(one->count, other->count);
    assert_int_equal(memcmp(one->items, other->items, one->count * one->item_size), 0);
}

static void packed_costs_unpack_as_the_table_merges(void **state)
{
    (void)state;
    sl_cost_table table = any_table();
    sl_packed_costs packed = sl_costs_pack(&table, NULL, NULL);
    for (uint64_t milliseconds = 1; milliseconds <= 5; milliseconds += 4) {
        sl_cost_table merged = sl_cost_table_new(milliseconds * SL_MILLISECOND_NS);
        sl_cost_table unpacked = sl_cost_table_new(merged.period_ns);
        sl_cost_table_merge(&merged, &table, NULL, NULL);
        sl_costs_unpack(&unpacked, &packed, NULL, NULL);
        assert_same_entries(&unpacked.cells.entries, &merged.cells.entries);
        SL_FOR_EACH_MEASURE (measure)
            assert_same_entries(sl_cost_table_rows(&unpacked, measure),
                                sl_cost_table_rows(&merged, measure));
        sl_cost_table_free(&merged);
        sl_cost_table_free(&unpacked);
    }
    sl_packed_costs_free(&packed);
    sl_cost_table_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cached_events_replay_in_both_forms),
        cmocka_unit_test(packed_costs_unpack_as_the_table_merges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
