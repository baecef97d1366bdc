#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/message.h"
#include "cli/command.h"
#include "util/alloc.h"

static void print_help(FILE *out)
{
    sl_print_introduction(out);
    fputs("\nCommands (each has --help):\n", out);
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
    const sl_command *command = sl_command_named(name);
    if (command && command != &sl_run_command)
        sl_memory_cap_begin();
    if (command)
        return command->run(argc, argv);
    if (is_either(name, "--help", "-h") || strcmp(name, "help") == 0) {
        print_help(stdout);
    } else if (is_either(name, "--version", "-v")) {
        puts("slotlight " SL_VERSION);
    } else {
        sl_say("there is no command \"%s\"; see slotlight --help", name);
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
