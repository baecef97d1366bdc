/* The time sampler's books: an account for each live thread, and the samples on their way to the
 * file. A tick can't read a stack, so its sample stays a debt until a Ruby thread settles it.
 *
 * Everything here needs the ledger's lock, which comes after the session's and before the
 * recorder's. Ticks write with no lock, so that no thread ever waits for the disk. */
#ifndef SL_RUBY_TIME_THREAD_SAMPLES_H
#define SL_RUBY_TIME_THREAD_SAMPLES_H

#include "adapters/ruby/vm/threads.h"
#include "slotlight/slotlight.h"

typedef struct {
    uint32_t native_id; /* 0 while an M:N thread has no native one */
    bool is_advancing;
    uint64_t read_ns;
    uint64_t charged_ns;
    uint64_t used_in_place_ns; /* what this tick found, of a thread that has not moved */
} sl_cpu_clock;

typedef struct {
    VALUE thread;
    const sl_vm_thread *structure;
    sl_name_id name;

    bool is_ready;   /* it has asked for the GVL */
    bool is_resting; /* it has noted its stack, and is giving up the GVL */
    bool has_moved;  /* since the last tick */
    bool has_stack;  /* it has stood still since `stack` was read */
    sl_stack_id stack;
    const sl_vm_context *context; /* at the last tick */
    uint64_t ticked_ns;
    sl_cpu_clock clock;
    bool has_cpu_sample;

    bool is_in_debt;
    sl_vm_glimpse glimpse;
    uint64_t glimpse_lead_ns; /* of the ticks that saw it, over those that did not */
    sl_sample debts[SL_THREAD_STATES];
    sl_sample run; /* of idle samples in one place; it is not yet on its way */
} sl_account;

/* Call it once, outside any hook. `at_exit` runs if Ruby frees its objects with the books open. */
void sl_ledger_prepare(void (*at_exit)(void));

/* Returns false, without the lock, while the books are closed. */
bool sl_ledger_enter(void);
void sl_ledger_leave(void);

/* These need no lock. */
bool sl_ledger_is_open(void);
void sl_ledger_wait_for_tick(void);

/* These take the lock themselves. Closing writes all that is left, unless `recorder` is NULL. */
void sl_ledger_open(void);
void sl_ledger_close(sl_recorder *recorder);
void sl_ledger_note_fork(void);

/* Returns NULL if the thread has none. A new account makes pointers to the others invalid. */
sl_account *sl_ledger_find(VALUE thread);
sl_account *sl_ledger_add(VALUE thread, sl_name_id name);
void sl_ledger_end(sl_account *account);

/* For loops that start from NULL. They may end accounts. */
sl_account *sl_ledger_next(const sl_account *account);
size_t sl_ledger_account_count(void);

/* For a sample that has its stack. */
void sl_ledger_post(sl_account *account, const sl_sample *sample);

/* Returns whether the sample became a debt. */
bool sl_ledger_charge(sl_account *account, sl_thread_state state, uint64_t weight_ns,
                      uint64_t now_ns);
void sl_ledger_settle(sl_account *account, sl_stack_id stack);

/* Takes one account off the list of those in debt, or returns NULL. */
sl_account *sl_ledger_next_debtor(void);

/* From a tick, without the lock. */
void sl_ledger_write_what_is_due(sl_recorder *recorder, uint64_t now_ns);

#endif
