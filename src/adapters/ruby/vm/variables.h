/* The names under which Ruby keeps values, where no public function gives them without running
 * code. Nothing here allocates an object. Call these outside any hook, with the GC disabled. */
#ifndef SL_RUBY_VM_VARIABLES_H
#define SL_RUBY_VM_VARIABLES_H

#include <stdbool.h>

#include "adapters/ruby/vm/layout.h"

typedef void sl_variable_visitor(ID name, VALUE value);

/* Runs the self-tests. If it returns false, the other functions visit nothing. */
bool sl_vm_variables_prepare(void);

/* Visits a module's own constants. It triggers no autoload and no deprecation warning. */
void sl_vm_visit_constants(VALUE module, sl_variable_visitor *visit);

/* Visits the variables in an environment, which is what a closure captures. Any other internal
 * object has none. */
void sl_vm_visit_captured(VALUE internal, sl_variable_visitor *visit);

/* Visits the local variables of a frame that runs Ruby code, and has a valid pc. */
void sl_vm_visit_locals(const sl_vm_control_frame *frame, sl_variable_visitor *visit);

#endif
