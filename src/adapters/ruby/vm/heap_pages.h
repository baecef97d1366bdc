/* Lists the heap's pages from inside the GC's hooks, for whatever draws them. A list is a vector of
 * `sl_heap_page`, and is good until the collector moves on. */
#ifndef SL_RUBY_VM_HEAP_PAGES_H
#define SL_RUBY_VM_HEAP_PAGES_H

#include <stdbool.h>

#include "adapters/ruby/vm/ruby_api.h"
#include "base/vector.h"

typedef struct {
    VALUE start;
    VALUE end;
    uint32_t slot_size;
} sl_heap_page;

/* Interns the symbols that listing needs. Call it outside any hook. */
void sl_heap_pages_prepare(void);

/* Whether a collection may start in this step. Ruby can't list its pages in the start event, so ask
 * at every entry into the GC, and list them there. */
bool sl_heap_pages_start_may_follow(void);

/* Lists the pages: before a start, or at the end of marking or of a sweep. Returns false when
 * memory runs out. */
bool sl_heap_pages_list(sl_vector *pages);

/* Names a type as ObjectSpace.count_objects does, such as "T_STRING". Returns NULL for a free slot
 * or no type. */
const char *sl_heap_type_name(unsigned type);

#endif
