/* What the Mono unwinder takes over from its last stack, on machine stacks that the test lays out.
 */
#include "adapters/mono/last_stack.h"
#include "toy_runtime.h"

enum {
    WORDS = 32,
    NATIVE = 0x1000,
    OUTER = 0x2000,
    MIDDLE = 0x3000,
    INNER = 0x4000,
};

sl_mono_session sl_mono;

static uintptr_t words[WORDS];
static sl_last_stack last;

static uintptr_t at(size_t word)
{
    return (uintptr_t)&words[word];
}

/* OUTER's frame can grow, and is found by its bp. MIDDLE saves that bp at word 12, and INNER leaves
 * the register alone. */
static int lay_out(void **state)
{
    (void)state;
    memset(words, 0, sizeof words);
    words[7] = MIDDLE + 1;
    words[12] = at(22);
    words[15] = OUTER + 1;
    words[23] = NATIVE + 1;
    const sl_level levels[] = {
        {INNER, at(4), 0, {.size = 24, .is_known = true}, .frame = 3},
        {MIDDLE, at(8), 0, {56, 32, .is_known = true, .has_saved_bp = true}, .frame = 2},
        {OUTER, at(16), at(22), {8, 0, true, true, true}, .frame = 1},
        {NATIVE, at(24), .is_native = true},
    };
    return !(sl_last_stack_open(&last) && sl_last_stack_replace(&last, 0, levels, 4));
}

static int clear_away(void **state)
{
    (void)state;
    sl_vector_free(&last.levels);
    sl_memo_close(&last.steps);
    return 0;
}

/* Returns the number of levels that are taken over, or 0. */
static size_t join(uintptr_t ip, size_t sp_word, uintptr_t bp)
{
    sl_stack_view view = {ip, at(sp_word), bp, 0, at(0), at(0) + sizeof words, (uint8_t *)words};
    size_t shared = last.depth;
    return sl_last_stack_is_joined(&last, &view, &shared) ? shared : 0;
}

static void the_same_stack_joins_at_each_frame_whatever_its_locals_hold(void **state)
{
    (void)state;
    words[5] = words[9] = words[17] = words[22] = 77;
    assert_int_equal(join(INNER, 4, 77), 4);
    assert_int_equal(join(MIDDLE, 8, 78), 3);
    assert_int_equal(join(OUTER, 16, at(22)), 2);
}

static void any_other_return_address_keeps_it_apart(void **state)
{
    (void)state;
    for (size_t word = 7; word <= 23; word += 8) {
        words[word]++;
        assert_int_equal(join(INNER, 4, 0), 0);
        words[word]--;
    }
    assert_int_equal(join(INNER, 2, 0), 0);
}

static void a_return_address_left_behind_in_a_grown_frame_deceives_nobody(void **state)
{
    (void)state;
    words[12] = at(26);
    assert_int_equal(join(INNER, 4, 0), 0);
    assert_int_equal(join(OUTER, 16, at(26)), 0);
}

static void a_bp_that_is_still_in_its_register_is_checked_there(void **state)
{
    (void)state;
    const sl_level leaf = {INNER, at(12), at(22), {.size = 24, .is_known = true}, .frame = 3};
    assert_true(sl_last_stack_replace(&last, 2, &leaf, 1));
    assert_int_equal(join(INNER, 12, at(22)), 3);
    assert_int_equal(join(INNER, 12, at(26)), 0);
}

int main(void)
{
#define LAID_OUT(test) cmocka_unit_test_setup_teardown(test, lay_out, clear_away)
    const struct CMUnitTest tests[] = {
        LAID_OUT(the_same_stack_joins_at_each_frame_whatever_its_locals_hold),
        LAID_OUT(any_other_return_address_keeps_it_apart),
        LAID_OUT(a_return_address_left_behind_in_a_grown_frame_deceives_nobody),
        LAID_OUT(a_bp_that_is_still_in_its_register_is_checked_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
