#include "compare/vocabulary.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/filter.h"
#include "util/alloc.h"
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

static void learn(sl_vocabulary *known, sl_scope scope, const char *name, size_t size)
{
    sl_need_id(sl_string_set_intern(&known->names[scope], name, size));
}

void sl_vocabulary_add(sl_vocabulary *known, const sl_recording *recording)
{
    for (size_t i = 0; i < recording->origins.count; i++) {
        const sl_origin *origin = sl_vector_at(&recording->origins, i);
        const char *name = sl_name_at(recording, origin->class_name);
        learn(known, SL_SCOPE_CLASS, name, strlen(name));
    }
    for (sl_frame_id frame = 1; frame < recording->frames.count; frame++) {
        char *name = sl_format("%s%s", sl_frame_at(recording, frame)->owner,
                               sl_frame_at(recording, frame)->method);
        learn(known, SL_SCOPE_METHOD, name, strlen(name));
        free(name);
    }
    for (sl_stack_id stack = 0; stack < recording->stacks.count; stack++) {
        sl_name_id name = sl_stack_at(recording, stack)->label;
        const char *label = name ? sl_name_at(recording, name) : SL_NO_LABEL;
        learn(known, SL_SCOPE_LABEL, label, strlen(label));
        for (; *label; label = sl_label_next_pair(label))
            learn(known, SL_SCOPE_LABEL, label, strcspn(label, ","));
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
