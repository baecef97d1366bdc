#include "adapters/ruby/vm/loaders.h"

#include "adapters/ruby/vm/heap.h"
#include "base/compiler.h"

enum {
    /* Each is a private method of Kernel, and one of the module itself. */
    DEFINITIONS = 2 * SL_LOADERS,
    ENTRY_OWNER_WORD = 4,
};

typedef union {
    VALUE (*with_one)(VALUE self, VALUE argument);
    VALUE (*with_any)(int count, const VALUE *arguments, VALUE self);
} function;

typedef struct {
    uint64_t type_and_flags;
    function code;
    const void *invoker;
    int arity;
    ID original_name;
} c_definition;

static VALUE (*wrapper)(const sl_loader_call *call);

static VALUE on_require(VALUE self, VALUE name)
{
    return wrapper(&(sl_loader_call){SL_LOADER_REQUIRE, self, 1, &name});
}

static VALUE on_require_relative(VALUE self, VALUE name)
{
    return wrapper(&(sl_loader_call){SL_LOADER_REQUIRE_RELATIVE, self, 1, &name});
}

static VALUE on_load(int count, const VALUE *arguments, VALUE self)
{
    return wrapper(&(sl_loader_call){SL_LOADER_LOAD, self, count, arguments});
}

static struct {
    const char *name;
    int arity;
    function replacement;
    function original;
    ID id;
} loaders[SL_LOADERS] = {{"require", 1, .replacement.with_one = on_require},
                         {"require_relative", 1, .replacement.with_one = on_require_relative},
                         {"load", -1, .replacement.with_any = on_load}};

static struct {
    VALUE entry;
    c_definition *definition;
    sl_loader loader;
} found[DEFINITIONS];
static size_t found_count;

static bool is_c_method_of_kernel(VALUE slot)
{
    if (RB_BUILTIN_TYPE(slot) != T_IMEMO || !sl_vm_is_method_entry(slot))
        return false;
    VALUE owner = ((const VALUE *)slot)[ENTRY_OWNER_WORD];
    return (owner == rb_mKernel || owner == RBASIC_CLASS(rb_mKernel)) &&
           ((const sl_vm_method_entry *)slot)->definition &&
           sl_vm_method_type(slot) == SL_VM_METHOD_IN_C;
}

static void consider(VALUE entry)
{
    c_definition *definition = (c_definition *)(uintptr_t)((sl_vm_method_entry *)entry)->definition;
    for (size_t i = 0; i < found_count; i++) {
        if (found[i].definition == definition)
            return;
    }
    for (sl_loader loader = 0; loader < SL_LOADERS; loader++) {
        function *original = &loaders[loader].original;
        if (definition->original_name != loaders[loader].id ||
            definition->arity != loaders[loader].arity ||
            (original->with_one && original->with_one != definition->code.with_one))
            continue;
        *original = definition->code;
        found[found_count].entry = entry;
        found[found_count].definition = definition;
        found[found_count++].loader = loader;
    }
}

static int search_page(void *start, void *end, size_t slot_size, SL_UNUSED void *unused)
{
    for (VALUE slot = (VALUE)start; slot < (VALUE)end && found_count < DEFINITIONS;
         slot += slot_size) {
        if (is_c_method_of_kernel(slot))
            consider(slot);
    }
    return found_count == DEFINITIONS;
}

/* An entry that is kept alive keeps its definition. */
bool sl_vm_loaders_prepare(void)
{
    for (sl_loader loader = 0; loader < SL_LOADERS; loader++)
        loaders[loader].id = rb_intern(loaders[loader].name);
    bool was_disabled = RTEST(rb_gc_disable());
    sl_heap_visit_pages(search_page, NULL);
    if (loaders[SL_LOADER_REQUIRE].original.with_one != rb_f_require)
        found_count = 0;
    for (size_t i = 0; i < found_count; i++)
        rb_gc_register_mark_object(found[i].entry);
    if (!was_disabled)
        rb_gc_enable();
    return found_count > 0;
}

void sl_vm_loaders_redirect(VALUE (*around)(const sl_loader_call *call))
{
    wrapper = around;
    for (size_t i = 0; i < found_count; i++)
        found[i].definition->code = loaders[found[i].loader].replacement;
}

void sl_vm_loaders_restore(void)
{
    for (size_t i = 0; i < found_count; i++)
        found[i].definition->code = loaders[found[i].loader].original;
}

VALUE sl_vm_loaders_call(const sl_loader_call *call)
{
    function original = loaders[call->loader].original;
    return call->loader == SL_LOADER_LOAD
               ? original.with_any(call->count, call->arguments, call->self)
               : original.with_one(call->self, call->arguments[0]);
}
