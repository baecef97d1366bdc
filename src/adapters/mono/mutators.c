#include "adapters/mono/mutators.h"

#include <stdlib.h>

_Thread_local sl_mutator *sl_own_mutator;

static sl_mutator *_Atomic first;

sl_mutator *sl_mutators_first(void)
{
    return first;
}

sl_stack_view sl_mutator_view(const sl_mutator *mutator)
{
    const uintptr_t *transitions = mutator->transitions;
    return (sl_stack_view){.transition = transitions ? *(const volatile uintptr_t *)transitions : 0,
                           .low = mutator->stack_low,
                           .high = mutator->stack_high,
                           .bytes = (const uint8_t *)mutator->stack_low};
}

sl_mutator *sl_mutators_take(void)
{
    for (sl_mutator *mutator = first; mutator; mutator = mutator->next) {
        sl_mutator_phase expected = SL_MUTATOR_FREE;
        if (atomic_compare_exchange_strong(&mutator->phase, &expected, SL_MUTATOR_TAKEN))
            return mutator;
    }
    sl_mutator *added = calloc(1, sizeof *added);
    if (!added)
        return NULL;
    pthread_mutex_init(&added->lock, NULL);
    added->phase = SL_MUTATOR_TAKEN;
    while (!atomic_compare_exchange_weak(&first, &added->next, added))
        continue;
    return added;
}
