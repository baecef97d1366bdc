/* Stacks as a trie of frames, merged by name over any number of recordings.
 *
 * Ids count from 1, and 0 stands for none. A stack's callers have a lower id than it has. */
#ifndef SL_ANALYSIS_STACK_TABLE_H
#define SL_ANALYSIS_STACK_TABLE_H

#include "reader/recording.h"
#include "util/containers.h"

/* Names are ids of the table's texts. */
typedef struct {
    uint32_t method;     /* with its owner, as in Cart#total */
    uint32_t owner_size; /* the bytes of `method` up to and with its "#" or "." */
    uint32_t file;       /* or 0 */
    uint32_t root_size;  /* the bytes of `file` that its library's short form drops */
    uint32_t package;
    sl_code_kind kind;
    int32_t line; /* or SL_NO_LINE */

    /* Only for C code. Its `file` is its source, or else its library. */
    uint32_t library;
    uint32_t is_standard; /* as in a recording's frame; a bool would leave padding in a key */
} sl_code_frame;

typedef struct {
    uint32_t callers;
    uint32_t frame;
} sl_call_key;

typedef struct {
    sl_call_key key;
    uint32_t site; /* the part of it that ends in its newest frame that is not built in */
    uint32_t app;  /* the part that ends in its newest frame of the user's code, or else `site` */

    /* C frames are charged to the code that called them, as built-in ones are, but for these. */
    uint32_t gem;      /* the part that ends in its newest C frame of a gem, or else `site` */
    uint32_t function; /* the part that ends in the C function that asked, or else all of it */
} sl_call_stack;

typedef struct {
    sl_string_set *texts; /* it must outlive the table */
    sl_table frames;      /* sl_code_frame */
    sl_table stacks;      /* sl_call_stack */
} sl_stack_table;

/* "app", "gem", "stdlib" and "builtin". */
extern const char *const sl_code_kind_names[];

sl_stack_table sl_stack_table_new(sl_string_set *texts);
void sl_stack_table_free(sl_stack_table *table);

/* Returns the stack that has one more frame on top of `callers`. */
uint32_t sl_stack_table_push(sl_stack_table *table, uint32_t callers, uint32_t frame);

/* Returns a frame that has only a name, which is an id of the table's texts. */
uint32_t sl_stack_table_marker(sl_stack_table *table, uint32_t name);

/* Adds all of a recording's stacks, and returns an array of their ids by the recording's, which the
 * caller frees. The empty stack becomes one of the frame "(no stack)". */
uint32_t *sl_stack_table_import(sl_stack_table *table, const sl_recording *recording);

/* Replaces what is in `path` with the ids of a stack's callers and its own, the root first. */
void sl_stack_table_trace(const sl_stack_table *table, uint32_t stack, sl_vector *path);

size_t sl_stack_table_depth(const sl_stack_table *table, uint32_t stack);

static inline const sl_call_stack *sl_stack_table_stack(const sl_stack_table *table, uint32_t stack)
{
    return sl_table_entry(&table->stacks, stack);
}

static inline const sl_code_frame *sl_stack_table_frame(const sl_stack_table *table, uint32_t frame)
{
    return sl_table_entry(&table->frames, frame);
}

static inline uint32_t sl_stack_table_callers(const sl_stack_table *table, uint32_t stack)
{
    return sl_stack_table_stack(table, stack)->key.callers;
}

/* The frame that a stack ends in. */
static inline const sl_code_frame *sl_stack_table_top(const sl_stack_table *table, uint32_t stack)
{
    return sl_stack_table_frame(table, sl_stack_table_stack(table, stack)->key.frame);
}

/* Frames such as (overflow) have no code behind them, and keep their name under every key. */
static inline bool sl_frame_is_marker(const sl_code_frame *frame)
{
    return !frame->file && !frame->owner_size;
}

/* What tells two frames apart in a copy. */
typedef enum {
    SL_DETAIL_METHOD,
    SL_DETAIL_FILE,
    SL_DETAIL_LINE,
} sl_detail;

/* A table that has only those stacks of another that were asked for, and may have less detail. */
typedef struct {
    const sl_stack_table *source;
    sl_detail detail;
    sl_stack_table table;
    sl_vector copies; /* uint32_t, by the source's stack */
} sl_stack_copy;

sl_stack_copy sl_stack_copy_new(const sl_stack_table *source, sl_detail detail);
void sl_stack_copy_free(sl_stack_copy *copy);

/* Copies one of the source's stacks, and returns its id in the copy. */
uint32_t sl_stack_copy_add(sl_stack_copy *copy, uint32_t stack);

#endif
