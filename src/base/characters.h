/* Cuts text between characters, never inside one. Callable from any thread and inside a GC. */
#ifndef SL_BASE_CHARACTERS_H
#define SL_BASE_CHARACTERS_H

#include <stdarg.h>
#include <stddef.h>

/* The size of the longest start of the text that has at most `most` bytes and ends with a whole
 * character. `encoding` is Ruby's name for it, or NULL for UTF-8. Text that fits is left whole. */
size_t sl_fitting_size(const char *bytes, size_t size, const char *encoding, size_t most);

/* The two arguments of a "%.*s" that prints at most so many bytes of a UTF-8 string. */
#define SL_AT_MOST(most, string) sl_fitting_length(string, most), (string)
int sl_fitting_length(const char *string, size_t most);

/* Like snprintf, for UTF-8. Returns the size of what it wrote. `capacity` is at least 1. */
__attribute__((format(printf, 3, 4))) size_t sl_print(char *buffer, size_t capacity,
                                                      const char *format, ...);
__attribute__((format(printf, 3, 0))) size_t sl_vprint(char *buffer, size_t capacity,
                                                       const char *format, va_list arguments);

#endif
