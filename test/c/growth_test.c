/* What counts as growth, on heaps whose history is known. */
#include "toy_runtime.h"

enum {
    CYCLES = 40,
    LAST_WATCHED = 26,
    /* An object's bits above its fate hold the collection that frees it. */
    DEATH_SHIFT = 2,
};

static uintptr_t now;

static sl_fate judge_by_date(uintptr_t object, uint64_t *bytes)
{
    (void)bytes;
    return object >> DEATH_SHIFT == now ? SL_FATE_DEAD : SL_FATE_YOUNG;
}

static void only_steady_growth_counts(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    for (now = 1; now <= CYCLES; now++) {
        toy_allocate(&runtime, "leak", 2, 0);
        toy_allocate(&runtime, "late leak", now > CYCLES - 4, 0);
        toy_allocate(&runtime, "boot", now < 10 ? 100 : 0, 0);
        toy_allocate(&runtime, "late table", now == CYCLES - 1 ? 100 : 0, 0);
        toy_allocate(&runtime, "full cache", 100, (now + 5) << DEATH_SHIFT);
        toy_allocate(&runtime, "buffer", now % 2 == 0, (now + 1) << DEATH_SHIFT);
        toy_allocate(&runtime, "old garbage", 100, ((now + 15) / 15 * 15) << DEATH_SHIFT);
        sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, judge_by_date);
    }
    sl_recorder_close(runtime.recorder);
    double leak = toy_measure(SL_MEASURE_GROWTH, "leak").count;
    assert_in_range((long)leak, 2 * 3, 2 * CYCLES / 2);
    double late_leak = toy_measure(SL_MEASURE_GROWTH, "late leak").count;
    assert_in_range((long)late_leak, 3, 4);
    assert_objects(toy_measure(SL_MEASURE_GROWTH, NULL), leak + late_leak);
}

static void a_leak_counts_though_no_late_cycle_was_watched(void **state)
{
    (void)state;
    sl_recorder_options options = toy_options();
    options.interval = 2;
    toy runtime = toy_open(options);
    for (now = 1; now <= CYCLES; now++) {
        bool is_watched = now <= LAST_WATCHED;
        toy_allocate(&runtime, "leak", is_watched, 0);
        sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, judge_by_date);
        sl_recorder_note_watch(runtime.recorder,
                               &(sl_watch_span){is_watched ? 1 : 32, is_watched, 1, is_watched});
    }
    sl_recorder_close(runtime.recorder);
    sl_recording recording = toy_read();
    /* An even pace, whatever else the machine was doing. */
    for (size_t i = 0; i < recording.collections.count; i++)
        ((sl_collection *)sl_vector_at(&recording.collections, i))->busy_ns = i + 1;
    assert_objects(toy_ask(&recording, SL_MEASURE_GROWTH, SL_KEY_METHOD, "leak"),
                   options.interval * (LAST_WATCHED - CYCLES / 2));
    sl_recording_free(&recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TOY_TEST(only_steady_growth_counts),
                                       TOY_TEST(a_leak_counts_though_no_late_cycle_was_watched)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
