#include "adapters/ruby/snapshot/snapshots.h"

#include <errno.h>
#include <string.h>

#include "adapters/ruby/objects/classes.h"
#include "adapters/ruby/snapshot/frame_roots.h"
#include "adapters/ruby/snapshot/references.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/own_objects.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/characters.h"
#include "base/hash.h"
#include "base/message.h"
#include "base/table.h"
#include "config/ruby_names.h"

enum {
    STRING_START_MAX = 80,
    RECENT_BITS = 8,
};

typedef struct {
    VALUE class_key;
    VALUE klass; /* the object's own, which may be a singleton class, or 0 */
    VALUE is_singleton;
} type_key;

typedef struct {
    type_key key;
    sl_type_id id;
    VALUE members;
} type_entry;

static sl_recorder *recorder;
static bool keeps_strings;
static bool names_frames;
static sl_table types;
static type_entry recent_types[1 << RECENT_BITS]; /* which spare most objects a look-up */
static sl_type_id root_type, stack_root_type;
static sl_text_room room;

static bool is_a(VALUE klass, VALUE ancestor)
{
    return rb_class_inherited_p(klass, ancestor) == Qtrue;
}

static unsigned flags_of(VALUE object, const type_key *key)
{
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
    if (type == T_IMEMO)
        return sl_ruby_flags_of_internal(sl_heap_internal_kind_name(sl_vm_internal_kind(object)));
    if (type == T_ICLASS || key->is_singleton || !key->klass)
        return SL_TYPE_FOLDED;
    if (type == T_HASH)
        return SL_TYPE_KEYED;
    if (type == T_CLASS || type == T_MODULE || is_a(key->class_key, rb_cThread))
        return SL_TYPE_ANCHOR;
    if (type == T_DATA && rb_obj_is_fiber(object) == Qtrue)
        return SL_TYPE_LAST_RESORT;
    return is_a(key->class_key, rb_cRactor) ? SL_TYPE_FOLDED : 0;
}

static const type_entry *type_of(VALUE object)
{
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
    type_key key = {sl_class_key_of(object), type == T_IMEMO ? 0 : RBASIC_CLASS(object),
                    type == T_CLASS && RB_FL_TEST_RAW(object, RUBY_FL_SINGLETON)};
    type_entry *recent = &recent_types[key.class_key * SL_HASH_MULTIPLIER >> (64 - RECENT_BITS)];
    if (recent->key.class_key == key.class_key && recent->key.klass == key.klass &&
        recent->key.is_singleton == key.is_singleton)
        return recent;
    type_entry *entry = sl_table_intern_entry(&types, &key);
    if (!entry) {
        sl_recorder_fail(recorder, strerror(ENOMEM));
        *recent = (type_entry){.members = Qnil};
        return recent;
    }
    if (!entry->id) {
        entry->id = sl_snapshot_add_type(recorder, sl_class_text(&room, key.class_key), key.klass,
                                         flags_of(object, &key));
        entry->members =
            type == T_STRUCT && key.klass ? sl_references_members(key.class_key) : Qnil;
    }
    *recent = *entry;
    return recent;
}

static sl_text title_of(VALUE object, const type_key *key)
{
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
    if (type == T_STRING && keeps_strings && RSTRING_PTR(object)) {
        sl_text text = sl_text_of_string(object);
        text.size = sl_fitting_size(text.bytes, text.size, text.encoding, STRING_START_MAX);
        return text;
    }
    if ((type == T_CLASS || type == T_MODULE) && !key->is_singleton && !NIL_P(rb_mod_name(object)))
        return sl_text_of_class_in(&room, object);
    if (type == T_DATA && key->klass && key->klass != rb_cProc && is_a(key->class_key, rb_cThread))
        return names_frames ? sl_frame_roots_thread_title(object) : sl_threads_title(&room, object);
    return (sl_text){0};
}

static void add_object(VALUE object)
{
    const type_entry *type = type_of(object);
    sl_object described = {object, sl_heap_size(object), type->id,
                           .title = title_of(object, &type->key)};
    sl_references_write(&described, type->key.klass, type->members);
}

static int add_page(void *start, void *end, size_t slot_size, SL_UNUSED void *unused)
{
    for (VALUE slot = (VALUE)start; slot < (VALUE)end; slot += slot_size) {
        enum ruby_value_type type = RB_BUILTIN_TYPE(slot);
        if (type != T_NONE && type != T_ZOMBIE && type != T_MOVED)
            add_object(slot);
    }
    return sl_recorder_has_failed(recorder);
}

static void add_root(sl_text name, bool is_stack, VALUE object)
{
    if (is_stack && names_frames)
        name = sl_frame_roots_thread_title(rb_thread_current());
    sl_snapshot_add_object(recorder, &(sl_object){.type = is_stack ? stack_root_type : root_type,
                                                  .title = name,
                                                  .references = &(sl_reference){object, 0},
                                                  .reference_count = 1});
}

static VALUE add_all(VALUE threads)
{
    sl_references_start(recorder, threads, keeps_strings);
    sl_snapshot_begin(recorder);
    root_type = sl_snapshot_add_type(recorder, (sl_text){0}, 0, SL_TYPE_ROOT);
    unsigned on_stack = SL_TYPE_ROOT | SL_TYPE_LAST_RESORT;
    stack_root_type =
        sl_snapshot_add_type(recorder, (sl_text){0}, 0, on_stack | SL_TYPE_CONSERVATIVE);
    if (names_frames)
        sl_frame_roots_add(recorder, sl_snapshot_add_type(recorder, (sl_text){0}, 0, on_stack));
    sl_references_visit_roots(add_root);
    sl_heap_visit_pages(add_page, NULL);
    return sl_snapshot_end(recorder) == SL_OK ? Qtrue : Qfalse;
}

bool sl_snapshots_take(sl_recorder *wanted, VALUE prepared, bool with_strings)
{
    recorder = wanted;
    keeps_strings = with_strings;
    types = SL_TABLE_OF(type_entry, type_key);
    memset(recent_types, 0, sizeof recent_types);
    /* It also finishes a collection that is under way. */
    bool was_disabled = RTEST(rb_gc_disable());
    bool is_whole = RTEST(sl_own_objects_make(add_all, prepared));
    if (!was_disabled)
        rb_gc_enable();
    sl_references_stop();
    sl_table_free(&types);
    return is_whole;
}

bool sl_snapshots_take_with_frames(sl_recorder *wanted, VALUE prepared, bool with_strings)
{
    names_frames = true;
    bool is_whole = sl_snapshots_take(wanted, prepared, with_strings);
    names_frames = false;
    return is_whole;
}

static VALUE list_threads(SL_UNUSED VALUE unused)
{
    return sl_references_list_threads();
}

VALUE sl_snapshots_prepare(void)
{
    if (!sl_ractors_others_running())
        return sl_own_objects_make(list_threads, Qnil);
    sl_say("no snapshot can be taken while other Ractors run");
    return Qnil;
}
