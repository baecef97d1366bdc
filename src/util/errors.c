#include "util/errors.h"

static char held[SL_MESSAGE_MAX];

void sl_errors_hold(void)
{
    held[0] = '\0';
    sl_say_into(held);
}

char *sl_errors_release(void)
{
    sl_say_into(NULL);
    return held[0] ? sl_format("%s", held) : NULL;
}

void sl_say_warnings(const sl_vector *warnings)
{
    SL_FOR_EACH (char *, warning, warnings)
        sl_say("warning: %s", *warning);
}
