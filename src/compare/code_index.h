/* The code that one side of a comparison ran: its files and lines, and what each line did. */
#ifndef SL_COMPARE_CODE_INDEX_H
#define SL_COMPARE_CODE_INDEX_H

#include "analysis/census.h"
#include "analysis/keys.h"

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

/* A line, as a part of one method. */
typedef struct {
    sl_place_key key;
    sl_line_key at;
    uint64_t deeds; /* two bits for each method that it called and each class that it made */
    double weight;  /* the objects, or else the samples, of it and of what it called */
} sl_place;

/* One method's places in one file. */
typedef struct {
    uint32_t file;
    uint32_t method;
    const sl_place *places; /* by line */
    size_t count;
    bool is_matched;
} sl_body;

typedef struct {
    sl_string_set *texts;
    sl_table files;  /* sl_code_file */
    sl_table lines;  /* sl_code_line */
    sl_table places; /* sl_place */
    sl_table names;  /* the names that reports give, and what they stand for */

    /* Set by `sl_code_index_finish`. */
    sl_vector sorted; /* sl_place */
    sl_vector bodies; /* sl_body, by file and then by method */
} sl_code_index;

sl_code_index sl_code_index_new(sl_string_set *texts);
void sl_code_index_add(sl_code_index *index, const sl_recording *recording,
                       const sl_census *census);
void sl_code_index_finish(sl_code_index *index);
void sl_code_index_free(sl_code_index *index);

/* The id of the line or file that a row of this key is named for, or 1 for a built-in method.
 * It is 0 for any other name. */
uint32_t sl_code_index_find(sl_code_index *index, sl_key key, const char *name);

/* A method's name, without the numbers that differ in every process. */
uint32_t sl_code_method_name(sl_string_set *texts, const char *name);

static inline sl_code_file *sl_code_file_at(const sl_code_index *index, uint32_t file)
{
    return sl_table_entry(&index->files, file);
}

static inline sl_code_line *sl_code_line_at(const sl_code_index *index, uint32_t line)
{
    return sl_table_entry(&index->lines, line);
}

#endif
