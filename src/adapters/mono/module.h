/* The recording's start and end, for `slotlight ctl`. On the dispatcher, while Mono runs. */
#ifndef SL_ADAPTERS_MONO_MODULE_H
#define SL_ADAPTERS_MONO_MODULE_H

#include "adapters/mono/session.h"

void sl_module_start_late(sl_recorder *recorder);
void sl_module_stop_early(void);

/* "mono 6.8.0.105" */
const char *sl_module_runtime(void);

/* Says which Mono and which program a recording is of. */
void sl_module_describe(sl_recorder *recorder);

#endif
