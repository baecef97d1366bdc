#include "util/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/message.h"
#include "base/os.h"

#define CAP_VARIABLE "SLOTLIGHT_MEMORY_CAP"

enum {
    MEGABYTE = 1000000,
    FIRST_CAP = 256 * MEGABYTE,
    CAP_PER_BYTE_READ = 200,
};

static struct rlimit own_limit; /* as the command was started with */
static rlim_t cap;              /* 0 for none */

static void set_cap(rlim_t bytes)
{
    cap = bytes < own_limit.rlim_cur ? bytes : 0;
    setrlimit(RLIMIT_DATA, &(struct rlimit){cap ? cap : own_limit.rlim_cur, own_limit.rlim_max});
}

/* A sanitizer or another allocator may have reserved much already. */
void sl_memory_cap_begin(void)
{
    const char *choice = getenv(CAP_VARIABLE);
    if (!(choice && strcmp(choice, "off") == 0) && getrlimit(RLIMIT_DATA, &own_limit) == 0)
        set_cap((rlim_t)sl_os_data_bytes() + FIRST_CAP);
}

void sl_memory_cap_note_input(uint64_t bytes)
{
    if (cap)
        set_cap(cap + bytes * CAP_PER_BYTE_READ);
}

_Noreturn static void run_out(void)
{
    if (cap) {
        sl_say("out of memory, with a cap of %llu MB for input of this size; if you trust the "
               "input, set " CAP_VARIABLE "=off",
               (unsigned long long)cap / MEGABYTE);
    } else {
        sl_say("out of memory");
    }
    exit(2);
}

void *sl_need(void *allocated)
{
    if (!allocated)
        run_out();
    return allocated;
}

uint32_t sl_need_id(uint32_t id)
{
    if (!id)
        run_out();
    return id;
}

void *sl_zeroed(size_t count, size_t size)
{
    return sl_need(calloc(count ? count : 1, size));
}

static char *format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    return sl_need(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *sl_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void sl_append_format(sl_vector *texts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *(char **)sl_need(sl_vector_extend(texts, 1)) = format_list(format, arguments);
    va_end(arguments);
}

void sl_free_texts(sl_vector *texts)
{
    SL_FOR_EACH (char *, text, texts)
        free(*text);
    sl_vector_free(texts);
}

void sl_draft_open(sl_draft *draft)
{
    draft->out = sl_need(open_memstream(&draft->text, &draft->size));
}

char *sl_draft_close(sl_draft *draft)
{
    return sl_need(!ferror(draft->out) && fclose(draft->out) == 0 ? draft->text : NULL);
}
