/* What holds for every seeded run of the toy runtime: as it ends, killed, cut and changed. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memo.h"
#include "toy_life.h"
#include "util/errors.h"

enum {
    SEEDS = 60,
    KILLS = 1000,
    LATEST_KILL_US = 12000,
    CHANGES = 1500,
};

static sl_recorder_options options_for(unsigned seed)
{
    sl_recorder_options options = toy_options();
    options.rotate_bytes = seed % 2;
    return options;
}

static void a_recording_says_just_what_happened(void **state)
{
    (void)state;
    size_t most_files = 0;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        toy_books books = {0};
        toy_live(options_for(seed), seed, 1 + (int)seed, &books);
        toy_claims claims = toy_collect_claims();
        assert_true(claims.is_whole);
        toy_assert_all_of(&books, &claims);
        most_files = claims.files > most_files ? claims.files : most_files;
    }
    assert_true(most_files > 1);
}

static void no_kill_leaves_a_file_that_is_refused_or_claims_too_much(void **state)
{
    (void)state;
    toy_books *books =
        mmap(NULL, sizeof *books, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unsigned delays = 1;
    int with_collections = 0;
    for (unsigned seed = 0; seed < KILLS; seed += (unsigned)toy_trial_step()) {
        memset(books, 0, sizeof *books);
        sl_recorder_options options = options_for(seed);
        pid_t child = fork();
        assert_true(child >= 0);
        if (child == 0) {
            toy_live(options, seed, TOY_ROUNDS_MAX, books);
            _exit(0);
        }
        /* Every tenth may come while the file is being made. */
        while (seed % 10 && !books->collections)
            usleep(100);
        usleep((unsigned)rand_r(&delays) % (seed % 10 ? LATEST_KILL_US : 1000));
        kill(child, SIGKILL);
        assert_int_equal(waitpid(child, NULL, 0), child);

        toy_claims claims = toy_collect_claims();
        assert_false(claims.is_whole);
        toy_assert_no_more_than(books, &claims);
        if (!options.rotate_bytes)
            assert_in_range(claims.objects, books->surely_counted, books->objects);
        with_collections += claims.collections > 0;
    }
    assert_true(with_collections > KILLS / toy_trial_step() / 2);
    munmap(books, sizeof *books);
}

/* Returns -1 if the bytes are refused. */
static double count_objects_in(const uint8_t *bytes, size_t size, bool *is_complete)
{
    sl_vector copy = SL_VECTOR_OF(uint8_t);
    memcpy(sl_need(sl_vector_extend(&copy, size)), bytes, size);
    sl_recording recording;
    sl_errors_hold();
    sl_recording_parse(&recording, "bytes", copy, false);
    char *error = sl_errors_release();
    double objects =
        error ? -1 : toy_ask(&recording, SL_MEASURE_ALLOCATED, SL_KEY_STACK, NULL).count;
    *is_complete = recording.ending == SL_ENDING_COMPLETE;
    free(error);
    sl_recording_free(&recording);
    return objects;
}

static void a_cut_never_adds_and_a_changed_byte_never_crashes(void **state)
{
    (void)state;
    toy_books books = {0};
    toy_live(toy_options(), 1, 5, &books);
    sl_recording whole = toy_read();
    uint8_t *bytes = whole.bytes.items;
    unsigned seed = 1;
    for (int i = 0; i < CHANGES; i += toy_trial_step()) {
        bool is_complete = false;
        size_t at = 1 + (size_t)rand_r(&seed) % (whole.bytes.count - 1);
        assert_in_range((long)count_objects_in(bytes, at, &is_complete), 0, books.objects);
        assert_false(is_complete);

        uint8_t before = bytes[at];
        bytes[at] = (uint8_t)rand_r(&seed);
        assert_true(count_objects_in(bytes, whole.bytes.count, &is_complete) >= -1);
        bytes[at] = before;
    }
    sl_recording_free(&whole);
}

/* The keys crowd a few stacks, and outnumber what the memo may hold. */
static void a_memo_gives_what_was_put_or_nothing(void **state)
{
    (void)state;
    sl_memo memo;
    assert_true(sl_memo_open(&memo));
    const uint32_t count = 1500000;
    for (uint32_t id = 1; id <= count; id++) {
        sl_memo_key key = {id / 100, id % 7, id % 100};
        assert_int_equal(sl_memo_get(&memo, key), 0);
        sl_memo_put(&memo, key, id);
        assert_int_equal(sl_memo_get(&memo, key), id);
    }
    uint32_t kept = 0;
    for (uint32_t id = 1; id <= count; id++) {
        uint32_t found = sl_memo_get(&memo, (sl_memo_key){id / 100, id % 7, id % 100});
        assert_true(found == id || found == 0);
        kept += found != 0;
    }
    assert_in_range(kept, count / 10, count - 1);
    sl_memo_close(&memo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(a_recording_says_just_what_happened),
        TOY_TEST(no_kill_leaves_a_file_that_is_refused_or_claims_too_much),
        TOY_TEST(a_cut_never_adds_and_a_changed_byte_never_crashes),
        cmocka_unit_test(a_memo_gives_what_was_put_or_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
