#include "export/json_stream.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/alloc.h"

#if SL_HAVE_JSON_C
#include "report/json_fields.h"
#endif

static FILE *begin_value(sl_json_stream *json, const char *key)
{
    if (json->needs_comma)
        putc_unlocked(',', json->out);
    json->needs_comma = true;
    if (key)
        fprintf(json->out, "\"%s\":", key);
    return json->out;
}

void sl_stream_open(sl_json_stream *json, const char *key, char bracket)
{
    fputc(bracket, begin_value(json, key));
    json->needs_comma = false;
}

void sl_stream_close(sl_json_stream *json, char bracket)
{
    fputc(bracket, json->out);
    json->needs_comma = true;
}

void sl_stream_literal(sl_json_stream *json, const char *key, const char *literal)
{
    fputs(literal, begin_value(json, key));
}

void sl_stream_text(sl_json_stream *json, const char *key, const char *text)
{
#if SL_HAVE_JSON_C
    json_object *string = sl_need(json_object_new_string(text));
    sl_stream_literal(json, key, sl_need((void *)text_of(string)));
    json_object_put(string);
#else
    (void)json, (void)key, (void)text;
#endif
}

void sl_stream_owned_text(sl_json_stream *json, const char *key, char *text)
{
    sl_stream_text(json, key, text);
    free(text);
}

/* A heap is tens of millions of these, and printf would be most of its export's time. */
void sl_stream_integer(sl_json_stream *json, const char *key, int64_t value)
{
    FILE *out = begin_value(json, key);
    char digits[20];
    size_t count = 0;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        digits[count++] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0)
        putc_unlocked('-', out);
    while (count > 0)
        putc_unlocked(digits[--count], out);
}

void sl_stream_decimal(sl_json_stream *json, const char *key, uint64_t value, int decimals)
{
    for (; decimals > 0 && value % 10 == 0; decimals--)
        value /= 10;
    uint64_t one = 1;
    for (int i = 0; i < decimals; i++)
        one *= 10;
    fprintf(begin_value(json, key), "%" PRIu64, value / one);
    if (decimals > 0)
        fprintf(json->out, ".%0*" PRIu64, decimals, value % one);
}

void sl_stream_amount(sl_json_stream *json, const char *key, double value)
{
    fprintf(begin_value(json, key), "%.0f", value);
}

void sl_stream_cycle(sl_json_stream *json, const sl_gc_profile *gc, const sl_gc_entry *entry)
{
    sl_stream_text(json, "reason", sl_gc_profile_text(gc, entry->cause.reason));
    if (entry->cause.full_reason)
        sl_stream_text(json, "major_reason", sl_gc_profile_text(gc, entry->cause.full_reason));
    sl_stream_text(json, "site", sl_gc_profile_text(gc, entry->site));
    sl_stream_text(json, "thread", sl_gc_profile_text(gc, entry->thread));
    sl_stream_amount(json, "pause_ns", entry->cycle.pause_ns);
}
