/* A shared library that allocates, since the sampler leaves out what its own program asks for. Each
 * function is a thread's whole work. */
#ifndef SL_TEST_TOY_LIBRARY_H
#define SL_TEST_TOY_LIBRARY_H

enum {
    /* So big that each is surely sampled. */
    TOY_BLOCK_SIZE = 20000000,
    TOY_BLOCKS = 3,
    TOY_SMALL_SIZE = 10000,
    TOY_SMALL_BLOCKS = 20000,
};

#pragma GCC visibility push(default)

/* Each calls the next, and the last fills an array with TOY_BLOCKS blocks. */
void *toy_outer(void *blocks);
void *toy_middle(void *blocks, unsigned long room);
void *toy_inner(void *blocks);

/* Frees those. */
void *toy_release(void *blocks);

/* Swaps TOY_SMALL_BLOCKS new blocks with the one at `shared`, and frees what it gets. */
void *toy_trade(void *shared);

#pragma GCC visibility pop

#endif
