#include "base/characters.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/compiler.h"

/* Each gives a character's size from its first two bytes. */
typedef size_t character_sizer(uint8_t first, uint8_t second);

static size_t in_utf8(uint8_t first, uint8_t second)
{
    if (first < 0xc2 || first > 0xf4 || (second & 0xc0) != 0x80)
        return 1;
    return first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}

static size_t in_utf16_big(uint8_t first, SL_UNUSED uint8_t second)
{
    return (first & 0xfc) == 0xd8 ? 4 : 2;
}

static size_t in_utf16_little(uint8_t first, uint8_t second)
{
    return in_utf16_big(second, first);
}

static size_t in_utf32(SL_UNUSED uint8_t first, SL_UNUSED uint8_t second)
{
    return 4;
}

static size_t in_shift_jis(uint8_t first, SL_UNUSED uint8_t second)
{
    return (first >= 0x81 && first <= 0x9f) || (first >= 0xe0 && first <= 0xfc) ? 2 : 1;
}

static size_t in_two_bytes(uint8_t first, SL_UNUSED uint8_t second)
{
    return first >= 0x81 && first <= 0xfe ? 2 : 1;
}

static size_t in_euc_jp(uint8_t first, uint8_t second)
{
    return first == 0x8f ? 3 : in_two_bytes(first, second);
}

static size_t in_euc_tw(uint8_t first, uint8_t second)
{
    return first == 0x8e ? 4 : in_two_bytes(first, second);
}

static size_t in_gb18030(uint8_t first, uint8_t second)
{
    size_t size = in_two_bytes(first, second);
    return size == 2 && second >= '0' && second <= '9' ? 4 : size;
}

static size_t in_emacs_mule(uint8_t first, SL_UNUSED uint8_t second)
{
    return first < 0x81 || first > 0x9d ? 1 : first < 0x90 ? 2 : first < 0x9c ? 3 : 4;
}

/* The first row that starts an encoding's name counts. With none, a byte is a character. */
static const struct {
    const char *name;
    character_sizer *sizer;
} encodings[] = {
    {"UTF-8", in_utf8},
    {"UTF8", in_utf8},
    {"CESU-8", in_utf8},
    {"UTF-16LE", in_utf16_little},
    {"UTF-16", in_utf16_big},
    {"UTF-32", in_utf32},
    {"Shift_JIS", in_shift_jis},
    {"SJIS", in_shift_jis},
    {"Windows-31J", in_shift_jis},
    {"MacJapan", in_shift_jis},
    {"CP932", in_shift_jis},
    {"EUC-J", in_euc_jp},
    {"eucJP", in_euc_jp},
    {"CP51932", in_euc_jp},
    {"EUC-TW", in_euc_tw},
    {"EUC-KR", in_two_bytes},
    {"GB18030", in_gb18030},
    {"GBK", in_two_bytes},
    {"GB2312", in_two_bytes},
    {"GB12345", in_two_bytes},
    {"Big5", in_two_bytes},
    {"CP949", in_two_bytes},
    {"CP95", in_two_bytes},
    {"Emacs-Mule", in_emacs_mule},
    {"stateless-ISO-2022-JP", in_emacs_mule},
};

static character_sizer *find_sizer(const char *encoding)
{
    if (!encoding || !*encoding)
        return in_utf8;
    for (size_t i = 0; i < SL_COUNT_OF(encodings); i++) {
        if (strncasecmp(encoding, encodings[i].name, strlen(encodings[i].name)) == 0)
            return encodings[i].sizer;
    }
    return NULL;
}

/* It reads nothing past `size`, so a last byte that can start a character is taken to do so. */
static size_t drop_partial_character(const char *bytes, size_t size, character_sizer *sizer)
{
    const uint8_t continuation = 0x80;
    size_t whole = 0;
    for (size_t next = 0; next < size; whole = next <= size ? next : whole)
        next +=
            sizer((uint8_t)bytes[next], next + 1 < size ? (uint8_t)bytes[next + 1] : continuation);
    return whole;
}

size_t sl_fitting_size(const char *bytes, size_t size, const char *encoding, size_t most)
{
    if (size <= most)
        return size;
    character_sizer *sizer = find_sizer(encoding);
    return sizer ? drop_partial_character(bytes, most, sizer) : most;
}

int sl_fitting_length(const char *string, size_t most)
{
    return (int)sl_fitting_size(string, strnlen(string, most + 1), NULL, most);
}

size_t sl_vprint(char *buffer, size_t capacity, const char *format, va_list arguments)
{
    int wanted = vsnprintf(buffer, capacity, format, arguments);
    size_t size = wanted < 0 ? 0 : sl_fitting_size(buffer, (size_t)wanted, NULL, capacity - 1);
    buffer[size] = '\0';
    return size;
}

size_t sl_print(char *buffer, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = sl_vprint(buffer, capacity, format, arguments);
    va_end(arguments);
    return size;
}
