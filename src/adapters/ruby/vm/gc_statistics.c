#include "adapters/ruby/vm/gc_statistics.h"

#include <stdio.h>

sl_gc_keys sl_gc_stat_keys;
sl_gc_keys sl_gc_info_keys;

static VALUE live_key, free_key, available_key, final_key, allocated_key, freed_key;
static VALUE state_key, marking, sweeping;

/* Ruby's keys are static symbols, which are never collected or moved. */
static int note_key(VALUE symbol, VALUE value, VALUE list_address)
{
    (void)value;
    sl_gc_keys *list = (sl_gc_keys *)list_address;
    if (!RB_STATIC_SYM_P(symbol) || list->count == SL_GC_KEYS_MAX)
        return ST_CONTINUE;
    sl_gc_key *key = &list->keys[list->count++];
    key->symbol = symbol;
    snprintf(key->name, sizeof key->name, "%s", rb_id2name(SYM2ID(symbol)));
    return ST_CONTINUE;
}

/* Each of the two functions interns symbols on its first call, which a hook must not do. */
void sl_gc_statistics_prepare(void)
{
    live_key = ID2SYM(rb_intern("heap_live_slots"));
    free_key = ID2SYM(rb_intern("heap_free_slots"));
    available_key = ID2SYM(rb_intern("heap_available_slots"));
    final_key = ID2SYM(rb_intern("heap_final_slots"));
    allocated_key = ID2SYM(rb_intern("total_allocated_objects"));
    freed_key = ID2SYM(rb_intern("total_freed_objects"));
    state_key = ID2SYM(rb_intern("state"));
    marking = ID2SYM(rb_intern("marking"));
    sweeping = ID2SYM(rb_intern("sweeping"));
    VALUE statistics = rb_hash_new();
    rb_gc_stat(statistics);
    rb_hash_foreach(statistics, note_key, (VALUE)&sl_gc_stat_keys);
    rb_hash_foreach(rb_gc_latest_gc_info(rb_hash_new()), note_key, (VALUE)&sl_gc_info_keys);
}

/* Ractors can lose counts, and then Ruby's own two differences wrap around. From 3.4 it makes a
 * Bignum of such a number, which is fatal inside a GC. */
int64_t sl_gc_statistic(VALUE key)
{
    if (key != live_key && key != free_key)
        return (int64_t)rb_gc_stat(key);
    size_t taken = rb_gc_stat(allocated_key) - rb_gc_stat(freed_key);
    return (int64_t)(key == live_key ? taken - rb_gc_stat(final_key)
                                     : rb_gc_stat(available_key) - taken);
}

bool sl_gc_is_marking(void)
{
    return rb_gc_latest_gc_info(state_key) == marking;
}

bool sl_gc_is_sweeping(void)
{
    return rb_gc_latest_gc_info(state_key) == sweeping;
}

size_t sl_gc_phases_so_far(void)
{
    VALUE state = rb_gc_latest_gc_info(state_key);
    return 3 * rb_gc_count() - (state == marking ? 2 : state == sweeping);
}
