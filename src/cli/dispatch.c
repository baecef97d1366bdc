#include "cli/dispatch.h"

#include "cli/commands.h"
#include "cli/help.h"
#include "cli/options.h"
#include "reader/folders.h"
#include "util/progress.h"

#define ADDRESS_OF(command) &(command),
const sl_command *const sl_commands[] = {SL_COMMANDS(ADDRESS_OF) NULL};

static bool answer(const sl_command *command, sl_invocation *call)
{
    if (call->wants_help) {
        sl_help_print(command, stdout);
        return true;
    }
    if (command->shows_progress)
        sl_progress_start();
    return (!command->expands_folders || sl_folders_expand(&call->arguments)) && command->run(call);
}

int sl_command_run(const sl_command *command, int argc, char **argv)
{
    sl_invocation call = {sl_commands, .arguments = SL_VECTOR_OF(char *)};
    void *defaults = sl_zeroed(command->wanted_size + 1, 1);
    if (command->wanted)
        memcpy(defaults, command->wanted, command->wanted_size);
    bool is_done = sl_options_parse(command, argc, argv, &call) && answer(command, &call);
    if (command->wanted)
        memcpy(command->wanted, defaults, command->wanted_size);
    free(defaults);
    sl_free_texts(&call.arguments);
    return is_done ? call.exit_status : SL_EXIT_BAD_USAGE;
}
