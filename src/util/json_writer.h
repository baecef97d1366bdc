/* Writes JSON as it goes, since a tree of a million stacks would not fit in memory.
 *
 * Each function writes one value. Its `key` is NULL in an array and at the top. */
#ifndef SL_UTIL_JSON_WRITER_H
#define SL_UTIL_JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/vector.h"

typedef struct {
    FILE *out;
    bool needs_comma;
} sl_json_writer;

/* Begins an object with '{', or an array with '['. */
void sl_json_open(sl_json_writer *json, const char *key, char bracket);

/* Ends an object with '}', or an array with ']'. */
void sl_json_close(sl_json_writer *json, char bracket);

/* Begins the object that `--json` prints, with the fields that all of them have. */
sl_json_writer sl_json_begin_report(FILE *out, const char *view);

/* Ends the outermost object, and its line. */
void sl_json_end(sl_json_writer *json);

/* Writes a string of UTF-8. */
void sl_json_text(sl_json_writer *json, const char *key, const char *text);

/* Writes a string, and frees it. */
void sl_json_owned_text(sl_json_writer *json, const char *key, char *text);

/* Writes a vector of strings as an array. */
void sl_json_texts(sl_json_writer *json, const char *key, const sl_vector *texts);

void sl_json_bool(sl_json_writer *json, const char *key, bool value);
void sl_json_integer(sl_json_writer *json, const char *key, int64_t value);

/* Writes a figure as the nearest whole number. */
void sl_json_amount(sl_json_writer *json, const char *key, double value);

/* Writes a finite number so that every parser takes it for a fraction. */
void sl_json_fraction(sl_json_writer *json, const char *key, double value);

/* Writes `value` / 10^`decimals`, exactly. */
void sl_json_decimal(sl_json_writer *json, const char *key, uint64_t value, int decimals);

/* Writes text that is JSON already. With no key, in an object, that is whole members. */
void sl_json_literal(sl_json_writer *json, const char *key, const char *literal);

#endif
