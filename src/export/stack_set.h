/* The stacks and threads of any number of recordings, with the files and lines that a ranking's
 * labels leave out. Every id counts from 1, and a stack's callers have a lower one. */
#ifndef SL_EXPORT_STACK_SET_H
#define SL_EXPORT_STACK_SET_H

#include "base/string_set.h"
#include "reader/recording.h"

/* What tells two frames apart. The rest is 0. */
typedef enum {
    SL_DETAIL_METHOD,
    SL_DETAIL_FILE,
    SL_DETAIL_LINE,
    SL_DETAIL_LABEL, /* and stacks differ by the program's label too */
} sl_detail;

typedef struct {
    uint32_t name;
    uint32_t file; /* or 0 */
} sl_function_key;

typedef struct {
    sl_function_key key;
    sl_code_kind kind;
} sl_function;

typedef struct {
    uint32_t function;
    int32_t line; /* or 0 */
} sl_place;

typedef struct {
    uint32_t callers; /* or 0 */
    uint32_t place;
    uint32_t label; /* a text, or 0 */
} sl_set_stack;

typedef struct {
    uint32_t process; /* an index into the profile's */
    uint32_t name;
    sl_thread life; /* that of the process, if the thread was not sampled */
} sl_set_thread;

typedef struct {
    sl_detail detail;
    sl_string_set texts;
    sl_table functions; /* sl_function */
    sl_table places;    /* sl_place */
    sl_table stacks;    /* sl_set_stack */
    sl_vector threads;  /* sl_set_thread: those of each process in turn */
} sl_stack_set;

sl_stack_set sl_stack_set_new(sl_detail detail);
void sl_stack_set_free(sl_stack_set *set);

uint32_t sl_stack_set_intern(sl_stack_set *set, const char *text);

/* The stack with one more frame on top, which has only a name. */
uint32_t sl_stack_set_extend(sl_stack_set *set, uint32_t stack, uint32_t name);

size_t sl_stack_set_depth(const sl_stack_set *set, uint32_t stack);

/* Replaces what is in `path` with the ids of the stack and of its callers, the root first. */
void sl_stack_set_trace(const sl_stack_set *set, uint32_t stack, sl_vector *path);

/* Brings what is used of one recording into a set. */
typedef struct {
    sl_stack_set *set;
    const sl_recording *recording;
    uint32_t process;
    uint32_t *places;  /* by the recording's frame id, as far as they were needed */
    uint32_t *stacks;  /* by its stack id */
    uint32_t *threads; /* by its name id */
} sl_importer;

sl_importer sl_importer_new(sl_stack_set *set, const sl_recording *recording, uint32_t process);
void sl_importer_free(sl_importer *importer);

/* The empty stack becomes one of the frame "(no stack)". */
uint32_t sl_importer_stack(sl_importer *importer, sl_stack_id stack);
uint32_t sl_importer_thread(sl_importer *importer, sl_name_id name);
uint32_t sl_importer_sampled_thread(sl_importer *importer, const sl_sample *sample);

/* Gives "" for 0. */
static inline const char *sl_stack_set_text(const sl_stack_set *set, uint32_t text)
{
    return text ? sl_string_set_at(&set->texts, text) : "";
}

static inline const sl_function *sl_stack_set_function(const sl_stack_set *set, uint32_t function)
{
    return sl_table_entry(&set->functions, function);
}

static inline const sl_place *sl_stack_set_place(const sl_stack_set *set, uint32_t place)
{
    return sl_table_entry(&set->places, place);
}

static inline const sl_set_stack *sl_stack_set_stack(const sl_stack_set *set, uint32_t stack)
{
    return sl_table_entry(&set->stacks, stack);
}

/* The function that a stack ends in. */
static inline uint32_t sl_stack_set_top(const sl_stack_set *set, uint32_t stack)
{
    return sl_stack_set_place(set, sl_stack_set_stack(set, stack)->place)->function;
}

static inline const sl_set_thread *sl_stack_set_thread(const sl_stack_set *set, uint32_t thread)
{
    return sl_vector_at(&set->threads, thread - 1);
}

#endif
