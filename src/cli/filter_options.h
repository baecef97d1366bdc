/* The options that narrow what is read. Every subcommand that reads recordings has them, and finds
 * them in its invocation's filter. */
#ifndef SL_CLI_FILTER_OPTIONS_H
#define SL_CLI_FILTER_OPTIONS_H

#include "cli/command.h"

/* Adds the filters to a vector of sl_option. */
void sl_add_filter_options(sl_vector *options);

/* Adds the filters, with help for only --from, --to and --pid. It is for what shows a whole heap.
 */
void sl_add_heap_filter_options(sl_vector *options);

#endif
