/* What counts as a leak, on heaps whose history is known. */
#include "toy_runtime.h"

enum {
    CYCLES = 48,
    CYCLE_NS = 100000000,
    /* An object's bits above its fate hold the collection that frees it. */
    DEATH_SHIFT = 2,
};

static int now;

static sl_fate judge_by_date(uintptr_t object, uint64_t *bytes)
{
    (void)bytes;
    return object >> DEATH_SHIFT == (uintptr_t)now ? SL_FATE_DEAD : SL_FATE_YOUNG;
}

static void allocate_until(const toy *runtime, const char *method, int count, int death)
{
    toy_allocate(runtime, method, count, (uintptr_t)death << DEATH_SHIFT);
}

/* Reads the recording as if it had kept an even pace, whatever else the machine was doing. */
static sl_recording read_evenly(void)
{
    sl_recording recording = toy_read();
    recording.wall_ns = 0;
    SL_FOR_EACH (sl_collection, collection, &recording.collections)
        collection->wall_ns = recording.wall_ns += CYCLE_NS;
    return recording;
}

static sl_amount growth_of(const sl_recording *recording, const char *method)
{
    return toy_ask(recording, SL_MEASURE_GROWTH, SL_KEY_METHOD, method);
}

static void only_leaks_count(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    for (now = 1; now <= CYCLES; now++) {
        toy_allocate(&runtime, "leak", 2, 0);
        toy_allocate(&runtime, "late leak", now > 32, 0);
        toy_allocate(&runtime, "bursts", now % 6 == 3 ? 10 : 0, 0);
        toy_allocate(&runtime, "busy site", 1, 0);
        allocate_until(&runtime, "busy site", now < CYCLES - 3 ? 50 : 0, now + 3);

        toy_allocate(&runtime, "boot", now < 10 ? 100 : 0, 0);
        toy_allocate(&runtime, "late table", now == CYCLES - 1 ? 100 : 0, 0);
        toy_allocate(&runtime, "three tables", now % 16 == 0 ? 100 : 0, 0);
        toy_allocate(&runtime, "memo", 4096 >> now / 4, 0);
        allocate_until(&runtime, "full cache", 100, now + 5);
        allocate_until(&runtime, "big cache", 100, now + 28);
        allocate_until(&runtime, "buffer", now % 2 == 0, now + 1);
        allocate_until(&runtime, "cleared cache", 100, (now + 17) / 17 * 17);
        sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, judge_by_date);
    }
    sl_recorder_close(runtime.recorder);
    sl_recording recording = read_evenly();
    assert_objects(growth_of(&recording, "leak"), CYCLES);
    assert_objects(growth_of(&recording, "late leak"), 16);
    assert_objects(growth_of(&recording, "bursts"), 40);
    assert_objects(growth_of(&recording, "busy site"), CYCLES / 2);
    assert_objects(growth_of(&recording, NULL), CYCLES + 16 + 40 + CYCLES / 2);
    sl_recording_free(&recording);
}

static void a_leak_counts_though_no_late_cycle_was_watched(void **state)
{
    (void)state;
    const int last_watched = 32;
    sl_recorder_options options = toy_options();
    options.interval = 2;
    toy runtime = toy_open(options);
    for (now = 1; now <= CYCLES; now++) {
        bool is_watched = now <= last_watched;
        toy_allocate(&runtime, "leak", is_watched, 0);
        sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, judge_by_date);
        sl_recorder_note_watch(runtime.recorder,
                               &(sl_watch_span){is_watched ? 1 : 32, is_watched, 2, is_watched});
    }
    sl_recorder_close(runtime.recorder);
    sl_recording recording = read_evenly();
    assert_objects(growth_of(&recording, "leak"), 2 * (last_watched - CYCLES / 2));
    sl_recording_free(&recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TOY_TEST(only_leaks_count),
                                       TOY_TEST(a_leak_counts_though_no_late_cycle_was_watched)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
