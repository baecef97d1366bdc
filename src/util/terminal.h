/* Writes users' text to a terminal as text: nothing in it can start a line or an escape. */
#ifndef SL_UTIL_TERMINAL_H
#define SL_UTIL_TERMINAL_H

#include <stdio.h>

/* The width of the terminal that `out` is, or 0 if it is none. */
size_t sl_terminal_width(FILE *out);

/* Writes text with its control characters escaped. Returns the characters written. */
size_t sl_terminal_put(FILE *out, const char *text);

/* Writes escaped text, or if it is longer than `room` only its end, which says most in a path or a
 * stack. A room of 0 has no limit. */
size_t sl_terminal_put_end(FILE *out, const char *text, size_t room);

/* Writes an escaped name within `room`. One that starts with a constant loses its middle, since its
 * namespace and its method both tell, and any other loses its start. */
size_t sl_terminal_put_name(FILE *out, const char *name, size_t room);

/* Writes one word that a shell would read back as `text`. */
void sl_terminal_put_quoted(FILE *out, const char *text);

#endif
