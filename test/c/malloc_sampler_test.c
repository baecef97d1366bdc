/* The malloc sampler with no runtime, for each processor and C library. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "adapters/native/malloc_sampler.h"
#include "base/message.h"
#include "toy_library.h"
#include "toy_runtime.h"

enum {
    TRADERS = 4,
};

/* The tables grow by this, and the linker sends it here. The call with this number fails. */
static atomic_long calls_to_failure;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__real_sl_block_resize(void *block, size_t size);
void *__wrap_sl_block_resize(void *block, size_t size);
void *__wrap_sl_block_resize(void *block, size_t size)
{
    return calls_to_failure > 0 && --calls_to_failure == 0 ? NULL
                                                           : __real_sl_block_resize(block, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static sl_file_info classify(sl_text path)
{
    return (sl_file_info){path, .kind = SL_CODE_BUILTIN};
}

static sl_recorder *start(void)
{
    static const sl_malloc_runtime runtime = {.classify = classify};
    sl_recorder_options options = toy_options();
    sl_recorder *recorder = sl_recorder_open(&options);
    sl_malloc_install(&runtime, NULL, 0);
    assert_true(sl_malloc_open(recorder));
    return recorder;
}

static sl_recording stop(sl_recorder *recorder)
{
    sl_malloc_close();
    sl_malloc_uninstall();
    sl_recorder_close(recorder);
    sl_recording recording = toy_read();
    unlink(TOY_FILE);
    return recording;
}

static void run_on_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, work, argument), 0);
    pthread_join(thread, NULL);
}

static bool has_whole_stack(const sl_recording *recording, const sl_malloc_block *block)
{
    static const char *const names[] = {"toy_inner", "toy_middle", "toy_outer"};
    sl_stack_id stack = block->native_stack;
    for (size_t i = 0; i < 3; i++, stack = sl_stack_at(recording, stack)->callers) {
        if (!strstr(sl_frame_at(recording, sl_stack_at(recording, stack)->frame)->method, names[i]))
            return false;
    }
    return true;
}

static long count_big_blocks(const sl_recording *recording, bool need_stack)
{
    long count = 0;
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks)
        count += block->size == TOY_BLOCK_SIZE && block->life.to_ns == SL_NEVER_NS &&
                 (!need_stack || has_whole_stack(recording, block));
    return count;
}

static void a_block_has_its_callers_across_a_frame_of_no_fixed_size(void **state)
{
    (void)state;
    void *kept[TOY_BLOCKS];
    void *freed[TOY_BLOCKS];
    sl_recorder *recorder = start();
    run_on_thread(toy_outer, kept);
    run_on_thread(toy_outer, freed);
    run_on_thread(toy_release, freed);
    sl_recording recording = stop(recorder);
    assert_int_equal(count_big_blocks(&recording, false), TOY_BLOCKS);
    assert_int_equal(count_big_blocks(&recording, true), TOY_BLOCKS);
    sl_recording_free(&recording);
    toy_release(kept);
}

static void blocks_that_other_threads_free_are_all_counted_and_none_is_left(void **state)
{
    (void)state;
    void *shared = NULL;
    pthread_t threads[TRADERS];
    sl_recorder *recorder = start();
    for (int i = 0; i < TRADERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, toy_trade, &shared), 0);
    for (int i = 0; i < TRADERS; i++)
        pthread_join(threads[i], NULL);
    sl_recording recording = stop(recorder);
    double blocks = 0;
    long alive = 0;
    SL_FOR_EACH (const sl_malloc_block, block, &recording.native.blocks) {
        blocks += block->size == TOY_SMALL_SIZE ? block->count : 0;
        alive += block->size == TOY_SMALL_SIZE && block->life.to_ns == SL_NEVER_NS;
        assert_false(block->size == TOY_SMALL_SIZE && block->has_unseen_frees);
    }
    /* About 1,500 samples, so this is five standard errors. */
    assert_in_range((long)blocks, TRADERS * TOY_SMALL_BLOCKS * 87 / 100,
                    TRADERS * TOY_SMALL_BLOCKS * 113 / 100);
    assert_in_range(alive, 0, 1);
    sl_recording_free(&recording);
}

static void a_table_that_cannot_grow_loses_no_block_in_silence(void **state)
{
    (void)state;
    char said[SL_MESSAGE_MAX];
    long first = 0;
    for (bool has_failed = true; has_failed;) {
        void *kept[TOY_BLOCKS];
        sl_recorder *recorder = start();
        said[0] = '\0';
        sl_say_into(said);
        calls_to_failure = ++first;
        run_on_thread(toy_outer, kept);
        sl_malloc_close();
        has_failed = atomic_exchange(&calls_to_failure, 0) == 0;
        sl_say_into(NULL);
        sl_recording recording = stop(recorder);
        if (recording.ending == SL_ENDING_COMPLETE)
            assert_int_equal(count_big_blocks(&recording, true), TOY_BLOCKS);
        else
            assert_int_equal(recording.ending, SL_ENDING_EARLY);
        sl_recording_free(&recording);
        toy_release(kept);
    }
    assert_true(first > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(a_table_that_cannot_grow_loses_no_block_in_silence),
        TOY_TEST(a_block_has_its_callers_across_a_frame_of_no_fixed_size),
        TOY_TEST(blocks_that_other_threads_free_are_all_counted_and_none_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
