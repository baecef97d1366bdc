/* The names of a snapshot's references, each written to the recording once. A function returns 0
 * for no name. For one snapshot at a time, outside any hook and with the GC disabled. */
#ifndef SL_RUBY_SNAPSHOT_REFERENCE_NAMES_H
#define SL_RUBY_SNAPSHOT_REFERENCE_NAMES_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* `with_strings` allows names that are users' data. */
void sl_reference_names_start(sl_recorder *recorder, bool with_strings);
void sl_reference_names_stop(void);

/* Names a variable, a constant or a member. */
sl_name_id sl_reference_name_of_variable(ID name);

/* Names a thread's local: [:name]. */
sl_name_id sl_reference_name_of_thread_local(ID name);

/* Names a hash's key: [:name], and with strings also a dynamic Symbol, ["text"] or [42]. */
sl_name_id sl_reference_name_of_key(VALUE key);

/* Names what a T_DATA's own C code marks, if its type is an extension's: (C type name). */
sl_name_id sl_reference_name_of_c_type(VALUE object);

#endif
