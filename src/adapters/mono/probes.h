/* Turns Mono's events into probes, beside a recording or with none. */
#ifndef SL_ADAPTERS_MONO_PROBES_H
#define SL_ADAPTERS_MONO_PROBES_H

#include <stdatomic.h>

#include "adapters/mono/allocation_path.h"

/* It follows the tracers within a tenth of a second. */
extern atomic_bool sl_mono_probes_want_objects;

/* While Mono loads the module. Objects have probes only if its allocator is switched too. */
void sl_mono_probes_start(void);

void sl_mono_probes_fire_for(const sl_new_object *allocation);

#endif
