/* The options that narrow what a command reads. Every command that reads recordings has them. */
#ifndef SL_CLI_FILTER_OPTIONS_H
#define SL_CLI_FILTER_OPTIONS_H

#include <getopt.h>

#include "analysis/filter.h"

enum {
    SL_OPTION_FROM = 512,
    SL_OPTION_TO,
    SL_OPTION_PID,
    SL_OPTION_THREAD,
    SL_OPTION_LABEL,
    SL_OPTION_CLASS,
    SL_OPTION_MATCH,
};

/* Entries for a command's table of options. */
// clang-format off
#define SL_FILTER_OPTIONS \
    {"from", required_argument, NULL, SL_OPTION_FROM}, \
    {"to", required_argument, NULL, SL_OPTION_TO}, \
    {"pid", required_argument, NULL, SL_OPTION_PID}, \
    {"thread", required_argument, NULL, SL_OPTION_THREAD}, \
    {"label", required_argument, NULL, SL_OPTION_LABEL}, \
    {"class", required_argument, NULL, SL_OPTION_CLASS}, \
    {"match", required_argument, NULL, SL_OPTION_MATCH}
// clang-format on

/* Zero it to begin. It owns what its filter points to, and must not move. */
typedef struct {
    sl_filter filter;
    uint32_t *pids;
    char *class_name;
    char *label;
    regex_t match;
} sl_filter_options;

/* Takes in an option that getopt returned, and passes over any that is no filter. Returns false
 * after one line on stderr. */
bool sl_filter_options_apply(sl_filter_options *options, int option, const char *value);

void sl_filter_options_free(sl_filter_options *options);

/* Prints the options' lines of --help. `rows` is what --match tests the names of. */
void sl_print_filter_help(FILE *out, const char *rows);

#endif
