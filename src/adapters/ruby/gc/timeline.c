#include "adapters/ruby/gc/timeline.h"

#include <string.h>

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/stacks/labels.h"
#include "adapters/ruby/stacks/stacks.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/vm/gc_statistics.h"
#include "adapters/ruby/vm/names.h"

enum {
    SYMBOLS_MAX = 32,
};

static const struct {
    const char *reason;
    const char *setting;
} settings[] = {
    {"newobj", "RUBY_GC_HEAP_FREE_SLOTS"},
    {"malloc", "RUBY_GC_MALLOC_LIMIT_MAX"},
    {"oldmalloc", "RUBY_GC_OLDMALLOC_LIMIT_MAX"},
};

static VALUE gc_by, major_by, by_new_object, by_malloc, by_old_malloc;

static VALUE last_reason;
static sl_cycle_start last_start;
static sl_gauge gauges[2 * SL_GC_KEYS_MAX]; /* GC.stat, then GC.latest_gc_info */
static struct {
    VALUE symbol;
    sl_name_id name;
} symbols[SYMBOLS_MAX];

void sl_ruby_timeline_prepare(void)
{
    gc_by = ID2SYM(rb_intern("gc_by"));
    major_by = ID2SYM(rb_intern("major_by"));
    by_new_object = ID2SYM(rb_intern("newobj"));
    by_malloc = ID2SYM(rb_intern("malloc"));
    by_old_malloc = ID2SYM(rb_intern("oldmalloc"));
}

static void name_gauges(sl_gauge *first, const sl_gc_keys *list)
{
    for (size_t i = 0; i < list->count; i++)
        first[i].name = sl_name_create(sl_session.recorder, sl_text_of_literal(list->keys[i].name));
}

void sl_ruby_timeline_open(void)
{
    last_reason = Qnil;
    memset(symbols, 0, sizeof symbols);
    name_gauges(gauges, &sl_gc_stat_keys);
    name_gauges(gauges + sl_gc_stat_keys.count, &sl_gc_info_keys);
    for (size_t i = 0; i < SL_COUNT_OF(settings); i++)
        sl_cycle_explain(sl_session.recorder, settings[i].reason, settings[i].setting);
}

static sl_name_id name_symbol(VALUE symbol)
{
    if (!RB_STATIC_SYM_P(symbol))
        return 0;
    size_t i = 0;
    while (i < SYMBOLS_MAX - 1 && symbols[i].symbol && symbols[i].symbol != symbol)
        i++;
    if (symbols[i].symbol != symbol) {
        symbols[i].symbol = symbol;
        symbols[i].name =
            sl_name_create(sl_session.recorder, sl_text_of_string(rb_sym2str(symbol)));
    }
    return symbols[i].name;
}

/* Ruby finds that old objects' malloc'd memory calls for a major collection while it starts a minor
 * one, and then runs it for whatever allocates next. So the code behind that minor one is charged.
 */
static bool follows_from_malloc(VALUE reason, VALUE full_reason)
{
    return full_reason == by_old_malloc && last_reason == by_malloc &&
           (reason == by_malloc || reason == by_new_object);
}

void sl_ruby_timeline_begin(rb_trace_arg_t *event, bool is_closing)
{
    VALUE reason = rb_gc_latest_gc_info(gc_by);
    VALUE full_reason = rb_gc_latest_gc_info(major_by);
    bool is_full = RTEST(full_reason);
    if (follows_from_malloc(reason, full_reason)) {
        reason = by_old_malloc;
    } else {
        sl_named_thread thread = sl_threads_current(NULL);
        last_start.stack =
            sl_labels_put_on(sl_label_of(thread.object), sl_stacks_capture_in_gc(event));
        last_start.thread = thread.name;
    }
    last_reason = reason;
    last_start.flags = (is_full ? SL_COLLECT_FULL : 0) | (is_closing ? SL_COLLECT_CLOSING : 0);
    last_start.reason = name_symbol(reason);
    last_start.full_reason = name_symbol(full_reason);
    sl_cycle_begin(sl_session.recorder, &last_start);
    sl_ruby_timeline_reach(SL_PHASE_START, is_full);
}

void sl_ruby_timeline_reach(sl_phase phase, bool is_full)
{
    sl_gauge *gauge = gauges;
    for (size_t i = 0; i < sl_gc_stat_keys.count; i++, gauge++)
        gauge->value = sl_gc_statistic(sl_gc_stat_keys.keys[i].symbol);
    for (size_t i = 0; i < sl_gc_info_keys.count; i++, gauge++) {
        VALUE info = rb_gc_latest_gc_info(sl_gc_info_keys.keys[i].symbol);
        gauge->is_name = RB_STATIC_SYM_P(info);
        gauge->value = FIXNUM_P(info) ? FIX2LONG(info) : info == Qtrue;
        if (gauge->is_name)
            gauge->value = name_symbol(info);
    }
    sl_cycle_reach(sl_session.recorder, phase, is_full, gauges, (size_t)(gauge - gauges), NULL);
}
