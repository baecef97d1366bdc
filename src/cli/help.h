/* The texts of --help. */
#ifndef SL_CLI_HELP_H
#define SL_CLI_HELP_H

#include "cli/command.h"

/* What Slotlight is, with the first things to try. */
extern const char sl_introduction[];

/* Prints a subcommand's usage, a line for each of its options, and its notes. */
void sl_help_print(const sl_command *command, FILE *out);

#endif
