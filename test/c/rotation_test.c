/* Pieces, under threads and kills, and the names that the disk cap takes for its own. */
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files/file_name.h"
#include "reader/input_set.h"
#include "toy_runtime.h"

enum {
    THREADS = 3,
    PER_THREAD = 300000,
    KILLS = 150,
};

static toy open_rotating(void)
{
    sl_recorder_options options = toy_options();
    options.rotate_bytes = 1;
    return toy_open(options);
}

/* So that the next collection finds the piece twice the size of its opening. */
static void pad(sl_recorder *recorder)
{
    static const char filler[4000];
    for (int i = 0; i < 4; i++)
        sl_recorder_describe(recorder, "filler", (sl_text){filler, sizeof filler, NULL});
}

/* Sums a measure over all files that are recordings, and removes them if asked. */
static double read_all(sl_measure_id measure, size_t *pieces, bool removes)
{
    glob_t found = {0};
    glob("*.slot", 0, NULL, &found);
    sl_input_set inputs = sl_input_set_new(found.gl_pathv, found.gl_pathc);
    double objects = 0;
    while (sl_input_set_has_more(&inputs)) {
        sl_recording recording;
        const char *path = NULL;
        assert_true(sl_input_set_open_next(&inputs, &recording, &path));
        assert_int_not_equal(recording.ending, SL_ENDING_DAMAGED);
        objects += toy_ask(&recording, measure, SL_KEY_METHOD, NULL).count;
        sl_recording_free(&recording);
    }
    *pieces = found.gl_pathc;
    for (size_t i = 0; removes && i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    sl_input_set_free(&inputs);
    globfree(&found);
    return objects;
}

static atomic_int running;

static void *allocate(void *parent)
{
    toy own = toy_spawn(parent, "worker");
    for (int i = 0; i < PER_THREAD / 1000; i++) {
        toy_allocate(&own, "brief", 990, TOY_MORTAL);
        toy_allocate(&own, "kept", 10, TOY_OLD);
        usleep(100);
    }
    running--;
    return NULL;
}

static void no_object_is_lost_while_threads_count_through_rotations(void **state)
{
    (void)state;
    toy runtime = open_rotating();
    pthread_t threads[THREADS];
    running = THREADS;
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, allocate, &runtime);
    for (int round = 0; running || round < 30; round++) {
        pad(runtime.recorder);
        sl_recorder_collect(runtime.recorder, 0, toy_judge);
        usleep(500);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    sl_recorder_collect(runtime.recorder, SL_COLLECT_FULL, toy_judge);
    assert_int_equal(sl_recorder_close(runtime.recorder), SL_OK);

    size_t pieces = 0;
    assert_int_equal(read_all(SL_MEASURE_ALLOCATED, &pieces, false), THREADS * PER_THREAD);
    assert_int_equal(read_all(SL_MEASURE_LIVE, &pieces, false), THREADS * PER_THREAD / 100);
    assert_true(pieces >= 5);
    assert_objects(toy_measure(SL_MEASURE_LIVE, "kept"), THREADS * PER_THREAD / 100);
}

static void count_until_killed(atomic_long *begun)
{
    toy runtime = open_rotating();
    for (;;) {
        *begun += 100;
        toy_allocate(&runtime, "brief", 100, TOY_MORTAL);
        pad(runtime.recorder);
        sl_recorder_collect(runtime.recorder, 0, toy_judge);
    }
}

/* A kill inside a rotation loses what had met no collection, which is one round here. */
static void a_kill_at_any_moment_leaves_pieces_that_open_and_claim_no_more(void **state)
{
    (void)state;
    atomic_long *begun =
        mmap(NULL, sizeof *begun, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unsigned seed = 1;
    for (int trial = 0; trial < KILLS; trial += toy_trial_step()) {
        *begun = 0;
        pid_t child = fork();
        if (child == 0)
            count_until_killed(begun);
        while (*begun < 500)
            usleep(50);
        usleep((unsigned)rand_r(&seed) % 2000);
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        size_t pieces = 0;
        assert_in_range(read_all(SL_MEASURE_ALLOCATED, &pieces, true), *begun - 100, *begun);
    }
    munmap(begun, sizeof *begun);
}

static void only_names_that_a_pattern_could_give_fit_it(void **state)
{
    (void)state;
    static const struct {
        const char *name, *pattern;
        bool fits, is_piece;
    } cases[] = {
        {"a.slot", "a.slot", true, false},
        {"a-41-2.slot", "a.slot", true, false},
        {"a-41.000007.slot", "a.slot", true, true},
        {"web-41-2.1000000.slot", "web-$PID.slot", true, true},
        {"a.000007", "a", true, true},
        {"a.000007.41", "a.$PID", true, true},
        {"a.000007-2.slot", "a.slot", true, true},
        {"a-41-2-3.slot", "a.slot", false, false},
        {"a2.slot", "a.slot", false, false},
        {"a-old.slot", "a.slot", false, false},
        {"a.2026.slot", "a.slot", false, false},
        {"a.slot.gz", "a.slot", false, false},
        {"web-.slot", "web-$PID.slot", false, false},
        {"", "a.slot", false, false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bool is_piece = false;
        assert_int_equal(sl_file_name_fits(cases[i].name, cases[i].pattern, &is_piece),
                         cases[i].fits);
        assert_true(!cases[i].fits || is_piece == cases[i].is_piece);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(no_object_is_lost_while_threads_count_through_rotations),
        TOY_TEST(a_kill_at_any_moment_leaves_pieces_that_open_and_claim_no_more),
        TOY_TEST(only_names_that_a_pattern_could_give_fit_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
