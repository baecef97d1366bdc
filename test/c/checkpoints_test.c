/* When objects and bytes came about, on a clock that the tests move. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "recorder/state.h"
#include "toy_runtime.h"

enum {
    MS = 1000000,
    TICK_MS = 100,
    SIZED_OBJECTS = 64,
    ID_SHIFT = 2,
    STEADY_BYTES = 50000000,
};

static _Atomic uint64_t wall_ns = SL_SECOND_NS;
static _Atomic uint64_t cpu_ns;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_PROCESS_CPUTIME_ID)
        return (int)syscall(SYS_clock_gettime, clock, time);
    uint64_t ns = clock == CLOCK_MONOTONIC ? wall_ns : cpu_ns;
    *time = (struct timespec){(time_t)(ns / SL_SECOND_NS), (long)(ns % SL_SECOND_NS)};
    return 0;
}

/* The linker sends the recorder here. The real figure rises, as under an emulator that translates.
 */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
sl_memory_figures __wrap_sl_memory_status_read(sl_memory_status *status);
sl_memory_figures __wrap_sl_memory_status_read(SL_UNUSED sl_memory_status *status)
{
    return (sl_memory_figures){.resident_bytes = STEADY_BYTES, .high_water_bytes = STEADY_BYTES};
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void pass_ticks(const toy *runtime, int ticks, bool is_computing)
{
    for (int i = 0; i < ticks; i++) {
        wall_ns += (uint64_t)TICK_MS * MS;
        cpu_ns += is_computing ? (uint64_t)TICK_MS * MS : 0;
        assert_int_equal(sl_recorder_checkpoint(runtime->recorder), SL_OK);
    }
}

static uint64_t sizes[SIZED_OBJECTS];

static uintptr_t sized_object(uintptr_t id, uint64_t bytes)
{
    sizes[id] = bytes;
    return id << ID_SHIFT | TOY_OLD;
}

/* Sizing takes a microsecond, so that a budget ends. */
static uint64_t measure(uintptr_t object)
{
    wall_ns += 1000;
    return object >> ID_SHIFT ? sizes[object >> ID_SHIFT] : TOY_OBJECT_SIZE;
}

static void measure_all(const toy *runtime, uint64_t budget_ns)
{
    sl_recorder_remeasure_newborns(runtime->recorder, measure, budget_ns);
    sl_recorder_measure_newborns(runtime->recorder, measure);
    sl_recorder_measure_survivors(runtime->recorder, measure, budget_ns);
}

typedef struct {
    double objects;
    double bytes;
} counts;

#define assert_within(class_name, from_ms, to_ms, expected_objects, expected_bytes)                \
    do {                                                                                           \
        counts found = within(class_name, from_ms, to_ms);                                         \
        assert_int_equal((long)found.objects, expected_objects);                                   \
        assert_int_equal((long)found.bytes, expected_bytes);                                       \
    } while (0)

#define assert_objects_within(class_name, from_ms, to_ms, count)                                   \
    assert_within(class_name, from_ms, to_ms, count, (long)(count)*TOY_OBJECT_SIZE)

typedef struct {
    const sl_recording *recording;
    sl_range range;
    sl_name_id class_name;
    counts sum;
} query;

static void add_if_within(void *context, const sl_event *event)
{
    query *asked = context;
    if (event->kind == SL_EVENT_COLLECTION)
        return;
    const sl_origin *origin = sl_vector_at(&asked->recording->origins, event->origin);
    sl_range time = sl_event_time(asked->recording, event);
    assert_true(event->objects >= 0 && event->allocated_bytes >= 0);
    double objects = event->kind == SL_EVENT_ALLOCATED ? event->objects : 0;
    if (time.from_ns >= asked->range.from_ns && time.to_ns <= asked->range.to_ns &&
        origin->class_name == asked->class_name)
        asked->sum =
            (counts){asked->sum.objects + objects, asked->sum.bytes + event->allocated_bytes};
}

/* Returns what TOY_FILE times wholly within these milliseconds. */
static counts within(sl_name_id class_name, uint64_t from_ms, uint64_t to_ms)
{
    sl_recording recording = toy_read();
    query asked = {&recording, {from_ms * MS, to_ms * MS}, class_name, {0, 0}};
    sl_recording_replay(&recording, add_if_within, &asked);
    sl_recording_free(&recording);
    return asked.sum;
}

static void bursts_keep_their_times_before_and_after_a_collection(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    pass_ticks(&runtime, 10, false);
    toy_allocate(&runtime, "work", 9000, TOY_MORTAL);
    pass_ticks(&runtime, 10, false);
    toy_allocate(&runtime, "work", 7, TOY_YOUNG);
    pass_ticks(&runtime, 10, false);
    toy_allocate(&runtime, "work", 3, TOY_MORTAL);
    for (int step = 0; step < 2; step++) {
        assert_objects_within(runtime.class_name, 1000, 1100, 9000);
        assert_objects_within(runtime.class_name, 2000, 2100, 7);
        assert_objects_within(runtime.class_name, 3000, 3000, 3);
        assert_objects(toy_measure(SL_MEASURE_ALLOCATED, NULL), 9010);
        sl_recorder_collect(runtime.recorder, 0, toy_judge);
    }
    sl_recorder_close(runtime.recorder);
}

static void nothing_is_written_while_nothing_changes(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "work", 5, TOY_OLD);
    pass_ticks(&runtime, 1, false);
    uint64_t size = runtime.recorder->sink.size;
    for (int i = 0; i < 50; i++) {
        pass_ticks(&runtime, 1, i % 2);
        measure_all(&runtime, MS);
    }
    assert_int_equal(runtime.recorder->sink.size, size);
    sl_recording recording = toy_read();
    assert_int_equal(recording.wall_ns, TICK_MS * MS);
    sl_recording_free(&recording);
    sl_recorder_close(runtime.recorder);
}

static sl_fate die_at_full_size(uintptr_t object, uint64_t *bytes)
{
    *bytes = sizes[object >> ID_SHIFT];
    return SL_FATE_DEAD;
}

static void a_first_size_is_timed_to_the_birth_wherever_it_is_taken(void **state)
{
    (void)state;
    for (int way = 0; way < 4; way++) {
        toy runtime = toy_open(toy_options());
        toy_allocate(&runtime, "work", 1, sized_object(1, 5000));
        pass_ticks(&runtime, 10, true);
        toy_allocate(&runtime, "work", 1, sized_object(2, 70));
        pass_ticks(&runtime, 10, true);
        if (way & 1)
            sl_recorder_collect(runtime.recorder, 0, toy_judge);
        if (way & 2)
            sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, die_at_full_size);
        measure_all(&runtime, MS);
        assert_within(runtime.class_name, 0, 100, 1, 5000);
        assert_within(runtime.class_name, 1000, 1100, 1, 70);
        sl_recorder_close(runtime.recorder);
    }
}

static void growth_is_timed_up_to_a_sleep_and_through_a_long_call(void **state)
{
    (void)state;
    for (int way = 0; way < 4; way++) {
        toy runtime = toy_open(toy_options());
        toy_allocate(&runtime, "work", 1, sized_object(1, 100));
        if (way & 1)
            sl_recorder_collect(runtime.recorder, 0, toy_judge);
        pass_ticks(&runtime, 10, false);
        measure_all(&runtime, MS);
        sizes[1] += 900;
        pass_ticks(&runtime, 10, way & 2);
        pass_ticks(&runtime, 10, false);
        measure_all(&runtime, MS);
        assert_within(runtime.class_name, 1000, 1101, 0, way & 2 ? 0 : 900);
        assert_within(runtime.class_name, 1000, 2001, 0, 900);
        sl_recorder_close(runtime.recorder);
    }
}

static void a_large_object_does_not_wait_for_its_turn(void **state)
{
    (void)state;
    for (int collections = 0; collections < 4; collections++) {
        toy runtime = toy_open(toy_options());
        toy_allocate(&runtime, "ballast", 50000, TOY_OLD);
        toy_allocate(&runtime, "work", 1, sized_object(1, 100000));
        measure_all(&runtime, 0);
        for (int i = 0; i < collections; i++) {
            sl_recorder_collect(runtime.recorder, i == 2 ? SL_COLLECT_FULL : 0, toy_judge);
            measure_all(&runtime, 0);
        }
        uint64_t from_ms = 0;
        for (int tick = 0; tick < 4; tick++) {
            sizes[1] += tick == 3 ? 777 : 0;
            from_ms = (wall_ns - runtime.recorder->start_ns) / MS - 10;
            pass_ticks(&runtime, 1, true);
            measure_all(&runtime, 10000);
        }
        assert_within(runtime.class_name, from_ms, from_ms + 130, 0, 777);
        sl_recorder_close(runtime.recorder);
    }
}

static void bytes_that_are_lost_come_off_the_latest_that_were_gained(void **state)
{
    (void)state;
    static const uint64_t steps[] = {1000, 5000, 9000, 3000, 4000};
    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "work", 1, sized_object(1, 0));
    sl_recorder_collect(runtime.recorder, 0, toy_judge);
    for (size_t i = 0; i < SL_COUNT_OF(steps); i++) {
        sizes[1] = steps[i];
        pass_ticks(&runtime, 10, true);
        measure_all(&runtime, MS);
    }
    assert_within(runtime.class_name, 0, 2001, 1, 3000);
    assert_within(runtime.class_name, 2000, 4001, 0, 0);
    assert_within(runtime.class_name, 4000, 5001, 0, 1000);
    sl_recorder_close(runtime.recorder);
}

static sl_name_id shown_class;

static sl_name_id classify(uintptr_t object)
{
    return object == TOY_YOUNG ? shown_class : 0;
}

static void a_reclassified_object_takes_its_time_along(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    shown_class = sl_name_create(runtime.recorder, toy_text("Shown"));
    for (int i = 0; i < 6; i++) {
        toy_allocate(&runtime, "work", 1, i == 1 || i == 2 ? TOY_YOUNG : TOY_MORTAL);
        sl_lane_doubt_class(runtime.lane);
        pass_ticks(&runtime, i % 3 == 2 ? 10 : 0, false);
        measure_all(&runtime, MS);
    }
    sl_lane_reclassify(runtime.lane, classify);
    for (int step = 0; step < 2; step++) {
        assert_objects_within(shown_class, 0, 101, 2);
        assert_objects_within(runtime.class_name, 0, 101, 1);
        assert_objects_within(runtime.class_name, 1000, 1101, 3);
        sl_recorder_collect(runtime.recorder, 0, toy_judge);
    }
    sl_recorder_close(runtime.recorder);
}

static uint64_t measure_buffer(uintptr_t holder)
{
    (void)holder;
    return 1000;
}

static void a_moved_buffer_is_timed_to_its_owners_birth(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    sl_recorder_follow_buffers(runtime.recorder, measure_buffer, NULL);
    const sl_buffer_move move = {sized_object(1, TOY_OBJECT_SIZE), sized_object(2, 0),
                                 TOY_OBJECT_SIZE};
    toy_allocate(&runtime, "make", 1, move.owner);
    pass_ticks(&runtime, 10, false);
    sl_lane_move_buffers(runtime.lane, &move, 1);
    pass_ticks(&runtime, 10, false);
    measure_all(&runtime, MS);
    sl_recorder_close(runtime.recorder);
    assert_within(runtime.class_name, 0, 100, 1, TOY_OBJECT_SIZE + 1000);
}

static void births_keep_their_times_when_the_numbers_of_epochs_wrap(void **state)
{
    (void)state;
    enum {
        TICKS = UINT16_MAX + 100,
    };
    toy runtime = toy_open(toy_options());
    for (int tick = 0; tick < TICKS; tick++) {
        toy_allocate(&runtime, "work", 1, TOY_MORTAL);
        pass_ticks(&runtime, 1, true);
    }
    sl_recorder_close(runtime.recorder);
    assert_objects_within(runtime.class_name, 0, 1000, 10);
    assert_objects_within(runtime.class_name, (uint64_t)(TICKS - 200) * TICK_MS,
                          (uint64_t)TICKS * TICK_MS, 200);
}

static atomic_bool is_done;

static void *write_checkpoints(void *recorder)
{
    while (!is_done) {
        wall_ns += (uint64_t)TICK_MS * MS;
        sl_recorder_checkpoint(recorder);
        usleep(20);
    }
    return NULL;
}

static uintptr_t keep_traced(uintptr_t object, uint64_t bytes)
{
    return bytes == TOY_OBJECT_SIZE && object != 4 ? object : 0;
}

static void checkpoints_from_another_thread_change_no_total(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    pthread_t timer;
    pthread_create(&timer, NULL, write_checkpoints, runtime.recorder);
    for (int round = 0; round < 100; round++) {
        toy_allocate(&runtime, "work", 5000, 4);
        toy_allocate(&runtime, "keep", 10, TOY_OLD);
        sl_recorder_trace(runtime.recorder, true, keep_traced);
        toy_allocate(&runtime, "work", 100, 4);
        sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, toy_judge);
    }
    is_done = true;
    pthread_join(timer, NULL);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, "work"), 510000);
    sl_recorder_close(runtime.recorder);
    assert_objects_within(runtime.class_name, 0, UINT64_MAX / MS, 511000);
    assert_objects(toy_measure(SL_MEASURE_LIVE, NULL), 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(bursts_keep_their_times_before_and_after_a_collection),
        TOY_TEST(nothing_is_written_while_nothing_changes),
        TOY_TEST(a_first_size_is_timed_to_the_birth_wherever_it_is_taken),
        TOY_TEST(growth_is_timed_up_to_a_sleep_and_through_a_long_call),
        TOY_TEST(a_large_object_does_not_wait_for_its_turn),
        TOY_TEST(bytes_that_are_lost_come_off_the_latest_that_were_gained),
        TOY_TEST(a_reclassified_object_takes_its_time_along),
        TOY_TEST(a_moved_buffer_is_timed_to_its_owners_birth),
        TOY_TEST(births_keep_their_times_when_the_numbers_of_epochs_wrap),
        TOY_TEST(checkpoints_from_another_thread_change_no_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
