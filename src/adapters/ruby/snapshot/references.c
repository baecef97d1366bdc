#include "adapters/ruby/snapshot/references.h"

#include <errno.h>
#include <string.h>

#include "adapters/ruby/snapshot/reference_names.h"
#include "adapters/ruby/vm/buffers.h"
#include "adapters/ruby/vm/names.h"
#include "adapters/ruby/vm/variables.h"
#include "base/compiler.h"
#include "base/table.h"
#include "base/vector.h"
#include "config/ruby_names.h"

void rb_objspace_reachable_objects_from(VALUE object, void (*visit)(VALUE, void *), void *context);
void rb_objspace_reachable_objects_from_root(void (*visit)(const char *, VALUE, void *),
                                             void *context);
/* The GC's own walk. rb_hash_foreach writes to the hash, which would copy a forked worker's page.
 */
int rb_hash_stlike_foreach(VALUE hash, st_foreach_callback_func *visit, st_data_t context);

enum {
    /* Past this many named references, a second copy of one costs less than looking for it. */
    COMPARED_MAX = 16,
    /* A bigger hash is a table, whose keys tell its entries apart and name no part of it. */
    NAMED_HASH_MAX = 256,
    /* A big container's references are written so many at a time, and never all kept. */
    BATCH_MAX = 1024,
};

/* The object in hand. `found` has its variables, then its keys' values, and then the rest. */
typedef struct {
    sl_object *object;
    VALUE left_out;
    sl_name_id c_type;
    size_t compared_count;
    size_t next_keyed; /* the GC marks a hash's values in their order */
    size_t named_count;
    size_t written_count;
} source;

typedef struct {
    VALUE thread;
    ID key;
} thread_local_key;

static sl_recorder *recorder;
static sl_vector found;
static sl_vector thread_keys;
static sl_table globals; /* by value */
static ID members_variable;

typedef struct {
    VALUE value;
    ID name;
} global;

static void fail_for_memory(void)
{
    sl_recorder_fail(recorder, strerror(ENOMEM));
}

/* ---- References with a name ---- */

static void add(VALUE target, sl_name_id label)
{
    if (RB_SPECIAL_CONST_P(target))
        return;
    if (found.count < found.capacity)
        ((sl_reference *)found.items)[found.count++] = (sl_reference){target, label};
    else if (!sl_vector_push(&found, &(sl_reference){target, label}))
        fail_for_memory();
}

static void add_variable(ID name, VALUE value)
{
    if (!RB_SPECIAL_CONST_P(value))
        add(value, sl_reference_name_of_variable(name));
}

static int add_instance_variable(ID name, VALUE value, SL_UNUSED st_data_t unused)
{
    add_variable(name, value);
    return ST_CONTINUE;
}

static void add_thread_locals(VALUE thread)
{
    SL_FOR_EACH (const thread_local_key, local, &thread_keys) {
        if (local->thread == thread)
            add(rb_thread_local_aref(thread, local->key),
                sl_reference_name_of_thread_local(local->key));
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

static int add_keyed(st_data_t key, st_data_t value, SL_UNUSED st_data_t unused)
{
    sl_name_id label = RB_SPECIAL_CONST_P(value) ? 0 : sl_reference_name_of_key(key);
    if (label)
        add(value, label);
    return ST_CONTINUE;
}

/* ---- All the rest, as the collector sees them ---- */

static void write_found(source *from)
{
    from->object->reference_count = found.count - from->written_count;
    from->object->references = found.count ? sl_vector_at(&found, from->written_count) : NULL;
    sl_snapshot_add_object(recorder, from->object);
    found.count = from->written_count = from->named_count;
}

static bool is_named(source *from, VALUE target)
{
    const sl_reference *named = found.items;
    if (from->next_keyed < from->named_count && named[from->next_keyed].target == target) {
        from->next_keyed++;
        return true;
    }
    for (size_t i = 0; i < from->compared_count; i++) {
        if (named[i].target == target)
            return true;
    }
    return false;
}

/* From 4.0 an internal object has the instance variables, which are not the C code's. */
static void add_marked(VALUE target, void *context)
{
    source *from = context;
    if (is_named(from, target) || target == from->left_out || target == from->object->address)
        return;
    add(target, from->c_type && !RB_TYPE_P(target, T_IMEMO) ? from->c_type : 0);
    if (found.count - from->named_count == BATCH_MAX)
        write_found(from);
}

/* Half of a heap is strings that refer to their class alone. From 4.0 no flag says that a string
 * has no instance variables. */
static bool is_plain_string(VALUE object)
{
#if RUBY_API_VERSION_CODE < 40000
    VALUE flags = RBASIC(object)->flags;
    return (flags & (RUBY_T_MASK | RUBY_FL_EXIVAR)) == RUBY_T_STRING &&
           (!(flags & SL_VM_EMBED_FLAG) || sl_vm_storage_of(object) == SL_VM_HEAP_STRING);
#else
    (void)object;
    return false;
#endif
}

void sl_references_write(sl_object *described, VALUE klass, VALUE members)
{
    VALUE object = described->address;
    if (is_plain_string(object)) {
        sl_snapshot_add_object(recorder, described);
        return;
    }
    source from = {described, klass,
                   .c_type = RB_TYPE_P(object, T_DATA) ? sl_reference_name_of_c_type(object) : 0};
    found.count = 0;
    add_named(object, members);
    from.compared_count = found.count < COMPARED_MAX ? found.count : COMPARED_MAX;
    from.next_keyed = found.count;
    if (RB_TYPE_P(object, T_HASH) && klass && RHASH_SIZE(object) <= NAMED_HASH_MAX)
        rb_hash_stlike_foreach(object, add_keyed, 0);
    from.named_count = found.count;
    rb_objspace_reachable_objects_from(object, add_marked, &from);
    write_found(&from);
}

static void visit_root(const char *category, VALUE object, void *visit)
{
    sl_ruby_root root = sl_ruby_root_of(category);
    bool is_stack = root.flags & SL_TYPE_LAST_RESORT;
    const global *known =
        strcmp(category, "global_tbl") == 0 ? sl_table_find_entry(&globals, &object) : NULL;
    sl_text name =
        known ? sl_text_of_string(rb_id2str(known->name)) : sl_text_of_literal(root.name);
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

void sl_references_start(sl_recorder *wanted, VALUE threads, bool with_strings)
{
    recorder = wanted;
    members_variable = rb_intern("__members__");
    sl_reference_names_start(recorder, with_strings);
    found = SL_VECTOR_OF(sl_reference);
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
    sl_reference_names_stop();
    sl_vector_free(&thread_keys);
    sl_table_free(&globals);
}
