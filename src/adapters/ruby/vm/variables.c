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
    ENVIRONMENT_HAS_ESCAPED = 0x04,

    /* Words of an iseq's body. */
    VARIABLE_NAMES = RUBY_API_VERSION_CODE < 30200 ? 19 : 18,
    OUTERMOST_ISEQ = VARIABLE_NAMES + (RUBY_API_VERSION_CODE < 40000 ? 3 : 4),
    VARIABLE_COUNT = OUTERMOST_ISEQ + 8,

    ENVIRONMENTS_TO_TEST = 32,
};

typedef struct {
    unsigned tested;
    unsigned passed;
} count_test;

static bool knows_layout;
static bool knows_counts;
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

static const ID *names_of(const sl_vm_iseq *iseq)
{
    return ((const ID *const *)iseq->body)[VARIABLE_NAMES];
}

static long count_of(const sl_vm_iseq *iseq)
{
    return *(const unsigned *)((const VALUE *)iseq->body + VARIABLE_COUNT);
}

static long count_captured(const environment *scope)
{
    return scope->iseq && scope->ep ? scope->ep + SL_VM_ENV_METHOD - scope->words : 0;
}

/* An environment on the heap knows its own size, which its code must agree with. */
static int test_counts(void *start, void *end, size_t slot_size, void *context)
{
    count_test *test = context;
    for (VALUE slot = (VALUE)start; slot < (VALUE)end; slot += slot_size) {
        const environment *scope = (const environment *)slot;
        if (RB_BUILTIN_TYPE(slot) != T_IMEMO || sl_vm_internal_kind(slot) != INTERNAL_ENVIRONMENT ||
            count_captured(scope) <= 0)
            continue;
        test->tested++;
        test->passed += count_captured(scope) == count_of(scope->iseq);
    }
    return test->tested >= ENVIRONMENTS_TO_TEST;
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
    count_test test = {0};
    if (knows_layout)
        sl_heap_visit_pages(test_counts, &test);
    /* One with forwarded arguments is bigger than its code says. */
    knows_counts = test.passed > test.tested / 2;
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
    const ID *names = names_of(scope->iseq);
    long count = names ? count_captured(scope) : 0;
    /* From 3.4, forwarded arguments lie before the variables, and have no names. */
    for (long i = 0; i < count; i++) {
        if (names[i] == forwarded_arguments)
            return;
    }
    for (long i = 0; i < count; i++)
        visit(names[i], scope->words[i]);
}

/* A frame whose variables have moved to the heap has its environment in the word after `ep`. */
void sl_vm_visit_locals(const sl_vm_control_frame *frame, sl_variable_visitor *visit)
{
    const sl_vm_iseq *iseq = (const sl_vm_iseq *)frame->iseq;
    if (frame->ep[SL_VM_ENV_FLAGS] & ENVIRONMENT_HAS_ESCAPED) {
        sl_vm_visit_captured(frame->ep[1], visit);
        return;
    }
    const ID *names = knows_counts ? names_of(iseq) : NULL;
    long count = names ? count_of(iseq) : 0;
    for (long i = 0; i < count; i++)
        visit(names[i], frame->ep[SL_VM_ENV_METHOD - count + i]);
}
