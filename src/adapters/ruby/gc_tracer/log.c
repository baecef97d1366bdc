/* Exception classes and return values are the gc_tracer gem's. There is no lock: only the main
 * Ractor can call these methods, and it changes the log only while the hooks are off. */
#include "adapters/ruby/gc_tracer/log.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/gc_tracer/file.h"
#include "adapters/ruby/gc_tracer/row.h"
#include "base/message.h"

static const struct {
    const char *name;
    rb_event_flag_t flag;
} events[] = {
    {"newobj", RUBY_INTERNAL_EVENT_NEWOBJ},          {"freeobj", RUBY_INTERNAL_EVENT_FREEOBJ},
    {"start", RUBY_INTERNAL_EVENT_GC_START},         {"end_mark", RUBY_INTERNAL_EVENT_GC_END_MARK},
    {"end_sweep", RUBY_INTERNAL_EVENT_GC_END_SWEEP}, {"enter", RUBY_INTERNAL_EVENT_GC_ENTER},
    {"exit", RUBY_INTERNAL_EVENT_GC_EXIT},
};

/* In the order of `sl_tick`. */
static const char *const tick_names[] = {"none", "hw_counter", "time", "nano_time"};

static bool is_logging;
static atomic_bool has_failed;
static sl_tracer_file file;
/* The custom fields can still be read after a stop. */
static sl_tracer_columns columns;

static void fail_on(int error)
{
    if (error && !atomic_exchange(&has_failed, true))
        sl_say("GC::Tracer's log ends early, and the program goes on: %s", strerror(error));
}

static void write_row(sl_tracer_row row)
{
    fail_on(row.lacks_memory ? ENOMEM
                             : sl_tracer_file_write(&file, row.text.items, row.text.count));
    sl_vector_free(&row.text);
}

static void log_event(SL_UNUSED sl_subscriber *self, rb_event_flag_t event,
                      SL_UNUSED rb_trace_arg_t *unused)
{
    for (size_t i = 0; i < SL_COUNT_OF(events) && !has_failed; i++) {
        if (events[i].flag == event)
            write_row(sl_tracer_row_now(&columns, events[i].name));
    }
}

static sl_subscriber subscriber = {.name = "GC::Tracer's log", .on_event = log_event};

/* ---- Options ---- */

static rb_event_flag_t read_event(VALUE name)
{
    for (size_t i = 0; i < SL_COUNT_OF(events); i++) {
        if (name == ID2SYM(rb_intern(events[i].name)))
            return events[i].flag;
    }
    rb_raise(rb_eArgError,
             "an event is :start, :end_mark, :end_sweep, :enter, :exit, :newobj or :freeobj, "
             "not %+" PRIsVALUE,
             name);
}

static rb_event_flag_t read_events(VALUE names)
{
    rb_event_flag_t flags = 0;
    Check_Type(names, T_ARRAY);
    for (long i = 0; i < RARRAY_LEN(names); i++)
        flags |= read_event(rb_ary_entry(names, i));
    return flags ? flags : SL_PHASE_EVENTS;
}

static sl_tick read_tick(VALUE name)
{
    for (size_t i = 0; i < SL_COUNT_OF(tick_names); i++) {
        if (name == ID2SYM(rb_intern(tick_names[i])))
            return (sl_tick)i;
    }
    rb_raise(rb_eArgError, "tick_type is :time, :nano_time, :hw_counter or :none, not %+" PRIsVALUE,
             name);
}

static void read_fields(sl_tracer_columns *wanted, VALUE names)
{
    if (!RTEST(names))
        return;
    names = rb_convert_type(names, T_ARRAY, "Array", "to_ary");
    for (long i = 0; i < RARRAY_LEN(names); i++) {
        if (i == SL_CUSTOM_FIELDS_MAX)
            rb_raise(rb_eRuntimeError, "a log has at most %d custom fields", SL_CUSTOM_FIELDS_MAX);
        wanted->fields[wanted->field_count++].name = rb_to_id(rb_ary_entry(names, i));
    }
}

/* ---- Start and stop ---- */

static VALUE stop_logging(VALUE self)
{
    sl_hooks_unsubscribe(&subscriber);
    if (is_logging)
        fail_on(sl_tracer_file_close(&file));
    is_logging = false;
    return self;
}

/* Whatever can raise comes first, so that a bad call leaves a running log running. */
static VALUE open_log(VALUE self, VALUE path, VALUE event_names, VALUE tick, VALUE has_stat,
                      VALUE has_info, VALUE has_usage, VALUE field_names)
{
    path = NIL_P(path) ? Qnil : rb_get_path(path);
    rb_event_flag_t flags = read_events(event_names);
    sl_tracer_columns wanted = {.tick = read_tick(tick),
                                .has_stat = RTEST(has_stat),
                                .has_info = RTEST(has_info),
                                .has_usage = RTEST(has_usage)};
    read_fields(&wanted, field_names);
    sl_tracer_file opened;
    int error = sl_tracer_file_open(&opened, NIL_P(path) ? NULL : StringValueCStr(path));
    if (error)
        rb_raise(rb_eRuntimeError, "cannot open %" PRIsVALUE ": %s", path, strerror(error));

    stop_logging(self);
    file = opened;
    columns = wanted;
    is_logging = true;
    has_failed = false;
    write_row(sl_tracer_row_header(&columns));
    if (!has_failed)
        sl_hooks_subscribe(&subscriber, flags);
    return self;
}

static void require_log(void)
{
    if (!is_logging)
        rb_raise(rb_eRuntimeError, "GC::Tracer is not logging; call start_logging first");
}

/* Every row is in the file already. */
static VALUE flush_logging(VALUE self)
{
    require_log();
    return self;
}

static VALUE custom_event_logging(VALUE self, VALUE name)
{
    const char *type = StringValueCStr(name);
    require_log();
    if (!has_failed)
        write_row(sl_tracer_row_now(&columns, type));
    RB_GC_GUARD(name);
    return self;
}

/* ---- Custom fields ---- */

static sl_custom_field *find_field(VALUE key)
{
    ID name = FIXNUM_P(key) ? 0 : rb_to_id(key);
    for (size_t i = 0; i < columns.field_count; i++) {
        if (key == LONG2FIX((long)i) || name == columns.fields[i].name)
            return &columns.fields[i];
    }
    rb_raise(rb_eRuntimeError, "there is no custom field %+" PRIsVALUE, key);
}

static VALUE custom_field_increment(VALUE self, VALUE key)
{
    find_field(key)->value++;
    return self;
}

static VALUE custom_field_decrement(VALUE self, VALUE key)
{
    find_field(key)->value--;
    return self;
}

static VALUE custom_field_get(SL_UNUSED VALUE self, VALUE key)
{
    return LONG2NUM(find_field(key)->value);
}

static VALUE custom_field_set(SL_UNUSED VALUE self, VALUE key, VALUE value)
{
    sl_custom_field *field = find_field(key);
    field->value = NUM2LONG(value);
    return value;
}

void sl_tracer_log_define(VALUE tracer)
{
    rb_define_private_method(tracer, "open_log", open_log, 7);
    rb_define_method(tracer, "stop_logging", stop_logging, 0);
    rb_define_method(tracer, "flush_logging", flush_logging, 0);
    rb_define_method(tracer, "custom_event_logging", custom_event_logging, 1);
    rb_define_method(tracer, "custom_field_increment", custom_field_increment, 1);
    rb_define_method(tracer, "custom_field_decrement", custom_field_decrement, 1);
    rb_define_method(tracer, "custom_field_get", custom_field_get, 1);
    rb_define_method(tracer, "custom_field_set", custom_field_set, 2);
}
