#include "compare/scope.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/keys.h"
#include "util/alloc.h"
#include "util/spelling.h"

enum {
    TYPOS_MAX = 2,
};

/* A comma within a value is escaped, so any comma ends a pair. */
static const char *next_pair(const char *pairs)
{
    pairs += strcspn(pairs, ",");
    return pairs + strspn(pairs, ", ");
}

static bool has_pair(const char *label, const char *pair)
{
    size_t size = strcspn(pair, ",");
    while (*label && (strcspn(label, ",") != size || memcmp(label, pair, size) != 0))
        label = next_pair(label);
    return *label;
}

static bool has_pairs(const char *label, const char *pairs)
{
    while (*pairs && has_pair(label, pairs))
        pairs = next_pair(pairs);
    return !*pairs;
}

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
        char *name = sl_frame_name(recording, SL_KEY_METHOD, frame);
        learn(known, SL_SCOPE_METHOD, name, strlen(name));
        free(name);
    }
    for (sl_stack_id stack = 0; stack < recording->stacks.count; stack++) {
        const char *label = sl_label_of(recording, stack);
        learn(known, SL_SCOPE_LABEL, label, strlen(label));
        for (; *label; label = next_pair(label))
            learn(known, SL_SCOPE_LABEL, label, strcspn(label, ","));
    }
}

bool sl_vocabulary_has(const sl_vocabulary *known, sl_scope scope, const char *name)
{
    for (uint32_t id = 1; id <= sl_string_set_count(&known->names[scope]); id++) {
        const char *text = sl_string_set_at(&known->names[scope], id);
        if (scope == SL_SCOPE_LABEL ? has_pairs(text, name) : strcmp(text, name) == 0)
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

static bool is_method(const sl_source_frame *frame, const char *name)
{
    size_t size = strlen(frame->owner);
    return strncmp(name, frame->owner, size) == 0 && strcmp(name + size, frame->method) == 0;
}

bool *sl_scope_stacks(const sl_limit *limit, const sl_recording *recording)
{
    const char *method = limit->names[SL_SCOPE_METHOD];
    const char *label = limit->names[SL_SCOPE_LABEL];
    bool *is_in = sl_zeroed(recording->stacks.count, sizeof *is_in);
    for (sl_stack_id stack = 0; stack < recording->stacks.count; stack++) {
        const sl_stack_node *node = sl_stack_at(recording, stack);
        is_in[stack] = !method || (stack && is_in[node->callers]) ||
                       is_method(sl_frame_at(recording, node->frame), method);
    }
    for (sl_stack_id stack = 0; label && stack < recording->stacks.count; stack++)
        is_in[stack] = is_in[stack] && has_pairs(sl_label_of(recording, stack), label);
    return is_in;
}
