#include "toy_runtime.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int toy_enter_directory(void **state)
{
    char *directory = strdup("/tmp/slotlight-test-XXXXXX");
    *state = directory;
    return directory && mkdtemp(directory) ? chdir(directory) : -1;
}

/* musl's nftw goes no deeper than the descriptors that it may use. */
enum {
    FOLDER_DEPTH_MAX = 16,
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int toy_leave_directory(void **state)
{
    int result = chdir("/") | nftw(*state, remove_entry, FOLDER_DEPTH_MAX, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

int toy_trial_step(void)
{
    const char *step = getenv("TRIAL_STEP");
    return step ? (int)strtol(step, NULL, 10) : 1;
}

sl_text toy_text(const char *string)
{
    return (sl_text){string, strlen(string), NULL};
}

sl_recorder_options toy_options(void)
{
    static uint64_t runs;
    return (sl_recorder_options){.size = sizeof(sl_recorder_options),
                                 .output = TOY_FILE,
                                 .run = ++runs,
                                 .interval = 1,
                                 .max_stacks = 100000};
}

toy toy_spawn(const toy *parent, const char *thread_name)
{
    toy child = *parent;
    child.lane = sl_lane_open(child.recorder);
    child.thread = sl_name_create(child.recorder, toy_text(thread_name));
    return child;
}

toy toy_open(sl_recorder_options options)
{
    toy runtime = {.recorder = sl_recorder_open(&options)};
    assert_non_null(runtime.recorder);
    runtime.class_name = sl_name_create(runtime.recorder, toy_text("Thing"));
    return toy_spawn(&runtime, "main");
}

static sl_stack_id call(sl_recorder *recorder, sl_stack_id callers, const char *method)
{
    sl_file_id file = sl_file_intern(recorder, &(sl_file_info){.path = toy_text("toy.src")});
    sl_frame_id frame = sl_frame_intern(recorder, toy_text(""), toy_text(method), file, 1);
    return sl_stack_push(recorder, callers, frame);
}

sl_origin_id toy_origin(const toy *runtime, const char *method)
{
    sl_stack_id stack = call(runtime->recorder, call(runtime->recorder, 0, "main"), method);
    return sl_lane_intern(runtime->lane,
                          &(sl_origin){stack, runtime->class_name, runtime->thread, 0});
}

void toy_allocate(const toy *runtime, const char *method, int count, uintptr_t object)
{
    sl_origin_id origin = toy_origin(runtime, method);
    for (int i = 0; i < count; i++)
        sl_lane_allocate(runtime->lane, origin, object, TOY_OBJECT_SIZE);
}

sl_fate toy_judge(uintptr_t object, uint64_t *bytes)
{
    (void)bytes;
    return (sl_fate)(object & TOY_FATE_MASK);
}

sl_fate toy_kill_all(uintptr_t object, uint64_t *bytes)
{
    return toy_judge(object & ~(uintptr_t)TOY_FATE_MASK, bytes);
}

sl_recording toy_read(void)
{
    sl_recording recording;
    assert_true(sl_recording_open(&recording, TOY_FILE));
    return recording;
}

sl_amount toy_ask(const sl_recording *recording, sl_measure_id measure, sl_key key,
                  const char *name)
{
    sl_profile profile = sl_profile_new(NULL);
    sl_profile_ask(&profile, (sl_query){.measure = &sl_measures[measure], .key = key});
    sl_profile_add(&profile, recording, TOY_FILE);
    sl_profile_finish(&profile);
    const sl_ranking *ranking = sl_profile_ranking(&profile, 0);
    sl_amount amount = name ? (sl_amount){0, 0} : ranking->total.amount;
    for (size_t i = 0; name && i < ranking->rows.count; i++) {
        char *row_name = sl_ranking_name(ranking, sl_ranking_row(ranking, i));
        if (strcmp(row_name, name) == 0)
            amount = sl_ranking_row(ranking, i)->figures.amount;
        free(row_name);
    }
    sl_profile_free(&profile);
    return amount;
}

sl_amount toy_measure(sl_measure_id measure, const char *method)
{
    sl_recording recording = toy_read();
    sl_amount amount = toy_ask(&recording, measure, SL_KEY_METHOD, method);
    sl_recording_free(&recording);
    return amount;
}
