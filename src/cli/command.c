#include "cli/command.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/message.h"

const sl_command *const sl_commands[] = {
    &sl_run_command,          &sl_report_command, &sl_html_command,       &sl_heap_command,
    &sl_diff_command,         &sl_check_command,  &sl_top_command,        &sl_ctl_command,
    &sl_push_command,         &sl_export_command, &sl_heapmap_command,    &sl_ppm2png_command,
    &sl_write_report_command, &sl_manual_command, &sl_completion_command, NULL};

const sl_command *sl_command_named(const char *name)
{
    const sl_command *const *command = sl_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

void sl_print_introduction(FILE *out)
{
    fputs("Slotlight says who allocates, what stays alive, which code triggers the GC and\n"
          "where the time goes.\n"
          "\n"
          "  slotlight run -- ruby app.rb                 record it, and print a summary\n"
          "  slotlight run -- bundle exec rake test       any command that starts Ruby\n"
          "  slotlight report slotlight-*.slot --view growth      find a leak\n"
          "  slotlight html slotlight-*.slot -o report.html       see it all in a browser\n",
          out);
}

int sl_next_option(int argc, char **argv, const char *short_options, const struct option *options)
{
    int before = optind;
    int option = getopt_long(argc, argv, short_options, options, NULL);
    if (option != '?' && option != ':')
        return option;
    char letter[] = {'-', (char)optopt, '\0'};
    bool is_long = optind > before && strncmp(argv[optind - 1], "--", 2) == 0;
    const char *given = is_long ? argv[optind - 1] : letter;
    sl_say("%s %s; see slotlight %s --help", option == ':' ? "a value must follow" : "bad option",
           given, argv[0]);
    return '?';
}
