/* The best moment for the last collection is the end of the at_exit handlers, while the program's
 * threads still hold their objects. But handlers run newest first, so ours may not be the last:
 * minitest runs all its tests from an older one. So our handler only runs that collection. A
 * finalizer, which runs after them all, runs another if more has happened, and closes the file. */
#include "adapters/ruby/api/shutdown.h"

#include "adapters/ruby/api/control.h"
#include "adapters/ruby/api/lifecycle.h"
#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/objects/allocations.h"
#include "adapters/ruby/objects/missed_events.h"
#include "adapters/ruby/probes/probing.h"
#include "adapters/ruby/vm/ruby_api.h"
#include "files/reporter.h"

static bool has_handler;
static bool has_collected;
static int fatal_signal;

/* Ruby ends on an uncaught SignalException by raising its signal again, after the finalizers. */
static int signal_of(VALUE error)
{
    VALUE number =
        rb_obj_is_kind_of(error, rb_eSignal) ? rb_attr_get(error, rb_intern("signo")) : Qnil;
    return FIXNUM_P(number) ? FIX2INT(number) : 0;
}

static void collect_at_exit(SL_UNUSED VALUE unused)
{
    has_handler = false;
    fatal_signal = signal_of(rb_errinfo());
    sl_lifecycle_collect_last();
    has_collected = true;
    sl_missed_note_exit();
    sl_allocations_watch_this_thread();
}

static VALUE close_at_exit(SL_UNUSED VALUE self, SL_UNUSED VALUE object_id)
{
    sl_ruby_control_stop();
    sl_hooks_remove_all();
    sl_probing_stop();
    if (!sl_session.is_started)
        return Qnil;
    if (sl_session_enter()) {
        sl_missed_report_last();
        sl_session_leave();
    }
    if (!has_collected || sl_allocations_on_watched_thread()) {
        sl_lifecycle_resubscribe();
        sl_lifecycle_collect_last();
    }
    sl_lifecycle_stop();
    sl_reporter_write_at_exit(fatal_signal);
    return Qnil;
}

void sl_shutdown_arm(void)
{
    has_collected = false;
    if (!has_handler)
        rb_set_end_proc(collect_at_exit, Qnil);
    has_handler = true;
    sl_shutdown_watch();
}

/* A proc would capture the frame that a job has interrupted. That keeps its variables alive, and
 * crashes the GC if it is the frame of a file that is being compiled. */
void sl_shutdown_watch(void)
{
    static bool has_finalizer;
    if (has_finalizer)
        return;
    has_finalizer = true;
    VALUE immortal = rb_obj_alloc(rb_cObject);
    rb_gc_register_mark_object(immortal);
    VALUE finalizer = rb_module_new();
    /* Time samples show the frame by its first name. */
    rb_define_singleton_method(finalizer, "stop_slotlight", close_at_exit, 1);
    rb_define_alias(rb_singleton_class(finalizer), "call", "stop_slotlight");
    rb_define_finalizer(immortal, finalizer);
}
