#include "toy_library.h"

#include <alloca.h>
#include <stdlib.h>

static void *volatile last;

__attribute__((noinline)) void *toy_inner(void *blocks)
{
    for (int i = 0; i < TOY_BLOCKS; i++)
        ((void **)blocks)[i] = malloc(TOY_BLOCK_SIZE);
    return blocks;
}

/* Its frame has no fixed size. */
__attribute__((noinline)) void *toy_middle(void *blocks, unsigned long room)
{
    last = alloca(room);
    last = toy_inner(blocks);
    return NULL;
}

void *toy_outer(void *blocks)
{
    last = toy_middle(blocks, 100 + (size_t)blocks % 1000);
    return NULL;
}

void *toy_release(void *blocks)
{
    for (int i = 0; i < TOY_BLOCKS; i++)
        free(((void **)blocks)[i]);
    return NULL;
}

void *toy_trade(void *shared)
{
    for (int i = 0; i < TOY_SMALL_BLOCKS; i++)
        free(__atomic_exchange_n((void **)shared, malloc(TOY_SMALL_SIZE), __ATOMIC_SEQ_CST));
    return NULL;
}
