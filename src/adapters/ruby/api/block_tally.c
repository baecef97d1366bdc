/* Objects are followed as a recording follows them: none is kept alive, the dead are sized at the
 * end of marking, and the rest when the block is over. */
#include "adapters/ruby/api/block_tally.h"

#include <string.h>

#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/gc/collections.h"
#include "adapters/ruby/objects/buffer_watch.h"
#include "adapters/ruby/objects/classes.h"
#include "adapters/ruby/stacks/sources.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/own_objects.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/reachability.h"
#include "base/compiler.h"
#include "base/string_set.h"

typedef struct {
    uint32_t path;
    int32_t line;
} site;

typedef struct {
    VALUE object;
    site where;
    bool is_root; /* its buffer was another object's, and does not count as its own */
    /* If not 0, this stands for the buffer that `object` holds, and is its first owner's class. */
    uint32_t owner_class_name;
} newborn;

typedef struct {
    site where;
    uint32_t class_name;
} row_key;

typedef struct {
    row_key key;
    uint64_t figures[4]; /* objects and bytes, then those of them that are alive */
} row;

typedef struct {
    sl_subscriber subscriber; /* first, so that its address is the tally's */
    VALUE only_kind;          /* or nil */
    VALUE thread;
    VALUE results;
    bool wants_one_thread;
    bool wants_live;
    sl_vector newborns;
    sl_buffer_watch watch;
    sl_buffer_moves moves;
    sl_table rows;
    sl_string_set texts;
    uint64_t allocated_before;
    uint64_t seen;
    bool has_gap;
    sl_text_room room;
} tally;

static void mark_tally(void *data)
{
    tally *all = data;
    rb_gc_mark(all->only_kind);
    rb_gc_mark(all->thread);
    rb_gc_mark(all->results);
}

static void free_tally(void *data)
{
    tally *all = data;
    sl_vector_free(&all->newborns);
    sl_buffer_moves_reset(&all->moves);
    sl_table_free(&all->rows);
    sl_string_set_free(&all->texts);
    ruby_xfree(all);
}

static const rb_data_type_t tally_type = {
    .wrap_struct_name = "slotlight/tally",
    .function = {.dmark = mark_tally, .dfree = free_tally},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY,
};

static uint32_t intern(tally *all, sl_text text)
{
    uint32_t id = sl_string_set_intern(&all->texts, text.bytes, text.size);
    all->has_gap |= !id;
    return id;
}

static bool starts_with(sl_text text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

static site find_site(tally *all, rb_trace_arg_t *event)
{
    sl_source_line found = sl_source_of_event(event);
    return (site){intern(all, found.file), found.line};
}

/* Ruby makes these the first time that a line runs, so they would make a test depend on those that
 * ran before it. From 4.0 it keeps their tables in objects too. */
static bool is_cache(VALUE object, sl_text class_name)
{
    static const char *const caches[] = {"(VM callcache)", "(VM callinfo)", "(VM constcache)",
                                         "(VM ment)"};
    if (RB_TYPE_P(object, T_DATA) && !RBASIC_CLASS(object) && RTYPEDDATA_P(object))
        return starts_with(sl_text_of_literal(RTYPEDDATA_TYPE(object)->wrap_struct_name), "VM/");
    for (size_t i = 0; RB_TYPE_P(object, T_IMEMO) && i < SL_COUNT_OF(caches); i++) {
        if (starts_with(class_name, caches[i]))
            return true;
    }
    return false;
}

static bool is_wanted(const tally *all, VALUE object)
{
    if (NIL_P(all->only_kind))
        return true;
    bool has_class = !FIXNUM_P(sl_class_key_of(object)) || RB_TYPE_P(object, T_CLASS);
    return has_class && RBASIC_CLASS(object) &&
           rb_class_inherited_p(RBASIC_CLASS(object), all->only_kind) == Qtrue;
}

static void add_to_row(tally *all, row_key key, uint64_t objects, uint64_t bytes, bool is_alive)
{
    row *sums = sl_table_intern_entry(&all->rows, &key);
    all->has_gap |= !sums;
    for (size_t at = 0; sums && at <= (is_alive ? 2U : 0U); at += 2) {
        sums->figures[at] += objects;
        sums->figures[at + 1] += bytes;
    }
}

/* Counts an object, dead or alive. Its class is read this late because Ruby builds some results
 * with none. */
static void count_object(tally *all, newborn tracked, bool is_alive)
{
    if (tracked.owner_class_name) {
        add_to_row(all, (row_key){tracked.where, tracked.owner_class_name}, 0,
                   sl_vm_root_bytes(tracked.object), is_alive);
        return;
    }
    if (!is_wanted(all, tracked.object))
        return;
    uint64_t bytes =
        tracked.is_root ? sl_heap_slot_size(tracked.object) : sl_heap_size(tracked.object);
    sl_text class_name = sl_class_text(&all->room, sl_class_key_of(tracked.object));
    if (!is_cache(tracked.object, class_name))
        add_to_row(all, (row_key){tracked.where, intern(all, class_name)}, 1, bytes, is_alive);
}

static void note_move(tally *all)
{
    sl_root_birth birth;
    if (!sl_buffer_watch_finish(&all->watch, &birth))
        return;
    all->has_gap |= !sl_buffer_moves_add(&all->moves, &birth);
    newborn *last =
        all->newborns.count ? sl_vector_at(&all->newborns, all->newborns.count - 1) : NULL;
    if (last && last->object == birth.root)
        last->is_root = true;
}

/* Tracks each buffer that has left one of the block's objects, under that object's site. */
static void track_moved_buffers(tally *all)
{
    sl_table owners = SL_TABLE_OF(newborn, VALUE);
    const sl_root_birth *moves = all->moves.list.items;
    for (size_t i = 0; i < all->moves.list.count; i++)
        all->has_gap |= moves[i].owner && !sl_table_intern(&owners, &moves[i].owner);
    SL_FOR_EACH (const newborn, tracked, &all->newborns) {
        newborn *owner = sl_table_find_entry(&owners, &tracked->object);
        if (!owner || !is_wanted(all, tracked->object))
            continue;
        owner->where = tracked->where;
        owner->owner_class_name =
            intern(all, sl_class_text(&all->room, sl_class_key_of(tracked->object)));
    }
    for (size_t i = 0; i < all->moves.list.count; i++) {
        const newborn *owner = sl_table_find_entry(&owners, &moves[i].owner);
        newborn buffer = owner ? *owner : (newborn){0};
        buffer.object = moves[i].root;
        all->has_gap |= buffer.owner_class_name && !sl_vector_push(&all->newborns, &buffer);
    }
    sl_table_free(&owners);
}

/* It leaves the watch with no address that a collection could free. */
static void follow_buffers(tally *all)
{
    note_move(all);
    sl_buffer_watch_forget(&all->watch);
    for (size_t i = 0; all->moves.ownerless.count > 0 && i < all->newborns.count; i++)
        sl_buffer_moves_offer(&all->moves, ((newborn *)sl_vector_at(&all->newborns, i))->object);
    if (all->moves.list.count > 0)
        track_moved_buffers(all);
    sl_buffer_moves_reset(&all->moves);
}

static void count_the_dead(tally *all)
{
    newborn *tracked = all->newborns.items;
    size_t kept = 0;
    for (size_t i = 0; i < all->newborns.count; i++) {
        if (sl_heap_fate(tracked[i].object) == SL_FATE_DEAD)
            count_object(all, tracked[i], false);
        else
            tracked[kept++] = tracked[i];
    }
    all->newborns.count = kept;
}

static void count_the_rest(tally *all)
{
    sl_table reached = SL_TABLE_OF(VALUE, VALUE);
    if (all->wants_live && all->newborns.count > 0)
        all->has_gap |= !sl_reachability_find(&reached);
    while (all->newborns.count > 0) {
        newborn last = *(newborn *)sl_vector_at(&all->newborns, --all->newborns.count);
        count_object(all, last, sl_table_find(&reached, &last.object) != 0);
    }
    sl_table_free(&reached);
}

/* What a thread makes before it runs any code is no block's doing, and minitest's own threads may
 * start at any moment. */
static bool is_of_interest(const tally *all, rb_trace_arg_t *event)
{
    return all->thread == rb_thread_current() ||
           (!all->wants_one_thread && !NIL_P(rb_tracearg_path(event)));
}

static void follow_allocation(tally *all, rb_trace_arg_t *event)
{
    VALUE object = rb_tracearg_object(event);
    all->seen++;
    note_move(all);
    sl_buffer_watch_notice(&all->watch, event, object);
    if (is_of_interest(all, event))
        all->has_gap |= !sl_vector_push(
            &all->newborns, &(newborn){.object = object, .where = find_site(all, event)});
}

static void on_event(sl_subscriber *self, rb_event_flag_t kind, rb_trace_arg_t *event)
{
    if (kind == RUBY_INTERNAL_EVENT_GC_END_MARK)
        count_the_dead((tally *)self);
    else if (!sl_is_own_allocation() && sl_ractors_in_main())
        follow_allocation((tally *)self, event);
}

/* Objects that live through a hidden collection are still counted right. */
static void on_gap(sl_subscriber *self, sl_gap gap)
{
    if (gap == SL_GAP_HIDDEN_GC)
        return;
    ((tally *)self)->has_gap = true;
    sl_hooks_mute(self);
}

static void on_mark(sl_subscriber *self, bool is_hidden)
{
    tally *all = (tally *)self;
    follow_buffers(all);
    for (size_t i = 0; is_hidden && i < all->newborns.count; i++)
        rb_gc_mark_movable(((newborn *)sl_vector_at(&all->newborns, i))->object);
}

static void on_compact(sl_subscriber *self)
{
    tally *all = (tally *)self;
    SL_FOR_EACH (newborn, tracked, &all->newborns)
        tracked->object = rb_gc_location(tracked->object);
}

static VALUE run_block(VALUE holder)
{
    tally *all = RTYPEDDATA_DATA(holder);
    all->allocated_before = sl_objects_allocated_by_program();
    sl_hooks_subscribe(&all->subscriber, SL_OBJECT_EVENT | RUBY_INTERNAL_EVENT_GC_END_MARK);
    /* A Ractor that runs already is no gap, unless it costs the hook or turns out to allocate. */
    all->has_gap |= !(all->subscriber.events & SL_OBJECT_EVENT);
    all->subscriber.on_gap = on_gap;
    return rb_yield_values(0);
}

static VALUE count_all(VALUE holder)
{
    tally *all = RTYPEDDATA_DATA(holder);
    sl_hooks_subscribe(&all->subscriber, all->subscriber.events & RUBY_INTERNAL_EVENT_GC_END_MARK);
    follow_buffers(all);
    all->has_gap |= sl_objects_allocated_by_program() - all->allocated_before > all->seen;
    if (all->wants_live)
        sl_collections_run_full(false);
    count_the_rest(all);
    return Qnil;
}

static VALUE stop_following(VALUE holder)
{
    tally *all = RTYPEDDATA_DATA(holder);
    sl_hooks_unsubscribe(&all->subscriber);
    sl_vector_free(&all->newborns);
    return Qnil;
}

static VALUE make_holder(SL_UNUSED VALUE unused)
{
    return rb_data_typed_object_zalloc(0, sizeof(tally), &tally_type);
}

static VALUE give_rows(VALUE holder)
{
    const tally *all = RTYPEDDATA_DATA(holder);
    VALUE rows = rb_ary_new();
    SL_FOR_EACH (const row, sums, &all->rows.entries) {
        VALUE fields = rb_ary_new();
        rb_ary_push(fields,
                    rb_utf8_str_new_cstr(sl_string_set_at(&all->texts, sums->key.where.path)));
        rb_ary_push(fields, INT2FIX(sums->key.where.line));
        rb_ary_push(fields,
                    rb_utf8_str_new_cstr(sl_string_set_at(&all->texts, sums->key.class_name)));
        for (size_t i = 0; i < SL_COUNT_OF(sums->figures); i++)
            rb_ary_push(fields, ULL2NUM(sums->figures[i]));
        rb_ary_push(rows, fields);
    }
    return rb_ary_push(all->results, rows);
}

static VALUE finish(VALUE holder)
{
    rb_ensure(count_all, holder, stop_following, holder);
    if (!((tally *)RTYPEDDATA_DATA(holder))->has_gap)
        sl_own_objects_make(give_rows, holder);
    return Qnil;
}

/* Runs the block. However that is left, it then adds to `results` one list of rows, each of a path,
 * a line, a class and the figures. It adds nothing if any object was missed. */
static VALUE tally_block(SL_UNUSED VALUE self, VALUE only_kind, VALUE this_thread, VALUE wants_live,
                         VALUE results)
{
    Check_Type(results, T_ARRAY);
    if (!NIL_P(only_kind) && !RB_TYPE_P(only_kind, T_CLASS) && !RB_TYPE_P(only_kind, T_MODULE))
        rb_raise(rb_eArgError, "of: must be a class or a module");
    if (!sl_ractors_in_main() || sl_heap_prepare())
        return rb_yield_values(0);
    sl_vm_buffers_prepare();
    VALUE holder = sl_own_objects_make(make_holder, Qnil);
    tally *all = RTYPEDDATA_DATA(holder);
    *all = (tally){.subscriber = {.owner = holder,
                                  .on_event = on_event,
                                  .on_mark = on_mark,
                                  .on_compact = on_compact},
                   .only_kind = only_kind,
                   .thread = rb_thread_current(),
                   .results = results,
                   .wants_one_thread = RTEST(this_thread),
                   .wants_live = RTEST(wants_live),
                   .newborns = SL_VECTOR_OF(newborn),
                   .rows = SL_TABLE_OF(row, row_key),
                   .texts = sl_string_set_new()};
    sl_buffer_moves_reset(&all->moves);
    VALUE value = rb_ensure(run_block, holder, finish, holder);
    RB_GC_GUARD(holder);
    return value;
}

void sl_block_tally_define(VALUE slotlight)
{
    rb_define_private_method(rb_singleton_class(slotlight), "tally", tally_block, 4);
}
