/* The reader on cut, damaged and unusual input. */
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/os.h"
#include "export/export.h"
#include "format/format.h"
#include "heap_map/heap_picture.h"
#include "html/page.h"
#include "report/json.h"
#include "report/time_view.h"
#include "report/views.h"
#include "toy_runtime.h"
#include "util/unicode.h"

enum {
    CYCLES = 6,
    PER_CYCLE = 11,
};

static uint64_t double_in_size(uintptr_t object)
{
    (void)object;
    return 2 * (uint64_t)TOY_OBJECT_SIZE;
}

static sl_recording record_sample(void)
{
    toy runtime = toy_open(toy_options());
    sl_recorder_describe(runtime.recorder, "runtime", toy_text("toy 1"));
    sl_recorder_warn(runtime.recorder, "topic", "a warning");
    sl_time_begin(runtime.recorder, SL_TIME_WALL, 1000);
    sl_thread_begin(runtime.recorder, runtime.thread, 41);
    for (unsigned cycle = 0; cycle < CYCLES; cycle++) {
        sl_lane_allocate_with_buffer(runtime.lane, toy_origin(&runtime, "keep"), TOY_YOUNG,
                                     TOY_OBJECT_SIZE, 4096);
        toy_allocate(&runtime, cycle % 2 ? "odd" : "even", PER_CYCLE - 1, TOY_MORTAL);
        sl_cycle_begin(runtime.recorder, &(sl_cycle_start){.reason = runtime.thread, .stack = 1});
        sl_cycle_reach(runtime.recorder, SL_PHASE_START, false, NULL, 0, NULL);
        sl_cycle_reach(runtime.recorder, SL_PHASE_MARK_END, cycle % 2,
                       &(sl_gauge){cycle, runtime.thread, cycle == 1}, 1, NULL);
        uint32_t used =
            sl_look_intern(runtime.recorder, &(sl_look){runtime.class_name, 0, cycle % 4});
        uint32_t slots[12] = {used, 0, used | SL_SLOT_DEAD, used, used, used};
        sl_heap_map_add_page(runtime.recorder, cycle % 3, 40U << cycle % 2, slots, 12);
        sl_heap_map_end_frame(runtime.recorder, cycle, SL_PHASE_MARK_END);
        sl_cycle_pause(runtime.recorder, 0, sl_os_monotonic_ns(), 1);
        sl_cycle_blame(runtime.recorder, cycle + 1, 2, cycle % 2);
        sl_recorder_collect(runtime.recorder, cycle % 2 ? SL_COLLECT_FULL : 0, toy_judge);
        sl_recorder_note_memory(runtime.recorder, 4096, true);
        sl_survey_begin(runtime.recorder, true);
        sl_survey_add_page(runtime.recorder, 0, TOY_OBJECT_SIZE, 100, cycle + 1);
        sl_survey_end(runtime.recorder, cycle);
        sl_recorder_measure_survivors(runtime.recorder, double_in_size, 0);
        sl_time_add(runtime.recorder,
                    &(sl_sample){sl_os_monotonic_ns(), 1000, 1, runtime.thread, 1 + cycle % 2,
                                 cycle % SL_THREAD_STATES, cycle == 3},
                    1);
        sl_recorder_note_spell(runtime.recorder, &(sl_spell){runtime.thread, sl_os_monotonic_ns(),
                                                             sl_os_monotonic_ns(), 1, 40});
        sl_recorder_note_compilation(runtime.recorder, cycle % 2, 1, 1000);
    }
    sl_thread_end(runtime.recorder, runtime.thread, sl_os_monotonic_ns());
    sl_recorder_close(runtime.recorder);
    return toy_read();
}

/* Of the exact size, so that ASan sees a read past the end. */
static sl_vector copy_of(const void *bytes, size_t size)
{
    return (sl_vector){memcpy(malloc(size), bytes, size), size, size, 1};
}

static void a_cut_at_any_byte_gives_what_came_before(void **state)
{
    (void)state;
    sl_recording whole = record_sample();
    for (size_t size = 1; size < whole.bytes.count; size++) {
        sl_recording cut;
        assert_true(sl_recording_parse(&cut, "bytes", copy_of(whole.bytes.items, size), false));
        assert_int_equal(cut.ending, SL_ENDING_CUT);
        long cycles = (long)cut.collections.count;
        long allocated = (long)toy_ask(&cut, SL_MEASURE_ALLOCATED, SL_KEY_CLASS, NULL).count;
        assert_in_range(allocated, cycles * PER_CYCLE, (cycles + 1) * PER_CYCLE);
        assert_int_equal((long)toy_ask(&cut, SL_MEASURE_LIVE, SL_KEY_CLASS, NULL).count, cycles);
        const sl_occupancy *pages = cut.survey.sizes.items;
        assert_int_equal((long)toy_ask(&cut, SL_MEASURE_STRAGGLERS, SL_KEY_CLASS, NULL).count,
                         pages ? (long)pages->stragglers : 0);
        if (size + 1 == whole.bytes.count)
            assert_int_equal(cycles, CYCLES);
        sl_recording_free(&cut);
    }
    sl_recording_free(&whole);
}

static void print_every_view(const sl_recording *recording, sl_key key, const sl_filter *filter,
                             FILE *out)
{
    for (const sl_view *const *view = sl_views(); *view; view++) {
        const sl_measure *measure = (*view)->measure;
        bool has_key = sl_measure_has_key(measure, sl_grouping_of(measure, key, false).key);
        sl_query query = {.key = has_key ? key : (*view)->default_key, .to_app = key % 2};
        sl_report report;
        sl_report_init(&report, *view, query, filter, 0);
        report.profile.timeline_parts = (*view)->timeline_parts;
        if (*view == &sl_time_view)
            sl_report_ask_for_calls(&report, true, key % 2 ? "main" : NULL);
        assert_true(sl_profile_add(&report.profile, recording, TOY_FILE));
        sl_report_finish(&report);
        (*view)->print(&report, out);
        sl_json_writer json = sl_json_begin_view(&report, out);
        sl_json_end(&json);
        sl_report_free(&report);
    }
}

/* These read files for themselves. */
static void write_page_and_exports(const sl_recording *recording, FILE *out)
{
    char *paths[] = {"copy.slot"};
    FILE *copy = fopen(paths[0], "we");
    assert_int_equal(fwrite(recording->bytes.items, 1, recording->bytes.count, copy),
                     recording->bytes.count);
    assert_int_equal(fclose(copy), 0);
    for (const sl_export_format *const *format = sl_export_formats; *format; format++) {
        sl_export export;
        sl_export_options options = {*format, .wants_rusage = true};
        if (!(*format)->has_graph && !(*format)->lack) {
            assert_true(sl_export_read(&export, options, paths, 1));
            (*format)->write(&export, out);
            sl_export_free(&export);
        }
    }
    sl_page page;
    sl_page_options options = {recording->good_size % 2 ? 1 : 1000000, true, &(sl_filter){0}};
    assert_int_equal(sl_page_make(&page, paths, 1, options), SL_HAVE_ZLIB);
    sl_page_free(&page);
    unlink(paths[0]);
}

static void draw_every_frame(const sl_recording *recording, sl_color_scheme scheme)
{
    sl_heap_picture picture = sl_heap_picture_new(recording, SL_ALL_TIME, scheme);
    sl_film film = sl_film_open(recording);
    while (picture.image.pixels && sl_film_advance(&film))
        sl_heap_picture_draw(&picture, &film);
    sl_film_free(&film);
    sl_heap_picture_free(&picture);
}

static void damage_never_crashes_a_report(void **state)
{
    (void)state;
    sl_recording whole = record_sample();
    const uint8_t *good = whole.bytes.items;
    FILE *out = fopen("/dev/null", "w");
    unsigned seed = 1;
    int damaged = 0;
    for (int trial = 0; trial < 3000; trial += toy_trial_step()) {
        sl_vector bytes = copy_of(good, whole.bytes.count);
        /* Most of the file is unused counters, so aim at the bytes that mean something. */
        for (int changes = 1 + trial % 3; changes > 0;) {
            size_t at = SL_HEADER_SIZE + (size_t)rand_r(&seed) % (bytes.count - SL_HEADER_SIZE);
            if (good[at] == 0 && good[at - 1] == 0)
                continue;
            ((uint8_t *)bytes.items)[at] = (uint8_t)(rand_r(&seed) >> (trial % 2 ? 0 : 27));
            changes--;
        }
        sl_recording recording;
        assert_true(sl_recording_parse(&recording, "bytes", bytes, false));
        damaged += recording.ending == SL_ENDING_DAMAGED;
        sl_range first_half = {0, whole.wall_ns / 2};
        print_every_view(&recording, (sl_key)(trial % SL_KEY_COUNT),
                         &(sl_filter){.has_range = trial % 4 == 3, .range = first_half}, out);
        if (trial % 5 == 0)
            write_page_and_exports(&recording, out);
        draw_every_frame(&recording, (sl_color_scheme)(trial % SL_COLOR_SCHEMES));
        sl_recording_free(&recording);
    }
    assert_true(damaged > 500 / toy_trial_step());
    fclose(out);
    sl_recording_free(&whole);
}

/* Written out by hand from docs/format.md, with a record and a field from some later version. */
static void a_file_made_from_the_documentation_reads_and_unknown_parts_are_skipped(void **state)
{
    (void)state;
    static const char file[] = "\x89SLOT\r\n\x1a\1\0\0\0RUN ID 8"
                               "\1\5\x29\x28\0\1\x63" /* process 41, with a new field */
                               "\x77\3new"            /* a new record */
                               "\4\6\4a.rb\0"         /* string 1 */
                               "\4\6\4work\0"         /* string 2 */
                               "\5\4\1\0\0\0"         /* file 1 */
                               "\6\4\0\2\1\x0e"       /* frame 1, at line 7 */
                               "\7\2\0\1"             /* stack 1 */
                               "\x08\6\1\3Box\0"      /* name 1 */
                               "\x09\5\1\1\1\0\0"     /* origin 1 */
                               "\x0b\4\2\5\xc8\1"     /* allocated 5 of 200 bytes */
                               "\x0c\5\0\2\2\x5a\x14" /* freed 2 of 90, which had gained 10 */
                               "\x0e\3\1\1\1"         /* a full collection */
                               "\x0d\3\1\2\x3c"       /* the survivors gained 30 */
                               "\x0f\3\2\2\0";        /* the end */
    sl_recording recording;
    assert_true(sl_recording_parse(&recording, "bytes", copy_of(file, sizeof file - 1), false));
    assert_int_equal(recording.ending, SL_ENDING_COMPLETE);
    assert_int_equal(recording.pid, 41);
    assert_amount(toy_ask(&recording, SL_MEASURE_ALLOCATED, SL_KEY_SITE, "a.rb:7"), 5, 240);
    assert_amount(toy_ask(&recording, SL_MEASURE_LIVE, SL_KEY_CLASS, "Box"), 3, 150);
    sl_recording_free(&recording);
}

static void two_recordings_in_one_file_are_not_taken_for_one(void **state)
{
    (void)state;
    sl_recording whole = record_sample();
    sl_vector bytes = copy_of(whole.bytes.items, whole.bytes.count);
    memcpy(sl_vector_extend(&bytes, whole.bytes.count), whole.bytes.items, whole.bytes.count);
    sl_recording joined;
    assert_true(sl_recording_parse(&joined, "bytes", bytes, false));
    assert_int_equal(joined.ending, SL_ENDING_DAMAGED);
    sl_recording_free(&joined);
    sl_recording_free(&whole);
}

static void a_sample_too_short_to_weigh_is_counted_by_every_key(void **state)
{
    (void)state;
    toy runtime = toy_open(toy_options());
    sl_time_begin(runtime.recorder, SL_TIME_WALL, 1000);
    sl_time_add(runtime.recorder, &(sl_sample){.count = 1, .thread = runtime.thread}, 1);
    sl_recorder_close(runtime.recorder);
    sl_recording recording = toy_read();
    static const sl_key keys[] = {SL_KEY_METHOD, SL_KEY_STACK, SL_KEY_THREAD};
    for (size_t i = 0; i < SL_COUNT_OF(keys); i++) {
        sl_profile profile = sl_profile_new(NULL);
        sl_profile_ask(&profile, (sl_query){&sl_measures[SL_MEASURE_TIME], .key = keys[i]});
        sl_profile_add(&profile, &recording, TOY_FILE);
        sl_profile_finish(&profile);
        assert_int_equal((long)sl_profile_ranking(&profile, 0)->total.amount.count, 1);
        sl_profile_free(&profile);
    }
    sl_recording_free(&recording);
}

static void assert_decodes(const char *bytes, size_t size, const char *encoding, const char *text)
{
    char *decoded = sl_unicode_from(bytes, size, encoding);
    assert_string_equal(decoded, text);
    free(decoded);
}

/* musl, and glibc without its modules, know few encodings. */
static const char *if_known(const char *encoding, const char *text, const char *escaped)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return escaped;
    iconv_close(converter);
    return text;
}

static void any_bytes_become_valid_utf8(void **state)
{
    (void)state;
    assert_decodes("caf\xe9", 4, "ISO-8859-1", if_known("ISO-8859-1", "café", "caf\\xE9"));
    assert_decodes("\x95\x5c", 2, "Windows-31J", if_known("Windows-31J", "表", "\\x95\\"));
    assert_decodes("a\0", 2, "UTF-16LE", if_known("UTF-16LE", "a", "a\\x00"));
    assert_decodes("é", 2, "no such encoding", "é");
    assert_decodes("a\0b", 3, "", "a\\x00b");
    assert_decodes("\xe2\x82", 2, "", "\\xE2\\x82");
    assert_decodes("\xed\xa0\x80", 3, "", "\\xED\\xA0\\x80");
    assert_decodes("\xf4\x90\x80\x80", 4, "", "\\xF4\\x90\\x80\\x80");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(a_cut_at_any_byte_gives_what_came_before),
        TOY_TEST(damage_never_crashes_a_report),
        TOY_TEST(a_file_made_from_the_documentation_reads_and_unknown_parts_are_skipped),
        TOY_TEST(two_recordings_in_one_file_are_not_taken_for_one),
        TOY_TEST(a_sample_too_short_to_weigh_is_counted_by_every_key),
        TOY_TEST(any_bytes_become_valid_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
