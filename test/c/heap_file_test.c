/* Snapshots and dumps, whole and damaged. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/format.h"
#include "heap_graph/last_heap.h"
#include "heap_report/report.h"
#include "toy_runtime.h"

#define DAMAGED_FILE "damaged"

enum {
    OBJECTS = 12,
    TRIALS = 2000,
};

/* As Ruby 2.7 writes them: a metaclass is not marked, and no class has a superclass. */
static const char old_dump[] =
    "{\"type\":\"ROOT\", \"root\":\"vm\", \"references\":[\"0x100\"]}\n"
    "{\"address\":\"0x300\", \"type\":\"ARRAY\", \"class\":\"0x400\", \"length\":1, "
    "\"embedded\":true, "
    "\"references\":[\"0x500\"], \"memsize\":40, \"flags\":{\"wb_protected\":true}}\n"
    "{\"address\":\"0x100\", \"type\":\"CLASS\", \"class\":\"0x200\", \"name\":\"Item\", "
    "\"references\":[\"0x300\"], \"memsize\":600}\n"
    "{\"address\":\"0x200\", \"type\":\"CLASS\", \"class\":\"0x200\", \"name\":\"Class\", "
    "\"memsize\":400}\n"
    "{\"address\":\"0x400\", \"type\":\"CLASS\", \"class\":\"0x200\", \"name\":\"Array\", "
    "\"memsize\":600}\n"
    "{\"address\":\"0x600\", \"type\":\"NONE\"}\n"
    "{\"address\":\"0x700\", \"type\":\"STRING\", \"bytesize\":2, \"value\":\"\\\"\\\\\", "
    "\"memsize\":40}\n"
    "{\"address\":\"0x500\", \"type\":\"OBJECT\", \"class\":\"0x100\", \"ivars\":0, "
    "\"file\":\"a.rb\", "
    "\"line\":3, \"method\":\"new\", \"generation\":7, \"memsize\":40}\n";

static sl_fate keep(uintptr_t object, uint64_t *bytes)
{
    (void)object, (void)bytes;
    return SL_FATE_OLD;
}

/* A root holds a chain of objects, whose addresses are the multiples of 64. */
static void snapshot_chain(const toy *runtime, uintptr_t length)
{
    sl_recorder *recorder = runtime->recorder;
    sl_name_id label = sl_name_create(recorder, toy_text("next"));
    sl_recorder_collect(recorder, SL_COLLECT_FULL, keep);
    sl_snapshot_begin(recorder);
    sl_type_id root = sl_snapshot_add_type(recorder, (sl_text){0}, 0, SL_TYPE_ROOT);
    sl_type_id item = sl_snapshot_add_type(recorder, toy_text("Item"), 0, 0);
    for (uintptr_t i = 0; i <= length; i++) {
        sl_object object = {i * 64,
                            TOY_OBJECT_SIZE,
                            i ? item : root,
                            toy_text(i ? "" : "$chain"),
                            &(sl_reference){(i + 1) * 64, i ? label : 0},
                            1};
        assert_int_equal(sl_snapshot_add_object(recorder, &object), SL_OK);
    }
    assert_int_equal(sl_snapshot_end(recorder), SL_OK);
}

static sl_recording record_two_snapshots(void)
{
    toy runtime = toy_open(toy_options());
    for (uintptr_t i = 1; i <= OBJECTS; i++) {
        toy_allocate(&runtime, i <= OBJECTS / 2 ? "early" : "late", 1, i * 64);
        if (i % (OBJECTS / 2) == 0)
            snapshot_chain(&runtime, i);
    }
    sl_snapshot_begin(runtime.recorder); /* and never ended */
    sl_recorder_close(runtime.recorder);
    return toy_read();
}

static void save(const void *bytes, size_t size)
{
    FILE *file = fopen(DAMAGED_FILE, "w");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

#define ONE_FILE(path) .heap = {(char *[]){path}, .count = 1}

static void assert_first_row(sl_heap_query query, const char *path, uint64_t objects,
                             const char *site)
{
    sl_heap_report report;
    assert_true(sl_heap_report_make(&report, query));
    const sl_holding *first = report.holdings.items;
    assert_string_equal(first->path, path);
    assert_int_equal(first->weight.objects, objects);
    assert_string_equal(((sl_site_count *)first->sites.items)->name, site);
    assert_int_equal(report.graph.warnings.count, 0);
    sl_heap_report_free(&report);
}

static void the_c_api_makes_snapshots_that_can_be_compared(void **state)
{
    (void)state;
    sl_recording recording = record_two_snapshots();
    assert_first_row(
        (sl_heap_query){ONE_FILE(TOY_FILE), .earlier.number = 1, .style.key = SL_KEY_METHOD},
        "$chain → Item → next → … → Item", OBJECTS / 2, "late");
    sl_recording_free(&recording);
}

static void the_holder_of_some_origins_has_the_origin_of_its_entries(void **state)
{
    (void)state;
    sl_recording recording = record_two_snapshots();
    assert_int_equal(recording.origins.count, 2);
    sl_last_heap *heap = sl_last_heap_read(&recording);
    sl_site_holder holder = sl_holder_of_origins(heap, (bool[]){false, true});
    assert_string_equal(holder.path, "$chain → Item → next → … → Item");
    assert_int_equal(holder.bytes, OBJECTS / 2 * TOY_OBJECT_SIZE);
    assert_int_equal(holder.site_bytes, holder.bytes);
    assert_int_equal(holder.entry.origin, 2);
    sl_site_holder_free(&holder);
    assert_null(sl_holder_of_origins(heap, (bool[]){false, false}).path);
    sl_last_heap_free(heap);
    sl_recording_free(&recording);
}

static void a_dump_of_ruby_2_7_reads(void **state)
{
    (void)state;
    save(old_dump, strlen(old_dump));
    assert_first_row((sl_heap_query){ONE_FILE(DAMAGED_FILE), .class_name = "Item"},
                     "Item → Array → Item", 1, "a.rb:3");
}

static bool print_report(int trial, FILE *out)
{
    sl_heap_query query = {ONE_FILE(DAMAGED_FILE), .class_name = trial % 3 == 1 ? "Item" : NULL,
                           .earlier = {(char *[]){DAMAGED_FILE}, .count = trial % 6 == 2},
                           .style.key = (sl_key)(trial % SL_KEY_COUNT)};
    sl_heap_report report;
    bool is_made = sl_heap_report_make(&report, query);
    if (is_made) {
        sl_heap_report_print(&report, out);
        sl_heap_report_print_json(&report, out);
    }
    sl_heap_report_free(&report);
    return is_made;
}

/* Returns how many of the damaged copies gave a report. */
static int report_on_damaged(const uint8_t *good, size_t size)
{
    FILE *out = fopen("/dev/null", "w");
    int messages = dup(STDERR_FILENO);
    dup2(fileno(out), STDERR_FILENO);
    uint8_t *bytes = malloc(size);
    unsigned seed = 1;
    int made = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        memcpy(bytes, good, size);
        for (int changes = 1 + trial % 4; changes > 0;) {
            size_t at = SL_HEADER_SIZE + (size_t)rand_r(&seed) % (size - SL_HEADER_SIZE);
            changes -= good[at] != 0;
            bytes[at] = (uint8_t)(good[at] ? good[(size_t)rand_r(&seed) % size] ^ trial % 5 : 0);
        }
        save(bytes, trial % 7 ? size : (size_t)rand_r(&seed) % size);
        made += print_report(trial, out);
    }
    free(bytes);
    dup2(messages, STDERR_FILENO);
    close(messages);
    fclose(out);
    return made;
}

static void damage_never_crashes_a_report(void **state)
{
    (void)state;
    sl_recording whole = record_two_snapshots();
    assert_in_range(report_on_damaged(whole.bytes.items, whole.bytes.count), TRIALS / 20,
                    TRIALS - 100);
    assert_in_range(report_on_damaged((const uint8_t *)old_dump, strlen(old_dump)), TRIALS / 2,
                    TRIALS);
    sl_recording_free(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(the_c_api_makes_snapshots_that_can_be_compared),
        TOY_TEST(the_holder_of_some_origins_has_the_origin_of_its_entries),
        TOY_TEST(a_dump_of_ruby_2_7_reads),
        TOY_TEST(damage_never_crashes_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
