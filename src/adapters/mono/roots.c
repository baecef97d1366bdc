#include "adapters/mono/roots.h"

#include <pthread.h>

#include "adapters/mono/names.h"
#include "base/characters.h"
#include "base/table.h"

/* Slots that are no addresses. */
enum {
    CRITICAL_FINALIZER_QUEUE = 2,
    EPHEMERONS = 3,
};

typedef struct {
    uintptr_t start;
    uintptr_t size;
    MonoGCRootSource source;
    MonoVTable *vtable; /* of statics */
} range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sl_table ranges;
static sl_vector copied;

static void add_range(SL_UNUSED MonoProfiler *profiler, const uint8_t *start, uintptr_t size,
                      MonoGCRootSource source, const void *key, SL_UNUSED const char *name)
{
    if (sl_mono.is_forked_child)
        return;
    pthread_mutex_lock(&lock);
    range *added = sl_table_intern_entry(&ranges, &start);
    if (added)
        *added = (range){(uintptr_t)start, size, source, (MonoVTable *)key};
    pthread_mutex_unlock(&lock);
    if (!added)
        sl_mono_fail_for_memory();
}

static void remove_range(SL_UNUSED MonoProfiler *profiler, const uint8_t *start)
{
    if (sl_mono.is_forked_child)
        return;
    pthread_mutex_lock(&lock);
    uint32_t id = sl_table_find(&ranges, &start);
    if (id)
        sl_table_remove(&ranges, id);
    pthread_mutex_unlock(&lock);
}

void sl_roots_start(void)
{
    ranges = SL_TABLE_OF(range, uintptr_t);
    mono_profiler_set_gc_root_register_callback(sl_mono.profiler, add_range);
    mono_profiler_set_gc_root_unregister_callback(sl_mono.profiler, remove_range);
}

static int compare_starts(const void *left, const void *right)
{
    return sl_ascending(((const range *)left)->start, ((const range *)right)->start);
}

bool sl_roots_copy_ranges(void)
{
    bool is_whole = true;
    copied = SL_VECTOR_OF(range);
    pthread_mutex_lock(&lock);
    for (uint32_t id = 1; is_whole && id <= sl_table_last_id(&ranges); id++)
        is_whole = sl_vector_push(&copied, sl_table_entry(&ranges, id));
    pthread_mutex_unlock(&lock);
    sl_vector_sort(&copied, compare_starts);
    return is_whole;
}

void sl_roots_free_copy(void)
{
    sl_vector_free(&copied);
}

static const range *find_range(uintptr_t slot)
{
    const range *all = copied.items;
    size_t after = 0;
    for (size_t end = copied.count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (all[middle].start <= slot)
            after = middle + 1;
        else
            end = middle;
    }
    return after && slot - all[after - 1].start < all[after - 1].size ? &all[after - 1] : NULL;
}

static void name_static(const range *statics, uintptr_t slot, char name[SL_FIELD_NAME_MAX])
{
    char *owner = sl_mono_names_format_class(statics->vtable);
    sl_print(name, SL_FIELD_NAME_MAX, "%s", owner ? owner : "");
    mono_free(owner);
    sl_fields_append_name(name, mono_vtable_class_internal(statics->vtable), slot - statics->start,
                          true);
}

/* The table of handles is in no range. */
static const char *name_source(const range *found, uintptr_t slot)
{
    if (slot <= CRITICAL_FINALIZER_QUEUE)
        return "(finalizer queue)";
    if (slot == EPHEMERONS)
        return "(ConditionalWeakTable, while its key lives)";
    switch (found ? found->source : MONO_ROOT_SOURCE_GC_HANDLE) {
    case MONO_ROOT_SOURCE_STACK:
    case MONO_ROOT_SOURCE_HANDLE:
        return "(stack)";
    case MONO_ROOT_SOURCE_THREAD_STATIC:
        return "[ThreadStatic]";
    case MONO_ROOT_SOURCE_CONTEXT_STATIC:
        return "[ContextStatic]";
    case MONO_ROOT_SOURCE_GC_HANDLE:
        return "(GCHandle)";
    default:
        return "(runtime)";
    }
}

bool sl_roots_name(uintptr_t slot, char name[SL_FIELD_NAME_MAX])
{
    const range *found = find_range(slot);
    if (found && found->source == MONO_ROOT_SOURCE_STATIC && found->vtable) {
        name_static(found, slot, name);
        return false;
    }
    sl_print(name, SL_FIELD_NAME_MAX, "%s", name_source(found, slot));
    return *name == '(';
}
