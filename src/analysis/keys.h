/* Cells, the keys that they are grouped by, and the name that a cell has under each key. */
#ifndef SL_ANALYSIS_KEYS_H
#define SL_ANALYSIS_KEYS_H

#include "analysis/stack_table.h"

/* All that costs are told apart by. Names are ids of the stack table's texts, and are 0 where they
 * do not apply. */
typedef struct {
    uint32_t process; /* an index into the profile's */
    uint32_t stack;
    uint32_t class_name;
    uint32_t thread_name;
    uint32_t thread; /* an id of the profile's threads, which tells those of one name apart */
    uint32_t path;
    uint32_t label;
    uint32_t part; /* of the measure, from 1 */
} sl_cell;

#define SL_NO_LABEL "(no label)"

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
    SL_KEY_LIBRARY, /* these two are of C code */
    SL_KEY_FUNCTION,
    SL_KEY_OWNER, /* the class of the code, which is what "class" means where there is no object */
    SL_KEY_COUNT,
} sl_key;

extern const char *const sl_key_names[SL_KEY_COUNT];

/* Whether a key's rows are places in the code, and so have a kind of code. */
bool sl_key_is_code(sl_key key);

static inline bool sl_key_is_of_c(sl_key key)
{
    return key == SL_KEY_LIBRARY || key == SL_KEY_FUNCTION;
}

/* A frame's name under a key that is code. The caller frees it. */
char *sl_frame_name(const sl_stack_table *stacks, const sl_code_frame *frame, sl_key key);

/* A frame's name, with its path cut to what follows its library or the present directory. The
 * caller frees it. */
char *sl_frame_short_name(const sl_stack_table *stacks, const sl_code_frame *frame, sl_key key);

/* How cells are put into rows. */
typedef struct {
    sl_key key;
    bool to_app;         /* the nearest frame of the user's code is charged */
    bool keeps_builtins; /* or else built-in frames are charged to their callers */
} sl_grouping;

/* The part of a stack that ends in the frame that is charged. */
uint32_t sl_charged_stack(const sl_stack_table *stacks, uint32_t stack, sl_grouping grouping);

typedef struct {
    uint32_t id;    /* of a text, or under SL_KEY_STACK of a stack in the namer's `methods` */
    uint32_t frame; /* that is charged, under a key that is code */
} sl_row_name;

/* Names cells under one grouping, and remembers what it has worked out. */
typedef struct {
    sl_grouping grouping;
    sl_stack_copy methods; /* its source is the table of the cells' stacks */
    sl_vector frame_names; /* uint32_t, by frame */
} sl_namer;

sl_namer sl_namer_new(const sl_stack_table *stacks, sl_grouping grouping);
void sl_namer_free(sl_namer *namer);

sl_row_name sl_namer_name(sl_namer *namer, const sl_cell *cell);

/* A name in full. The caller frees it. */
char *sl_namer_spell(const sl_namer *namer, sl_row_name name);

/* A name as `sl_frame_short_name` cuts it. The caller frees it. */
char *sl_namer_spell_short(const sl_namer *namer, sl_row_name name);

#endif
