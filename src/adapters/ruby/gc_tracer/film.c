#include "adapters/ruby/gc_tracer/film.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/gc_tracer/folder.h"
#include "adapters/ruby/gc_tracer/picture.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/heap_pages.h"
#include "base/message.h"

static bool is_recording;
static bool has_failed;
static sl_picker picker;
static sl_vector pages = {.item_size = sizeof(sl_heap_page)};

/* Static, because a hook may have little stack. Each has room for what is added to the last. */
static char root[PATH_MAX];
static char folder[sizeof root + 32];
static char path[sizeof folder + 32];
static pid_t folder_owner;
static sl_tracer_file root_lock;

static const char *in_folder(const char *name)
{
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static int make_directory(const char *name)
{
    return mkdir(in_folder(name), 0777) == 0 || errno == EEXIST ? 0 : errno;
}

static int make_folder(void)
{
    folder_owner = getpid();
    int error = make_directory("");
    error = error ? error : make_directory("ppm");
    return error ? error : sl_tracer_picture_save_legend(in_folder(SL_TRACER_LEGEND), picker);
}

static int save_frame(int phase)
{
    /* A forked child counts the same collections as its parent, and so would take its names. */
    if (folder_owner != getpid()) {
        snprintf(folder, sizeof folder, "%s/" SL_TRACER_FORK_PREFIX "%d", root, (int)getpid());
        int error = make_folder();
        if (error)
            return error;
    }
    snprintf(path, sizeof path, "%s/ppm/%08zu.%d.ppm", folder, rb_gc_count(), phase);
    return sl_tracer_picture_save(path, picker, &pages);
}

static int follow(rb_event_flag_t event)
{
    if (event == RUBY_INTERNAL_EVENT_GC_START)
        return pages.count > 0 ? save_frame(0) : 0;
    pages.count = 0;
    if (event == RUBY_INTERNAL_EVENT_GC_ENTER)
        return !sl_heap_pages_start_may_follow() || sl_heap_pages_list(&pages) ? 0 : ENOMEM;
    if (!sl_heap_pages_list(&pages))
        return ENOMEM;
    return save_frame(event == RUBY_INTERNAL_EVENT_GC_END_MARK ? 1 : 2);
}

static void take_frame(SL_UNUSED sl_subscriber *self, rb_event_flag_t event,
                       SL_UNUSED rb_trace_arg_t *unused)
{
    int error = has_failed ? 0 : follow(event);
    if (!error)
        return;
    has_failed = true;
    sl_say("GC::Tracer's pictures in %s end early, and the program goes on: %s", folder,
           strerror(error));
}

static sl_subscriber subscriber = {.name = "GC::Tracer's recording", .on_event = take_frame};

static sl_picker read_picker(VALUE name)
{
    if (name == ID2SYM(rb_intern("age")))
        return SL_PICK_AGE;
    if (name == ID2SYM(rb_intern("type")))
        return SL_PICK_TYPE;
    rb_raise(rb_eArgError, "the picker is :age or :type, not %+" PRIsVALUE, name);
}

/* While another process films in the folder, this one gets a folder inside it, as a fork does. */
static int claim_root(void)
{
    int error = sl_tracer_folder_claim(root, &root_lock);
    while (error == EBUSY) {
        size_t size = strlen(root);
        if (snprintf(root + size, sizeof root - size, "/" SL_TRACER_FORK_PREFIX "%d",
                     (int)getpid()) >= (int)(sizeof root - size))
            return ENAMETOOLONG;
        sl_say("another process is recording to %.*s, so GC::Tracer uses %s", (int)size, root,
               root);
        error = sl_tracer_folder_claim(root, &root_lock);
    }
    return error;
}

static VALUE open_film(SL_UNUSED VALUE self, VALUE directory, VALUE picker_name)
{
    /* Absolute, since the program may change its directory. */
    directory = rb_file_absolute_path(rb_get_path(directory), Qnil);
    if (is_recording)
        rb_raise(rb_eRuntimeError, "GC::Tracer is already recording to %s", root);
    picker = read_picker(picker_name);
    if (snprintf(root, sizeof root, "%s", StringValueCStr(directory)) >= (int)sizeof root)
        rb_syserr_fail_str(ENAMETOOLONG, directory);
    int error = claim_root();
    if (error)
        rb_syserr_fail(error, root);
    snprintf(folder, sizeof folder, "%s", root);
    error = make_folder();
    if (error) {
        sl_tracer_file_close(&root_lock);
        rb_syserr_fail(error, path);
    }

    is_recording = true;
    has_failed = false;
    sl_heap_pages_prepare();
    const char *obstacle = sl_heap_prepare();
    if (obstacle)
        sl_say("GC::Tracer takes no pictures: %s", obstacle);
    else
        sl_hooks_subscribe(&subscriber, SL_PHASE_EVENTS | RUBY_INTERNAL_EVENT_GC_ENTER);
    return Qnil;
}

static VALUE stop_objspace_recording(SL_UNUSED VALUE self)
{
    sl_hooks_unsubscribe(&subscriber);
    sl_vector_free(&pages);
    if (is_recording)
        sl_tracer_file_close(&root_lock);
    is_recording = false;
    return Qnil;
}

void sl_tracer_film_define(VALUE tracer)
{
    rb_define_private_method(tracer, "open_film", open_film, 2);
    rb_define_method(tracer, "stop_objspace_recording", stop_objspace_recording, 0);
}
