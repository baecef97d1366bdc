/* Reads a command line by a subcommand's table of options. */
#ifndef SL_CLI_OPTIONS_H
#define SL_CLI_OPTIONS_H

#include "cli/command.h"

/* Finds a subcommand by its name. Returns NULL if there is none. */
const sl_command *sl_command_named(const sl_command *const *commands, const char *name);

/* Says that there is no such subcommand, and which may be meant. Returns false. */
bool sl_command_refuse(const sl_command *const *commands, const char *name);

/* Lists all of a subcommand's options, as sl_option. The caller frees the vector. */
sl_vector sl_options_of(const sl_command *command);

/* One of the values that an option takes. Its name is NULL past the last. */
sl_option_choice sl_option_choice_at(const sl_option *option, size_t index);

/* Lists an option's choices as in "age, type or class". The caller frees the text. */
char *sl_option_list_choices(const sl_option *option);

/* Stores each option where its row says, and adds the other words to `call->arguments`. It stops at
 * --help. `argv[0]` is the subcommand's name. */
bool sl_options_parse(const sl_command *command, int argc, char **argv, sl_invocation *call);

#endif
