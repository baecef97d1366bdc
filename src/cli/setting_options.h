/* The settings of a recording as flags, for `run`, `attach` and `ctl`. */
#ifndef SL_CLI_SETTING_OPTIONS_H
#define SL_CLI_SETTING_OPTIONS_H

#include "cli/command.h"
#include "config/control_message.h"
#include "config/settings.h"

/* Adds a flag for each row of the table of settings to a vector of sl_option. */
void sl_add_setting_options(sl_vector *options);

/* The value that a setting's flag was given, which has been checked, or NULL. */
const char *sl_setting_flag_value(const sl_setting *setting);

/* Starts from the defaults and the variables, and applies the flags. */
bool sl_settings_load_with_flags(sl_settings *settings);

/* Adds the flags that were given to a request, with their paths anchored. It fails for one that the
 * verb does not take, and points to the help of `command`. */
bool sl_add_setting_flags(sl_control_packet *request, sl_verb verb, const char *command);

#endif
