/* The recording as a file: its name, its mapping, and the processes that share a run. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compiler.h"
#include "recorder/state.h"
#include "toy_runtime.h"

static void assert_opens_as(sl_recorder_options options, const char *before, const char *after)
{
    char expected[64];
    if (after)
        snprintf(expected, sizeof expected, "%s%d%s", before, (int)getpid(), after);
    toy runtime = toy_open(options);
    assert_string_equal(sl_recorder_path(runtime.recorder), after ? expected : before);
    sl_recorder_close(runtime.recorder);
}

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void a_run_never_overwrites_its_own_files(void **state)
{
    (void)state;
    sl_recorder_options options = toy_options();
    assert_opens_as(options, "toy.slot", NULL);
    assert_opens_as(options, "toy-", ".slot");
    assert_opens_as(options, "toy-", "-2.slot");
    assert_opens_as(toy_options(), "toy.slot", NULL);

    options.output = "./.hidden";
    assert_opens_as(options, "./.hidden", NULL);
    assert_opens_as(options, "./.hidden-", "");
}

static void a_name_with_the_pid_overwrites_nothing(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        sl_recorder_options options = toy_options();
        options.output = "a.$PID.slot";
        assert_opens_as(options, "a.", i ? "-2.slot" : ".slot");
    }
}

static void a_file_that_is_being_written_is_left_to_its_writer(void **state)
{
    (void)state;
    toy first = toy_open(toy_options());
    assert_opens_as(toy_options(), "toy-", ".slot");
    sl_recording recording = toy_read();
    assert_int_equal(recording.ending, SL_ENDING_RUNNING);
    sl_recording_free(&recording);
    sl_recorder_close(first.recorder);
}

/* Each process waits at the pipe, so that all go for the name at the same instant. */
static void of_processes_that_start_at_once_one_gets_the_name(void **state)
{
    (void)state;
    enum {
        PROCESSES = 6,
        RUNS = 40
    };
    for (size_t run = 0; run < RUNS; run++) {
        sl_recorder_options options = toy_options();
        int gate[2];
        assert_int_equal(pipe(gate), 0);
        for (int i = 0; i < PROCESSES; i++) {
            char nothing = 0;
            if (fork() != 0)
                continue;
            close(gate[1]);
            _exit(read(gate[0], &nothing, 1) != 0 ||
                  sl_recorder_close(sl_recorder_open(&options)) != SL_OK);
        }
        close(gate[0]);
        close(gate[1]);
        for (int status = 0; wait(&status) > 0;)
            assert_int_equal(status, 0);
        assert_int_equal(count_files(TOY_FILE), 1);
        assert_int_equal(count_files("*.slot"), PROCESSES);
        assert_int_equal(count_files("*.earlier/*/*.slot"), PROCESSES * (run < 5 ? run : 5));
    }
}

static void a_child_that_closes_the_recorder_leaves_the_file_alone(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "work", 3, TOY_MORTAL);
    pid_t child = fork();
    if (child == 0) {
        sl_recorder_close(runtime.recorder);
        _exit(0);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    toy_allocate(&runtime, "later", 4, TOY_MORTAL);
    sl_recorder_close(runtime.recorder);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, NULL), 7);
}

_Noreturn static void work_until_killed(int ready_fd)
{
    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "first", 7, TOY_YOUNG);
    sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, toy_judge);
    close(ready_fd);
    for (int round = 0;; round++) {
        char method[16];
        snprintf(method, sizeof method, "work%d", round % 50000);
        toy_allocate(&runtime, method, 3, TOY_MORTAL);
        sl_recorder_collect(runtime.recorder, 0, toy_judge);
    }
}

static void a_kill_at_any_moment_leaves_a_good_file(void **state)
{
    (void)state;
    for (unsigned delay_us = 0; delay_us < 20000; delay_us += 400) {
        int ready[2];
        char nothing = 0;
        unlink(TOY_FILE);
        assert_int_equal(pipe(ready), 0);
        pid_t child = fork();
        if (child == 0)
            work_until_killed(ready[1]);
        close(ready[1]);
        assert_int_equal(read(ready[0], &nothing, 1), 0);
        close(ready[0]);
        usleep(delay_us);
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);

        sl_recording recording = toy_read();
        assert_int_equal(recording.ending, SL_ENDING_ABRUPT);
        assert_objects(toy_ask(&recording, SL_MEASURE_LIVE, SL_KEY_METHOD, NULL), 7);
        long rounds = (long)recording.collections.count - 1;
        sl_amount allocated = toy_ask(&recording, SL_MEASURE_ALLOCATED, SL_KEY_METHOD, NULL);
        assert_in_range((long)allocated.count, 7 + 3 * rounds, 7 + 3 * (rounds + 1));
        sl_recording_free(&recording);
    }
}

static void a_long_recording_slides_its_window(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    for (int i = 0; i < 200000; i++) {
        toy_allocate(&runtime, "work", 1, TOY_MORTAL);
        sl_recorder_collect(runtime.recorder, 0, toy_judge);
    }
    assert_true(runtime.recorder->sink.window_offset > 2000000);
    sl_recorder_close(runtime.recorder);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, "work"), 200000);
}

/* With every fault guard taken, the sink can't map. */
static void without_a_mapping_records_are_plain_writes(void **state)
{
    (void)state;
    sl_fault_guard *guards[64];
    for (size_t i = 0; i < SL_COUNT_OF(guards); i++)
        guards[i] = sl_fault_guard_add();
    toy runtime = toy_open(toy_options());
    for (size_t i = 0; i < SL_COUNT_OF(guards); i++)
        sl_fault_guard_remove(guards[i]);

    assert_false(runtime.recorder->sink.is_mapped);
    toy_allocate(&runtime, "work", 5, TOY_YOUNG);
    sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, toy_judge);
    assert_objects(toy_measure(SL_MEASURE_LIVE, "work"), 5);
    toy_allocate(&runtime, "work", 5, TOY_YOUNG);
    sl_recorder_close(runtime.recorder);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, "work"), 10);
}

static void after_a_failure_the_counts_stand_still(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    sl_origin_id origin = toy_origin(&runtime, "work");
    sl_lane_allocate(runtime.lane, origin, TOY_MORTAL, TOY_OBJECT_SIZE);
    sl_recorder_fail(runtime.recorder, "a test asked for it");
    sl_lane_allocate(runtime.lane, origin, TOY_MORTAL, TOY_OBJECT_SIZE);
    toy_allocate(&runtime, "later", 9, TOY_MORTAL);
    sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, toy_judge);
    sl_recorder_close(runtime.recorder);

    sl_recording recording = toy_read();
    assert_int_equal(recording.ending, SL_ENDING_EARLY);
    assert_string_equal(((sl_note *)recording.warnings.items)->text,
                        "recording stopped early: a test asked for it");
    assert_objects(toy_ask(&recording, SL_MEASURE_ALLOCATED, SL_KEY_METHOD, NULL), 1);
    sl_recording_free(&recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(a_run_never_overwrites_its_own_files),
        TOY_TEST(a_name_with_the_pid_overwrites_nothing),
        TOY_TEST(a_file_that_is_being_written_is_left_to_its_writer),
        TOY_TEST(of_processes_that_start_at_once_one_gets_the_name),
        TOY_TEST(a_child_that_closes_the_recorder_leaves_the_file_alone),
        TOY_TEST(a_kill_at_any_moment_leaves_a_good_file),
        TOY_TEST(a_long_recording_slides_its_window),
        TOY_TEST(without_a_mapping_records_are_plain_writes),
        TOY_TEST(after_a_failure_the_counts_stand_still),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
