#include "adapters/ruby/probes/events.h"

#include <string.h>

#include "adapters/ruby/objects/classes.h"
#include "adapters/ruby/stacks/sources.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/vm/own_objects.h"
#include "base/characters.h"
#include "base/os.h"

enum {
    TEXT_MAX = 1024,
};

static VALUE major_by;
static VALUE major_count;
static size_t majors_at_start;
static bool is_full;

void sl_probe_events_prepare(void)
{
    major_by = ID2SYM(rb_intern("major_by"));
    major_count = ID2SYM(rb_intern("major_gc_count"));
}

void sl_probe_events_join(void)
{
    majors_at_start = rb_gc_stat(major_count);
    is_full = RTEST(rb_gc_latest_gc_info(major_by));
}

/* Ruby's strings need not end in a NUL. Empty text gives NULL. */
static const char *terminate(char copy[TEXT_MAX], sl_text text)
{
    size_t size = sl_fitting_size(text.bytes, text.size, text.encoding, TEXT_MAX - 1);
    memcpy(copy, text.bytes, size);
    copy[size] = '\0';
    return size ? copy : NULL;
}

/* The VM's lock covers the buffers, which a nearly full stack would have no room for. */
static void fire_for_object(rb_trace_arg_t *event)
{
    static sl_text_room room;
    static char class_name[TEXT_MAX];
    static char file[TEXT_MAX];
    if (!sl_probes_traced(SL_PROBE_OBJECT_ALLOCATE) || sl_is_own_allocation())
        return;
    sl_source_line where = sl_source_of_event(event);
    VALUE key = sl_class_key_of(rb_tracearg_object(event));
    sl_probe_object(terminate(class_name, sl_class_text(&room, key)), terminate(file, where.file),
                    where.line);
}

static void fire_for_thread(bool starts)
{
    char name[TEXT_MAX];
    sl_probe_thread(starts ? SL_PROBE_THREAD_START : SL_PROBE_THREAD_STOP,
                    terminate(name, sl_threads_given_name(rb_thread_current())), sl_os_thread_id());
}

/* Ruby can turn a collection into a full one after its start. */
void sl_probe_events_fire(sl_subscriber *self, rb_event_flag_t event, rb_trace_arg_t *details)
{
    (void)self;
    if (event == RUBY_INTERNAL_EVENT_NEWOBJ) {
        fire_for_object(details);
    } else if (event & SL_THREAD_EVENTS) {
        fire_for_thread(event == RUBY_EVENT_THREAD_BEGIN);
    } else if (event == RUBY_INTERNAL_EVENT_GC_START) {
        sl_probe_events_join();
        sl_probe_gc(SL_PROBE_GC_BEGIN, is_full);
    } else if (event == RUBY_INTERNAL_EVENT_GC_ENTER) {
        sl_probe_pause(SL_PROBE_PAUSE_BEGIN);
    } else if (event == RUBY_INTERNAL_EVENT_GC_EXIT) {
        sl_probe_pause(SL_PROBE_PAUSE_END);
    } else {
        sl_probe_gc(event == RUBY_INTERNAL_EVENT_GC_END_MARK ? SL_PROBE_GC_MARK_END
                                                             : SL_PROBE_GC_END,
                    is_full || rb_gc_stat(major_count) != majors_at_start);
    }
}
