/* The Ruby API's actions, for `slotlight ctl`. They can raise, and say why they return false. */
#ifndef SL_RUBY_API_EXTENSION_H
#define SL_RUBY_API_EXTENSION_H

#include "config/settings.h"

bool sl_extension_start_from_outside(sl_settings *settings);
bool sl_extension_stop_from_outside(sl_settings *unused);

/* Into the recording if there is one, unless `has_output`. It leaves the file in `output`. */
bool sl_extension_snapshot_from_outside(sl_settings *settings);

#endif
