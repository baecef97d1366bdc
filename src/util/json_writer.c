#include "util/json_writer.h"

#include <inttypes.h>
#include <math.h>

#include "util/containers.h"

enum {
    SCHEMA = 1,
};

static void put_string(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '"' || *at == '\\')
            putc_unlocked('\\', out);
        if (*at < ' ')
            fprintf(out, "\\u%04x", *at);
        else
            putc_unlocked(*at, out);
    }
    putc_unlocked('"', out);
}

static FILE *begin_value(sl_json_writer *json, const char *key)
{
    if (json->needs_comma)
        putc_unlocked(',', json->out);
    json->needs_comma = true;
    if (key) {
        put_string(json->out, key);
        putc_unlocked(':', json->out);
    }
    return json->out;
}

void sl_json_open(sl_json_writer *json, const char *key, char bracket)
{
    fputc(bracket, begin_value(json, key));
    json->needs_comma = false;
}

void sl_json_close(sl_json_writer *json, char bracket)
{
    fputc(bracket, json->out);
    json->needs_comma = true;
}

sl_json_writer sl_json_begin_report(FILE *out, const char *view)
{
    sl_json_writer json = {out, false};
    sl_json_open(&json, NULL, '{');
    sl_json_integer(&json, "schema", SCHEMA);
    sl_json_text(&json, "view", view);
    return json;
}

void sl_json_end(sl_json_writer *json)
{
    fputs("}\n", json->out);
}

void sl_json_literal(sl_json_writer *json, const char *key, const char *literal)
{
    fputs(literal, begin_value(json, key));
}

void sl_json_text(sl_json_writer *json, const char *key, const char *text)
{
    put_string(begin_value(json, key), text);
}

void sl_json_owned_text(sl_json_writer *json, const char *key, char *text)
{
    sl_json_text(json, key, text);
    free(text);
}

void sl_json_texts(sl_json_writer *json, const char *key, const sl_vector *texts)
{
    sl_json_open(json, key, '[');
    SL_FOR_EACH (char *, text, texts)
        sl_json_text(json, NULL, *text);
    sl_json_close(json, ']');
}

void sl_json_bool(sl_json_writer *json, const char *key, bool value)
{
    sl_json_literal(json, key, value ? "true" : "false");
}

/* A heap is tens of millions of these, and printf would be most of its export's time. */
void sl_json_integer(sl_json_writer *json, const char *key, int64_t value)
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

void sl_json_amount(sl_json_writer *json, const char *key, double value)
{
    sl_json_integer(json, key, llround(fmax(fmin(value, 9e18), -9e18)));
}

void sl_json_fraction(sl_json_writer *json, const char *key, double value)
{
    fprintf(begin_value(json, key), value == floor(value) ? "%.1f" : "%.17g", value);
}

void sl_json_decimal(sl_json_writer *json, const char *key, uint64_t value, int decimals)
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
