/* A subcommand. A new one is a file that defines one of these, and a line in command.c. The help,
 * the man page and the shells' completion are all made from that table. */
#ifndef SL_CLI_COMMAND_H
#define SL_CLI_COMMAND_H

#include <getopt.h>
#include <stdio.h>

enum {
    SL_EXIT_BAD_USAGE = 2,
    SL_EXIT_SIGNAL_BASE = 128, /* as a shell has it */
};

typedef struct {
    const char *name;
    const char *purpose;
    /* `argv[0]` is the subcommand's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
    /* manual.c says how the text is laid out. */
    void (*print_help)(FILE *out);
    const struct option *options;
    const struct option *more_options; /* or NULL */
    /* Prints the values of the option of that name, a line each, if it has a fixed few. The name ""
     * stands for an argument. May be NULL. */
    void (*print_choices)(const char *option);
} sl_command;

extern const sl_command sl_run_command;
extern const sl_command sl_report_command;
extern const sl_command sl_write_report_command;
extern const sl_command sl_export_command;
extern const sl_command sl_html_command;
extern const sl_command sl_heap_command;
extern const sl_command sl_heapmap_command;
extern const sl_command sl_ppm2png_command;
extern const sl_command sl_diff_command;
extern const sl_command sl_check_command;
extern const sl_command sl_top_command;
extern const sl_command sl_ctl_command;
extern const sl_command sl_push_command;
extern const sl_command sl_manual_command;
extern const sl_command sl_completion_command;

/* It ends with NULL. */
extern const sl_command *const sl_commands[];

/* Returns NULL if there is none. */
const sl_command *sl_command_named(const char *name);

/* What Slotlight is, with the first things to try. */
void sl_print_introduction(FILE *out);

/* getopt_long, with one line of our own for a bad option, after which it returns '?'.
 * `short_options` must begin with ':', or with "+:". */
int sl_next_option(int argc, char **argv, const char *short_options, const struct option *options);

#endif
