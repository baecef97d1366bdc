#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/block.h"
#include "base/string_set.h"
#include "toy_runtime.h"

enum {
    KEYS = 3000,
};

static void table_agrees_with_an_array_through_random_changes(void **state)
{
    (void)state;
    sl_table table = SL_TABLE_OF(uint64_t, uint64_t);
    static uint32_t ids[KEYS];
    unsigned seed = 1;
    for (int step = 0; step < 300000; step++) {
        uint64_t key = (uint64_t)rand_r(&seed) % KEYS;
        assert_int_equal(sl_table_find(&table, &key), ids[key]);
        if (ids[key])
            sl_table_remove(&table, ids[key]);
        ids[key] = ids[key] ? 0 : sl_table_add(&table, &key);
        if (step % 10000 == 0)
            sl_table_reindex(&table);
    }
    assert_in_range(sl_table_last_id(&table), 1, KEYS);
    sl_table_free(&table);
}

static void string_set_gives_equal_strings_one_id(void **state)
{
    (void)state;
    sl_string_set set = sl_string_set_new();
    for (uint32_t i = 0; i < 2 * KEYS; i++) {
        char text[16];
        snprintf(text, sizeof text, "%.0u", i % KEYS);
        uint32_t id = sl_string_set_intern(&set, text, strlen(text));
        assert_int_equal(id, i % KEYS + 1);
        assert_string_equal(sl_string_set_at(&set, id), text);
    }
    sl_string_set_free(&set);
}

static int compare_keys(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void vector_keeps_and_sorts_its_items_as_malloc_is_given_up_and_taken_back(void **state)
{
    (void)state;
    sl_vector keys = SL_VECTOR_OF(int);
    for (int i = 0; i < KEYS; i++) {
        sl_block_avoid_malloc(i > 100 && i < 1000);
        assert_non_null(sl_vector_push(&keys, &(int){i * 7 % KEYS}));
    }
    sl_block_avoid_malloc(true);
    sl_vector_sort(&keys, compare_keys);
    sl_block_avoid_malloc(false);
    for (int i = 0; i < KEYS; i++)
        assert_int_equal(*(int *)sl_vector_at(&keys, (size_t)i), i);
    sl_vector_free(&keys);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_agrees_with_an_array_through_random_changes),
        cmocka_unit_test(vector_keeps_and_sorts_its_items_as_malloc_is_given_up_and_taken_back),
        cmocka_unit_test(string_set_gives_equal_strings_one_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
