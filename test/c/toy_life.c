#include "toy_life.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compiler.h"
#include "heap_graph/snapshot.h"
#include "reader/film.h"
#include "reader/input_set.h"

enum {
    /* An object is its serial number, and then the collection that frees it, or 0 for none. */
    DEATH_SHIFT = 3,
    SERIAL_SHIFT = 20,
    LONGEST_LIFE = 5,
};

typedef struct {
    toy runtime;
    unsigned seed;
    toy_books *books;
    long live;
    long dying[LONGEST_LIFE + 1];
} life;

static long collection;

static int below(life *own, int limit)
{
    return rand_r(&own->seed) % limit;
}

static sl_fate judge(uintptr_t object, uint64_t *bytes)
{
    (void)bytes;
    long death = (long)(object % (1 << SERIAL_SHIFT) >> DEATH_SHIFT);
    return !death ? SL_FATE_OLD : death <= collection ? SL_FATE_DEAD : SL_FATE_YOUNG;
}

static uint64_t measure(uintptr_t object)
{
    return TOY_OBJECT_SIZE + (object >> SERIAL_SHIFT) % 3 * 8;
}

static sl_stack_id some_stack(life *own)
{
    sl_recorder *recorder = own->runtime.recorder;
    sl_stack_id stack = 0;
    for (int depth = below(own, 4); depth >= 0; depth--) {
        char name[16];
        snprintf(name, sizeof name, "work%d", below(own, 40));
        sl_file_id file = sl_file_intern(recorder, &(sl_file_info){.path = toy_text(name)});
        stack = sl_stack_push(recorder, stack,
                              sl_frame_intern(recorder, toy_text("Toy."), toy_text(name), file, 1));
    }
    return below(own, 4) ? stack : sl_stack_with_label(recorder, stack, own->runtime.class_name);
}

/* Now and then it makes more than one chunk of a lane holds. */
static void allocate(life *own, sl_name_id class_name)
{
    sl_origin origin = {some_stack(own), class_name, own->runtime.thread, 0};
    sl_origin_id id = sl_lane_intern(own->runtime.lane, &origin);
    int lifetime = below(own, LONGEST_LIFE + 1);
    long death = lifetime ? collection + lifetime : 0;
    for (int count = below(own, 150) ? below(own, 20) : 5000; count > 0; count--) {
        uintptr_t serial = (uintptr_t)++own->books->objects;
        sl_lane_allocate(own->runtime.lane, id,
                         serial << SERIAL_SHIFT | (uintptr_t)death << DEATH_SHIFT, TOY_OBJECT_SIZE);
        own->books->surely_counted++;
        own->live++;
        own->dying[death % (LONGEST_LIFE + 1)] += death != 0;
    }
}

static void take_sample(life *own)
{
    sl_sample sample = {sl_moment_now().time_ns, 1000, 1, own->runtime.thread, some_stack(own),
                        SL_STATE_RUNNING,        false};
    own->books->samples++;
    sl_time_add(own->runtime.recorder, &sample, 1);
}

/* Every other one is freed in the next round. */
static void sample_block(life *own, sl_name_id owner)
{
    sl_recorder *recorder = own->runtime.recorder;
    sl_file_id library =
        sl_library_intern(recorder, &(sl_file_info){.path = toy_text("libtoy.so")}, toy_text("ab"));
    sl_frame_id frame = sl_library_frame_intern(recorder, library, toy_text(""), 16, 32);
    uint64_t id = (uint64_t)++own->books->blocks;
    const sl_sampled_block changes[] = {
        {SL_BLOCK_BORN, 0, id, sl_moment_now().time_ns, 4096, .owner = owner,
         .native_stack = sl_stack_push(recorder, 0, frame)},
        {SL_BLOCK_FREED, 0, id - 1, .time_ns = sl_moment_now().time_ns}};
    sl_native_add(recorder, changes, 2 - id % 2);
}

static void draw_heap(life *own, bool has_heap_map)
{
    sl_recorder *recorder = own->runtime.recorder;
    uint32_t look = sl_look_intern(recorder, &(sl_look){own->runtime.class_name, 0, 0});
    const uint32_t slots[] = {look, 0, look, look};
    if (has_heap_map && sl_heap_map_wants(recorder, (uint64_t)collection)) {
        sl_heap_map_add_page(recorder, (uintptr_t)collection << SERIAL_SHIFT, TOY_OBJECT_SIZE,
                             slots, SL_COUNT_OF(slots));
        sl_heap_map_end_frame(recorder, (uint64_t)collection, SL_PHASE_MARK_END);
    }
    if (sl_survey_begin(recorder, true)) {
        sl_survey_add_page(recorder, 1 << SERIAL_SHIFT, TOY_OBJECT_SIZE, 400, 1);
        sl_survey_end(recorder, (uint64_t)collection);
    }
}

static void take_snapshot(life *own)
{
    sl_recorder *recorder = own->runtime.recorder;
    own->books->snapshots++;
    sl_snapshot_begin(recorder);
    sl_type_id type = sl_snapshot_add_type(recorder, toy_text("Thing"), 0, 0);
    sl_snapshot_add_object(recorder, &(sl_object){.address = 8, .bytes = 40, .type = type});
    sl_snapshot_end(recorder);
}

static void collect(life *own, bool has_heap_map)
{
    sl_recorder *recorder = own->runtime.recorder;
    bool is_full = below(own, 3) == 0;
    uint64_t start_ns = sl_moment_now().time_ns;
    long *dying = &own->dying[++collection % (LONGEST_LIFE + 1)];
    own->books->live_after[collection] = own->live -= *dying;
    *dying = 0;
    own->books->collections++;
    own->books->frames += has_heap_map;
    sl_cycle_begin(recorder, &(sl_cycle_start){.stack = some_stack(own)});
    sl_cycle_reach(recorder, SL_PHASE_MARK_END, is_full,
                   &(sl_gauge){own->live, own->runtime.class_name, false}, 1, NULL);
    sl_recorder_collect(recorder, is_full ? SL_COLLECT_FULL : 0, judge);
    sl_recorder_note_memory(recorder, 1000, false);
    draw_heap(own, has_heap_map);
    sl_cycle_pause(recorder, start_ns, sl_moment_now().time_ns, 0);
    sl_recorder_measure_survivors(recorder, measure, UINT64_MAX);
    if (is_full && collection % 2)
        take_snapshot(own);
}

void toy_live(sl_recorder_options options, unsigned seed, int rounds, toy_books *books)
{
    sl_recorder *recorder = sl_recorder_open(&options);
    toy first = {recorder, .class_name = sl_name_create(recorder, toy_text("Thing"))};
    life own = {toy_spawn(&first, "main"), seed, .books = books};
    collection = 0;
    sl_recorder_describe(recorder, "runtime", toy_text("toy"));
    sl_time_begin(recorder, SL_TIME_WALL, 1000);
    sl_native_begin(recorder, 1);
    sl_thread_begin(recorder, own.runtime.thread, 1);
    for (int round = 0; round < rounds; round++) {
        sl_name_id passing_class = sl_name_create(recorder, toy_text("#<Class>"));
        for (int site = below(&own, 60); site > 0; site--)
            allocate(&own, below(&own, 2) ? passing_class : first.class_name);
        sl_name_change(recorder, passing_class, toy_text("Passing"));
        sl_name_retire(recorder, passing_class);
        sl_recorder_measure_newborns(recorder, measure);
        take_sample(&own);
        sample_block(&own, passing_class);
        collect(&own, !options.rotate_bytes);
    }
    allocate(&own, first.class_name);
    sl_recorder_close(recorder);
}

static void add_claims(toy_claims *claims, const sl_recording *recording)
{
    assert_int_not_equal(recording->ending, SL_ENDING_DAMAGED);
    claims->says_why |= recording->ending != SL_ENDING_COMPLETE || recording->warnings.count > 0;
    claims->objects += (long)toy_ask(recording, SL_MEASURE_ALLOCATED, SL_KEY_CLASS, NULL).count;
    claims->live = (long)toy_ask(recording, SL_MEASURE_LIVE, SL_KEY_CLASS, NULL).count;
    claims->samples += (long)recording->time.samples.count;
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks)
        claims->blocks += !block->is_carried;
    claims->collections += (long)recording->collections.count;
    sl_vector snapshots = sl_snapshots_list(recording);
    claims->snapshots += (long)snapshots.count;
    sl_vector_free(&snapshots);
    sl_film film = sl_film_open(recording);
    while (sl_film_advance(&film))
        claims->frames++;
    assert_false(film.is_damaged);
    sl_film_free(&film);
}

toy_claims toy_collect_claims(void)
{
    glob_t found = {0};
    struct stat status;
    /* A file is made before its header can be written. */
    if (stat(TOY_FILE, &status) == 0 && status.st_size == 0)
        unlink(TOY_FILE);
    glob("*.slot", 0, NULL, &found);
    toy_claims claims = {.files = found.gl_pathc};
    sl_input_set inputs = sl_input_set_new(found.gl_pathv, found.gl_pathc);
    while (sl_input_set_has_more(&inputs)) {
        sl_recording recording;
        const char *path = NULL;
        assert_true(sl_input_set_open_next(&inputs, &recording, &path));
        add_claims(&claims, &recording);
        sl_recording_free(&recording);
    }
    claims.is_whole = claims.files > 0 && !claims.says_why;
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    unlink(TOY_FILE ".next");
    sl_input_set_free(&inputs);
    globfree(&found);
    return claims;
}

void toy_assert_no_more_than(const toy_books *books, const toy_claims *claims)
{
    assert_in_range(claims->objects, 0, books->objects);
    assert_in_range(claims->samples, 0, books->samples);
    assert_in_range(claims->blocks, 0, books->blocks);
    assert_in_range(claims->collections, 0, books->collections);
    assert_in_range(claims->snapshots, 0, books->snapshots);
    assert_in_range(claims->frames, 0, books->frames);
    if (claims->collections > 0)
        assert_int_equal(claims->live, books->live_after[claims->collections]);
}

void toy_assert_all_of(const toy_books *books, const toy_claims *claims)
{
    assert_int_equal(claims->objects, books->objects);
    assert_int_equal(claims->samples, books->samples);
    assert_int_equal(claims->blocks, books->blocks);
    assert_int_equal(claims->collections, books->collections);
    assert_int_equal(claims->snapshots, books->snapshots);
    assert_int_equal(claims->frames, books->frames);
    assert_int_equal(claims->live, books->live_after[books->collections]);
}
