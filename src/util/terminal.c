#include "util/terminal.h"

#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>

#define ELLIPSIS "..."

size_t sl_terminal_width(FILE *out)
{
    struct winsize size = {0};
    return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

/* Text is valid UTF-8, so a character is a byte and those after it that continue it. */
static size_t character_size(const char *text)
{
    size_t size = 1;
    while (((unsigned char)text[size] & 0xc0) == 0x80)
        size++;
    return size;
}

/* C0 and C1 controls, and the marks that break a line or reorder the text around them. */
static bool is_control(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] == 0xe2 && bytes[1] == 0x80)
        return bytes[2] >= 0xa8 && bytes[2] <= 0xae;
    if (bytes[0] == 0xe2 && bytes[1] == 0x81)
        return bytes[2] >= 0xa6 && bytes[2] <= 0xa9;
    return bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

static size_t character_width(const char *text)
{
    return is_control(text) ? strlen("\\xNN") * character_size(text) : 1;
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text += character_size(text))
        width += character_width(text);
    return width;
}

static void put_character(FILE *out, const char *text)
{
    size_t size = character_size(text);
    if (!is_control(text)) {
        fwrite(text, 1, size, out);
        return;
    }
    for (size_t i = 0; i < size; i++)
        fprintf(out, "\\x%02X", (unsigned char)text[i]);
}

size_t sl_terminal_put(FILE *out, const char *text)
{
    for (const char *at = text; *at; at += character_size(at))
        put_character(out, at);
    return width_of(text);
}

size_t sl_terminal_put_end(FILE *out, const char *text, size_t room)
{
    size_t width = width_of(text);
    if (room == 0 || width <= room)
        return sl_terminal_put(out, text);
    for (; *text && width + strlen(ELLIPSIS) > room; text += character_size(text))
        width -= character_width(text);
    fputs(ELLIPSIS, out);
    return strlen(ELLIPSIS) + sl_terminal_put(out, text);
}

size_t sl_terminal_put_name(FILE *out, const char *name, size_t room)
{
    bool is_constant = *name >= 'A' && *name <= 'Z' && !strpbrk(name, "/;");
    size_t used = 0;
    if (is_constant && room > 2 * strlen(ELLIPSIS) && width_of(name) > room) {
        for (size_t half = (room - strlen(ELLIPSIS)) / 2; used + character_width(name) <= half;
             name += character_size(name)) {
            put_character(out, name);
            used += character_width(name);
        }
    }
    return used + sl_terminal_put_end(out, name, room - used);
}

void sl_terminal_put_quoted(FILE *out, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
    if (*text == '-')
        fputs("./", out);
    if (text[strspn(text, plain)] == '\0') {
        fputs(text, out);
        return;
    }
    fputc('\'', out);
    for (; *text; text += character_size(text)) {
        if (*text == '\'')
            fputs("'\\''", out);
        else
            put_character(out, text);
    }
    fputc('\'', out);
}
