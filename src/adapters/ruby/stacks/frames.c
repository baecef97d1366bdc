#include "adapters/ruby/stacks/frames.h"

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/core/title.h"
#include "adapters/ruby/core/weak_table.h"
#include "adapters/ruby/stacks/evaluated_paths.h"
#include "adapters/ruby/stacks/sources.h"
#include "adapters/ruby/vm/names.h"

static sl_weak_table places;
static bool can_read_methods;
static sl_stale_words dead_code;

typedef struct {
    VALUE profiled;
    VALUE method; /* its method entry, or 0 */
    VALUE path;
    int line;
} place;

void sl_frames_reset(bool knows_methods)
{
    sl_weak_table_reset(&places);
    sl_evaluated_paths_reset();
    can_read_methods = knows_methods;
}

/* A block has its method's name. Ruby would call a define_method body "block in <class:X>". */
static VALUE method_name(const place *where)
{
    if (where->method && sl_vm_method_type(where->method) == SL_VM_METHOD_FROM_BLOCK)
        return rb_id2str(sl_vm_method_name(where->method));
    VALUE label = rb_profile_frame_base_label(where->profiled);
    return NIL_P(label) ? rb_profile_frame_method_name(where->profiled) : label;
}

/* Code that a method evaluates is profiled as that method, but has a path of its own. */
static bool is_evaluated(const place *where)
{
    return where->path != rb_profile_frame_path(where->profiled) ||
           NIL_P(rb_profile_frame_absolute_path(where->profiled));
}

static void name(sl_weak_entry *entry, const place *where)
{
    sl_recorder *recorder = sl_session.recorder;
    VALUE owner = where->method ? sl_vm_method_owner(where->method) : Qnil;
    sl_file_id file = 0;
    if (!NIL_P(where->path)) {
        sl_text path = sl_text_of_string(where->path);
        sl_file_info info =
            sl_source_classify(is_evaluated(where) ? sl_evaluated_path(path) : path);
        file = sl_file_intern(recorder, &info);
        sl_title_see_file(&info);
    }
    entry->id = sl_frame_intern(recorder, sl_text_of_owner(owner),
                                sl_text_of_string(method_name(where)), file, where->line);
    entry->number = where->line;
    entry->has_anonymous_owner = sl_owner_is_anonymous(owner);
    entry->had_anonymous_owner |= entry->has_anonymous_owner;
}

static sl_frame frame_of(const sl_weak_entry *entry)
{
    return (sl_frame){entry->id, entry->number, entry->has_anonymous_owner,
                      entry->had_anonymous_owner};
}

/* `Point = Struct.new(:x) do ... end` can run its methods before it has a name. */
static bool needs_name(const sl_weak_entry *entry, VALUE method)
{
    return !entry->id || (method && entry->has_anonymous_owner &&
                          !sl_owner_is_anonymous(sl_vm_method_owner(method)));
}

sl_frame sl_frame_of_code(const sl_vm_code *code)
{
    sl_weak_key key = {{code->iseq, code->method}, (uintptr_t)code->pc};
    sl_weak_entry *entry = sl_weak_table_intern(&places, &key);
    if (!entry)
        return (sl_frame){0};
    if (needs_name(entry, code->method)) {
        /* The iseq's path, not the method's: they differ for code that the method evaluates. */
        VALUE path = code->iseq ? rb_profile_frame_path(code->iseq) : Qnil;
        name(entry,
             &(place){sl_vm_code_as_profiled(code), code->method, path, sl_vm_code_line(code)});
    }
    return frame_of(entry);
}

sl_frame sl_frame_of_profiled(VALUE profiled, int line, VALUE path)
{
    sl_weak_key key = {{profiled, path}, (uint32_t)line};
    sl_weak_entry *entry = sl_weak_table_intern(&places, &key);
    if (!entry)
        return (sl_frame){0};
    VALUE method = can_read_methods && sl_vm_is_method_entry(profiled) ? profiled : 0;
    if (needs_name(entry, method))
        name(entry,
             &(place){profiled, method, path ? path : rb_profile_frame_path(profiled), line});
    return frame_of(entry);
}

static void note_if_dead(sl_weak_entry *entry, bool is_dead)
{
    if (is_dead)
        sl_stale_words_add(&dead_code,
                           entry->key.detail ? entry->key.detail : entry->key.objects[1]);
}

void sl_frames_sweep(bool full, sl_memo *cache)
{
    if (sl_weak_table_sweep(&places, full, note_if_dead))
        sl_memo_sweep(cache, &dead_code);
}

void sl_frames_visit(sl_visitor *visit)
{
    sl_weak_table_visit(&places, visit);
}
