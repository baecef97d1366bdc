/* Names Mono's methods and classes. These are safepoints, for any thread outside the GC's lock. */
#ifndef SL_ADAPTERS_MONO_NAMES_H
#define SL_ADAPTERS_MONO_NAMES_H

#include "adapters/mono/session.h"

typedef struct {
    sl_frame_id frame;     /* 0 for a wrapper that stands for no method of the program */
    bool is_entry : 1;     /* native code calls it */
    bool is_transient : 1; /* its code can be freed while its domain lives */
    bool is_request_for_gc : 1;
} sl_method_info;

/* Begins a recording, with no class named. */
void sl_mono_names_start(void);

/* Interns the frame at `offset` in the method's machine code in that domain. */
sl_method_info sl_mono_names_describe(MonoMethod *method, uint32_t offset, MonoDomain *domain);

/* Interns a frame for any method, wrappers too, at its first line. */
sl_frame_id sl_mono_names_whole_method(MonoMethod *method);

sl_name_id sl_mono_names_class(MonoVTable *vtable);

/* Empties the cache of classes, when a domain goes whose addresses will be used again. */
void sl_mono_names_forget_addresses(void);

/* ---- These need no recording ---- */

enum {
    SL_METHOD_NAME_MAX = 1024,
};

/* Returns the source line at `offset`, for Mono to free, or NULL without symbols. */
MonoDebugSourceLocation *sl_mono_names_locate(MonoMethod *method, uint32_t offset,
                                              MonoDomain *domain);

/* Returns a class's full name, for `mono_free`. */
char *sl_mono_names_format_class(MonoVTable *vtable);
void sl_mono_names_format_method(MonoMethod *method, char name[SL_METHOD_NAME_MAX]);

#endif
