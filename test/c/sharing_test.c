/* A forked child's copied pages, in a heap that is one plain mapping. */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "toy_runtime.h"

enum {
    SLOT_WORDS = 8,
    PART_SLOTS = 1 << 17,
    PART_BYTES = PART_SLOTS * SLOT_WORDS * 8,
    AGE_BIT = 2,
};

/* Each part of the heap has one fate in the child, and a class that is named for it. */
enum {
    READ,
    WRITTEN,
    AGED,
    REPLACED,
    FREE,
    PARTS,
};

static const char *const class_names[PARTS] = {"Read", "Written", "Aged", "Replaced", "New"};
static uint64_t (*heap)[PART_SLOTS][SLOT_WORDS];
static sl_name_id classes[PARTS];

static size_t part_of(uintptr_t object)
{
    return (object - (uintptr_t)heap) / PART_BYTES;
}

static sl_name_id identify(uintptr_t object, sl_fate *fate)
{
    *fate = SL_FATE_YOUNG;
    return classes[part_of(object)];
}

static sl_fate judge(uintptr_t object, uint64_t *bytes)
{
    *bytes = 0;
    return part_of(object) == REPLACED ? SL_FATE_DEAD : SL_FATE_YOUNG;
}

static void walk(sl_recorder *recorder)
{
    sl_sharing_add_slots(recorder, (uintptr_t)heap, sizeof **heap, PARTS * PART_SLOTS);
}

static int run_child(sl_recorder *inherited)
{
    bool is_fine = sl_sharing_inherit(inherited, &(sl_slot_header){AGE_BIT, NULL}) == SL_OK;
    sl_recorder_close(inherited);
    sl_recorder_options options = toy_options();
    options.output = "child.slot";
    sl_recorder *recorder = sl_recorder_open(&options);
    is_fine = is_fine && sl_sharing_begin(recorder);
    for (size_t part = 0; part < PARTS; part++)
        classes[part] = sl_name_create(recorder, toy_text(class_names[part]));
    is_fine = is_fine && sl_sharing_identify(recorder, walk, identify) == SL_OK;
    sl_sharing_judge(recorder, (uintptr_t)heap, (uintptr_t)(heap + PARTS), judge);
    for (size_t i = 0; i < PART_SLOTS; i++) {
        heap[WRITTEN][i][2] = heap[REPLACED][i][2] = heap[READ][i][0];
        heap[AGED][i][0] |= AGE_BIT;
        heap[FREE][i][0] = 1;
    }
    return sl_recorder_close(recorder) == SL_OK && is_fine ? 0 : 1;
}

static double copied(const sl_recording *recording, const char *class_name, const char *cause)
{
    double bytes = 0;
    SL_FOR_EACH (const sl_copied_row, row, &recording->sharing.copies) {
        if (strcmp(sl_name_at(recording, row->at.class_name), class_name) == 0 &&
            (!cause || strcmp(sl_name_at(recording, row->at.path), cause) == 0))
            bytes += row->bytes;
    }
    return bytes;
}

static void each_page_has_the_cause_of_its_change(void **state)
{
    (void)state;
    heap = mmap(NULL, sizeof *heap * PARTS, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                0);
    madvise(heap, sizeof *heap * PARTS, MADV_NOHUGEPAGE);
    for (size_t part = 0; part < PARTS; part++) {
        for (size_t i = 0; i < PART_SLOTS; i++)
            heap[part][i][part == FREE] = 1;
    }
    toy runtime = toy_open(toy_options());
    toy_allocate(&runtime, "work", 3, TOY_YOUNG);
    assert_int_equal(sl_sharing_look(runtime.recorder, SL_SHARING_PROGRAM), SL_MISUSE);
    pid_t child = fork();
    if (child == 0)
        _exit(run_child(runtime.recorder));
    int status = -1;
    waitpid(child, &status, 0);
    sl_recorder_close(runtime.recorder);
    munmap(heap, sizeof *heap * PARTS);
    assert_int_equal(status, 0);

    sl_recording recording;
    assert_true(sl_recording_open(&recording, "child.slot"));
    const double bytes[] = {copied(&recording, "Written", "writes"),
                            copied(&recording, "Aged", "GC"), copied(&recording, "Replaced", "GC"),
                            copied(&recording, "(free slots)", "free slots")};
    for (size_t i = 0; i < sizeof bytes / sizeof *bytes; i++)
        assert_in_range(bytes[i], PART_BYTES * 0.9, PART_BYTES * 1.1);
    assert_int_equal(copied(&recording, "Read", NULL), 0);
    sl_recording_free(&recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(each_page_has_the_cause_of_its_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
