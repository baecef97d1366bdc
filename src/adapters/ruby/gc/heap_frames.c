#include "adapters/ruby/gc/heap_frames.h"

#include <string.h>

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/objects/classes.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/heap_pages.h"
#include "adapters/ruby/vm/names.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/hash.h"
#include "base/vector.h"

typedef struct {
    VALUE class_key;
    uint32_t type_and_flags;
    uint32_t value;
} cached_look;

typedef struct {
    bool ends_marking;
    bool is_full;
} moment;

enum {
    CACHE_BITS = 11,
};

static sl_vector pages;
static sl_name_id types[RUBY_T_MASK + 1];

/* Good for one frame, in which no class can die or move. */
static cached_look looks[1 << CACHE_BITS];
static uint32_t slots[SL_PAGE_SLOTS_MAX];

void sl_heap_frames_prepare(void)
{
    sl_heap_pages_prepare();
}

void sl_heap_frames_reset(void)
{
    sl_vector_free(&pages);
    pages = SL_VECTOR_OF(sl_heap_page);
    memset(types, 0, sizeof types);
}

SL_SLOW_PATH static uint32_t intern_look(VALUE class_key, unsigned type, uint32_t flags)
{
    const char *name = sl_heap_type_name(type) ? sl_heap_type_name(type) : "T_UNKNOWN";
    if (!types[type])
        types[type] = sl_name_create(sl_session.recorder, sl_text_of_literal(name));
    return sl_look_intern(sl_session.recorder,
                          &(sl_look){sl_class_name(class_key), types[type], flags});
}

/* Asking the collector costs more than all the rest. Its bits matter only at the end of marking,
 * and a minor collection neither frees nor pins the old. */
static uint32_t look_at(VALUE object, moment when)
{
    unsigned type = RB_BUILTIN_TYPE(object);
    if (type == T_NONE)
        return 0;
    /* What is left of an object that awaits its finalizer, or has moved, has no class. */
    bool is_remnant = type == T_ZOMBIE || type == T_MOVED;
    bool is_old = RB_FL_ALL_RAW(object, RUBY_FL_PROMOTED);
    bool asks = when.ends_marking && (when.is_full || !is_old) && !is_remnant;
    unsigned state = asks ? sl_heap_flags(object) : SL_HEAP_MARKED;
    VALUE class_key = is_remnant ? INT2FIX(type) : sl_class_key_of(object);
    uint32_t flags = (is_old ? SL_LOOK_OLD : 0) | (state & SL_HEAP_PINNED ? SL_LOOK_PINNED : 0);
    uint32_t type_and_flags = type | flags << 8;
    cached_look *cached = &looks[sl_hash_add(type_and_flags, class_key) >> (64 - CACHE_BITS)];
    if (cached->class_key != class_key || cached->type_and_flags != type_and_flags)
        *cached = (cached_look){class_key, type_and_flags, intern_look(class_key, type, flags)};
    return cached->value | (is_remnant || !(state & SL_HEAP_MARKED) ? SL_SLOT_DEAD : 0);
}

static void add_page(const sl_heap_page *listed, moment when)
{
    uint32_t count = 0;
    VALUE first = listed->start;
    for (VALUE slot = first; slot < listed->end; slot += listed->slot_size) {
        slots[count++] = look_at(slot, when);
        if (count == SL_PAGE_SLOTS_MAX || slot + listed->slot_size >= listed->end) {
            sl_heap_map_add_page(sl_session.recorder, first, listed->slot_size, slots, count);
            first = slot + listed->slot_size;
            count = 0;
        }
    }
}

static void list_pages_if_wanted(size_t collection)
{
    pages.count = 0;
    if (!sl_session.settings.heap_map || !sl_heap_map_wants(sl_session.recorder, collection))
        return;
    if (!sl_heap_pages_list(&pages))
        sl_session_fail_for_memory();
}

void sl_heap_frames_expect_start(void)
{
    pages.count = 0;
    if (sl_heap_pages_start_may_follow())
        list_pages_if_wanted(rb_gc_count() + 1);
}

void sl_heap_frames_take(sl_phase phase, bool is_full)
{
    /* Other Ractors' new objects are half written, and can't be read. */
    if (phase == SL_PHASE_SWEEP_END && SL_RACTORS_RUN_IN_SWEEPS && sl_session.has_ractors)
        return;
    if (phase != SL_PHASE_START)
        list_pages_if_wanted(rb_gc_count());
    if (pages.count == 0)
        return;
    memset(looks, 0, sizeof looks);
    for (size_t i = 0; i < pages.count && !sl_recorder_has_failed(sl_session.recorder); i++)
        add_page(sl_vector_at(&pages, i), (moment){phase == SL_PHASE_MARK_END, is_full});
    sl_heap_map_end_frame(sl_session.recorder, rb_gc_count(), phase);
    pages.count = 0;
}
