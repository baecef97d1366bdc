#include "adapters/ruby/stacks/threads.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/core/weak_table.h"
#include "adapters/ruby/vm/layout.h"
#include "adapters/ruby/vm/names.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/characters.h"
#include "base/compiler.h"

enum {
    MAIN_THREAD = 1,
};

typedef struct {
    uint64_t name; /* an sl_name_id */
    uint64_t time_ns;
} creation;

static size_t name_word;
static sl_table creations; /* of threads that have yet to run */
static sl_weak_table threads;
static int32_t last_number;
static const void *last_fiber;
static sl_named_thread last_thread;

/* The trial name is the native thread's own, since `name=` sets that too. */
void sl_threads_prepare(void)
{
    ID getter = rb_intern("name");
    ID setter = rb_intern("name=");
    char native_name[64] = "";
    if (!rb_method_basic_definition_p(rb_cThread, getter) ||
        !rb_method_basic_definition_p(rb_cThread, setter) ||
        pthread_getname_np(pthread_self(), native_name, sizeof native_name) != 0)
        return;
    VALUE thread = rb_thread_current();
    VALUE get = rb_funcall(rb_cThread, rb_intern("instance_method"), 1, ID2SYM(getter));
    VALUE set = rb_funcall(rb_cThread, rb_intern("instance_method"), 1, ID2SYM(setter));
    VALUE before = rb_funcall(get, rb_intern("bind_call"), 1, thread);
    VALUE trial = rb_obj_freeze(rb_str_new_cstr(native_name));
    rb_funcall(set, rb_intern("bind_call"), 2, thread, trial);
    name_word = sl_vm_thread_find_word(thread, trial);
    if (name_word)
        RB_OBJ_WRITE(thread, &sl_vm_thread_words(thread)[name_word], before);
    else
        rb_funcall(set, rb_intern("bind_call"), 2, thread, before);
}

static void forget_last(void)
{
    last_fiber = NULL;
    last_thread.object = 0;
}

void sl_threads_stop(void)
{
    sl_weak_table_reset(&threads);
    sl_table_free(&creations);
    creations = SL_TABLE_OF(creation, uint64_t);
    last_number = MAIN_THREAD;
    forget_last();
}

void sl_threads_start(void)
{
    sl_threads_stop();
    if (!name_word) {
        sl_recorder_warn(sl_session.recorder, "threads",
                         "thread names could not be read, so threads are only numbered");
    }
}

sl_text sl_threads_given_name(VALUE thread)
{
    return sl_text_of_string(name_word ? sl_vm_thread_words(thread)[name_word] : Qnil);
}

sl_text sl_threads_title(sl_text_room *room, VALUE thread)
{
    sl_text name = sl_threads_given_name(thread);
    if (name.size == 0 && thread == rb_thread_main())
        name = sl_text_of_literal("main");
    name.size = sl_fitting_size(name.bytes, name.size, name.encoding,
                                sizeof room->bytes - sizeof "Thread ");
    snprintf(room->bytes, sizeof room->bytes, "Thread%s%.*s", name.size ? " " : "", (int)name.size,
             name.bytes);
    return (sl_text){room->bytes, strlen(room->bytes), name.encoding};
}

uint64_t sl_threads_take_creation_time(sl_name_id name)
{
    uint32_t id = sl_table_find(&creations, &(uint64_t){name});
    if (!id)
        return 0;
    uint64_t time_ns = ((creation *)sl_table_entry(&creations, id))->time_ns;
    sl_table_remove(&creations, id);
    return time_ns;
}

static void keep_named(sl_weak_entry *entry, bool is_dead)
{
    char numbered[32] = "main";
    sl_text text = sl_threads_given_name(entry->key.objects[0]);
    if (text.size == 0) {
        if (entry->number != MAIN_THREAD)
            snprintf(numbered, sizeof numbered, "thread %d", (int)entry->number);
        text = sl_text_of_literal(numbered);
    }
    if (is_dead)
        sl_threads_take_creation_time(entry->id);
    sl_weak_entry_name(entry, text, is_dead);
}

SL_SLOW_PATH sl_name_id sl_threads_name(VALUE thread)
{
    sl_weak_entry *entry = sl_weak_table_intern(&threads, &(sl_weak_key){.objects = {thread}});
    if (!entry)
        return 0;
    if (!entry->number) {
        bool is_main = thread == rb_thread_main() && sl_ractors_in_main();
        last_number += !is_main && last_number < INT32_MAX;
        entry->number = is_main ? MAIN_THREAD : last_number;
    }
    keep_named(entry, false);
    return entry->id;
}

void sl_threads_note_creation(VALUE thread, uint64_t time_ns)
{
    if (sl_table_find(&threads.table, &(sl_weak_key){.objects = {thread}}))
        return;
    uint32_t id = sl_table_intern(&creations, &(uint64_t){sl_threads_name(thread)});
    if (id)
        ((creation *)sl_table_entry(&creations, id))->time_ns = time_ns;
    else
        sl_session_fail_for_memory();
}

/* A fiber stays with its thread, and its memory is freed only after a sweep here. */
sl_named_thread sl_threads_current(const void *fiber)
{
    if (SL_UNLIKELY(!fiber || fiber != last_fiber)) {
        VALUE thread = rb_thread_current();
        if (thread != last_thread.object)
            last_thread = (sl_named_thread){thread, sl_threads_name(thread)};
        last_fiber = fiber;
    }
    return last_thread;
}

const sl_named_thread *sl_threads_look_up(const void *fiber)
{
    return fiber == last_fiber ? &last_thread : NULL;
}

void sl_threads_refresh_current(void)
{
    sl_threads_name(rb_thread_current());
}

void sl_threads_refresh_all(void)
{
    for (uint32_t id = 1; id <= sl_table_last_id(&threads.table); id++) {
        sl_weak_entry *entry = sl_table_entry(&threads.table, id);
        if (entry->key.objects[0])
            keep_named(entry, false);
    }
}

bool sl_threads_sweep(void)
{
    forget_last();
    return sl_weak_table_sweep(&threads, true, keep_named);
}

void sl_threads_visit(sl_visitor *visit)
{
    forget_last();
    sl_weak_table_visit(&threads, visit);
}
