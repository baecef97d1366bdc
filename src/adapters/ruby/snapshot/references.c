#include "adapters/ruby/snapshot/references.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "adapters/ruby/vm/names.h"
#include "adapters/ruby/vm/variables.h"
#include "base/characters.h"
#include "base/compiler.h"
#include "base/table.h"
#include "config/ruby_names.h"

void rb_objspace_reachable_objects_from(VALUE object, void (*visit)(VALUE, void *), void *context);
void rb_objspace_reachable_objects_from_root(void (*visit)(const char *, VALUE, void *),
                                             void *context);

enum {
    /* Past this many named references, a second copy of one costs less than looking for it. */
    COMPARED_MAX = 16,
    /* A list of all that a huge array holds would be twice the array's size. */
    FOUND_MAX = 4096,
};

typedef struct {
    ID name;
    sl_name_id label;
} label_entry;

typedef struct {
    VALUE thread;
    ID key;
} thread_local_key;

static sl_recorder *recorder;
static sl_vector found;
static void (*spill)(const sl_vector *);
static size_t named_count;
static VALUE left_out;
static sl_table labels;
static sl_vector thread_keys;
static sl_table globals; /* by value */
static ID members_variable, thread_variables;

typedef struct {
    VALUE value;
    ID name;
} global;

static void fail_for_memory(void)
{
    sl_recorder_fail(recorder, strerror(ENOMEM));
}

/* ---- Labels ---- */

static sl_text text_of(ID name)
{
    return sl_text_of_string(name ? rb_id2str(name) : Qfalse);
}

/* Ruby's own hidden variables have no text. */
static sl_name_id label_of(ID name)
{
    uint32_t count_before = labels.count;
    label_entry *entry = sl_table_intern_entry(&labels, &name);
    if (!entry)
        return 0;
    if (labels.count > count_before) {
        sl_text text =
            name == thread_variables ? sl_text_of_literal("thread variables") : text_of(name);
        bool is_internal = text.size > 2 && memcmp(text.bytes, "__", 2) == 0;
        entry->label = text.size > 0 && !is_internal ? sl_name_create(recorder, text) : 0;
    }
    return entry->label;
}

static void add(VALUE target, sl_name_id label)
{
    if (found.count == FOUND_MAX) {
        spill(&found);
        found.count = named_count = 0;
    }
    if (!RB_SPECIAL_CONST_P(target) && !sl_vector_push(&found, &(sl_reference){target, label}))
        fail_for_memory();
}

static void add_variable(ID name, VALUE value)
{
    if (!RB_SPECIAL_CONST_P(value))
        add(value, label_of(name));
}

static int add_instance_variable(ID name, VALUE value, SL_UNUSED st_data_t unused)
{
    add_variable(name, value);
    return ST_CONTINUE;
}

static void add_thread_locals(VALUE thread)
{
    SL_FOR_EACH (const thread_local_key, local, &thread_keys) {
        if (local->thread != thread)
            continue;
        char label[256];
        sl_text key = text_of(local->key);
        key.size = sl_fitting_size(key.bytes, key.size, key.encoding, sizeof label - sizeof "[:]");
        snprintf(label, sizeof label, "[:%.*s]", (int)key.size, key.bytes);
        add(rb_thread_local_aref(thread, local->key),
            sl_name_create(recorder, (sl_text){label, strlen(label), key.encoding}));
    }
}

VALUE sl_references_members(VALUE klass)
{
    for (; RTEST(klass); klass = rb_class_get_superclass(klass)) {
        VALUE members = RB_TYPE_P(klass, T_CLASS) ? rb_attr_get(klass, members_variable) : Qnil;
        if (RB_TYPE_P(members, T_ARRAY))
            return members;
    }
    return Qnil;
}

static void add_members(VALUE object, VALUE members)
{
    long count = FIX2LONG(rb_struct_size(object));
    for (long i = 0; i < count && i < RARRAY_LEN(members); i++)
        add_variable(rb_sym2id(RARRAY_AREF(members, i)), rb_struct_aref(object, LONG2FIX(i)));
}

static void add_named(VALUE object, VALUE members)
{
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
    if (type == T_IMEMO) {
        sl_vm_visit_captured(object, add_variable);
        return;
    }
    if (type == T_CLASS || type == T_MODULE)
        sl_vm_visit_constants(object, add_variable);
    if (type == T_STRUCT && !NIL_P(members))
        add_members(object, members);
    if (type == T_DATA && RBASIC_CLASS(object) != rb_cProc)
        add_thread_locals(object);
    if (type != T_ICLASS)
        rb_ivar_foreach(object, add_instance_variable, 0);
}

/* ---- All the rest, as the collector sees them ---- */

static void add_marked(VALUE target, void *source)
{
    const sl_reference *named = found.items;
    for (size_t i = 0; i < named_count; i++) {
        if (named[i].target == target)
            return;
    }
    if (target != left_out && target != (VALUE)source)
        add(target, 0);
}

const sl_vector *sl_references_of(VALUE object, VALUE klass, VALUE members)
{
    found.count = 0;
    add_named(object, members);
    named_count = found.count < COMPARED_MAX ? found.count : COMPARED_MAX;
    left_out = klass;
    rb_objspace_reachable_objects_from(object, add_marked, (void *)object);
    return &found;
}

static void visit_root(const char *category, VALUE object, void *visit)
{
    sl_ruby_root root = sl_ruby_root_of(category);
    bool is_stack = root.flags & SL_TYPE_LAST_RESORT;
    const global *known =
        strcmp(category, "global_tbl") == 0 ? sl_table_find_entry(&globals, &object) : NULL;
    sl_text name = known ? text_of(known->name) : sl_text_of_literal(root.name);
    ((void (*)(sl_text, bool, VALUE))visit)(name, is_stack, object);
}

void sl_references_visit_roots(void (*visit)(sl_text name, bool is_stack, VALUE object))
{
    rb_objspace_reachable_objects_from_root(visit_root, (void *)visit);
}

/* ---- Names that only Ruby's own calls give ---- */

/* Reading $FILENAME opens a file, and punctuation and its English aliases can warn. */
static bool is_safe_to_read(const char *name)
{
    return (rb_isalpha(name[1]) || name[1] == '_' || !rb_isascii(name[1])) &&
           strcmp(name, "$_") != 0 && strcmp(name, "$FILENAME") != 0 &&
           strcmp(name, "$IGNORECASE") != 0;
}

static VALUE read_global(VALUE name)
{
    return rb_gv_get((const char *)name);
}

static void list_globals(void)
{
    VALUE names = rb_f_global_variables();
    VALUE verbosity = ruby_verbose;
    VALUE error = rb_errinfo();
    ruby_verbose = Qnil;
    for (long i = 0; i < RARRAY_LEN(names); i++) {
        ID name = rb_sym2id(RARRAY_AREF(names, i));
        const char *text = rb_id2name(name);
        int has_raised = 0;
        VALUE value =
            is_safe_to_read(text) ? rb_protect(read_global, (VALUE)text, &has_raised) : Qnil;
        global *known = has_raised ? NULL : sl_table_intern_entry(&globals, &value);
        if (known)
            known->name = name;
        if (has_raised)
            rb_set_errinfo(error);
    }
    ruby_verbose = verbosity;
    RB_GC_GUARD(names);
}

/* A method that the program has replaced is not called, and its names are then missing. */
VALUE sl_references_list_threads(void)
{
    ID list = rb_intern("list");
    ID keys = rb_intern("keys");
    VALUE listed = rb_ary_new();
    VALUE threads = rb_method_basic_definition_p(CLASS_OF(rb_cThread), list)
                        ? rb_funcall(rb_cThread, list, 0)
                        : listed;
    for (long i = 0; i < RARRAY_LEN(threads); i++) {
        VALUE thread = RARRAY_AREF(threads, i);
        if (rb_method_basic_definition_p(CLASS_OF(thread), keys))
            rb_ary_push(rb_ary_push(listed, thread), rb_funcall(thread, keys, 0));
    }
    RB_GC_GUARD(threads);
    return listed;
}

static void note_thread_keys(VALUE listed)
{
    for (long i = 0; i < RARRAY_LEN(listed); i += 2) {
        VALUE keys = RARRAY_AREF(listed, i + 1);
        for (long k = 0; k < RARRAY_LEN(keys); k++) {
            thread_local_key local = {RARRAY_AREF(listed, i), rb_sym2id(RARRAY_AREF(keys, k))};
            if (!sl_vector_push(&thread_keys, &local))
                fail_for_memory();
        }
    }
    rb_ary_clear(listed);
}

void sl_references_start(sl_recorder *wanted, VALUE threads,
                         void (*wanted_spill)(const sl_vector *))
{
    spill = wanted_spill;
    recorder = wanted;
    members_variable = rb_intern("__members__");
    thread_variables = rb_intern("locals");
    found = SL_VECTOR_OF(sl_reference);
    labels = SL_TABLE_OF(label_entry, ID);
    thread_keys = SL_VECTOR_OF(thread_local_key);
    globals = SL_TABLE_OF(global, VALUE);
    note_thread_keys(threads);
    list_globals();
    if (!sl_vm_variables_prepare())
        sl_recorder_warn(
            recorder, "variables",
            "this Ruby's variables failed a self-test, so snapshots name no constant and "
            "nothing that a closure captures");
}

void sl_references_stop(void)
{
    sl_vector_free(&found);
    sl_table_free(&labels);
    sl_vector_free(&thread_keys);
    sl_table_free(&globals);
}
