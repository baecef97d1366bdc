/* Which waits may be disturbed, to get a sleeping Ruby to look for jobs. */
#ifndef SL_CONFIG_RUBY_WAITS_H
#define SL_CONFIG_RUBY_WAITS_H

#include <stdbool.h>
#include <string.h>

#include "base/compiler.h"

/* Whether an extension, named without its folder, is known to go on after EINTR as Ruby does. */
static inline bool sl_library_restarts_waits(const char *name)
{
    static const char *const known[] = {"socket.so", "wait.so", "nio4r_ext.so", "IO_Event.so"};
    for (size_t i = 0; i < SL_COUNT_OF(known); i++) {
        if (strcmp(name, known[i]) == 0)
            return true;
    }
    return false;
}

#endif
