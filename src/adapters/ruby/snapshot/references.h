/* Lists what one object or root refers to, with the names that a person would give the references.
 * For one snapshot at a time, outside any hook and with the GC disabled. */
#ifndef SL_RUBY_SNAPSHOT_REFERENCES_H
#define SL_RUBY_SNAPSHOT_REFERENCES_H

#include "adapters/ruby/vm/ruby_api.h"
#include "base/vector.h"
#include "slotlight/slotlight.h"

/* Lists each thread, and then the keys of its locals. It calls methods, so it can raise and switch
 * threads. Call it before the GC is disabled. */
VALUE sl_references_list_threads(void);

/* Starts a snapshot with the result of `sl_references_list_threads`. It allocates a few objects.
 * `spill` is given an object's references whenever they are many, and they are then not returned.
 */
void sl_references_start(sl_recorder *recorder, VALUE threads, void (*spill)(const sl_vector *));
void sl_references_stop(void);

/* Returns the members of a Struct's or Data's class as symbols, or nil. */
VALUE sl_references_members(VALUE klass);

/* Returns an object's references as `sl_reference`s, valid until the next call. They leave out
 * `klass`, and weak ones. */
const sl_vector *sl_references_of(VALUE object, VALUE klass, VALUE members);

/* Visits each root, by name. */
void sl_references_visit_roots(void (*visit)(sl_text name, bool is_stack, VALUE object));

#endif
