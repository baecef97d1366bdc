/* The keys of GC.stat and GC.latest_gc_info, in Ruby's order. Once they are prepared,
 * `sl_gc_statistic` and `rb_gc_latest_gc_info` can be called with them inside any hook. */
#ifndef SL_RUBY_VM_GC_STATISTICS_H
#define SL_RUBY_VM_GC_STATISTICS_H

#include "adapters/ruby/vm/ruby_api.h"

enum {
    SL_GC_KEYS_MAX = 64,
};

/* The name is a copy, because reading a symbol's takes the VM's lock. */
typedef struct {
    VALUE symbol;
    char name[64];
} sl_gc_key;

typedef struct {
    size_t count;
    sl_gc_key keys[SL_GC_KEYS_MAX];
} sl_gc_keys;

extern sl_gc_keys sl_gc_stat_keys;
extern sl_gc_keys sl_gc_info_keys;

/* Lists the keys, once, when the extension loads. */
void sl_gc_statistics_prepare(void);

/* Reads one key of GC.stat. */
int64_t sl_gc_statistic(VALUE key);

/* Whether an incremental marking is under way, or a lazy sweep. */
bool sl_gc_is_marking(void);
bool sl_gc_is_sweeping(void);

/* How many starts, ends of marking and ends of sweeps there have been. Call it outside the GC. */
size_t sl_gc_phases_so_far(void);

#endif
