/* The Ruby API. It is C all the way, because a Ruby method in between would allocate its inline
 * caches inside the recording. sig/slotlight.rbs documents it. */

#include <stdio.h>

#include "adapters/common/lease.h"
#include "adapters/ruby/api/block_tally.h"
#include "adapters/ruby/api/control.h"
#include "adapters/ruby/api/count.h"
#include "adapters/ruby/api/lifecycle.h"
#include "adapters/ruby/api/shutdown.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/gc/collections.h"
#include "adapters/ruby/gc_tracer/film.h"
#include "adapters/ruby/gc_tracer/log.h"
#include "adapters/ruby/objects/shared_buffers.h"
#include "adapters/ruby/probes/probing.h"
#include "adapters/ruby/snapshot/snapshots.h"
#include "adapters/ruby/stacks/labels.h"
#include "adapters/ruby/stacks/sources.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/vm/names.h"
#include "adapters/ruby/vm/own_objects.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/ruby_api.h"
#include "adapters/ruby/vm/threads.h"
#include "adapters/ruby/vm/wakeup.h"
#include "base/os.h"
#include "files/reporter.h"

static VALUE preparer, error_class;
static uintptr_t starts;

/* The last start that `slotlight ctl` made, and the last that it ended. The program knows nothing
 * of either, so its own calls must go on working. */
static uintptr_t started_from_outside, stopped_from_outside;

static VALUE finish(VALUE start_number);
static void start_control(void);

static int apply_option(VALUE name, VALUE value, VALUE settings_address)
{
    sl_settings *settings = (sl_settings *)settings_address;
    if (NIL_P(value))
        return ST_CONTINUE;
    VALUE key = rb_obj_as_string(name);
    const sl_setting *setting = sl_setting_named(StringValueCStr(key));
    bool is_path = setting && setting->kind == SL_SETTING_PATH;
    VALUE text = is_path ? rb_get_path(value) : rb_obj_as_string(value);
    if (!sl_settings_set(settings, StringValueCStr(key), StringValueCStr(text)))
        rb_raise(rb_eArgError, "%s", settings->error);
    return ST_CONTINUE;
}

static void prepare(void)
{
    sl_shutdown_arm();
    sl_lifecycle_prepare();
}

static bool begin(sl_settings *settings)
{
    if (settings->probes)
        sl_probing_keep();
    if (!sl_settings_want_recording(settings, sl_probes_are_built()))
        return false;
    /* A recording that has failed is still open, for `stop` to name its file. */
    if (sl_session.is_started)
        sl_lifecycle_stop();
    starts++;
    sl_lease_set(0);
    if (!sl_settings_anchor_output(settings)) {
        sl_say("%s; the program runs unprofiled", settings->error);
        return false;
    }
    sl_session.settings = *settings;
    sl_lifecycle_start();
    return sl_session.is_started;
}

static void refuse_if_recording(void)
{
    if (started_from_outside == starts && sl_session_is_recording()) {
        sl_say("the program starts a recording of its own, so %s ends here", sl_session.path);
        finish(starts);
    }
    if (sl_session_is_recording())
        rb_raise(error_class, "Slotlight is already recording to %s; stop that recording first",
                 sl_session.path);
}

static void read_options(sl_settings *settings, VALUE options)
{
    if (!sl_settings_load(settings))
        rb_raise(rb_eArgError, "%s", settings->error);
    settings->idle = settings->has_output = settings->has_snapshot_strings = false;
    if (!NIL_P(options))
        rb_hash_foreach(options, apply_option, (VALUE)settings);
}

/* The listener started when the extension was loaded, before the program could say anything. */
static void apply_control(const sl_settings *settings)
{
    if (settings->has_control && settings->control)
        start_control();
    else if (settings->has_control)
        sl_ruby_control_switch_off();
}

static bool start_with_options(int argc, VALUE *argv)
{
    VALUE options = Qnil;
    rb_scan_args(argc, argv, "0:", &options);
    sl_settings settings;
    read_options(&settings, options);
    prepare();
    refuse_if_recording();
    apply_control(&settings);
    /* A run of its own, so that it replaces the file of an earlier call. */
    settings.run = sl_os_random();
    return begin(&settings);
}

static VALUE start(int argc, VALUE *argv, SL_UNUSED VALUE self)
{
    if (rb_block_given_p())
        rb_raise(rb_eArgError, "Slotlight.start takes no block; Slotlight.record does");
    return start_with_options(argc, argv) ? Qtrue : Qfalse;
}

static VALUE collect_last(VALUE unused)
{
    sl_lifecycle_collect_last();
    return unused;
}

/* The last collection runs finalizers, and other threads with them. One may stop or start. */
static VALUE stop_if_still(VALUE start_number)
{
    if (start_number == starts) {
        sl_lifecycle_stop();
        sl_reporter_write_now();
    }
    return Qnil;
}

static VALUE finish(VALUE start_number)
{
    if (start_number == starts && sl_session.is_started)
        rb_ensure(collect_last, Qnil, stop_if_still, start_number);
    return Qnil;
}

static VALUE last_path(void)
{
    return sl_session.path[0] ? rb_filesystem_str_new_cstr(sl_session.path) : Qnil;
}

static VALUE is_running(SL_UNUSED VALUE self)
{
    return sl_session_is_recording() ? Qtrue : Qfalse;
}

static VALUE output(SL_UNUSED VALUE self)
{
    return sl_session_is_recording() ? last_path() : Qnil;
}

static VALUE stop(SL_UNUSED VALUE self)
{
    bool was_stopped = starts && stopped_from_outside == starts && started_from_outside != starts;
    stopped_from_outside = 0;
    if (!sl_session.is_started && !was_stopped)
        return Qnil;
    finish(starts);
    return last_path();
}

static VALUE run_block(SL_UNUSED VALUE unused)
{
    return rb_yield_values(0);
}

static VALUE record(int argc, VALUE *argv, SL_UNUSED VALUE self)
{
    if (!rb_block_given_p())
        rb_raise(rb_eArgError, "Slotlight.record needs a block; Slotlight.start takes none");
    start_with_options(argc, argv);
    return rb_ensure(run_block, Qnil, finish, starts);
}

/* A file that the caller names is replaced. The others are of one run, and so get new names. */
static bool snapshot_apart(sl_settings *settings, VALUE prepared)
{
    static uint64_t shared_run;
    if (!shared_run)
        shared_run = sl_os_random();
    settings->alloc = SL_ALLOC_OFF;
    settings->run = settings->has_output ? settings->run : shared_run;
    settings->rotate_bytes = settings->rotate_seconds = settings->max_disk_bytes = 0;
    settings->journal[0] = '\0';
    /* If this fails, so does the next, and says why. */
    sl_settings_anchor_output(settings);
    sl_recorder_options options = sl_settings_recorder_options(settings);
    sl_recorder *recorder = sl_recorder_open(&options);
    if (!recorder)
        return false;
    sl_lifecycle_describe(recorder);
    sl_snapshots_take(recorder, prepared, settings->snapshot_strings);
    snprintf(settings->output, sizeof settings->output, "%s", sl_recorder_path(recorder));
    return sl_recorder_close(recorder) == SL_OK;
}

static bool take_snapshot(sl_settings *settings)
{
    sl_lifecycle_prepare();
    VALUE prepared = sl_snapshots_prepare();
    if (NIL_P(prepared))
        return false;
    sl_collections_run_full(false);
    if (settings->has_output || !sl_session_is_recording())
        return snapshot_apart(settings, prepared);
    snprintf(settings->output, sizeof settings->output, "%s", sl_session.path);
    const sl_settings *chosen = settings->has_snapshot_strings ? settings : &sl_session.settings;
    return sl_lifecycle_snapshot(prepared, chosen->snapshot_strings || settings->snapshot_strings);
}

static VALUE snapshot(int argc, VALUE *argv, SL_UNUSED VALUE self)
{
    VALUE path = Qnil;
    VALUE options = Qnil;
    rb_scan_args(argc, argv, "01:", &path, &options);
    /* It raises for a recording's other options, which would do nothing here. */
    const ID keywords[] = {rb_intern("output"), rb_intern("snapshot_strings")};
    if (!NIL_P(options))
        rb_get_kwargs(rb_hash_dup(options), keywords, 0, 2, (VALUE[2]){0});
    sl_settings settings;
    read_options(&settings, options);
    apply_option(ID2SYM(rb_intern("output")), path, (VALUE)&settings);
    settings.run = sl_os_random();
    return take_snapshot(&settings) ? rb_filesystem_str_new_cstr(settings.output) : Qnil;
}

/* The self-test of methods needs a C method on top of the stack, and a job can run anywhere. */
static VALUE prepare_session(VALUE self)
{
    sl_lifecycle_prepare();
    return self;
}

static void prepare_from_job(void)
{
    rb_funcall(preparer, rb_intern("prepare_session"), 0);
}

static bool snapshot_from_outside(sl_settings *settings)
{
    prepare_from_job();
    return take_snapshot(settings);
}

static bool start_from_outside(sl_settings *settings)
{
    prepare_from_job();
    prepare();
    if (sl_session_is_recording() || !begin(settings))
        return false;
    started_from_outside = starts;
    return true;
}

static bool stop_from_outside(SL_UNUSED sl_settings *unused)
{
    stopped_from_outside = starts;
    finish(starts);
    return true;
}

static void start_control(void)
{
    static const sl_ruby_actions actions = {start_from_outside, stop_from_outside,
                                            snapshot_from_outside};
    sl_shutdown_watch();
    sl_ruby_control_start(&actions);
}

/* Never raises: a typo in a variable must not stop the program. */
static VALUE autostart(SL_UNUSED VALUE self)
{
    sl_settings settings;
    prepare();
    if (sl_session_is_recording())
        return Qnil;
    if (!sl_settings_load(&settings)) {
        sl_settings_decline(&settings, settings.error);
        return Qnil;
    }
    apply_control(&settings);
    begin(&settings);
    sl_shared_buffers_note_early_start();
    return Qnil;
}

static VALUE load_probes(SL_UNUSED VALUE self)
{
    prepare();
    sl_probing_keep();
    if (!sl_probes_are_built())
        sl_say(SL_NO_PROBES_MESSAGE);
    return Qnil;
}

static void define_api(void)
{
    VALUE slotlight = rb_define_module("Slotlight");
    rb_gc_register_mark_object(slotlight);
    error_class = rb_define_class_under(slotlight, "Error", rb_eStandardError);
    rb_define_singleton_method(slotlight, "record", record, -1);
    rb_define_singleton_method(slotlight, "start", start, -1);
    rb_define_singleton_method(slotlight, "stop", stop, 0);
    rb_define_singleton_method(slotlight, "running?", is_running, 0);
    rb_define_singleton_method(slotlight, "output", output, 0);
    rb_define_singleton_method(slotlight, "snapshot", snapshot, -1);
    sl_count_define(slotlight);
    sl_block_tally_define(slotlight);
    sl_labels_define(slotlight);
    /* GC::Tracer itself is left to lib/gc_tracer.rb, since the program may have the real gem. */
    VALUE tracer = rb_define_module_under(slotlight, "Tracer");
    sl_tracer_log_define(tracer);
    sl_tracer_film_define(tracer);
    rb_define_private_method(rb_singleton_class(slotlight), "autostart", autostart, 0);
    rb_define_private_method(rb_singleton_class(slotlight), "load_probes", load_probes, 0);
}

static VALUE load(VALUE unused)
{
    if (preparer || !sl_ractors_prepare())
        return unused;
    preparer = rb_module_new();
    rb_gc_register_mark_object(preparer);
    rb_define_singleton_method(preparer, "prepare_session", prepare_session, 0);
    sl_own_objects_prepare();
    sl_sources_prepare();
    sl_threads_prepare();
    sl_labels_prepare();
    sl_lifecycle_load();
    if (sl_settings_allow_control())
        start_control();
    return unused;
}

static VALUE put_interrupts_back(VALUE mask)
{
    sl_vm_interrupts_put_back((unsigned)mask);
    return Qnil;
}

RUBY_FUNC_EXPORTED void Init_slotlight(void);

/* `slotlight attach` loads the extension from a job, where an exception from another thread would
 * be lost, and where the program's hooks for new constants could take no lock. So no name is
 * defined until the program itself requires the gem. */
void Init_slotlight(void)
{
    if (sl_settings_allow_control() && sl_vm_threads_prepare() && sl_vm_is_in_job()) {
        rb_ensure(load, Qnil, put_interrupts_back, sl_vm_interrupts_hold());
        return;
    }
    load(Qnil);
    define_api();
}
