/* The public API, used against its rules. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compiler.h"
#include "toy_runtime.h"

#define NEVER_GIVEN 9999

#define assert_misuse(call) assert_int_equal(call, SL_MISUSE)
#define assert_no_id(call) assert_int_equal(call, 0)

static uintptr_t stay(uintptr_t object)
{
    return object;
}

static uintptr_t trace(uintptr_t object, uint64_t bytes)
{
    (void)bytes;
    return object;
}

static sl_name_id keep_class(uintptr_t object)
{
    (void)object;
    return 0;
}

static void walk_nothing(sl_recorder *recorder)
{
    (void)recorder;
}

static sl_name_id identify_nothing(uintptr_t object, sl_fate *fate)
{
    (void)object, (void)fate;
    return 0;
}

static void assert_no_ids_given(sl_recorder *recorder, sl_lane *lane, sl_text text)
{
    assert_no_id(sl_file_intern(recorder, &(sl_file_info){.path = text}));
    assert_no_id(sl_frame_intern(recorder, text, text, 0, 0));
    assert_no_id(sl_stack_push(recorder, 0, 1));
    assert_no_id(sl_name_create(recorder, text));
    assert_no_id(sl_lane_intern(lane, &(sl_origin){0}));
    assert_no_id(sl_cycle_begin(recorder, &(sl_cycle_start){0}));
    assert_no_id(sl_look_intern(recorder, &(sl_look){0}));
    assert_no_id(sl_snapshot_add_type(recorder, text, 0, 0));
}

static void assert_memory_calls_refused(sl_recorder *recorder, sl_status expected)
{
    assert_int_equal(sl_native_begin(recorder, 1), expected);
    assert_int_equal(sl_native_add(recorder, NULL, 0), expected);
    assert_int_equal(sl_breakdown_end(recorder, &(sl_heap_census){0}), expected);
    assert_false(sl_breakdown_begin(recorder, true));
    assert_false(sl_survey_begin(recorder, true) || sl_heap_map_wants(recorder, 1));
}

static void assert_time_calls_refused(sl_recorder *recorder, sl_status expected)
{
    const sl_status statuses[] = {
        sl_time_begin(recorder, SL_TIME_CPU, 1),
        sl_time_add(recorder, NULL, 0),
        sl_thread_begin(recorder, 1, 1),
        sl_thread_end(recorder, 1, 1),
        sl_recorder_note_compilation(recorder, 0, 1, 1),
        sl_recorder_note_request(recorder, &(sl_request){.label = 1, .end_ns = 1}),
        sl_recorder_note_load(recorder, &(sl_load){0}),
    };
    for (size_t i = 0; i < SL_COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], expected);
}

static void assert_sharing_refused(sl_recorder *recorder, sl_status expected)
{
    const sl_status statuses[] = {
        sl_sharing_look(recorder, SL_SHARING_PROGRAM),
        sl_sharing_identify(recorder, walk_nothing, identify_nothing),
        sl_sharing_add_slots(recorder, 8, 8, 1),
        sl_sharing_add_buffer(recorder, 8, 8, 1),
        sl_sharing_judge(recorder, 8, 16, toy_judge),
        sl_sharing_write(recorder),
    };
    for (size_t i = 0; i < SL_COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], expected);
    assert_false(sl_sharing_begin(recorder));
}

/* Every call that takes a handle, with arguments that would be right for a working one. */
static void assert_all_refused(sl_recorder *recorder, sl_lane *lane, sl_status expected)
{
    sl_text text = toy_text("text");
    const sl_status statuses[] = {
        sl_recorder_fail(recorder, "reason"),
        sl_recorder_describe(recorder, "key", text),
        sl_recorder_warn(recorder, "topic", "text"),
        sl_name_change(recorder, 1, text),
        sl_name_retire(recorder, 1),
        sl_lane_allocate(lane, 1, 1, 1),
        sl_lane_allocate_with_buffer(lane, 1, 1, 1, 1),
        sl_lane_doubt_class(lane),
        sl_lane_reclassify(lane, keep_class),
        sl_recorder_follow_buffers(recorder, stay, NULL),
        sl_lane_mark_holder(lane, 1),
        sl_lane_move_buffers(lane, NULL, 0),
        sl_recorder_collect(recorder, 0, toy_judge),
        sl_recorder_trace(recorder, true, trace),
        sl_recorder_checkpoint(recorder),
        sl_recorder_measure_newborns(recorder, stay),
        sl_recorder_remeasure_newborns(recorder, stay, 1),
        sl_recorder_measure_survivors(recorder, stay, 1),
        sl_recorder_visit(recorder, true, stay),
        sl_cycle_explain(recorder, "reason", "setting"),
        sl_cycle_blame(recorder, 1, 0, 0),
        sl_cycle_reach(recorder, SL_PHASE_START, true, NULL, 0, NULL),
        sl_cycle_pause(recorder, 1, 2, 0),
        sl_recorder_note_spell(recorder, &(sl_spell){.path = 1}),
        sl_survey_add_page(recorder, 0, 1, 1, 1),
        sl_survey_end(recorder, 1),
        sl_recorder_note_memory(recorder, 1, true),
        sl_heap_map_add_page(recorder, 0, 1, &(uint32_t){0}, 1),
        sl_heap_map_end_frame(recorder, 1, SL_PHASE_START),
        sl_snapshot_begin(recorder),
        sl_snapshot_add_object(recorder, &(sl_object){.type = 1}),
        sl_snapshot_end(recorder),
        sl_recorder_seal(recorder),
    };
    for (size_t i = 0; i < SL_COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], expected);
    assert_no_ids_given(recorder, lane, text);
    assert_null(sl_lane_open(recorder));
    assert_memory_calls_refused(recorder, expected);
    assert_time_calls_refused(recorder, expected);
    assert_true(sl_recorder_has_failed(recorder));
    assert_non_null(sl_recorder_path(recorder));
    assert_true(sl_lane_draw_gap(lane) > 0);
}

static void null_sealed_and_closed_handles_are_refused(void **state)
{
    (void)state;
    assert_all_refused(NULL, NULL, SL_MISUSE);
    assert_sharing_refused(NULL, SL_MISUSE);
    assert_misuse(sl_sharing_inherit(NULL, &(sl_slot_header){0}));
    assert_misuse(sl_recorder_close(NULL));

    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "work", 3, TOY_YOUNG);
    assert_int_equal(sl_recorder_seal(runtime.recorder), SL_OK);
    assert_all_refused(runtime.recorder, runtime.lane, SL_STOPPED);
    assert_sharing_refused(runtime.recorder, SL_STOPPED);
    assert_misuse(sl_sharing_inherit(runtime.recorder, &(sl_slot_header){0}));
    assert_int_equal(sl_recorder_close(runtime.recorder), SL_STOPPED);
    assert_all_refused(runtime.recorder, runtime.lane, SL_MISUSE);
    assert_misuse(sl_recorder_close(runtime.recorder));
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, NULL), 3);
}

static void misname(const toy *runtime)
{
    sl_recorder *recorder = runtime->recorder;
    sl_text text = toy_text("text");
    sl_text no_bytes = {NULL, 5, NULL};
    assert_misuse(sl_recorder_fail(recorder, NULL));
    assert_misuse(sl_recorder_describe(recorder, NULL, text));
    assert_misuse(sl_recorder_describe(recorder, "key", no_bytes));
    assert_misuse(sl_recorder_warn(recorder, "topic", NULL));
    assert_no_id(sl_file_intern(recorder, NULL));
    assert_no_id(sl_file_intern(recorder, &(sl_file_info){.path = text, .kind = NEVER_GIVEN}));
    assert_no_id(sl_frame_intern(recorder, no_bytes, text, 0, 0));
    assert_no_id(sl_frame_intern(recorder, text, text, NEVER_GIVEN, 0));
    assert_no_id(sl_stack_push(recorder, NEVER_GIVEN, 1));
    assert_no_id(sl_stack_push(recorder, 0, 0));
    assert_no_id(sl_name_create(recorder, no_bytes));
    assert_misuse(sl_name_change(recorder, NEVER_GIVEN, text));
    assert_misuse(sl_name_retire(recorder, 0));
}

static void miscount(const toy *runtime)
{
    assert_no_id(sl_lane_intern(runtime->lane, NULL));
    assert_no_id(sl_lane_intern(runtime->lane, &(sl_origin){.class_name = NEVER_GIVEN}));
    assert_misuse(sl_lane_allocate(runtime->lane, 0, 1, 1));
    assert_misuse(sl_lane_allocate(runtime->lane, NEVER_GIVEN, 1, 1));
    assert_misuse(sl_lane_allocate_with_buffer(runtime->lane, 1, 1, 1, UINT32_MAX));
    assert_misuse(sl_lane_reclassify(runtime->lane, NULL));
    assert_misuse(sl_recorder_follow_buffers(runtime->recorder, NULL, NULL));
    assert_misuse(sl_lane_mark_holder(runtime->lane, 1));
    assert_misuse(sl_lane_move_buffers(runtime->lane, NULL, 1));
    assert_misuse(sl_recorder_collect(runtime->recorder, 0, NULL));
    assert_misuse(sl_recorder_trace(runtime->recorder, true, NULL));
    assert_misuse(sl_recorder_measure_newborns(runtime->recorder, NULL));
    assert_misuse(sl_recorder_remeasure_newborns(runtime->recorder, NULL, 1));
    assert_misuse(sl_recorder_measure_survivors(runtime->recorder, NULL, 1));
    assert_misuse(sl_recorder_visit(runtime->recorder, true, NULL));
}

static void mistime(sl_recorder *recorder)
{
    assert_misuse(sl_cycle_pause(recorder, 1, 2, 0));
    assert_misuse(sl_cycle_reach(recorder, SL_PHASE_START, true, NULL, 0, NULL));
    assert_no_id(sl_cycle_begin(recorder, NULL));
    assert_no_id(sl_cycle_begin(recorder, &(sl_cycle_start){.stack = NEVER_GIVEN}));
    assert_int_equal(sl_cycle_begin(recorder, &(sl_cycle_start){0}), 1);
    assert_misuse(sl_cycle_pause(recorder, 2, 1, 0));
    assert_misuse(sl_cycle_blame(recorder, 2, 0, 0));
    assert_misuse(sl_cycle_explain(recorder, NULL, NULL));
    assert_misuse(sl_cycle_reach(recorder, NEVER_GIVEN, true, NULL, 0, NULL));
    assert_misuse(sl_cycle_reach(recorder, SL_PHASE_START, true, NULL, 1, NULL));
    assert_misuse(
        sl_cycle_reach(recorder, SL_PHASE_START, true, &(sl_gauge){-1, 1, true}, 1, NULL));
    assert_misuse(sl_recorder_note_spell(recorder, NULL));
    assert_misuse(sl_time_begin(recorder, NEVER_GIVEN, 1));
    assert_misuse(sl_time_add(recorder, NULL, 1));
    assert_misuse(sl_time_add(recorder, &(sl_sample){.thread = 1, .state = NEVER_GIVEN}, 1));
    assert_misuse(sl_breakdown_end(recorder, &(sl_heap_census){0}));
    assert_misuse(sl_native_begin(recorder, 0));
    assert_misuse(sl_native_add(recorder, &(sl_sampled_block){.id = 1, .size = 1}, 1));
    assert_misuse(sl_thread_begin(recorder, 0, 1));
    assert_misuse(sl_thread_end(recorder, NEVER_GIVEN, 1));
    assert_misuse(sl_recorder_note_compilation(recorder, NEVER_GIVEN, 1, 1));
    assert_misuse(sl_recorder_note_request(recorder, NULL));
    assert_misuse(sl_recorder_note_request(recorder, &(sl_request){.label = NEVER_GIVEN}));
    assert_misuse(sl_recorder_note_load(recorder, &(sl_load){.file = NEVER_GIVEN}));
    assert_no_id(sl_stack_begin_load(recorder, NEVER_GIVEN, toy_text("file")));
}

static void misdraw(sl_recorder *recorder)
{
    assert_misuse(sl_survey_end(recorder, 1));
    assert_misuse(sl_survey_add_unprotected(recorder, NULL));
    assert_misuse(sl_survey_add_page(recorder, 0, 0, 1, 1));
    assert_misuse(sl_survey_add_page(recorder, 0, 1, 1, 2));
    assert_no_id(sl_look_intern(recorder, NULL));
    assert_misuse(sl_heap_map_add_page(recorder, 0, 1, NULL, 1));
    assert_misuse(sl_heap_map_add_page(recorder, 0, 1, &(uint32_t){NEVER_GIVEN}, 1));
    assert_misuse(sl_heap_map_add_page(recorder, 0, 1, &(uint32_t){0}, SL_PAGE_SLOTS_MAX + 1));
    assert_misuse(sl_heap_map_end_frame(recorder, 1, NEVER_GIVEN));
}

static void mislink(sl_recorder *recorder)
{
    assert_misuse(sl_snapshot_end(recorder));
    assert_no_id(sl_snapshot_add_type(recorder, toy_text("Item"), 0, 0));
    assert_int_equal(sl_snapshot_begin(recorder), SL_OK);
    assert_no_id(sl_snapshot_add_type(recorder, toy_text("Item"), 0, NEVER_GIVEN));
    assert_int_equal(sl_snapshot_add_type(recorder, toy_text("Item"), 0, 0), 1);
    assert_misuse(sl_snapshot_add_object(recorder, NULL));
    assert_misuse(sl_snapshot_add_object(recorder, &(sl_object){.address = 8, .type = 2}));
    assert_misuse(sl_snapshot_add_object(recorder, &(sl_object){.address = 9, .type = 1}));
    assert_misuse(sl_snapshot_add_object(
        recorder, &(sl_object){.address = 8, .bytes = UINT64_MAX, .type = 1}));
    assert_misuse(sl_snapshot_add_object(recorder, &(sl_object){.type = 1, .reference_count = 1}));
    assert_misuse(
        sl_snapshot_add_object(recorder, &(sl_object){.type = 1,
                                                      .references = &(sl_reference){8, NEVER_GIVEN},
                                                      .reference_count = 1}));
}

static void bad_arguments_are_refused_and_the_recording_says_so_and_stays_whole(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "work", 3, TOY_YOUNG);
    misname(&runtime);
    miscount(&runtime);
    mistime(runtime.recorder);
    misdraw(runtime.recorder);
    mislink(runtime.recorder);
    toy_allocate(&runtime, "work", 4, TOY_YOUNG);
    assert_int_equal(sl_recorder_close(runtime.recorder), SL_OK);

    sl_recording recording = toy_read();
    assert_int_equal(recording.ending, SL_ENDING_COMPLETE);
    assert_objects(toy_ask(&recording, SL_MEASURE_ALLOCATED, SL_KEY_CLASS, NULL), 7);
    assert_int_equal(recording.warnings.count, 1);
    assert_non_null(
        strstr(((sl_note *)recording.warnings.items)->text, "misused sl_recorder_fail"));
    sl_recording_free(&recording);
}

static sl_recorder *judged;

static sl_fate meddle(uintptr_t object, uint64_t *bytes)
{
    assert_misuse(sl_recorder_collect(judged, 0, toy_judge));
    assert_misuse(sl_recorder_measure_survivors(judged, stay, 1));
    assert_misuse(sl_recorder_close(judged));
    return toy_judge(object, bytes);
}

static void a_callback_cannot_collect_or_close(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    judged = runtime.recorder;
    toy_allocate(&runtime, "work", 3, TOY_YOUNG);
    assert_int_equal(sl_recorder_collect(judged, 0, meddle), SL_OK);
    assert_int_equal(sl_recorder_close(judged), SL_OK);
    assert_objects(toy_measure(SL_MEASURE_LIVE, NULL), 3);
}

static void a_forked_child_cannot_write_to_its_parents_file(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    sl_origin_id origin = toy_origin(&runtime, "work");
    pid_t child = fork();
    if (child == 0)
        _exit(sl_lane_allocate(runtime.lane, origin, 1, 1) != SL_STOPPED);
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    sl_recorder_close(runtime.recorder);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, NULL), 0);
}

static void options_can_grow_and_need_only_a_size_and_an_output(void **state)
{
    (void)state;
    struct {
        sl_recorder_options known;
        uint64_t later;
    } options = {{sizeof options, .output = TOY_FILE}, .later = 1};
    assert_null(sl_recorder_open(NULL));
    assert_null(sl_recorder_open(&(sl_recorder_options){.output = TOY_FILE}));
    assert_null(sl_recorder_open(&(sl_recorder_options){.size = sizeof(sl_recorder_options)}));
    assert_null(sl_recorder_open(&(sl_recorder_options){sizeof(size_t), .output = TOY_FILE}));
    assert_null(sl_recorder_open(&(sl_recorder_options){SIZE_MAX, .output = TOY_FILE}));
    assert_null(sl_recorder_open(&options.known));
    options.later = 0;
    sl_recorder *recorder = sl_recorder_open(&options.known);
    sl_lane *lane = sl_lane_open(recorder);
    sl_lane_allocate(lane, sl_lane_intern(lane, &(sl_origin){0}), 1, TOY_OBJECT_SIZE);
    assert_int_equal(sl_recorder_close(recorder), SL_OK);
    assert_objects(toy_measure(SL_MEASURE_ALLOCATED, NULL), 1);
}

static void a_probe_of_the_wrong_kind_is_refused(void **state)
{
    (void)state;
    assert_misuse(sl_probe_gc(SL_PROBE_TLAB, true));
    assert_misuse(sl_probe_pause(SL_PROBE_GC_END));
    assert_misuse(sl_probe_thread(0, NULL, 0));
    assert_misuse(sl_probe_place(SL_PROBE_PLACE_LARGE | SL_PROBE_PLACE_PINNED, 0, 0, NULL));
    assert_misuse(sl_probe_jit(SL_PROBE_GC_END, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(null_sealed_and_closed_handles_are_refused),
        TOY_TEST(bad_arguments_are_refused_and_the_recording_says_so_and_stays_whole),
        TOY_TEST(a_callback_cannot_collect_or_close),
        TOY_TEST(a_forked_child_cannot_write_to_its_parents_file),
        TOY_TEST(options_can_grow_and_need_only_a_size_and_an_output),
        TOY_TEST(a_probe_of_the_wrong_kind_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
