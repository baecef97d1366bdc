#include "compare/vocabulary.h"

#include "analysis/filter.h"
#include "util/spelling.h"

enum {
    TYPOS_MAX = 2,
};

sl_vocabulary sl_vocabulary_new(void)
{
    return (sl_vocabulary){{sl_string_set_new(), sl_string_set_new(), sl_string_set_new()}};
}

void sl_vocabulary_free(sl_vocabulary *known)
{
    for (sl_scope scope = 0; scope < SL_SCOPE_COUNT; scope++)
        sl_string_set_free(&known->names[scope]);
}

void sl_vocabulary_add(sl_vocabulary *known, const sl_recording *recording)
{
    SL_FOR_EACH (const sl_origin, origin, &recording->origins)
        sl_intern_text(&known->names[SL_SCOPE_CLASS], sl_name_at(recording, origin->class_name));
    for (sl_frame_id id = 1; id < recording->frames.count; id++) {
        const sl_source_frame *frame = sl_frame_at(recording, id);
        sl_intern_owned_text(&known->names[SL_SCOPE_METHOD],
                             sl_format("%s%s", frame->owner, frame->method));
    }
    sl_string_set *labels = &known->names[SL_SCOPE_LABEL];
    for (sl_stack_id stack = 0; stack < recording->stacks.count; stack++) {
        sl_name_id name = sl_stack_at(recording, stack)->label;
        const char *label = name ? sl_name_at(recording, name) : SL_NO_LABEL;
        sl_intern_text(labels, label);
        for (; *label; label = sl_label_next_pair(label))
            sl_need_id(sl_string_set_intern(labels, label, strcspn(label, ",")));
    }
}

bool sl_vocabulary_has(const sl_vocabulary *known, sl_scope scope, const char *name)
{
    for (uint32_t id = 1; id <= sl_string_set_count(&known->names[scope]); id++) {
        const char *text = sl_string_set_at(&known->names[scope], id);
        if (scope == SL_SCOPE_LABEL ? sl_label_has_pairs(text, name) : strcmp(text, name) == 0)
            return true;
    }
    return false;
}

const char *sl_vocabulary_nearest(const sl_vocabulary *known, sl_scope scope, const char *name)
{
    const char *nearest = NULL;
    size_t least = TYPOS_MAX + 1;
    for (uint32_t id = 1; id <= sl_string_set_count(&known->names[scope]); id++) {
        const char *text = sl_string_set_at(&known->names[scope], id);
        size_t distance = sl_spelling_distance(text, name);
        if (distance < least) {
            nearest = text;
            least = distance;
        }
    }
    return nearest;
}
