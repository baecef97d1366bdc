/* The files of GC::Tracer's heap pictures. Callable inside the GC's hooks, and not reentrant.
 * Functions return 0 or an errno. */
#ifndef SL_RUBY_GC_TRACER_PICTURE_H
#define SL_RUBY_GC_TRACER_PICTURE_H

#include "base/vector.h"

typedef enum {
    SL_PICK_AGE,
    SL_PICK_TYPE,
} sl_picker;

/* Writes a binary PPM, with a row for each of `pages` and a pixel for each slot. */
int sl_tracer_picture_save(const char *path, sl_picker picker, const sl_vector *pages);

/* Writes a line for each colour: its meaning, a tab and #rrggbb. */
int sl_tracer_picture_save_legend(const char *path, sl_picker picker);

#endif
