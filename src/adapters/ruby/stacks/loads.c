#include "adapters/ruby/stacks/loads.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "adapters/native/c_stacks.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/stacks/fast_stack.h"
#include "adapters/ruby/stacks/labels.h"
#include "adapters/ruby/stacks/sources.h"
#include "adapters/ruby/stacks/stacks.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/vm/loaders.h"
#include "adapters/ruby/vm/names.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/threads.h"
#include "base/os.h"

enum {
    /* A load that raises sooner is mostly a search that found nothing, and may be repeated often.
     */
    NOTABLE_FAILURE_NS = 10000000,
};

typedef struct {
    const sl_loader_call *call;
    VALUE result; /* Qundef unless it has returned */
    uint64_t recording;
    sl_stack_id stack;
    uint64_t start_ns;
    uint64_t nested_before_ns;
    const char *test_framework;
} open_load;

static bool knows_loaders;
static uint64_t recordings;
static ID path_variable;

/* The own time of all this thread's loads that have ended. */
static _Thread_local uint64_t ended_ns;

/* Converting it would call the program's code a second time. A Pathname has its text at hand. */
static sl_text name_asked_for(const sl_loader_call *call)
{
    VALUE name = call->count > 0 ? call->arguments[0] : Qnil;
    return sl_text_of_string(RB_TYPE_P(name, T_OBJECT) ? rb_attr_get(name, path_variable) : name);
}

/* Naming code takes the VM's lock once there are Ractors, whose hooks wait for the session. */
static void begin(open_load *load)
{
    if (!sl_ractors_in_main() || !sl_session_enter())
        return;
    const sl_vm_context *context = sl_vm_thread_context(sl_vm_thread_of(rb_thread_current()));
    if (context && sl_ractors_surely_alone() && sl_stacks_are_readable(context))
        load->stack = sl_fast_stack_begin_load(sl_vm_stack_of(context), name_asked_for(load->call));
    sl_session_leave();
    load->recording = recordings;
    load->nested_before_ns = ended_ns;
    load->start_ns = sl_os_monotonic_ns();
}

/* Finds the file as `load` did, but makes no object. The text lasts until the next call. */
static sl_text search_load_path(sl_text name)
{
    static char path[PATH_MAX];
    bool is_searched = name.size > 0 && *name.bytes != '/' && *name.bytes != '.';
    VALUE folders = is_searched ? rb_gv_get("$:") : Qnil;
    for (long i = 0; RB_TYPE_P(folders, T_ARRAY) && i < RARRAY_LEN(folders); i++) {
        sl_text folder = sl_text_of_string(RARRAY_AREF(folders, i));
        int size = snprintf(path, sizeof path, "%.*s/%.*s", (int)folder.size,
                            folder.size ? folder.bytes : "", (int)name.size, name.bytes);
        if (folder.size && size < PATH_MAX && access(path, R_OK) == 0)
            return (sl_text){path, (size_t)size, name.encoding};
    }
    return name;
}

/* Ruby adds a file to the features as the last step of requiring it. */
static sl_text loaded_file(const open_load *load)
{
    if (load->result != Qtrue)
        return (sl_text){0};
    if (load->call->loader == SL_LOADER_LOAD)
        return search_load_path(name_asked_for(load->call));
    VALUE features = rb_gv_get("$\"");
    return sl_text_of_string(RB_TYPE_P(features, T_ARRAY) ? rb_ary_entry(features, -1) : Qnil);
}

static void write_load(const open_load *load, sl_text path, uint64_t end_ns)
{
    uint64_t wall_ns = end_ns - load->start_ns;
    sl_file_info file = path.size ? sl_source_classify(path) : (sl_file_info){0};
    sl_named_thread thread = sl_threads_current(NULL);
    sl_load ended = {load->stack,
                     path.size ? sl_file_intern(sl_session.recorder, &file) : 0,
                     thread.name,
                     sl_label_name(sl_label_of(thread.object)),
                     load->start_ns,
                     end_ns,
                     wall_ns - sl_lesser_of(ended_ns - load->nested_before_ns, wall_ns)};
    ended_ns += ended.own_ns;
    sl_recorder_note_load(sl_session.recorder, &ended);
}

static const char *find_test_framework(sl_text path)
{
    static const char *const frameworks[][2] = {{"/minitest/test.rb", "label_minitest"},
                                                {"/rspec/core/example.rb", "label_rspec"}};
    for (size_t i = 0; i < SL_COUNT_OF(frameworks); i++) {
        size_t size = strlen(frameworks[i][0]);
        if (path.size >= size && memcmp(path.bytes + path.size - size, frameworks[i][0], size) == 0)
            return frameworks[i][1];
    }
    return NULL;
}

static VALUE end(VALUE address)
{
    open_load *load = (open_load *)address;
    if (!load->start_ns || load->result == Qfalse)
        return Qnil;
    int saved_errno = errno;
    uint64_t end_ns = sl_os_monotonic_ns();
    sl_text path = loaded_file(load);
    load->test_framework = find_test_framework(path);
    if (load->stack && (path.size || end_ns - load->start_ns >= NOTABLE_FAILURE_NS) &&
        sl_session_enter()) {
        if (load->recording == recordings)
            write_load(load, path, end_ns);
        sl_session_leave();
    }
    errno = saved_errno;
    return Qnil;
}

/* The C stacks of the loader's mallocs end here. Storing the result keeps this frame on them. */
__attribute__((noinline)) static VALUE run_loader(VALUE address)
{
    open_load *load = (open_load *)address;
    return load->result = sl_vm_loaders_call(load->call);
}

/* A process that was attached to has no module, and gets no labels. */
static void label_tests(const char *method)
{
    ID name = rb_intern("Slotlight");
    if (rb_const_defined_at(rb_cObject, name))
        rb_check_funcall(rb_const_get_at(rb_cObject, name), rb_intern(method), 0, NULL);
}

static VALUE around_loader(const sl_loader_call *call)
{
    open_load load = {call, .result = Qundef};
    begin(&load);
    rb_ensure(run_loader, (VALUE)&load, end, (VALUE)&load);
    if (load.test_framework)
        label_tests(load.test_framework);
    return load.result;
}

void sl_loads_attach(void)
{
    static bool is_prepared;
    if (!is_prepared && sl_ractors_surely_alone()) {
        is_prepared = true;
        path_variable = rb_intern("@path");
        knows_loaders = sl_vm_threads_prepare() && sl_vm_loaders_prepare();
        sl_c_stacks_end_in((uintptr_t)run_loader);
    }
    if (knows_loaders)
        sl_vm_loaders_redirect(around_loader);
}

void sl_loads_open(void)
{
    recordings++;
}

void sl_loads_detach(void)
{
    sl_vm_loaders_restore();
}
