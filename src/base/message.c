#include "base/message.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/characters.h"
#include "base/os.h"

static char *diverted;
static _Atomic uint32_t diverted_thread;

void sl_say_into(char *text)
{
    diverted = text;
    diverted_thread = text ? sl_os_thread_id() : 0;
}

void sl_say(const char *format, ...)
{
    char line[SL_MESSAGE_MAX] = "slotlight: ";
    size_t size = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    sl_vprint(line + size, sizeof line - size, format, arguments);
    va_end(arguments);
    /* A path or an argument may hold a line break or a terminal escape. */
    for (; line[size]; size++) {
        if ((unsigned char)line[size] < ' ' || line[size] == 0x7f)
            line[size] = '?';
    }
    if (diverted_thread && diverted_thread == sl_os_thread_id()) {
        size_t used = strlen(diverted);
        sl_print(diverted + used, SL_MESSAGE_MAX - used, "%s%s", used ? "; " : "",
                 strchr(line, ' ') + 1);
        return;
    }
    line[size] = '\n';
    sl_os_write_all(STDERR_FILENO, line, size + 1);
}
