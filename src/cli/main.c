#include <errno.h>

#include "cli/dispatch.h"
#include "cli/help.h"
#include "cli/options.h"

static void print_help(FILE *out)
{
    fprintf(out, "%s\nCommands (each has --help):\n", sl_introduction);
    for (const sl_command *const *command = sl_commands; *command; command++)
        fprintf(out, "  %-12s %s\n", (*command)->name, (*command)->purpose);
}

static bool is_either(const char *given, const char *one, const char *other)
{
    return strcmp(given, one) == 0 || strcmp(given, other) == 0;
}

static int dispatch(int argc, char **argv)
{
    char *help_arguments[] = {argv[1], "--help", NULL};
    if (argc == 2 && strcmp(argv[0], "help") == 0)
        argv = help_arguments;
    const char *name = argv[0];
    const sl_command *command = sl_command_named(sl_commands, name);
    if (command && !command->takes_a_command)
        sl_memory_cap_begin();
    if (command)
        return sl_command_run(command, argc, argv);
    if (is_either(name, "--help", "-h") || strcmp(name, "help") == 0) {
        print_help(stdout);
    } else if (is_either(name, "--version", "-v")) {
        puts("slotlight " SL_VERSION);
    } else {
        sl_command_refuse(sl_commands, name);
        return SL_EXIT_BAD_USAGE;
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return SL_EXIT_BAD_USAGE;
    }
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    sl_say("cannot write the output: %s", strerror(errno));
    return SL_EXIT_BAD_USAGE;
}
