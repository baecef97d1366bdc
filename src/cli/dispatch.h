/* Finds a subcommand, and runs it. */
#ifndef SL_CLI_DISPATCH_H
#define SL_CLI_DISPATCH_H

#include "cli/command.h"

/* All the subcommands. The list ends with NULL. */
extern const sl_command *const sl_commands[];

/* Parses the options, and prints the help or runs the subcommand. `argv[0]` is its name. Returns
 * the exit status. It may be called again, as the fuzzers do. */
int sl_command_run(const sl_command *command, int argc, char **argv);

#endif
