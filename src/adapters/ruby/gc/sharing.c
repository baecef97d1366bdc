#include "adapters/ruby/gc/sharing.h"

#include <string.h>

#include "adapters/ruby/objects/classes.h"
#include "adapters/ruby/vm/gc_statistics.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/object_memory.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/hash.h"
#include "base/os.h"
#include "config/ruby_names.h"

enum {
    /* A child that ends sooner with `exit!` is spared the walk. */
    IDENTIFY_AFTER_MILLISECONDS = 90,
    /* A walk finishes the sweep that is under way, so the program gets time to do that itself. */
    SWEEP_PATIENCE_MILLISECONDS = 290,
    /* By then each inherited object is old or dead, and only a full collection can free one. */
    COLLECTIONS_TO_AGE = 3,
    CACHED_CLASS_BITS = 8,
    HAS_WARMUP = RUBY_API_VERSION_CODE >= 30300,
};

static bool is_on;
static bool is_identified;
static bool is_marked; /* the mark bits are those of a marking that has just ended */
static bool has_warmed_up;
static unsigned collections;
static uint64_t start_ns;
static ID warmup_id;
static VALUE reason_key, by_method;
static uint64_t cache_headers[2];
static struct {
    VALUE key;
    sl_name_id name;
} classes[1 << CACHED_CLASS_BITS];

/* ---- The start ---- */

/* Ruby aborts if it is asked for the name of a kind past the last, which "constcache" is not. */
void sl_ruby_sharing_prepare(void)
{
    warmup_id = rb_intern("warmup");
    reason_key = ID2SYM(rb_intern("gc_by"));
    by_method = ID2SYM(rb_intern("method"));
    for (unsigned kind = 0; kind < SL_VM_INTERNAL_KINDS && !cache_headers[1]; kind++) {
        const char *name = sl_heap_internal_kind_name(kind);
        bool is_of_constant = strcmp(name, "constcache") == 0;
        if (is_of_constant || strcmp(name, "callcache") == 0)
            cache_headers[is_of_constant] = RUBY_T_IMEMO | (uint64_t)kind << RUBY_FL_USHIFT;
    }
}

static bool is_cache(uint64_t flags)
{
    flags &= ~(uint64_t)UINT32_MAX | RUBY_T_MASK | (SL_VM_INTERNAL_KINDS - 1) << RUBY_FL_USHIFT;
    return flags && (flags == cache_headers[0] || flags == cache_headers[1]);
}

void sl_ruby_sharing_inherit(void)
{
    is_on = false;
    sl_sharing_inherit(sl_session.recorder, &(sl_slot_header){SL_VM_AGE_FLAGS, is_cache});
}

void sl_ruby_sharing_open(void)
{
    is_on = sl_sharing_begin(sl_session.recorder);
    is_identified = false;
    collections = 0;
    start_ns = sl_os_monotonic_ns();
    if (is_on && HAS_WARMUP)
        sl_recorder_describe(sl_session.recorder, SL_WARMUP_PROPERTY,
                             sl_text_of_literal(has_warmed_up ? "called" : SL_WARMUP_NOT_CALLED));
}

void sl_ruby_sharing_at_start(void)
{
    ID method = 0;
    VALUE owner = 0;
    if (HAS_WARMUP && !has_warmed_up && rb_gc_latest_gc_info(reason_key) == by_method &&
        rb_frame_method_id_and_class(&method, &owner))
        has_warmed_up = method == warmup_id && owner == RBASIC_CLASS(rb_mProcess);
}

/* ---- The objects ---- */

static bool is_object(VALUE slot)
{
    enum ruby_value_type type = RB_BUILTIN_TYPE(slot);
    return type != T_NONE && type != T_ZOMBIE && type != T_MOVED;
}

static sl_name_id identify(uintptr_t object, sl_fate *fate)
{
    if (!is_object(object))
        return 0;
    if (is_marked && sl_heap_fate(object) == SL_FATE_DEAD)
        *fate = SL_FATE_DEAD;
    else if (RB_OBJ_PROMOTED_RAW(object))
        *fate = SL_FATE_OLD;
    VALUE key = sl_class_key_of(object);
    size_t index = key * SL_HASH_MULTIPLIER >> (64 - CACHED_CLASS_BITS);
    if (classes[index].key != key) {
        classes[index].key = key;
        classes[index].name = sl_class_name(key);
    }
    return classes[index].name;
}

static void add_buffer(VALUE object, const void *address, size_t size)
{
    sl_sharing_add_buffer(sl_session.recorder, object, (uintptr_t)address, size);
}

static int add_page(void *start, void *end, size_t slot_size, void *recorder)
{
    size_t count = ((VALUE)end - (VALUE)start) / slot_size;
    sl_sharing_add_slots(recorder, (uintptr_t)start, (uint32_t)slot_size, (uint32_t)count);
    sl_vm_visit_memory_of_page((VALUE)start, (VALUE)end, slot_size, add_buffer);
    return 0;
}

static void walk(sl_recorder *recorder)
{
    sl_heap_visit_pages(add_page, recorder);
}

static void identify_all(bool is_after_marking)
{
    is_identified = true;
    is_marked = is_after_marking;
    memset(classes, 0, sizeof classes);
    sl_sharing_identify(sl_session.recorder, walk, identify);
    sl_sharing_write(sl_session.recorder);
}

static sl_fate judge(uintptr_t object, SL_UNUSED uint64_t *bytes)
{
    return is_object(object) ? sl_heap_fate(object) : SL_FATE_DEAD;
}

static int judge_page(void *start, void *end, SL_UNUSED size_t slot_size, void *recorder)
{
    sl_sharing_judge(recorder, (uintptr_t)start, (uintptr_t)end, judge);
    return 0;
}

/* ---- When ---- */

void sl_ruby_sharing_after_marking(bool is_full, bool is_closing)
{
    if (!is_on)
        return;
    collections += collections <= COLLECTIONS_TO_AGE;
    if (!is_identified && !is_closing)
        sl_sharing_look(sl_session.recorder, SL_SHARING_PROGRAM);
    if (!is_identified)
        identify_all(true);
    else if (is_full || collections <= COLLECTIONS_TO_AGE)
        sl_heap_visit_pages(judge_page, sl_session.recorder);
}

static bool can_walk(void)
{
    return is_on && !is_identified && sl_ractors_surely_alone() && !sl_gc_is_marking();
}

/* The walk must not finish a sweep itself, since hooks would then run inside the recorder. */
static int stop_at_once(SL_UNUSED void *start, SL_UNUSED void *end, SL_UNUSED size_t slot_size,
                        SL_UNUSED void *context)
{
    return 1;
}

static void identify_between_collections(void)
{
    if (sl_gc_is_sweeping()) {
        sl_heap_visit_pages(stop_at_once, NULL);
        sl_sharing_look(sl_session.recorder, SL_SHARING_PROFILER);
    }
    identify_all(false);
}

void sl_ruby_sharing_poll(void)
{
    if (!can_walk())
        return;
    uint64_t wait = sl_gc_is_sweeping() ? SWEEP_PATIENCE_MILLISECONDS : IDENTIFY_AFTER_MILLISECONDS;
    if (sl_os_monotonic_ns() - start_ns >= wait * SL_MILLISECOND_NS &&
        sl_sharing_look(sl_session.recorder, SL_SHARING_PROGRAM) == SL_OK)
        identify_between_collections();
}

void sl_ruby_sharing_look(sl_sharing_moment moment)
{
    if (!sl_session_enter())
        return;
    if (is_on)
        sl_sharing_look(sl_session.recorder, moment);
    sl_session_leave();
}

/* With no closing collection, the objects may be unknown yet. */
void sl_ruby_sharing_close(void)
{
    if (is_on && sl_sharing_look(sl_session.recorder, SL_SHARING_LAST) == SL_OK && can_walk())
        identify_between_collections();
    is_on = false;
}
