/* Stands in for cmocka where Debian has no build of it: against musl, and in a cross build. It has
 * only what the tests use, and the first failure ends the program. */
#ifndef SL_TEST_CROSS_CMOCKA_H
#define SL_TEST_CROSS_CMOCKA_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    int (*set_up)(void **state);
    int (*tear_down)(void **state);
};

static inline void cross_check(bool holds, const char *claim, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
    exit(1);
}

static inline bool cross_is_within(uintmax_t value, uintmax_t least, uintmax_t most)
{
    return value >= least && value <= most;
}

#define assert_true(claim) cross_check(claim, #claim, __FILE__, __LINE__)
#define assert_false(claim) assert_true(!(claim))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_int_equal(left, right) assert_true((uintmax_t)(left) == (uintmax_t)(right))
#define assert_int_not_equal(left, right) assert_true((uintmax_t)(left) != (uintmax_t)(right))
#define assert_string_equal(left, right) assert_true(strcmp(left, right) == 0)
#define assert_in_range(value, least, most)                                                        \
    assert_true(cross_is_within((uintmax_t)(value), (uintmax_t)(least), (uintmax_t)(most)))

static inline int cross_run(const struct CMUnitTest *tests, size_t count)
{
    for (const struct CMUnitTest *test = tests; test < tests + count; test++) {
        void *state = NULL;
        fprintf(stderr, "%s\n", test->name);
        assert_true(!test->set_up || test->set_up(&state) == 0);
        test->run(&state);
        assert_true(!test->tear_down || test->tear_down(&state) == 0);
    }
    return 0;
}

#define cmocka_unit_test_setup_teardown(test, set_up, tear_down)                                   \
    ((struct CMUnitTest){#test, test, set_up, tear_down})
#define cmocka_unit_test(test) cmocka_unit_test_setup_teardown(test, NULL, NULL)
#define cmocka_run_group_tests(tests, set_up, tear_down)                                           \
    cross_run(tests, sizeof(tests) / sizeof *(tests))

#endif
