/* What the adapter keeps for each native thread that runs managed code. The records are never
 * freed, so any thread may go through them. A new thread takes that of one that has ended. */
#ifndef SL_ADAPTERS_MONO_MUTATORS_H
#define SL_ADAPTERS_MONO_MUTATORS_H

#include <pthread.h>

#include "adapters/mono/layout.h"
#include "adapters/mono/unwinder.h"

typedef enum {
    SL_MUTATOR_FREE,
    SL_MUTATOR_TAKEN, /* and being set up */
    SL_MUTATOR_RUNNING,
    SL_MUTATOR_ENDED, /* and its last samples are still to be written */
} sl_mutator_phase;

typedef struct sl_mutator {
    /* The thread's own. */
    uint64_t until_counted;
    const sl_tlab *tlab;
    bool is_busy; /* inside one of our callbacks */
    sl_lane *lane;
    sl_unwinder *unwinder;
    struct sl_allocation_caches *caches;
    uint64_t until_check;
    _Atomic sl_thread_state activity;

    _Atomic sl_mutator_phase phase;
    sl_name_id name;  /* 0 until there is a recording */
    char *early_name; /* its text until then */
    pthread_t pthread;
    uint32_t native_id;
    struct sl_sampled_thread *sampled; /* or NULL */

    /* Another thread reads the stack and the transitions only with this held. */
    pthread_mutex_t lock;
    const uintptr_t *_Atomic transitions; /* NULL unless Mono has the thread attached */
    uintptr_t stack_low;
    uintptr_t stack_high;

    struct sl_mutator *next;
} sl_mutator;

extern _Thread_local sl_mutator *sl_own_mutator __attribute__((tls_model("initial-exec")));

void sl_mutators_start(void);

/* When a recording starts late, before any thread counts an object. */
void sl_mutators_name_all(void);

sl_mutator *sl_mutators_adopt(void);

/* The calling thread's. Returns NULL when memory runs out. */
static inline sl_mutator *sl_mutators_own(void)
{
    return sl_own_mutator ? sl_own_mutator : sl_mutators_adopt();
}

sl_mutator *sl_mutators_first(void);

/* From its newest transition. It is empty if the thread is not attached. */
sl_stack_view sl_mutator_view(const sl_mutator *mutator);

/* Directly after a collection has been recorded, so that the next one finds all of their objects.
 */
void sl_mutators_retire_ended(void);

#endif
