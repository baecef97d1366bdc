/* Records what the process calls itself, as `ps` shows it, and which process it was forked from.
 *
 * A title can hold arguments, addresses and a job's data, so only its opening plain words are
 * stored. A word from the command line is stored only if a gem's file has that name too, as with
 * `rails runner`, so that it tells nothing that the recording does not. */
#ifndef SL_ADAPTERS_RUBY_CORE_TITLE_H
#define SL_ADAPTERS_RUBY_CORE_TITLE_H

#include "slotlight/slotlight.h"

/* Steps of the lifecycle. */
void sl_title_prepare(void);
void sl_title_open(void);
void sl_title_close(void);

/* Writes the present title to any recorder. `program` is what $0 was at its start. */
void sl_title_describe(sl_recorder *recorder, const char *program);

/* Call it for each file that is recorded. It allocates nothing. */
void sl_title_see_file(const sl_file_info *file);

#endif
