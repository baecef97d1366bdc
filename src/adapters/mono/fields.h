/* Names the field that holds a reference. It is a safepoint, so not for a stopped world. */
#ifndef SL_ADAPTERS_MONO_FIELDS_H
#define SL_ADAPTERS_MONO_FIELDS_H

#include <stdbool.h>
#include <stddef.h>

#include "adapters/mono/mono_api.h"

enum {
    SL_FIELD_NAME_MAX = 200,
};

/* Adds the name of the field at `offset` in an object, or in the class's statics. A field of a
 * struct is "outer.inner". Adds nothing if there is none. */
void sl_fields_append_name(char name[SL_FIELD_NAME_MAX], MonoClass *type, size_t offset,
                           bool is_static);

#endif
