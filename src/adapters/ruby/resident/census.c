#include "adapters/ruby/resident/census.h"

#include "adapters/native/residency.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/gc/page_occupancy.h"
#include "adapters/ruby/time/jit.h"
#include "adapters/ruby/vm/gc_statistics.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/layout.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/os.h"

/* Of a bigger heap, only this much is looked at. A megabyte takes about 0.3 ms. */
static const uint64_t most_bytes[] = {
    [SL_CENSUS_FIRST] = UINT64_MAX, [SL_CENSUS_IF_DUE] = 12 << 20, [SL_CENSUS_LAST] = 128 << 20};

static unsigned code_kind;

typedef struct {
    uint64_t step; /* one page in this many is looked at */
    uint64_t page;
    sl_heap_census sums;
} walk;

void sl_census_prepare(void)
{
    sl_jit_prepare();
    while (code_kind < SL_VM_INTERNAL_KINDS &&
           strcmp(sl_heap_internal_kind_name(code_kind), "iseq") != 0)
        code_kind++;
}

/* What a class or an extension's object has is left to the samples of malloc. */
static bool has_plain_buffer(VALUE object)
{
    static const uint32_t types = 1U << T_STRING | 1U << T_ARRAY | 1U << T_HASH | 1U << T_OBJECT |
                                  1U << T_STRUCT | 1U << T_BIGNUM | 1U << T_REGEXP | 1U << T_MATCH |
                                  1U << T_FILE;
    return types >> RB_BUILTIN_TYPE(object) & 1;
}

static int add_page(void *start, void *end, size_t slot_size, void *context)
{
    walk *all = context;
    for (VALUE slot = all->page++ % all->step ? (VALUE)end : (VALUE)start; slot < (VALUE)end;
         slot += slot_size) {
        if (!sl_heap_is_object(slot))
            continue;
        all->sums.live += slot_size * all->step;
        bool is_code = RB_TYPE_P(slot, T_IMEMO) && sl_vm_internal_kind(slot) == code_kind;
        uint64_t size = is_code || has_plain_buffer(slot) ? sl_heap_size(slot) : 0;
        size -= sl_lesser_of(size, slot_size);
        if (is_code)
            all->sums.code += size * all->step;
        else if (size < SL_BIG_BUFFER_BYTES)
            all->sums.buffers += size * all->step;
        else
            all->sums.big_buffers += size;
    }
    return 0;
}

/* Walking the heap would finish an incremental marking in one pause. */
void sl_census_take(sl_census_occasion occasion)
{
    bool is_needed = occasion != SL_CENSUS_IF_DUE;
    if (!sl_ractors_surely_alone() || !sl_session_is_recording() ||
        (!is_needed && sl_gc_is_marking()) || !sl_breakdown_begin(sl_session.recorder, is_needed))
        return;
    walk all = {1 + sl_page_occupancy_heap_bytes() / most_bytes[occasion],
                sl_os_random() % UINT32_MAX, .sums.is_first = occasion == SL_CENSUS_FIRST};
    sl_heap_visit_pages(add_page, &all);
    all.sums.is_last = occasion == SL_CENSUS_LAST;
    all.sums.is_whole = all.step == 1;
    all.sums.heap = sl_page_occupancy_heap_bytes();
    all.sums.jit_data = sl_jit_data_bytes();
    sl_residency_add_to(&all.sums);
    if (sl_session_enter()) {
        sl_breakdown_end(sl_session.recorder, &all.sums);
        sl_session_leave();
    }
}
