/* The names under which Ruby keeps values, where no public function gives them without running
 * code. Nothing here allocates an object. Call these outside any hook, with the GC disabled. */
#ifndef SL_RUBY_VM_VARIABLES_H
#define SL_RUBY_VM_VARIABLES_H

#include <stdbool.h>

#include "adapters/ruby/vm/ruby_api.h"

typedef void sl_variable_visitor(ID name, VALUE value);

/* Returns false if a self-test fails, and then the others visit nothing. */
bool sl_vm_variables_prepare(void);

/* A module's own. It triggers no autoload and no deprecation warning. */
void sl_vm_visit_constants(VALUE module, sl_variable_visitor *visit);

/* Those in an environment, which is what a closure captures. Any other internal object has none. */
void sl_vm_visit_captured(VALUE internal, sl_variable_visitor *visit);

#endif
