/* Fails each allocation and each write of the recorder in turn. The linker sends these calls here.
 */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/types.h>

#include "base/compiler.h"
#include "base/message.h"
#include "recorder/fault_guard.h"
#include "toy_life.h"

enum {
    SEED = 3,
    ROUNDS = 40,
};

static struct {
    long first; /* the number of the call that fails, from 1, or 0 for none */
    bool goes_on;
    long calls;
} plan;

static bool fails(int error)
{
    if (!plan.first || ++plan.calls < plan.first || (plan.calls > plan.first && !plan.goes_on))
        return false;
    errno = error;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define FAILING(type, name, parameters, arguments, error, failure)                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return fails(error) ? failure : __real_##name arguments;                                   \
    }

FAILING(void *, malloc, (size_t size), (size), ENOMEM, NULL)
FAILING(void *, calloc, (size_t count, size_t size), (count, size), ENOMEM, NULL)
FAILING(void *, realloc, (void *old, size_t size), (old, size), ENOMEM, NULL)
FAILING(char *, strdup, (const char *text), (text), ENOMEM, NULL)
FAILING(void *, mmap, (void *at, size_t size, int access, int flags, int fd, off_t offset),
        (at, size, access, flags, fd, offset), ENOMEM, MAP_FAILED)
FAILING(int, mprotect, (void *at, size_t size, int access), (at, size, access), ENOMEM, -1)
FAILING(int, posix_fallocate, (int fd, off_t offset, off_t size), (fd, offset, size), ENOSPC,
        ENOSPC)
FAILING(ssize_t, write, (int fd, const void *bytes, size_t size), (fd, bytes, size), ENOSPC, -1)
FAILING(int, ftruncate, (int fd, off_t size), (fd, size), EIO, -1)
FAILING(int, link, (const char *old, const char *new), (old, new), ENOSPC, -1)
FAILING(int, rename, (const char *old, const char *new), (old, new), ENOSPC, -1)
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

/* Returns whether the run came as far as the call that was to fail. */
static bool survive(uint64_t rotate_bytes, int rounds, long first, bool goes_on)
{
    char said[SL_MESSAGE_MAX] = "";
    toy_books books = {0};
    sl_recorder_options options = toy_options();
    options.rotate_bytes = rotate_bytes;
    sl_say_into(said);
    plan.calls = 0;
    plan.goes_on = goes_on;
    plan.first = first;
    toy_live(options, SEED, rounds, &books);
    plan.first = 0;
    sl_say_into(NULL);

    toy_claims claims = toy_collect_claims();
    toy_assert_no_more_than(&books, &claims);
    if (claims.is_whole)
        toy_assert_all_of(&books, &claims);
    else
        assert_true(strstr(said, "stopped early: ") || strstr(said, "runs unprofiled"));
    assert_null(strstr(said, "misused"));
    return plan.calls >= first;
}

static void fail_each_call(uint64_t rotate_bytes, int rounds)
{
    long first = 1;
    while (survive(rotate_bytes, rounds, first, false) &&
           survive(rotate_bytes, rounds, first, true))
        first += toy_trial_step();
    assert_true(first > 50);
}

static void a_mapped_recording_outlives_any_failure_or_says_so(void **state)
{
    (void)state;
    fail_each_call(0, ROUNDS);
}

static void so_does_one_that_rotates(void **state)
{
    (void)state;
    fail_each_call(1, ROUNDS);
}

/* With every fault guard taken the sink can't map, and each record is a write. */
static void so_does_one_that_is_written_plainly(void **state)
{
    (void)state;
    sl_fault_guard *guards[64];
    for (size_t i = 0; i < SL_COUNT_OF(guards); i++)
        guards[i] = sl_fault_guard_add();
    fail_each_call(0, 2);
    for (size_t i = 0; i < SL_COUNT_OF(guards); i++)
        sl_fault_guard_remove(guards[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(a_mapped_recording_outlives_any_failure_or_says_so),
        TOY_TEST(so_does_one_that_rotates),
        TOY_TEST(so_does_one_that_is_written_plainly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
