/* What a site's blocks add for good, when a lazy sweep frees its garbage late. */
#include "analysis/block_history.h"
#include "slotlight/native.h"
#include "toy_runtime.h"

enum {
    SECOND_NS = 1000000000,
    SECONDS = 12,
    BLOCKS = 10 * SECONDS,
    BLOCK_BYTES = 1000000,
};

/* A collection begins every second and a block is made ten times as often. Each sweep takes longer
 * than the last, so ever more garbage is in memory. Every `kept_every`th block is never freed. */
static double lasting_bytes(size_t kept_every)
{
    sl_recording recording = {.cycles = SL_VECTOR_OF(sl_cycle)};
    for (uint64_t second = 1; second <= SECONDS; second++)
        sl_append(&recording.cycles, &(sl_cycle){{second * SECOND_NS}, .is_full = true});
    static double work_by_step[SL_WORK_STEPS + 1];
    sl_work_clock clock = {.work_ns = (double)SECONDS * SECOND_NS,
                           .step_ns = (double)SECONDS * SECOND_NS / SL_WORK_STEPS,
                           .work_by_step = work_by_step};
    for (size_t step = 0; step <= SL_WORK_STEPS; step++)
        work_by_step[step] = (double)step * clock.step_ns;

    static sl_malloc_block blocks[BLOCKS];
    sl_vector site = SL_VECTOR_OF(const sl_malloc_block *);
    for (size_t i = 0; i < BLOCKS; i++) {
        uint64_t cycle = i / 10 + 1;
        uint64_t swept_ns = cycle * SECOND_NS + cycle * SECOND_NS / (SECONDS + 1);
        bool is_freed = cycle < SECONDS && (i + 1) % kept_every != 0;
        blocks[i] = (sl_malloc_block){
            .life = {(2 * i + 1) * SECOND_NS / 20, is_freed ? swept_ns : SL_NEVER_NS},
            .size = BLOCK_BYTES,
            .bytes = BLOCK_BYTES,
            .flags = is_freed ? SL_BLOCK_COLLECTED : 0};
        sl_append(&site, &(const sl_malloc_block *){&blocks[i]});
    }
    sl_block_times times = sl_block_times_of(&recording, &clock);
    sl_block_history history = sl_block_history_of(&times, &site);
    sl_vector_free(&site);
    sl_vector_free(&recording.cycles);
    return sl_slices_sum(&history.rises, 0, history.end);
}

static void garbage_that_is_swept_late_adds_nothing(void **state)
{
    (void)state;
    assert_int_equal(lasting_bytes(BLOCKS + 1), 0);
}

/* What came after the last sweep that ended is left out. */
static void kept_blocks_among_that_garbage_add_their_bytes(void **state)
{
    (void)state;
    assert_int_equal(lasting_bytes(10), (SECONDS - 1) * BLOCK_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(garbage_that_is_swept_late_adds_nothing),
        cmocka_unit_test(kept_blocks_among_that_garbage_add_their_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
