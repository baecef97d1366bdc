#include "adapters/ruby/gc_tracer/row.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "adapters/ruby/vm/gc_statistics.h"
#include "base/compiler.h"
#include "base/os.h"

/* The values of GC.latest_gc_info. Ruby's own names for them may be on the move during a hook. */
static const char *const words[] = {"nofree", "oldgen",  "shady",   "force", "oldmalloc",
                                    "newobj", "malloc",  "method",  "capi",  "stress",
                                    "none",   "marking", "sweeping"};
static VALUE word_symbols[SL_COUNT_OF(words)];

static const char *const usage_names[] = {"ru_utime",  "ru_stime",    "ru_maxrss",  "ru_ixrss",
                                          "ru_idrss",  "ru_isrss",    "ru_minflt",  "ru_majflt",
                                          "ru_nswap",  "ru_inblock",  "ru_oublock", "ru_msgsnd",
                                          "ru_msgrcv", "ru_nsignals", "ru_nvcsw",   "ru_nivcsw"};

static void add_bytes(sl_tracer_row *row, const char *bytes, size_t size)
{
    char *room = size ? sl_vector_extend(&row->text, size) : NULL;
    if (room)
        memcpy(room, bytes, size);
    row->lacks_memory |= size && !room;
}

static void add_text(sl_tracer_row *row, const char *text)
{
    for (;; text++) {
        size_t plain = strcspn(text, "\t\n\r");
        add_bytes(row, text, plain);
        text += plain;
        if (!*text)
            break;
        add_bytes(row, *text == '\t' ? "\\t" : *text == '\n' ? "\\n" : "\\r", 2);
    }
    add_bytes(row, "\t", 1);
}

static void add_number(sl_tracer_row *row, int64_t number)
{
    char digits[24];
    add_bytes(row, digits, (size_t)snprintf(digits, sizeof digits, "%" PRId64 "\t", number));
}

static void add_info(sl_tracer_row *row, VALUE value)
{
    if (!RB_STATIC_SYM_P(value)) {
        add_number(row, FIXNUM_P(value) ? FIX2LONG(value) : RTEST(value));
        return;
    }
    size_t i = 0;
    while (i < SL_COUNT_OF(words) && word_symbols[i] != value)
        i++;
    add_text(row, i < SL_COUNT_OF(words) ? words[i] : "unknown");
}

static void add_usage(sl_tracer_row *row)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    const struct timeval times[] = {usage.ru_utime, usage.ru_stime};
    const long counts[] = {usage.ru_maxrss,  usage.ru_ixrss,  usage.ru_idrss,  usage.ru_isrss,
                           usage.ru_minflt,  usage.ru_majflt, usage.ru_nswap,  usage.ru_inblock,
                           usage.ru_oublock, usage.ru_msgsnd, usage.ru_msgrcv, usage.ru_nsignals,
                           usage.ru_nvcsw,   usage.ru_nivcsw};
    for (size_t i = 0; i < SL_COUNT_OF(times); i++)
        add_number(row, (int64_t)times[i].tv_sec * 1000000 + times[i].tv_usec);
    for (size_t i = 0; i < SL_COUNT_OF(counts); i++)
        add_number(row, counts[i]);
}

static uint64_t read_tick(sl_tick tick)
{
#ifdef __x86_64__
    if (tick == SL_TICK_HARDWARE)
        return __builtin_ia32_rdtsc();
#endif
    if (tick == SL_TICK_MICROSECONDS)
        return sl_os_unix_ns() / 1000;
    return tick == SL_TICK_NONE ? 0 : sl_os_monotonic_ns();
}

sl_tracer_row sl_tracer_row_header(const sl_tracer_columns *columns)
{
    for (size_t i = 0; i < SL_COUNT_OF(words); i++)
        word_symbols[i] = ID2SYM(rb_intern(words[i]));

    sl_tracer_row row = {.text = SL_VECTOR_OF(char)};
    add_text(&row, "type");
    add_text(&row, "tick");
    for (size_t i = 0; columns->has_stat && i < sl_gc_stat_keys.count; i++)
        add_text(&row, sl_gc_stat_keys.keys[i].name);
    for (size_t i = 0; columns->has_info && i < sl_gc_info_keys.count; i++)
        add_text(&row, sl_gc_info_keys.keys[i].name);
    for (size_t i = 0; columns->has_usage && i < SL_COUNT_OF(usage_names); i++)
        add_text(&row, usage_names[i]);
    for (size_t i = 0; i < columns->field_count; i++)
        add_text(&row, rb_id2name(columns->fields[i].name));
    add_bytes(&row, "\n", 1);
    return row;
}

sl_tracer_row sl_tracer_row_now(const sl_tracer_columns *columns, const char *type)
{
    sl_tracer_row row = {.text = SL_VECTOR_OF(char)};
    add_text(&row, type);
    add_number(&row, (int64_t)read_tick(columns->tick));
    for (size_t i = 0; columns->has_stat && i < sl_gc_stat_keys.count; i++)
        add_number(&row, sl_gc_statistic(sl_gc_stat_keys.keys[i].symbol));
    for (size_t i = 0; columns->has_info && i < sl_gc_info_keys.count; i++)
        add_info(&row, rb_gc_latest_gc_info(sl_gc_info_keys.keys[i].symbol));
    if (columns->has_usage)
        add_usage(&row);
    for (size_t i = 0; i < columns->field_count; i++)
        add_number(&row, columns->fields[i].value);
    add_bytes(&row, "\n", 1);
    return row;
}
