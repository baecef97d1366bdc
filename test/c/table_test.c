#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/block.h"
#include "base/memo.h"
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

static sl_memo_key memo_key_of(uint32_t number)
{
    return (sl_memo_key){1 + number % 1000, 5000 + number / 1000, number % 7};
}

/* A key is stored again whenever it is missed, as its users do, which can leave two copies. */
static void memo_never_answers_for_a_stale_word_and_keeps_most_others(void **state)
{
    (void)state;
    static sl_stale_words stale;
    static uint32_t ids[KEYS];
    sl_memo memo;
    assert_true(sl_memo_open(&memo));
    unsigned seed = 1;
    unsigned misses = 0;
    for (uint32_t round = 1; round <= 200; round++) {
        uint64_t word = round % 50 ? 1 + (uint64_t)rand_r(&seed) % 1000 : 5001;
        for (uint32_t i = 0; i < KEYS; i++) {
            sl_memo_key key = memo_key_of(i);
            uint32_t found = sl_memo_get(&memo, key);
            assert_true(!found || found == ids[i]);
            misses += ids[i] && !found;
            ids[i] = ids[i] ? ids[i] : round;
            if (!found)
                sl_memo_put(&memo, key, ids[i]);
            ids[i] = key.first == word || key.second == word ? 0 : ids[i];
        }
        sl_stale_words_add(&stale, word);
        sl_memo_sweep(&memo, &stale);
    }
    assert_in_range(misses, 0, 200 * KEYS / 50);
    sl_memo_close(&memo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_agrees_with_an_array_through_random_changes),
        cmocka_unit_test(vector_keeps_and_sorts_its_items_as_malloc_is_given_up_and_taken_back),
        cmocka_unit_test(string_set_gives_equal_strings_one_id),
        cmocka_unit_test(memo_never_answers_for_a_stale_word_and_keeps_most_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
