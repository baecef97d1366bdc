/* CRuby's private structures, as they are in 3.1 to 4.0 on 64-bit machines. Only the files of vm/
 * know them, and nothing here is trusted before its self-test has passed. None of it allocates,
 * and it writes only a frame's mark and, once, a thread's name. */
#ifndef SL_RUBY_VM_LAYOUT_H
#define SL_RUBY_VM_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include "adapters/ruby/vm/ruby_api.h"

/* Exported for the objspace and coverage libraries, but in no installed header. */
unsigned int rb_iseq_line_no(const void *iseq, size_t position);

#ifndef SL_VM_FRAME_PADDING
/* Until 3.3 a frame also had a base pointer. Tests set a wrong value to see the self-test fail. */
#define SL_VM_FRAME_PADDING (RUBY_API_VERSION_CODE < 30300 ? 3 : 2)
#endif

typedef struct {
    const VALUE *pc;
    const VALUE *sp;
    VALUE iseq;
    VALUE self;
    const VALUE *ep;
    VALUE unused[SL_VM_FRAME_PADDING];
} sl_vm_control_frame;

/* A fiber's execution context. Control frames grow down from the end of its VM stack. */
typedef struct {
    const VALUE *stack;
    size_t stack_words;
    const sl_vm_control_frame *top;
    const void *tag;
    uint32_t interrupts;
    uint32_t masked_interrupts;
    const void *fiber;
    const void *thread;
} sl_vm_context;

typedef struct {
    rb_event_flag_t kind;
    const sl_vm_context *context;
    const sl_vm_control_frame *top;
    VALUE call[4];
    VALUE object;
} sl_vm_event;

typedef struct {
    VALUE flags;
    VALUE defined_class;
    const unsigned char *definition; /* its low four bits are the method's type */
    ID called_id;
} sl_vm_method_entry;

typedef struct {
    VALUE flags;
    VALUE wrapper;
    const struct {
        int type;
        unsigned size;
        const VALUE *instructions;
    } * body;
} sl_vm_iseq;

typedef struct {
    VALUE flags;
    VALUE method_entry_or_scope;
} sl_vm_special_variables;

enum {
    /* Words of an environment, counted from its `ep`. */
    SL_VM_ENV_METHOD = -2,
    SL_VM_ENV_PARENT = -1,
    SL_VM_ENV_FLAGS = 0,

    SL_VM_ENV_IS_LOCAL = 0x02,
    SL_VM_ENV_IS_C_FRAME = 0x80,
    SL_VM_ENV_PARENT_TAG = 0x03,

    SL_VM_INTERNAL_KINDS = 16,
    SL_VM_INTERNAL_SPECIAL_VARIABLES = 2,
    SL_VM_INTERNAL_METHOD_ENTRY = 6,

    SL_VM_METHOD_TYPE_MASK = 0x0f,
    SL_VM_METHOD_IN_RUBY = 0,
    SL_VM_METHOD_IN_C = 1,
    SL_VM_METHOD_FROM_BLOCK = 4,
};

/* ---- Internal objects and methods ---- */

static inline unsigned sl_vm_internal_kind(VALUE object)
{
    return (RBASIC(object)->flags >> RUBY_FL_USHIFT) & (SL_VM_INTERNAL_KINDS - 1);
}

static inline bool sl_vm_is_method_entry(VALUE object)
{
    return sl_vm_internal_kind(object) == SL_VM_INTERNAL_METHOD_ENTRY;
}

static inline unsigned sl_vm_method_type(VALUE method)
{
    return *((const sl_vm_method_entry *)method)->definition & SL_VM_METHOD_TYPE_MASK;
}

static inline VALUE sl_vm_method_owner(VALUE method)
{
    return ((const sl_vm_method_entry *)method)->defined_class;
}

static inline ID sl_vm_method_name(VALUE method)
{
    return ((const sl_vm_method_entry *)method)->called_id;
}

/* Checks the layout of method entries. Call it from a C method that is defined directly on a class.
 */
static inline bool sl_vm_methods_pass_self_test(void)
{
    VALUE method = 0;
    VALUE owner = 0;
    ID name = 0;
    int line = 0;
    return rb_profile_frames(0, 1, &method, &line) == 1 &&
           rb_frame_method_id_and_class(&name, &owner) && sl_vm_is_method_entry(method) &&
           sl_vm_method_owner(method) == owner && sl_vm_method_name(method) == name &&
           sl_vm_method_type(method) == SL_VM_METHOD_IN_C;
}

/* ---- Stacks ---- */

/* Level 0 is the oldest frame. The dummy frame under every stack is left out. */
typedef struct {
    const sl_vm_control_frame *dummy;
    size_t depth;
} sl_vm_stack;

static inline const sl_vm_context *sl_vm_context_of(const rb_trace_arg_t *event)
{
    return ((const sl_vm_event *)event)->context;
}

/* An allocation event's object, with no call. Trust it once `rb_tracearg_object` has agreed. */
static inline VALUE sl_vm_object_of(const rb_trace_arg_t *event)
{
    return ((const sl_vm_event *)event)->object;
}

static inline sl_vm_stack sl_vm_stack_of(const sl_vm_context *context)
{
    const sl_vm_control_frame *end = (const void *)(context->stack + context->stack_words);
    return (sl_vm_stack){end - 1, context->top < end ? (size_t)(end - 1 - context->top) : 0};
}

static inline const sl_vm_control_frame *sl_vm_frame_at(sl_vm_stack stack, size_t level)
{
    return stack.dummy - 1 - level;
}

/* Checks what can be checked before any frame's pointers are followed. */
static inline bool sl_vm_stack_is_plausible(const sl_vm_context *context)
{
    uintptr_t first = (uintptr_t)context->stack;
    uintptr_t end = first + context->stack_words * sizeof(VALUE);
    uintptr_t top = (uintptr_t)context->top;
    if (sizeof(VALUE) != 8 || top <= first || top > end || (end - top) % sizeof *context->top != 0)
        return false;
    for (const sl_vm_control_frame *frame = context->top; (uintptr_t)frame < end; frame++) {
        if ((uintptr_t)frame->sp < first || (uintptr_t)frame->sp > top || !frame->ep)
            return false;
    }
    return true;
}

static inline bool sl_vm_event_is_plausible(const rb_trace_arg_t *event)
{
    const sl_vm_event *raw = (const sl_vm_event *)event;
    return raw->kind & RUBY_INTERNAL_EVENT_OBJSPACE_MASK && raw->context &&
           raw->context->top == raw->top && sl_vm_stack_is_plausible(raw->context);
}

/* A frame's flags are a Fixnum of which Ruby uses the low 31 bits. The interpreter and the JITs
 * store the whole word when they push a frame, and later only set, clear and test single flags. So
 * the upper half is 0 in a new frame, and keeps a mark until the frame is popped. */
static inline uint32_t sl_vm_frame_mark(const sl_vm_control_frame *frame)
{
    return (uint32_t)((uint64_t)frame->ep[SL_VM_ENV_FLAGS] >> 32);
}

static inline void sl_vm_frame_set_mark(const sl_vm_control_frame *frame, uint32_t mark)
{
    /* Volatile, to store the whole word: a load would stall on a store of half of it. */
    volatile VALUE *flags = (VALUE *)&frame->ep[SL_VM_ENV_FLAGS];
    *flags = (uint32_t)*flags | (VALUE)((uint64_t)mark << 32);
}

/* What a control frame runs. A C function has no iseq and no pc; top-level code has no method. */
typedef struct {
    VALUE iseq;
    const VALUE *pc;
    VALUE method;
} sl_vm_code;

/* Finds a frame's method. A block's is in an enclosing environment. A match moves it into the
 * special variables. */
static inline VALUE sl_vm_method_in(const VALUE *ep)
{
    for (;; ep = (const VALUE *)(ep[SL_VM_ENV_PARENT] & ~(VALUE)SL_VM_ENV_PARENT_TAG)) {
        VALUE found = ep[SL_VM_ENV_METHOD];
        bool is_local = ep[SL_VM_ENV_FLAGS] & SL_VM_ENV_IS_LOCAL;
        if (found && is_local && sl_vm_internal_kind(found) == SL_VM_INTERNAL_SPECIAL_VARIABLES)
            found = ((const sl_vm_special_variables *)found)->method_entry_or_scope;
        if (found && sl_vm_is_method_entry(found))
            return found;
        if (is_local)
            return 0;
    }
}

/* Reads what a frame runs. Returns false for a frame that rb_profile_frames leaves out. */
static inline bool sl_vm_code_of(const sl_vm_control_frame *frame, sl_vm_code *code)
{
    const VALUE *pc = frame->pc;
    /* Only 3.1 reports the frame that loads an extension. It has no pc, so its iseq stands in. */
    if (RUBY_API_VERSION_CODE < 30200 && !pc)
        pc = (const VALUE *)frame->iseq;
    bool is_ruby = pc && !(frame->ep[SL_VM_ENV_FLAGS] & SL_VM_ENV_IS_C_FRAME);
    code->iseq = is_ruby ? frame->iseq : 0;
    code->pc = is_ruby ? pc : NULL;
    code->method = sl_vm_method_in(frame->ep);
    return is_ruby || (code->method && sl_vm_method_type(code->method) == SL_VM_METHOD_IN_C);
}

/* Whether a frame runs Ruby code, and its pc lies in that. A JIT stores it only where it must. */
static inline bool sl_vm_frame_has_valid_pc(const sl_vm_control_frame *frame)
{
    if (!frame->pc || frame->ep[SL_VM_ENV_FLAGS] & SL_VM_ENV_IS_C_FRAME)
        return false;
    const sl_vm_iseq *iseq = (const sl_vm_iseq *)frame->iseq;
    return ((uintptr_t)frame->pc - (uintptr_t)iseq->body->instructions) / sizeof(VALUE) <=
           iseq->body->size;
}

/* The value that rb_profile_frames gives for this code. */
static inline VALUE sl_vm_code_as_profiled(const sl_vm_code *code)
{
    bool is_plain_method = code->method && sl_vm_method_type(code->method) == SL_VM_METHOD_IN_RUBY;
    return is_plain_method || !code->iseq ? code->method : code->iseq;
}

static inline int sl_vm_code_line(const sl_vm_code *code)
{
    if (!code->iseq || (VALUE)code->pc == code->iseq)
        return 0;
    const sl_vm_iseq *iseq = (const sl_vm_iseq *)code->iseq;
    size_t next = ((uintptr_t)code->pc - (uintptr_t)iseq->body->instructions) / sizeof(VALUE);
    /* Until 3.3 an event adds one to the top frame's pc. A JIT can leave it unset. */
    if (next > (size_t)iseq->body->size + 1)
        return 0;
    return (int)rb_iseq_line_no(iseq, next ? next - 1 : 0);
}

/* ---- Threads ---- */

/* Thread#name can be overridden, and no method can be called inside a GC. So the name is read from
 * the thread's structure, at the word where `Thread#name=` is seen to put it. */
static inline VALUE *sl_vm_thread_words(VALUE thread)
{
    return RTYPEDDATA_DATA(thread);
}

/* Returns the index of the word that holds `value`, or 0. */
static inline size_t sl_vm_thread_find_word(VALUE thread, VALUE value)
{
    const VALUE *words = sl_vm_thread_words(thread);
    size_t count = RTYPEDDATA_TYPE(thread)->function.dsize(words) / sizeof(VALUE);
    for (size_t index = 1; index < count; index++) {
        if (words[index] == value)
            return index;
    }
    return 0;
}

#endif
