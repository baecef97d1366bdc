/* The subcommands. A new one is a file that defines it, and a line here. */
#ifndef SL_CLI_COMMANDS_H
#define SL_CLI_COMMANDS_H

#include "cli/command.h"

// clang-format off
#define SL_COMMANDS(ROW) \
    ROW(sl_run_command) \
    ROW(sl_attach_command) \
    ROW(sl_report_command) \
    ROW(sl_html_command) \
    ROW(sl_heap_command) \
    ROW(sl_diff_command) \
    ROW(sl_check_command) \
    ROW(sl_top_command) \
    ROW(sl_ctl_command) \
    ROW(sl_push_command) \
    ROW(sl_export_command) \
    ROW(sl_heapmap_command) \
    ROW(sl_ppm2png_command) \
    ROW(sl_write_report_command) \
    ROW(sl_manual_command) \
    ROW(sl_completion_command)
// clang-format on

#define SL_DECLARE_COMMAND(command) extern const sl_command command;
SL_COMMANDS(SL_DECLARE_COMMAND)

#endif
