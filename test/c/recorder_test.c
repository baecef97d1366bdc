/* Counting, liveness and the recorder's bounds. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "recorder/state.h"
#include "toy_runtime.h"

static void counts_are_in_the_file_before_any_collection(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "work", 10000, TOY_MORTAL);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, "work"), 10000);
    sl_recorder_collect(runtime.recorder, 0, toy_judge);
    toy_allocate(&runtime, "work", 5, TOY_MORTAL);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, "work"), 10005);
    sl_recorder_close(runtime.recorder);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, "work"), 10005);
}

static uint64_t measured_size;

static uint64_t measure(uintptr_t object)
{
    (void)object;
    return measured_size;
}

static sl_fate die_at_900_bytes(uintptr_t object, uint64_t *bytes)
{
    (void)object;
    *bytes = 900;
    return SL_FATE_DEAD;
}

static uint64_t measure_buffer(uintptr_t holder)
{
    (void)holder;
    return 1000;
}

static void a_moved_buffer_stays_with_its_first_owner_until_its_holder_dies(void **state)
{
    (void)state;
    enum {
        OWNER = 8 | TOY_MORTAL,
        HOLDER = 16 | TOY_YOUNG,
        UNTRACKED = 24,
        OTHER = 32 | TOY_YOUNG
    };
    toy runtime = toy_open(toy_options());
    sl_recorder_follow_buffers(runtime.recorder, measure_buffer, NULL);
    toy_allocate(&runtime, "make", 1, OWNER);
    toy_allocate(&runtime, "share", 1, HOLDER);
    sl_lane_mark_holder(runtime.lane, HOLDER);
    toy_allocate(&runtime, "share", 1, OTHER);
    sl_lane_mark_holder(runtime.lane, OTHER);
    const sl_buffer_move moves[] = {{OWNER, HOLDER, TOY_OBJECT_SIZE},
                                    {UNTRACKED, OTHER, TOY_OBJECT_SIZE}};
    assert_int_equal(sl_lane_move_buffers(runtime.lane, moves, 2), SL_OK);
    sl_recorder_collect(runtime.recorder, 0, toy_judge);
    measured_size = 1040;
    sl_recorder_measure_survivors(runtime.recorder, measure, 0);
    assert_amount(toy_measure(SL_MEASURE_LIVE, "make"), 0, 1000);
    assert_objects(toy_measure(SL_MEASURE_LIVE, "share"), 2);

    sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, die_at_900_bytes);
    assert_amount(toy_measure(SL_MEASURE_LIVE, NULL), 0, 0);
    assert_amount(toy_measure(SL_MEASURE_ALLOCATED, "make"), 1, 1040);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, "share"), 2);
    sl_recorder_close(runtime.recorder);
}

static void an_object_counts_at_its_latest_size(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "work", 2, TOY_YOUNG);
    measured_size = 100;
    sl_recorder_measure_newborns(runtime.recorder, measure);
    assert_amount(toy_measure(SL_MEASURE_ALLOCATED, "work"), 2, 200);

    sl_recorder_collect(runtime.recorder, 0, toy_judge);
    measured_size = UINT64_C(5) << 32;
    sl_recorder_measure_survivors(runtime.recorder, measure, 0);
    assert_amount(toy_measure(SL_MEASURE_LIVE, "work"), 2, 2 * measured_size);

    sl_recorder_collect(runtime.recorder, 0, die_at_900_bytes);
    sl_recorder_close(runtime.recorder);
    assert_amount(toy_measure(SL_MEASURE_ALLOCATED, "work"), 2, 1800);
    assert_amount(toy_measure(SL_MEASURE_LIVE, "work"), 0, 0);
    assert_amount(toy_measure(SL_MEASURE_PEAK, "work"), 2, 2 * measured_size);
}

static void old_objects_are_judged_only_by_full_collections(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "old", 9000, TOY_OLD);
    toy_allocate(&runtime, "young", 9000, TOY_YOUNG);
    measured_size = 0;
    for (int i = 0; i < 2; i++) {
        sl_recorder_collect(runtime.recorder, 0, toy_judge);
        sl_recorder_measure_survivors(runtime.recorder, measure, 0);
    }
    sl_recorder_collect(runtime.recorder, 0, toy_kill_all);
    assert_objects(toy_measure(SL_MEASURE_LIVE, NULL), 9000);
    assert_objects(toy_measure(SL_MEASURE_LIVE, "old"), 9000);
    sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, toy_kill_all);
    assert_objects(toy_measure(SL_MEASURE_LIVE, NULL), 0);
    sl_recorder_close(runtime.recorder);
}

static uintptr_t swap_fate(uintptr_t object)
{
    return object ^ TOY_YOUNG;
}

static void moved_objects_are_followed(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "survivor", 5000, TOY_YOUNG);
    sl_recorder_collect(runtime.recorder, 0, toy_judge);
    toy_allocate(&runtime, "newborn", 5000, TOY_MORTAL);
    sl_recorder_visit(runtime.recorder, true, swap_fate);
    sl_recorder_collect(runtime.recorder, 0, toy_judge);
    sl_recorder_close(runtime.recorder);
    assert_objects(toy_measure(SL_MEASURE_LIVE, "survivor"), 0);
    assert_objects(toy_measure(SL_MEASURE_LIVE, "newborn"), 5000);
}

enum {
    THREADS = 4,
    ROUNDS = 400,
    PER_ROUND = 500,
};

static atomic_int running_threads;

static void *allocate_in_parallel(void *parent)
{
    toy runtime = toy_spawn(parent, "worker");
    for (int round = 0; round < ROUNDS; round++) {
        char method[16];
        snprintf(method, sizeof method, "work%d", round);
        toy_allocate(&runtime, method, PER_ROUND, TOY_MORTAL);
        toy_allocate(&runtime, "keep", 1, TOY_OLD);
    }
    running_threads--;
    return NULL;
}

static void parallel_lanes_lose_nothing_while_another_thread_collects(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    pthread_t threads[THREADS];
    running_threads = THREADS;
    measured_size = TOY_OBJECT_SIZE;
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, allocate_in_parallel, &runtime), 0);
    while (running_threads > 0) {
        sl_recorder_measure_newborns(runtime.recorder, measure);
        sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, toy_judge);
        sched_yield();
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, toy_judge);
    sl_recorder_close(runtime.recorder);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, NULL), THREADS * ROUNDS * (PER_ROUND + 1));
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, "work7"), THREADS * PER_ROUND);
    assert_objects(toy_measure(SL_MEASURE_LIVE, NULL), THREADS * ROUNDS);
}

static void counters_of_dead_threads_are_used_again_and_keep_their_counts_apart(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    for (int i = 0; i < 30000; i++) {
        runtime.thread = sl_name_create(runtime.recorder, toy_text(i % 2 ? "odd" : "even"));
        toy_allocate(&runtime, "work", 1 + i % 2, i < 10 ? TOY_YOUNG : TOY_MORTAL);
        sl_name_retire(runtime.recorder, runtime.thread);
        if (i % 700 == 0)
            sl_recorder_collect(runtime.recorder, 0, toy_judge);
    }
    assert_in_range(runtime.recorder->sink.counter_count, 1, 4096);
    sl_recording recording = toy_read();
    assert_objects(toy_ask(&recording, SL_MEASURE_ALLOCATED, SL_KEY_THREAD, "even"), 15000);
    assert_objects(toy_ask(&recording, SL_MEASURE_ALLOCATED, SL_KEY_THREAD, "odd"), 30000);
    assert_objects(toy_ask(&recording, SL_MEASURE_LIVE, SL_KEY_THREAD, "odd"), 10);
    sl_recording_free(&recording);
    sl_recorder_close(runtime.recorder);
}

static void past_the_caps_nothing_grows_and_nothing_is_lost(void **state)
{
    (void)state;
    sl_recorder_options options = toy_options();
    options.max_stacks = 100;
    toy runtime = toy_open(options);
    for (int i = 0; i < 40000; i++) {
        char name[16];
        snprintf(name, sizeof name, "m%d", i);
        runtime.class_name = sl_name_create(runtime.recorder, toy_text(name));
        toy_allocate(&runtime, name, 1, TOY_MORTAL);
    }
    sl_recorder_close(runtime.recorder);
    sl_recording recording = toy_read();
    assert_in_range(recording.stacks.count, 100, 102);
    assert_in_range(recording.strings.count, 100, 105);
    assert_in_range(recording.origins.count, 100, 20000);
    assert_objects(toy_ask(&recording, SL_MEASURE_ALLOCATED, SL_KEY_SITE, NULL), 40000);
    assert_objects(toy_ask(&recording, SL_MEASURE_ALLOCATED, SL_KEY_SITE, "(overflow)"),
                   40000 - 99);
    assert_int_equal(recording.warnings.count, 1);
    sl_recording_free(&recording);
}

static void gaps_are_geometric(void **state)
{
    (void)state;
    enum {
        DRAWS = 1000000,
        INTERVAL = 20
    };
    sl_recorder_options options = toy_options();
    options.interval = INTERVAL;
    toy runtime = toy_open(options);
    double sum = 0;
    double ones = 0;
    for (int i = 0; i < DRAWS; i++) {
        uint64_t gap = sl_lane_draw_gap(runtime.lane);
        sum += (double)gap;
        ones += gap == 1;
    }
    sl_recorder_close(runtime.recorder);
    /* Six standard errors each. */
    assert_true(fabs(sum / DRAWS - INTERVAL) < 0.12);
    assert_true(fabs(ones / DRAWS - 1.0 / INTERVAL) < 0.0014);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(counts_are_in_the_file_before_any_collection),
        TOY_TEST(an_object_counts_at_its_latest_size),
        TOY_TEST(a_moved_buffer_stays_with_its_first_owner_until_its_holder_dies),
        TOY_TEST(old_objects_are_judged_only_by_full_collections),
        TOY_TEST(moved_objects_are_followed),
        TOY_TEST(parallel_lanes_lose_nothing_while_another_thread_collects),
        TOY_TEST(counters_of_dead_threads_are_used_again_and_keep_their_counts_apart),
        TOY_TEST(past_the_caps_nothing_grows_and_nothing_is_lost),
        TOY_TEST(gaps_are_geometric),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
