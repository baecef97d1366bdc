/* The settings of a recording as flags, for `run` and `ctl`. */
#ifndef SL_CLI_SETTING_OPTIONS_H
#define SL_CLI_SETTING_OPTIONS_H

#include "cli/command.h"
#include "config/settings.h"

/* Adds a flag for each row of the table of settings to a vector of sl_option. */
void sl_add_setting_options(sl_vector *options);

/* The value that a setting's flag was given, which has been checked, or NULL. */
const char *sl_setting_flag_value(const sl_setting *setting);

#endif
