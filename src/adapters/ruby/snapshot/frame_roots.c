#include "adapters/ruby/snapshot/frame_roots.h"

#include <stdio.h>
#include <string.h>

#include "adapters/ruby/stacks/labels.h"
#include "adapters/ruby/stacks/stacks.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/vm/threads.h"
#include "adapters/ruby/vm/variables.h"
#include "base/characters.h"
#include "base/table.h"

enum {
    VARIABLES_MAX = 64,
    LABEL_SIZE_MAX = 80,
    THREAD_SIZE_MAX = 40,
};

typedef struct {
    ID key;
    sl_name_id name;
} name_entry;

static sl_recorder *recorder;
static sl_type_id root_type;
static sl_table names;
static sl_reference references[VARIABLES_MAX];
static size_t reference_count;
static sl_text_room room;

sl_text sl_frame_roots_thread_title(VALUE thread)
{
    static char title[THREAD_SIZE_MAX + LABEL_SIZE_MAX + sizeof " []"];
    sl_text name = sl_threads_title(&room, thread);
    unsigned label = sl_label_of(thread);
    const char *text = label ? sl_label_text(label) : "";
    snprintf(title, sizeof title, "%.*s%s%.*s%s",
             (int)sl_fitting_size(name.bytes, name.size, name.encoding, THREAD_SIZE_MAX),
             name.bytes, label ? " [" : "",
             (int)sl_fitting_size(text, strlen(text), NULL, LABEL_SIZE_MAX), text,
             label ? "]" : "");
    return (sl_text){title, strlen(title), label ? NULL : name.encoding};
}

/* Ruby's own hidden variables have no text. What is left out here, the thread still holds. */
static void add_variable(ID variable, VALUE value)
{
    sl_text text = sl_text_of_string(variable ? rb_id2str(variable) : Qfalse);
    if (RB_SPECIAL_CONST_P(value) || text.size == 0 || reference_count == VARIABLES_MAX)
        return;
    name_entry *entry = sl_table_intern_entry(&names, &variable);
    if (entry && !entry->name)
        entry->name = sl_name_create(recorder, text);
    if (entry)
        references[reference_count++] = (sl_reference){value, entry->name};
}

/* "Thread main in Report#export (report.rb:12)". A block has its method's name. */
static sl_text title_of(VALUE thread, const sl_vm_code *code)
{
    static char title[512];
    sl_text who = sl_frame_roots_thread_title(thread);
    sl_text owner = sl_text_of_owner(code->method ? sl_vm_method_owner(code->method) : Qnil);
    sl_text method = sl_text_of_string(code->method ? rb_id2str(sl_vm_method_name(code->method))
                                                    : rb_profile_frame_base_label(code->iseq));
    sl_text path = sl_text_of_string(rb_profile_frame_path(code->iseq));
    size_t folder = path.size;
    while (folder > 0 && path.bytes[folder - 1] != '/')
        folder--;
    sl_print(title, sizeof title, "%s in %.*s%.*s (%.*s:%d)", who.bytes, (int)owner.size,
             owner.size ? owner.bytes : "", (int)method.size, method.size ? method.bytes : "",
             (int)(path.size - folder), path.size ? path.bytes + folder : "",
             sl_vm_code_line(code));
    return sl_text_of_literal(title);
}

static void add_frames(VALUE thread, SL_UNUSED uint32_t native_id)
{
    const sl_vm_context *context = sl_vm_thread_context(sl_vm_thread_of(thread));
    if (!context || !sl_vm_stack_is_plausible(context))
        return;
    sl_vm_stack frames = sl_vm_stack_of(context);
    for (size_t level = 0; level < frames.depth; level++) {
        const sl_vm_control_frame *frame = sl_vm_frame_at(frames, level);
        sl_vm_code code;
        if (!sl_vm_frame_has_valid_pc(frame) || !sl_vm_code_of(frame, &code))
            continue;
        reference_count = 0;
        add_variable(rb_intern("self"), frame->self);
        sl_vm_visit_locals(frame, add_variable);
        sl_snapshot_add_object(recorder, &(sl_object){.type = root_type,
                                                      .title = title_of(thread, &code),
                                                      .references = references,
                                                      .reference_count = reference_count});
    }
}

void sl_frame_roots_add(sl_recorder *wanted, sl_type_id type)
{
    if (!sl_stacks_trust_frames())
        return;
    recorder = wanted;
    root_type = type;
    names = SL_TABLE_OF(name_entry, ID);
    sl_vm_threads_each(add_frames);
    sl_table_free(&names);
}
