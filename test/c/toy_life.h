/* A seeded run of the toy runtime that uses every part of the recorder, and keeps its own books. */
#ifndef SL_TEST_TOY_LIFE_H
#define SL_TEST_TOY_LIFE_H

#include <stdatomic.h>

#include "toy_runtime.h"

enum {
    TOY_ROUNDS_MAX = 4096,
};

/* What really happened. Each figure is raised before the call that records it. */
typedef struct {
    atomic_long objects;
    atomic_long surely_counted; /* those whose call has returned */
    atomic_long samples;
    atomic_long blocks;
    atomic_long collections;
    atomic_long snapshots;
    atomic_long frames;
    long live_after[TOY_ROUNDS_MAX + 1]; /* by collection, from 1 */
} toy_books;

/* What the recordings in the present directory say. */
typedef struct {
    size_t files;
    bool is_whole; /* complete, with no warning */
    bool says_why; /* it is not complete, or has a warning */
    long objects;
    long live;
    long samples;
    long blocks;
    long collections;
    long snapshots;
    long frames;
} toy_claims;

/* The same seed makes the same calls, whatever they return. It closes the recording. */
void toy_live(sl_recorder_options options, unsigned seed, int rounds, toy_books *books);

/* Fails the test if a file is refused or damaged. It removes all files. */
toy_claims toy_collect_claims(void);

void toy_assert_no_more_than(const toy_books *books, const toy_claims *claims);
void toy_assert_all_of(const toy_books *books, const toy_claims *claims);

#endif
