/* The options of `slotlight run`, which `slotlight ctl PID start` has too. */
#ifndef SL_CLI_RUN_H
#define SL_CLI_RUN_H

#include <getopt.h>

/* Each but `help` is named for a setting. The list ends with a NULL name. */
extern const struct option sl_run_options[];

#endif
