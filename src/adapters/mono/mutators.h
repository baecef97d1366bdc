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
    /* Only the thread itself writes these. */
    uint64_t until_counted;
    const sl_tlab *tlab;
    atomic_bool is_busy; /* counting an object */
    unsigned recording;  /* the one that its lane, countdowns and caches are of, or 0 */
    sl_lane *lane;
    sl_unwinder *unwinder;
    struct sl_allocation_caches *caches;
    uint64_t until_check;
    struct sl_saved_stack *malloc_stack; /* of the malloc that it is in */
    _Atomic sl_thread_state activity;

    _Atomic sl_mutator_phase phase;
    sl_name_id name; /* 0 until there is a recording */
    char *name_text; /* for a recording that starts later */
    pthread_t pthread;
    uint32_t native_id;
    struct sl_sampled_thread *sampled; /* or NULL */

    /* Other threads read the stack and the transitions only with this lock. */
    pthread_mutex_t lock;
    const uintptr_t *_Atomic transitions; /* NULL unless Mono has the thread attached */
    uintptr_t stack_low;
    uintptr_t stack_high;

    struct sl_mutator *next;
} sl_mutator;

/* The calling thread's record, or NULL if it has none yet. */
extern _Thread_local sl_mutator *sl_own_mutator __attribute__((tls_model("initial-exec")));

/* Returns an unused record in the phase TAKEN, or NULL when memory runs out. */
sl_mutator *sl_mutators_take(void);

/* Returns the start of the list of all records, unused ones too. */
sl_mutator *sl_mutators_first(void);

/* Returns a view of the thread's stack from its newest transition, empty if it is not attached. */
sl_stack_view sl_mutator_view(const sl_mutator *mutator);

#endif
