/* The code that one side of a comparison ran: its files and lines, and what each line did. */
#ifndef SL_COMPARE_CODE_INDEX_H
#define SL_COMPARE_CODE_INDEX_H

#include "analysis/aggregate.h"

/* Names are ids in the texts that both sides share. A partner is an id on the other side, or 0. */

typedef struct {
    uint32_t name; /* a library's is without its install path and its version */
    uint32_t package;
} sl_file_key;

typedef struct {
    sl_file_key key;
    uint32_t base_name;
    uint32_t partner;
    size_t first_body, body_count;
} sl_code_file;

typedef struct {
    uint32_t file;
    int32_t number;
    uint32_t detail; /* the line within what this line evaluated, or a method that has no lines */
} sl_line_key;

typedef struct {
    sl_line_key key;
    uint32_t partner;
} sl_code_line;

typedef struct {
    uint32_t line;
    uint32_t method;
} sl_place_key;

/* Several methods can run on one line: `def size = 3` is a line of the class's body too. A line is
 * matched as a part of the method with the best claim to it. */
typedef enum {
    SL_CLAIM_MAIN,      /* the method that did most there */
    SL_CLAIM_SHARED,    /* another method */
    SL_CLAIM_TOP_LEVEL, /* the body of a file or a class */
    SL_CLAIM_NONE,      /* it did next to nothing but define the line's method */
} sl_claim;

/* A line, as a part of one method. */
typedef struct {
    sl_place_key key;
    sl_line_key at;
    uint64_t signature; /* two bits for each method that it called and each class that it made */
    double weight;      /* the objects, or else the samples, of it and of what it called */
    double bytes;       /* of those objects */
    sl_claim claim;
} sl_place;

/* One method's places in one file. */
typedef struct sl_body {
    uint32_t file;
    uint32_t method;
    const sl_place *places; /* by line */
    size_t count;
    struct sl_body *partner; /* or NULL */
} sl_body;

typedef struct {
    uint32_t method;
    uint32_t later_name;
} sl_rename;

typedef struct {
    sl_string_set *texts;
    sl_table files;    /* sl_code_file */
    sl_table lines;    /* sl_code_line */
    sl_table places;   /* sl_place */
    sl_table names;    /* the names that reports give, and what they stand for */
    sl_vector hosts;   /* sl_line_key, by the text of a file in the stack table */
    sl_vector frames;  /* each frame of the stack table as a place */
    sl_vector weights; /* sl_amount, by its stack */

    /* Set by `sl_code_index_finish`. */
    sl_vector sorted; /* sl_place */
    sl_vector bodies; /* sl_body, by file and then by method */

    /* Set by `sl_code_match`, on the earlier side. */
    sl_table renames; /* sl_rename */
} sl_code_index;

sl_code_index sl_code_index_new(sl_string_set *texts);

/* An observer of a profile, whose context is an index. It adds all that a recording did, whatever
 * the filter: lines are matched best by all of their work. */
bool sl_code_index_add(void *context, sl_aggregation *aggregation);

/* `stacks` is the table that the recordings' stacks went into. */
void sl_code_index_finish(sl_code_index *index, const sl_stack_table *stacks);
void sl_code_index_free(sl_code_index *index);

/* The id of the line or file that a row of this key is named for, or 1 for a built-in method.
 * It is 0 for any other name. */
uint32_t sl_code_index_find(sl_code_index *index, sl_key key, const char *name);

/* A method's or a class's name, without the numbers that a compiler gave it. */
uint32_t sl_code_stable_name(sl_string_set *texts, const char *name);

/* The name that both sides know a method by. */
uint32_t sl_code_index_method(sl_code_index *index, const char *name);

static inline sl_code_file *sl_code_file_at(const sl_code_index *index, uint32_t file)
{
    return sl_table_entry(&index->files, file);
}

static inline sl_code_line *sl_code_line_at(const sl_code_index *index, uint32_t line)
{
    return sl_table_entry(&index->lines, line);
}

#endif
