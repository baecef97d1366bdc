/* Each function returns where it stopped, or NULL if the line is bad. None passes the newline. */
#include "heap_graph/dump_line.h"

#include "util/containers.h"
#include "util/unicode.h"

enum {
    HEX_DIGITS_MAX = 16,
    UNIT_ESCAPE_SIZE = sizeof "\\uXXXX" - 1,
};

static inline const char *skip_spaces(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r')
        at++;
    return at;
}

static inline bool is_digit(char character)
{
    return (unsigned)(character - '0') < 10;
}

static inline const char *parse_key(const char *at, sl_span *key)
{
    if (*at != '"')
        return NULL;
    key->at = ++at;
    while (*at >= '_' || is_digit(*at))
        at++;
    key->size = (size_t)(at - key->at);
    return at[0] == '"' && at[1] == ':' ? skip_spaces(at + 2) : NULL;
}

static inline const char *parse_address(const char *at, uint64_t *address)
{
    static const uint8_t digit_plus_one[256] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['a'] = 11,
        12,        13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16};
    if (at[0] != '"' || at[1] != '0' || at[2] != 'x')
        return NULL;
    const char *first = at += 3;
    uint64_t value = 0;
    for (unsigned digit = 0; (digit = digit_plus_one[(uint8_t)*at]); at++)
        value = value << 4 | (digit - 1);
    *address = value;
    return *at == '"' && at - first <= HEX_DIGITS_MAX ? at + 1 : NULL;
}

static const char *parse_number(const char *at, uint64_t *number)
{
    const char *first = at;
    for (*number = 0; is_digit(*at); at++) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *at - '0', number))
            return NULL;
    }
    return at > first ? at : NULL;
}

/* A line may be negative, which eval allows. */
static const char *parse_line_number(const char *at, uint64_t *number)
{
    const char *end = parse_number(at + (*at == '-'), number);
    *number = *at == '-' ? -*number : *number;
    return end;
}

/* It ends at the quote that the next key or the line's end follows. */
static const char *parse_raw_string(const char *at, const char *end, sl_span *text)
{
    if (*at != '"')
        return NULL;
    text->at = ++at;
    for (sl_span key; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        const char *next = skip_spaces(at + 1);
        if ((*next == ',' && parse_key(skip_spaces(next + 1), &key)) ||
            (*next == '}' && skip_spaces(next + 1) == end)) {
            text->size = (size_t)(at - text->at);
            return at + 1;
        }
    }
    return NULL;
}

/* A string's contents are escaped, and may be anything, a line of a dump too. */
static const char *skip_escaped_string(const char *at, const char *end)
{
    for (at++; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        const char *run = at;
        while (run[-1] == '\\')
            run--;
        if ((at - run) % 2 == 0)
            return at + 1;
    }
    return NULL;
}

static const char *skip_value(const char *at, const char *end)
{
    sl_span unused;
    if (*at == '"')
        return parse_raw_string(at, end, &unused);
    if (*at == '{' || *at == '[') {
        const char *close = memchr(at, *at == '{' ? '}' : ']', (size_t)(end - at));
        return close ? close + 1 : NULL;
    }
    while (*at != ',' && *at != '}' && *at != '\n')
        at++;
    return at;
}

static const char *parse_references(const char *at, sl_vector *references)
{
    if (*at != '[')
        return NULL;
    for (at = skip_spaces(at + 1); *at != ']'; at = skip_spaces(at + (*at == ','))) {
        uint64_t address = 0;
        at = parse_address(at, &address);
        if (!at)
            return NULL;
        if (references->count < references->capacity)
            ((uint64_t *)references->items)[references->count++] = address;
        else
            sl_append(references, &address);
    }
    return at + 1;
}

static inline const char *parse_value(sl_dump_line *line, sl_vector *references, sl_span key,
                                      const char *at, const char *end)
{
    if (sl_span_is(key, "address"))
        return line->address ? NULL : parse_address(at, &line->address);
    if (sl_span_is(key, "type"))
        return line->type.at ? NULL : parse_raw_string(at, end, &line->type);
    if (sl_span_is(key, "class"))
        return parse_address(at, &line->class_address);
    if (sl_span_is(key, "memsize"))
        return parse_number(at, &line->bytes);
    if (sl_span_is(key, "references"))
        return parse_references(at, references);
    if (sl_span_is(key, "value") && *at == '"')
        return skip_escaped_string(at, end);
    if (sl_span_is(key, "file"))
        return parse_raw_string(at, end, &line->file);
    if (sl_span_is(key, "line"))
        return parse_line_number(at, &line->line);
    if (sl_span_is(key, "imemo_type") || sl_span_is(key, "struct") || sl_span_is(key, "root"))
        return parse_raw_string(at, end, &line->kind);
    if (sl_span_is(key, "name"))
        return parse_raw_string(at, end, &line->name);
    if (sl_span_is(key, "real_class_name"))
        return parse_raw_string(at, end, &line->real_class_name);
    if (sl_span_is(key, "superclass"))
        return parse_address(at, &line->superclass);
    if (sl_span_is(key, "singleton"))
        line->is_singleton = *at == 't';
    return skip_value(at, end);
}

bool sl_dump_line_parse(sl_dump_line *line, sl_vector *references, const char *at, const char *end)
{
    *line = (sl_dump_line){0};
    references->count = 0;
    at = skip_spaces(at);
    if (*at != '{')
        return false;
    do {
        sl_span key;
        at = parse_key(skip_spaces(at + 1), &key);
        at = at ? parse_value(line, references, key, at, end) : NULL;
        if (!at)
            return false;
        at = skip_spaces(at);
    } while (*at == ',');
    return *at == '}' && skip_spaces(at + 1) == end && line->type.size > 0;
}

char *sl_span_text(sl_span span)
{
    return sl_unicode_from(span.at ? span.at : "", span.size, "");
}

/* ---- Escapes ---- */

static bool parse_unit_escape(const char *at, const char *end, uint8_t big_endian[2])
{
    char digits[5] = "";
    if (end - at < UNIT_ESCAPE_SIZE || at[0] != '\\' || at[1] != 'u')
        return false;
    memcpy(digits, at + 2, 4);
    unsigned long unit = strtoul(digits, NULL, 16);
    big_endian[0] = (uint8_t)(unit >> 8);
    big_endian[1] = (uint8_t)unit;
    return strspn(digits, "0123456789abcdefABCDEF") == 4;
}

/* Appends the character that the escape at `at` stands for. It may be a pair of UTF-16 units. */
static const char *unescape(const char *at, const char *end, sl_vector *bytes)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = end - at > 1 && at[1] ? strchr(letters, at[1]) : NULL;
    if (letter) {
        sl_append(bytes, &meanings[letter - letters]);
        return at + 2;
    }
    uint8_t units[4];
    if (!parse_unit_escape(at, end, units))
        return NULL;
    bool is_pair =
        (units[0] & 0xfc) == 0xd8 && parse_unit_escape(at + UNIT_ESCAPE_SIZE, end, units + 2);
    char *text = sl_unicode_from((const char *)units, is_pair ? 4 : 2, "UTF-16BE");
    for (const char *byte = text; *byte; byte++)
        sl_append(bytes, byte);
    free(text);
    return at + (is_pair ? 2 * UNIT_ESCAPE_SIZE : UNIT_ESCAPE_SIZE);
}

char *sl_span_unescaped_text(sl_span span)
{
    if (span.size == 0 || !memchr(span.at, '\\', span.size))
        return sl_span_text(span);
    sl_vector bytes = SL_VECTOR_OF(char);
    const char *at = span.at;
    for (const char *end = at + span.size; at && at < end;) {
        if (*at == '\\')
            at = unescape(at, end, &bytes);
        else if (*at == '"' || (uint8_t)*at < ' ')
            at = NULL;
        else
            sl_append(&bytes, at++);
    }
    char *text = sl_span_text(at ? (sl_span){bytes.items, bytes.count} : span);
    sl_vector_free(&bytes);
    return text;
}
