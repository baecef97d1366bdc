/* Slotlight's one-line messages on stderr. Callable from any thread and inside a GC. */
#ifndef SL_BASE_MESSAGE_H
#define SL_BASE_MESSAGE_H

#include "base/compiler.h"

enum {
    SL_MESSAGE_MAX = 1024,
};

/* Writes "slotlight: MESSAGE" as one line in one write, past the program's stdio buffers. */
void sl_say(const char *format, ...) SL_PRINTF(1, 2);

/* Until it is called with NULL, the calling thread's messages are joined in `text` instead, which
 * has SL_MESSAGE_MAX bytes. For one thread at a time. */
void sl_say_into(char *text);

#endif
