/* The ticker's rate limiter, on a clock of the test's own. */
#include "adapters/common/rate_limiter.h"
#include "toy_runtime.h"

static const uint64_t MICROSECOND = 1000;
static const uint64_t MILLISECOND = 1000000;
static const uint64_t SECOND = 1000000000;

typedef struct {
    sl_rate_limiter limiter;
    uint64_t now_ns;
} ticker;

static ticker start_at(uint32_t hz)
{
    return (ticker){sl_rate_limiter_start(hz, 10 * SECOND), 10 * SECOND};
}

/* `delay_ns` is how long the thread then waits for a core. */
static void tick(ticker *it, uint64_t cost_ns, uint64_t delay_ns)
{
    uint64_t deadline_ns = sl_rate_limiter_next(&it->limiter, it->now_ns, cost_ns);
    it->now_ns += cost_ns;
    it->now_ns = (deadline_ns > it->now_ns ? deadline_ns : it->now_ns) + delay_ns;
}

static uint64_t tick_for(ticker *it, uint64_t length_ns, uint64_t cost_ns, uint64_t delay_ns)
{
    uint64_t ticks = 0;
    for (uint64_t end_ns = it->now_ns + length_ns; it->now_ns < end_ns; ticks++)
        tick(it, cost_ns, delay_ns);
    return ticks;
}

static uint32_t slowest_hz(ticker it)
{
    sl_rate_limiter_finish(&it.limiter);
    return it.limiter.slowest_hz;
}

static void cheap_ticks_keep_the_rate(void **state)
{
    (void)state;
    ticker it = start_at(1000);
    uint64_t ticks = tick_for(&it, 10 * SECOND, 10 * MICROSECOND, 0);
    assert_in_range(ticks, 9900, 10010);
    assert_int_equal(slowest_hz(it), 1000);
}

static void a_dear_start_is_no_slowdown_however_soon_the_program_ends(void **state)
{
    (void)state;
    ticker it = start_at(1000);
    tick(&it, 15 * MILLISECOND, 0);
    for (int i = 0; i < 500; i++) {
        assert_int_equal(slowest_hz(it), 1000);
        tick(&it, 10 * MICROSECOND, 0);
    }
}

static void a_busy_machine_or_a_stopped_process_is_no_slowdown(void **state)
{
    (void)state;
    ticker it = start_at(1000);
    tick_for(&it, SECOND, 10 * MICROSECOND, 8 * MILLISECOND);
    for (int i = 0; i < 5; i++)
        tick(&it, 2 * MILLISECOND, SECOND);
    assert_int_equal(slowest_hz(it), 1000);
}

static void dear_ticks_get_a_fifth_of_a_core_and_that_rate_is_told_wherever_they_end(void **state)
{
    (void)state;
    ticker it = start_at(1000);
    uint64_t ticks = tick_for(&it, 10 * SECOND, 2 * MILLISECOND, 0);
    assert_in_range(ticks, 1000, 1015);
    for (int i = 0; i < 100; i++) {
        assert_in_range(slowest_hz(it), 100, 134);
        tick(&it, 2 * MILLISECOND, 0);
    }
}

static void a_short_run_tells_its_slowdown_too(void **state)
{
    (void)state;
    ticker it = start_at(500000);
    tick_for(&it, 100 * MILLISECOND, 10 * MICROSECOND, 0);
    assert_in_range(slowest_hz(it), 20000, 41000);
}

static void a_rate_out_of_reach_is_told_where_the_machine_is_too_busy_to_hold_back(void **state)
{
    (void)state;
    ticker it = start_at(500000);
    tick_for(&it, SECOND, 10 * MICROSECOND, 990 * MICROSECOND);
    assert_in_range(slowest_hz(it), 990, 1010);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cheap_ticks_keep_the_rate),
        cmocka_unit_test(a_dear_start_is_no_slowdown_however_soon_the_program_ends),
        cmocka_unit_test(a_busy_machine_or_a_stopped_process_is_no_slowdown),
        cmocka_unit_test(dear_ticks_get_a_fifth_of_a_core_and_that_rate_is_told_wherever_they_end),
        cmocka_unit_test(a_short_run_tells_its_slowdown_too),
        cmocka_unit_test(a_rate_out_of_reach_is_told_where_the_machine_is_too_busy_to_hold_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
