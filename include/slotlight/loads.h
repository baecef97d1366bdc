/* Optional: which file is being loaded, for `--view requires`. A reader charges the loader's work,
 * such as compiling, to that file. */
#ifndef SLOTLIGHT_LOADS_H
#define SLOTLIGHT_LOADS_H

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns a stack that stands in for `callers` while they load what is asked for by this name. Push
 * the loader's own frame on it, and on that the file's top-level code. */
sl_stack_id sl_stack_begin_load(sl_recorder *recorder, sl_stack_id callers, sl_text name);

/* Its times are by CLOCK_MONOTONIC. */
typedef struct {
    sl_stack_id stack; /* that ends in the loader's own frame */
    sl_file_id file;   /* or 0 if it is not known */
    sl_name_id thread; /* or 0 */
    sl_name_id label;  /* or 0 */
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t own_ns; /* without the loads within it */
} sl_load;

/* Notes a load that has ended. */
sl_status sl_recorder_note_load(sl_recorder *recorder, const sl_load *load);

#ifdef __cplusplus
}
#endif

#endif
