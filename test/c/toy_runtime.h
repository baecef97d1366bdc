/* A runtime just big enough to drive the recorder, and a way to read back what it wrote.
 * An object is a number whose fate and size the test decides. */
#ifndef SL_TEST_TOY_RUNTIME_H
#define SL_TEST_TOY_RUNTIME_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/profile.h"
#include "slotlight/slotlight.h"

#define TOY_FILE "toy.slot"

/* Runs the test in an empty directory of its own. */
#define TOY_TEST(name)                                                                             \
    cmocka_unit_test_setup_teardown(name, toy_enter_directory, toy_leave_directory)

enum {
    TOY_OBJECT_SIZE = 40,
};

/* The low bits of an object say what becomes of it. */
enum {
    TOY_MORTAL = 0,
    TOY_YOUNG = 1,
    TOY_OLD = 2,
    TOY_FATE_MASK = 3,
};

typedef struct {
    sl_recorder *recorder;
    sl_lane *lane;
    sl_name_id thread;
    sl_name_id class_name;
} toy;

int toy_enter_directory(void **state);
int toy_leave_directory(void **state);

/* Long series take every Nth trial, by $TRIAL_STEP. A big prime keeps every kind of trial. */
int toy_trial_step(void);

sl_text toy_text(const char *string);
sl_recorder_options toy_options(void);
toy toy_open(sl_recorder_options options);

/* Another lane and thread on the same recorder. */
toy toy_spawn(const toy *parent, const char *thread_name);

/* The origin of a method called from "main". */
sl_origin_id toy_origin(const toy *runtime, const char *method);
void toy_allocate(const toy *runtime, const char *method, int count, uintptr_t object);

sl_fate toy_judge(uintptr_t object, uint64_t *bytes);
sl_fate toy_kill_all(uintptr_t object, uint64_t *bytes);

/* Opens TOY_FILE, which must be a recording. */
sl_recording toy_read(void);

/* The amount in the row of that name, or the total if `name` is NULL. */
sl_amount toy_ask(const sl_recording *recording, sl_measure_id measure, sl_key key,
                  const char *name);

/* The same, by method, of TOY_FILE as it is now. */
sl_amount toy_measure(sl_measure_id measure, const char *method);

#define assert_amount(amount, expected_objects, expected_bytes)                                    \
    do {                                                                                           \
        sl_amount found = (amount);                                                                \
        assert_int_equal((long)found.count, (long)(expected_objects));                             \
        assert_int_equal((long)found.size, (long)(expected_bytes));                                \
    } while (0)

#define assert_objects(amount, count) assert_amount(amount, count, (long)(count)*TOY_OBJECT_SIZE)

#endif
