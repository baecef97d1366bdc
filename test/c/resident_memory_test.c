/* Resident memory, as a C host's checkpoints read it. */
#include <string.h>

#include "base/os.h"
#include "toy_runtime.h"
#include "util/containers.h"

enum {
    SWING_BYTES = 1 << 20,
    SWINGS = 3000,
    PEAK_BYTES = 200 << 20,
    /* The 4,096 that docs/format.md allows at once, and one for each two seconds of a slow run. */
    RECORDS_MAX = 4600,
};

static void hold_for_a_checkpoint(sl_recorder *recorder, size_t bytes)
{
    void *pages = memset(sl_need(sl_os_pages_allocate(bytes)), 1, bytes);
    assert_int_equal(sl_recorder_checkpoint(recorder), SL_OK);
    sl_os_pages_free(pages, bytes);
    assert_int_equal(sl_recorder_checkpoint(recorder), SL_OK);
}

static void memory_that_never_settles_is_thinned_and_keeps_its_highest_point(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    for (int i = 0; i < SWINGS; i++)
        hold_for_a_checkpoint(runtime.recorder, SWING_BYTES);
    hold_for_a_checkpoint(runtime.recorder, PEAK_BYTES);
    sl_recorder_close(runtime.recorder);

    sl_recording recording = toy_read();
    double highest = 0;
    SL_FOR_EACH (const sl_memory_note, note, &recording.memory_notes)
        highest = note->resident_bytes > highest ? note->resident_bytes : highest;
    assert_in_range(recording.memory_notes.count, 3, RECORDS_MAX);
    assert_true(highest > PEAK_BYTES);
    sl_recording_free(&recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(memory_that_never_settles_is_thinned_and_keeps_its_highest_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
