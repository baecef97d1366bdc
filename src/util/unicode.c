#include "util/unicode.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

/* Code points stand in between, because iconv lets some invalid UTF-8 through unchanged. This form
 * of them is built into the C library, where UTF-32 is a module that small systems leave out. */
#define CODE_POINTS "WCHAR_T"

enum {
    ESCAPE_SIZE = 4,
    LAST_CODE_POINT = 0x10ffff,
};

static bool is_open(iconv_t converter)
{
    return (intptr_t)converter != -1;
}

static bool is_plain_ascii(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == 0 || (unsigned char)bytes[i] > 0x7f)
            return false;
    }
    return true;
}

static char *put_escape(char *out, char byte)
{
    return out + snprintf(out, ESCAPE_SIZE + 1, "\\x%02X", (unsigned char)byte);
}

/* Returns the end of the output. */
static char *convert(iconv_t decoder, iconv_t encoder, char *in, size_t in_size, char *out)
{
    while (in_size > 0) {
        uint32_t point = 0;
        char *point_at = (char *)&point;
        size_t room = sizeof point;
        char *before = in;
        if (is_open(decoder) && is_open(encoder))
            iconv(decoder, &in, &in_size, &point_at, &room);
        if (in == before) {
            out = put_escape(out, *in++);
            in_size--;
        } else if (room == 0 && point == 0) {
            out = put_escape(out, 0);
        } else if (point > LAST_CODE_POINT) {
            while (before < in)
                out = put_escape(out, *before++);
        } else if (room == 0) {
            size_t point_size = sizeof point;
            point_at = (char *)&point;
            room = ESCAPE_SIZE;
            iconv(encoder, &point_at, &point_size, &out, &room);
        }
    }
    return out;
}

char *sl_unicode_from(const char *bytes, size_t size, const char *encoding)
{
    if (!*encoding && is_plain_ascii(bytes, size))
        return sl_need(strndup(bytes, size));
    iconv_t decoder = iconv_open(CODE_POINTS, *encoding ? encoding : "UTF-8");
    if (!is_open(decoder))
        decoder = iconv_open(CODE_POINTS, "UTF-8");
    iconv_t encoder = iconv_open("UTF-8", CODE_POINTS);
    char *text = sl_zeroed(size + 1, ESCAPE_SIZE);
    convert(decoder, encoder, (char *)bytes, size, text);
    if (is_open(decoder))
        iconv_close(decoder);
    if (is_open(encoder))
        iconv_close(encoder);
    return text;
}
