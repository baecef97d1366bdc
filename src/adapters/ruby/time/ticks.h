/* A tick of the time sampler: finds each thread's state and what its sample weighs. */
#ifndef SL_RUBY_TIME_TICKS_H
#define SL_RUBY_TIME_TICKS_H

#include "adapters/ruby/time/thread_samples.h"

void sl_ticks_reset(sl_time_mode mode);

/* On the ticker's thread, within the ledger. */
void sl_ticks_observe(uint64_t now_ns);

/* The rest is for Ruby's threads, within the ledger. */

/* The account's thread runs on this native one from now on. */
void sl_ticks_attach(sl_account *account, uint32_t native_id);

/* When the threads that are new since the last call were created, to within a tick. */
uint64_t sl_ticks_date_new_threads(void);

/* Charges a new account the samples that it missed while it waited for its first turn. */
void sl_ticks_charge_first_wait(sl_account *account, uint64_t created_ns, uint32_t hz);

/* The calling thread is about to end. */
void sl_ticks_detach(sl_account *account);

/* Whether a stack this deep may be read in case a tick will want it. Each tick renews the budget.
 */
bool sl_ticks_can_afford(size_t frames);

#endif
