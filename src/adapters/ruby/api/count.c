/* The figures come from the collector's own counters, so they are right even where Ruby fires no
 * hook. A hook only picks the first objects, and comes off soon after it has enough. */
#include "adapters/ruby/api/count.h"

#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/objects/classes.h"
#include "adapters/ruby/vm/gc_statistics.h"
#include "adapters/ruby/vm/own_objects.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/compiler.h"

int rb_objspace_internal_object_p(VALUE object);

enum {
    DEFAULT_KEEP = 10,
    KEEP_MAX = 1000000,
    /* Ruby hides some objects after their birth and shows others, so a few more are held. */
    SPARE_SHOWN = 8,
    SPARE_HIDDEN = 64,
};

/* In the order of Slotlight::Count's members. */
typedef enum {
    ALLOCATED,
    FREED,
    STARTS,
    MARK_ENDS,
    SWEEP_ENDS,
    FIGURES,
} figure;

typedef struct {
    sl_subscriber subscriber; /* first, so that its address is the holder's */
    size_t shown_wanted;
    size_t hidden_wanted;
    size_t count;
    VALUE objects[];
} holder;

static VALUE count_class;
static VALUE freed_key;

static void mark_holder(void *data)
{
    holder *held = data;
    for (size_t i = 0; i < held->count; i++)
        rb_gc_mark_movable(held->objects[i]);
}

static void compact_holder(void *data)
{
    holder *held = data;
    for (size_t i = 0; i < held->count; i++)
        held->objects[i] = rb_gc_location(held->objects[i]);
}

/* It has no write barrier, so a hook can add to it at any time. */
static const rb_data_type_t holder_type = {
    .wrap_struct_name = "slotlight/count",
    .function = {.dmark = mark_holder,
                 .dfree = RUBY_TYPED_DEFAULT_FREE,
                 .dcompact = compact_holder},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY,
};

static void keep_if_wanted(holder *held, VALUE object)
{
    VALUE key = sl_class_key_of(object);
    bool is_shown = !FIXNUM_P(key) || key == INT2FIX(T_CLASS);
    size_t *wanted = is_shown ? &held->shown_wanted : &held->hidden_wanted;
    if ((is_shown || sl_class_key_is_hidden(key)) && *wanted > 0) {
        held->objects[held->count++] = object;
        --*wanted;
    }
}

static void pick(sl_subscriber *self, SL_UNUSED rb_event_flag_t kind, rb_trace_arg_t *event)
{
    holder *held = (holder *)self;
    if (sl_is_own_allocation() || !sl_ractors_in_main())
        return;
    if (held->shown_wanted)
        keep_if_wanted(held, rb_tracearg_object(event));
    else
        sl_hooks_mute(self);
}

/* Objects that came after the gap would not be the first ones. */
static void on_gap(sl_subscriber *self, sl_gap gap)
{
    if (gap == SL_GAP_FULL_STACK)
        sl_hooks_mute(self);
}

static VALUE stop_picking(VALUE holder_object)
{
    sl_hooks_unsubscribe(RTYPEDDATA_DATA(holder_object));
    return Qnil;
}

static void read_figures(uint64_t figures[FIGURES])
{
    size_t phases = sl_gc_phases_so_far();
    figures[ALLOCATED] = sl_objects_allocated_by_program();
    figures[FREED] = rb_gc_stat(freed_key) - sl_objects_counted_twice();
    figures[STARTS] = (phases + 2) / 3;
    figures[MARK_ENDS] = (phases + 1) / 3;
    figures[SWEEP_ENDS] = phases / 3;
}

typedef struct {
    size_t keep;
    VALUE holder;
    uint64_t before[FIGURES];
    uint64_t after[FIGURES];
} counting;

static VALUE make_holder(VALUE context)
{
    size_t keep = ((counting *)context)->keep;
    size_t capacity = 2 * keep + SPARE_SHOWN + SPARE_HIDDEN;
    VALUE object =
        rb_data_typed_object_zalloc(0, sizeof(holder) + capacity * sizeof(VALUE), &holder_type);
    holder *held = RTYPEDDATA_DATA(object);
    held->subscriber = (sl_subscriber){.owner = object, .on_event = pick, .on_gap = on_gap};
    held->shown_wanted = keep + SPARE_SHOWN;
    held->hidden_wanted = keep + SPARE_HIDDEN;
    return object;
}

/* It calls no method, so no other thread runs. */
static VALUE make_result(VALUE context)
{
    const counting *count = (counting *)context;
    holder *held = RTYPEDDATA_DATA(count->holder);
    VALUE objects = rb_ary_new();
    for (size_t i = 0; i < held->count && (size_t)RARRAY_LEN(objects) < count->keep; i++) {
        if (!rb_objspace_internal_object_p(held->objects[i]))
            rb_ary_push(objects, held->objects[i]);
    }
    held->count = 0;
    VALUE result = rb_struct_alloc_noinit(count_class);
    for (int i = 0; i < FIGURES; i++)
        rb_struct_aset(result, INT2FIX(i), ULL2NUM(count->after[i] - count->before[i]));
    rb_struct_aset(result, INT2FIX(FIGURES), objects);
    return result;
}

static VALUE run_block(VALUE context)
{
    counting *count = (counting *)context;
    read_figures(count->before);
    rb_yield_values(0);
    read_figures(count->after);
    return Qnil;
}

static size_t read_keep(int argc, VALUE *argv)
{
    VALUE keep = Qundef;
    ID name = rb_intern("keep");
    rb_check_arity(argc, 0, rb_keyword_given_p() ? 1 : 0);
    rb_get_kwargs(argc ? argv[0] : Qnil, &name, 0, 1, &keep);
    if (keep == Qundef)
        return DEFAULT_KEEP;
    if (!FIXNUM_P(keep) || FIX2LONG(keep) < 0 || FIX2LONG(keep) > KEEP_MAX)
        rb_raise(rb_eArgError, "keep must be a number from 0 to %d", KEEP_MAX);
    return FIX2ULONG(keep);
}

static VALUE count_block(int argc, VALUE *argv, SL_UNUSED VALUE self)
{
    counting count = {.keep = read_keep(argc, argv)};
    if (!rb_block_given_p())
        rb_raise(rb_eArgError, "Slotlight.count needs a block");
    count.holder = sl_own_objects_make(make_holder, (VALUE)&count);
    if (count.keep > 0)
        sl_hooks_subscribe(RTYPEDDATA_DATA(count.holder), SL_OBJECT_EVENT);
    rb_ensure(run_block, (VALUE)&count, stop_picking, count.holder);
    VALUE result = sl_own_objects_make(make_result, (VALUE)&count);
    RB_GC_GUARD(count.holder);
    return result;
}

void sl_count_define(VALUE slotlight)
{
    freed_key = ID2SYM(rb_intern("total_freed_objects"));
    rb_intern("keep");
    /* The first reading interns symbols, which an enclosing recording would count. */
    uint64_t unused[FIGURES];
    read_figures(unused);

    count_class = rb_struct_define_under(slotlight, "Count", "allocated", "freed", "gc_starts",
                                         "gc_mark_ends", "gc_sweep_ends", "objects", NULL);
    rb_gc_register_mark_object(count_class);
    rb_define_singleton_method(slotlight, "count", count_block, -1);
}
