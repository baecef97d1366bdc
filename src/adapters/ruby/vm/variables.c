#include "adapters/ruby/vm/variables.h"

#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/layout.h"

typedef struct {
    int visibility;
    int line;
    VALUE value;
} constant_entry;

typedef struct {
    VALUE flags;
    const sl_vm_iseq *iseq;
    const VALUE *ep;
    const VALUE *words; /* the variables, then three more, the last of which is at `ep` */
} environment;

enum {
    INTERNAL_ENVIRONMENT = 0,
    INTERNAL_ISEQ = 7,
    ISEQ_OF_METHOD = 1,

    /* Words of an iseq's body. */
    VARIABLE_NAMES = RUBY_API_VERSION_CODE < 30200 ? 19 : 18,
    OUTERMOST_ISEQ = VARIABLE_NAMES + (RUBY_API_VERSION_CODE < 40000 ? 3 : 4),
};

static bool knows_layout;
static ID forwarded_arguments;

static int find_method(void *start, void *end, size_t slot_size, void *found)
{
    for (VALUE slot = (VALUE)start; slot < (VALUE)end; slot += slot_size) {
        const sl_vm_iseq *iseq = (const sl_vm_iseq *)slot;
        if (RB_BUILTIN_TYPE(slot) == T_IMEMO && sl_vm_internal_kind(slot) == INTERNAL_ISEQ &&
            iseq->body && iseq->body->type == ISEQ_OF_METHOD && iseq->body->instructions) {
            *(const sl_vm_iseq **)found = iseq;
            return 1;
        }
    }
    return 0;
}

bool sl_vm_variables_prepare(void)
{
    if (knows_layout)
        return true;
    forwarded_arguments = rb_intern("...");
    const sl_vm_iseq *method = NULL;
    sl_heap_visit_pages(find_method, &method);
    st_table *constants = rb_mod_const_at(rb_cObject, NULL);
    st_data_t entry = 0;
    knows_layout = method && ((const VALUE *)method->body)[OUTERMOST_ISEQ] == (VALUE)method &&
                   st_lookup(constants, rb_intern("Kernel"), &entry) &&
                   ((const constant_entry *)entry)->value == rb_mKernel;
    st_free_table(constants);
    return knows_layout;
}

static int visit_constant(st_data_t name, st_data_t entry, st_data_t visit)
{
    ((sl_variable_visitor *)visit)(name, ((const constant_entry *)entry)->value);
    return ST_CONTINUE;
}

void sl_vm_visit_constants(VALUE module, sl_variable_visitor *visit)
{
    if (!knows_layout)
        return;
    st_table *constants = rb_mod_const_at(module, NULL);
    st_foreach(constants, visit_constant, (st_data_t)visit);
    st_free_table(constants);
}

void sl_vm_visit_captured(VALUE internal, sl_variable_visitor *visit)
{
    const environment *scope = (const environment *)internal;
    if (!knows_layout || sl_vm_internal_kind(internal) != INTERNAL_ENVIRONMENT || !scope->iseq ||
        !scope->ep)
        return;
    const ID *names = ((const ID *const *)scope->iseq->body)[VARIABLE_NAMES];
    long count = names ? scope->ep + SL_VM_ENV_METHOD - scope->words : 0;
    /* From 3.4, forwarded arguments lie before the variables, and have no names. */
    for (long i = 0; i < count; i++) {
        if (names[i] == forwarded_arguments)
            return;
    }
    for (long i = 0; i < count; i++)
        visit(names[i], scope->words[i]);
}
