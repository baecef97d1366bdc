/* Puts other functions in the place of Kernel's require, require_relative and load. It changes the
 * pointer in each method's definition, which all its aliases share. So the program sees no new
 * method and no new frame, whatever RubyGems, Bundler or bootsnap have put around them.
 *
 * While Ruby or bootsnap compiles a file, no frame says which, and Ruby has no event for the
 * start of a load. A method put around `require` would show in backtraces, and be lost when
 * Bundler restores its own. */
#ifndef SL_RUBY_VM_LOADERS_H
#define SL_RUBY_VM_LOADERS_H

#include "adapters/ruby/vm/layout.h"

typedef enum {
    SL_LOADER_REQUIRE,
    SL_LOADER_REQUIRE_RELATIVE,
    SL_LOADER_LOAD,
    SL_LOADERS,
} sl_loader;

typedef struct {
    sl_loader loader;
    VALUE self;
    int count;
    const VALUE *arguments;
} sl_loader_call;

/* Finds the definitions, which is also the self-test. It walks the heap: not in a hook, and not
 * while other Ractors run. If it returns false, nothing else here does anything. */
bool sl_vm_loaders_prepare(void);

/* Has each call go to `around`. A JIT's code may go on doing that after they are restored. */
void sl_vm_loaders_redirect(VALUE (*around)(const sl_loader_call *call));
void sl_vm_loaders_restore(void);

/* Makes the call as Ruby would have. */
VALUE sl_vm_loaders_call(const sl_loader_call *call);

#endif
