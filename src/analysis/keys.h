/* The keys that rows are grouped by, and the name that an origin has under each. Names are
 * interned across recordings, which is how several files merge. */
#ifndef SL_ANALYSIS_KEYS_H
#define SL_ANALYSIS_KEYS_H

#include "base/string_set.h"
#include "reader/recording.h"

typedef enum {
    SL_KEY_CLASS,
    SL_KEY_SITE,
    SL_KEY_METHOD,
    SL_KEY_FILE,
    SL_KEY_GEM,
    SL_KEY_THREAD,
    SL_KEY_STACK,
    SL_KEY_LABEL,
    SL_KEY_PATH,
    SL_KEY_OWNER, /* the class of the code, which is what "class" means where there is no object */
    SL_KEY_COUNT,
} sl_key;

extern const char *const sl_key_names[SL_KEY_COUNT];

/* The label of a stack, or "(no label)". */
const char *sl_label_of(const sl_recording *recording, sl_stack_id stack);

/* Whether its rows are places in the code, and so have a kind of code. */
bool sl_key_is_code(sl_key key);

typedef struct {
    uint32_t callers; /* or 0 */
    uint32_t method;
} sl_stack_label;

/* A stack's name is a node in a trie of methods, so that only the rows shown are spelled out. */
typedef struct {
    sl_string_set texts;
    sl_table stacks; /* sl_stack_label */
} sl_labels;

sl_labels sl_labels_new(void);
void sl_labels_free(sl_labels *labels);

uint32_t sl_labels_intern(sl_labels *labels, const char *text);

/* The labels of a stack's methods, newest first. The caller frees the vector. */
sl_vector sl_labels_methods(const sl_labels *labels, uint32_t label);

/* The caller frees the name. */
char *sl_labels_spell(const sl_labels *labels, sl_key key, uint32_t label);

/* A frame's name under a key that is code. The caller frees it. */
char *sl_frame_name(const sl_recording *recording, sl_key key, sl_frame_id frame);

/* Rows such as (overflow) have no file, and keep their name under every key. */
static inline bool sl_frame_is_marker(const sl_source_frame *frame)
{
    return !frame->file && !*frame->owner;
}

/* Labels the origins of one recording, and remembers what it has worked out. */
typedef struct {
    sl_labels *labels;
    const sl_recording *recording;
    sl_key key;
    sl_stack_id *charged;
    bool to_app;
    uint32_t *known; /* by name, frame or stack id, whichever the key reads */
} sl_labeller;

sl_labeller sl_labeller_new(sl_labels *labels, const sl_recording *recording, sl_key key,
                            bool to_app);
void sl_labeller_free(sl_labeller *labeller);

/* Has built-in frames charged to themselves, unless the key is of files or `to_app` is set. */
void sl_labeller_keep_builtins(sl_labeller *labeller);

uint32_t sl_labeller_label(sl_labeller *labeller, const sl_origin *origin);
const sl_source_frame *sl_labeller_frame(const sl_labeller *labeller, const sl_origin *origin);

#endif
