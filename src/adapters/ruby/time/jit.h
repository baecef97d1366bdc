/* Notes YJIT's compile time and compiled methods, which it reports from 3.3. It has no hook, so
 * its totals are polled. Call these outside any hook; the polls, outside the session too. */
#ifndef SL_RUBY_TIME_JIT_H
#define SL_RUBY_TIME_JIT_H

#include <stdint.h>

/* Takes the totals from which a recording counts. */
void sl_jit_prepare(void);

/* Records what YJIT has compiled since the last poll. */
void sl_jit_poll(void);

/* Polls, unless the last poll was recent. */
void sl_jit_poll_if_due(void);

/* The bytes that YJIT has from malloc, or 0 if it does not say. Call it outside the session. */
uint64_t sl_jit_data_bytes(void);

#endif
