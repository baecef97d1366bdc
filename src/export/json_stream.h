/* Writes JSON as it goes. An export can have millions of numbers, and a tree of json-c's objects
 * would take a hundred bytes for each, so json-c only spells the strings. */
#ifndef SL_EXPORT_JSON_STREAM_H
#define SL_EXPORT_JSON_STREAM_H

#include <stdio.h>

#include "analysis/gc_profile.h"

/* A format's `lack`. */
#if SL_HAVE_JSON_C
#define SL_JSON_LACK NULL
#else
#define SL_JSON_LACK "json-c: apt-get install libjson-c-dev"
#endif

typedef struct {
    FILE *out;
    bool needs_comma;
} sl_json_stream;

/* Each writes one value. `key` needs no escapes, and is NULL in an array and at the top. */

/* `bracket` is '{' or '[', and for closing '}' or ']'. */
void sl_stream_open(sl_json_stream *json, const char *key, char bracket);
void sl_stream_close(sl_json_stream *json, char bracket);

void sl_stream_text(sl_json_stream *json, const char *key, const char *text);
void sl_stream_integer(sl_json_stream *json, const char *key, int64_t value);

/* `value` / 10^`decimals`, exactly. */
void sl_stream_decimal(sl_json_stream *json, const char *key, uint64_t value, int decimals);

/* Rounded to a whole number. */
void sl_stream_amount(sl_json_stream *json, const char *key, double value);

/* `literal` is JSON already. With no key, in an object, it is whole members. */
void sl_stream_literal(sl_json_stream *json, const char *key, const char *literal);

/* Frees the text. */
void sl_stream_owned_text(sl_json_stream *json, const char *key, char *text);

/* The members that say why a collection ran, and how long it paused. */
void sl_stream_cycle(sl_json_stream *json, const sl_gc_profile *gc, const sl_gc_entry *entry);

#endif
