#include "analysis/keys.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/attribution.h"
#include "util/alloc.h"

const char *const sl_key_names[SL_KEY_COUNT] = {"class",  "site",  "method", "file", "gem",
                                                "thread", "stack", "label",  "path", "class"};

bool sl_key_is_code(sl_key key)
{
    return key == SL_KEY_SITE || key == SL_KEY_METHOD || key == SL_KEY_FILE || key == SL_KEY_GEM ||
           key == SL_KEY_OWNER;
}

const char *sl_label_of(const sl_recording *recording, sl_stack_id stack)
{
    sl_name_id label = sl_stack_at(recording, stack)->label;
    return label ? sl_name_at(recording, label) : "(no label)";
}

sl_labels sl_labels_new(void)
{
    return (sl_labels){sl_string_set_new(), SL_TABLE_OF(sl_stack_label, sl_stack_label)};
}

void sl_labels_free(sl_labels *labels)
{
    sl_string_set_free(&labels->texts);
    sl_table_free(&labels->stacks);
}

uint32_t sl_labels_intern(sl_labels *labels, const char *text)
{
    return sl_need_id(sl_string_set_intern(&labels->texts, text, strlen(text)));
}

static void append(sl_vector *name, const char *text, size_t size)
{
    memcpy(sl_need(sl_vector_extend(name, size)), text, size);
}

/* A semicolon in a method's name would read as two frames. */
static void append_method(sl_vector *name, const char *method)
{
    static const char escaped[] = "\\x3B";
    for (size_t size = 0; *method; method += size) {
        size = *method == ';' ? 1 : strcspn(method, ";");
        if (*method == ';')
            append(name, escaped, strlen(escaped));
        else
            append(name, method, size);
    }
}

sl_vector sl_labels_methods(const sl_labels *labels, uint32_t label)
{
    sl_vector methods = SL_VECTOR_OF(uint32_t);
    while (label) {
        const sl_stack_label *node = sl_table_entry(&labels->stacks, label);
        sl_need(sl_vector_push(&methods, &node->method));
        label = node->callers;
    }
    return methods;
}

char *sl_labels_spell(const sl_labels *labels, sl_key key, uint32_t label)
{
    if (key != SL_KEY_STACK)
        return sl_need(strdup(sl_string_set_at(&labels->texts, label)));
    sl_vector methods = sl_labels_methods(labels, label);
    sl_vector name = SL_VECTOR_OF(char);
    while (methods.count--) {
        uint32_t method = *(uint32_t *)sl_vector_at(&methods, methods.count);
        append_method(&name, sl_string_set_at(&labels->texts, method));
        append(&name, methods.count ? ";" : "", 1);
    }
    sl_vector_free(&methods);
    return name.items;
}

static char *name_gem(const sl_source_file *file)
{
    if (file->kind == SL_CODE_PACKAGE)
        return sl_format("%s", file->package);
    if (file->kind == SL_CODE_STDLIB)
        return sl_format("%s (stdlib)", file->package);
    return sl_format("%s", file->kind == SL_CODE_APP ? "(app)" : "(built in)");
}

char *sl_frame_name(const sl_recording *recording, sl_key key, sl_frame_id id)
{
    const sl_source_frame *frame = sl_frame_at(recording, id);
    const sl_source_file *file = sl_file_at(recording, frame->file);
    if (key == SL_KEY_METHOD || sl_frame_is_marker(frame) || (key == SL_KEY_SITE && !frame->file))
        return sl_format("%s%s", frame->owner, frame->method);
    if (key == SL_KEY_OWNER && *frame->owner) /* less its "#" or "." */
        return sl_format("%.*s", (int)strlen(frame->owner) - 1, frame->owner);
    if (key == SL_KEY_OWNER)
        return sl_format("(no class)");
    if (key == SL_KEY_SITE && frame->line == SL_NO_LINE)
        return sl_format("%s:%s%s", file->path, frame->owner, frame->method);
    if (key == SL_KEY_SITE)
        return sl_format("%s:%d", file->path, (int)frame->line);
    return key == SL_KEY_FILE && frame->file ? sl_format("%s", file->path) : name_gem(file);
}

static uint32_t label_frame(const sl_labeller *labeller, sl_key key, sl_frame_id id)
{
    char *text = sl_frame_name(labeller->recording, key, id);
    uint32_t label = sl_labels_intern(labeller->labels, text);
    free(text);
    return label;
}

static void label_all_stacks(sl_labeller *labeller)
{
    const sl_recording *recording = labeller->recording;
    uint32_t *methods = sl_zeroed(recording->frames.count, sizeof *methods);
    for (sl_stack_id stack = 0; stack < recording->stacks.count; stack++) {
        const sl_stack_node *node = sl_stack_at(recording, stack);
        if (!methods[node->frame])
            methods[node->frame] = label_frame(labeller, SL_KEY_METHOD, node->frame);
        sl_stack_label label = {node->callers ? labeller->known[node->callers] : 0,
                                methods[node->frame]};
        labeller->known[stack] = sl_need_id(sl_table_intern(&labeller->labels->stacks, &label));
    }
    free(methods);
}

sl_labeller sl_labeller_new(sl_labels *labels, const sl_recording *recording, sl_key key,
                            bool to_app)
{
    size_t count = sl_key_is_code(key) ? recording->frames.count : recording->names.count;
    sl_labeller labeller = {
        .labels = labels,
        .recording = recording,
        .key = key,
        .charged = sl_attribution_new(recording, to_app),
        .to_app = to_app,
        .known = sl_zeroed(key == SL_KEY_STACK ? recording->stacks.count : count, sizeof(uint32_t)),
    };
    if (key == SL_KEY_STACK)
        label_all_stacks(&labeller);
    return labeller;
}

void sl_labeller_keep_builtins(sl_labeller *labeller)
{
    const sl_recording *recording = labeller->recording;
    bool needs_file = labeller->key == SL_KEY_FILE || labeller->key == SL_KEY_GEM;
    for (sl_stack_id stack = 1; !labeller->to_app && stack < recording->stacks.count; stack++) {
        if (!needs_file ||
            sl_frame_is_marker(sl_frame_at(recording, sl_stack_at(recording, stack)->frame)))
            labeller->charged[stack] = stack;
    }
}

void sl_labeller_free(sl_labeller *labeller)
{
    free(labeller->charged);
    free(labeller->known);
}

static sl_frame_id charged_frame(const sl_labeller *labeller, const sl_origin *origin)
{
    return sl_stack_at(labeller->recording, labeller->charged[origin->stack])->frame;
}

const sl_source_frame *sl_labeller_frame(const sl_labeller *labeller, const sl_origin *origin)
{
    return sl_frame_at(labeller->recording, charged_frame(labeller, origin));
}

uint32_t sl_labeller_label(sl_labeller *labeller, const sl_origin *origin)
{
    sl_key key = labeller->key;
    uint32_t *known = labeller->known;
    if (key == SL_KEY_STACK)
        return known[labeller->to_app ? labeller->charged[origin->stack] : origin->stack];
    if (sl_key_is_code(key)) {
        sl_frame_id frame = charged_frame(labeller, origin);
        if (!known[frame])
            known[frame] = label_frame(labeller, key, frame);
        return known[frame];
    }
    sl_name_id name = key == SL_KEY_CLASS ? origin->class_name : origin->thread;
    if (key == SL_KEY_PATH)
        name = origin->path;
    if (key == SL_KEY_LABEL)
        name = sl_stack_at(labeller->recording, origin->stack)->label;
    if (!known[name])
        known[name] = sl_labels_intern(
            labeller->labels, key == SL_KEY_LABEL ? sl_label_of(labeller->recording, origin->stack)
                                                  : sl_name_at(labeller->recording, name));
    return known[name];
}
