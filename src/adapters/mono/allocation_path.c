#include "adapters/mono/allocation_path.h"

#include "adapters/mono/session.h"

enum {
    TLAB_TRIALS = 32,
    /* A bigger object that does not fit its thread's TLAB may be put beside it. */
    SURE_TO_BE_IN_TLAB = 512,
};

/* Some objects of the nursery are outside any TLAB, so one failure proves nothing. */
SL_SLOW_PATH static const sl_tlab *look_for_tlab(const MonoObject *object, size_t size)
{
    static atomic_uint trials;
    if (!sl_layout_tlab() && trials < TLAB_TRIALS && !sl_layout_find_tlab(object, size) &&
        size <= SURE_TO_BE_IN_TLAB)
        trials++;
    if (!sl_layout_tlab() && trials >= TLAB_TRIALS)
        SL_MONO_WARN_ONCE("tlabs", "this Mono's TLABs failed a self-test, so they are not counted");
    return sl_layout_tlab();
}

static int32_t check_top_frame(MonoMethod *method, SL_UNUSED int32_t offset,
                               SL_UNUSED int32_t il_offset, int32_t is_managed, void *is_allocator)
{
    const char *name = mono_method_get_name(method);
    *(bool *)is_allocator =
        !is_managed && (strcasestr(name, "alloc") || strstr(name, "object_new"));
    return true;
}

/* The mature allocator serves only the two classes of threads. `new Thread` does not use it. */
static bool is_mature(MonoObject *object)
{
    MonoClass *type = mono_vtable_class_internal(object->vtable);
    const char *name = mono_class_get_name(type);
    bool is_internal = strcmp(name, "InternalThread") == 0;
    if ((!is_internal && strcmp(name, "Thread") != 0) ||
        strcmp(mono_class_get_namespace(type), "System.Threading") != 0)
        return false;
    bool is_from_new = false;
    if (!is_internal && mono_domain_get())
        mono_stack_walk_no_il(check_top_frame, &is_from_new);
    return !is_from_new;
}

SL_SLOW_PATH static sl_allocation_path find_old_path(const sl_new_object *allocation)
{
    bool is_known = sl_layout_check_old(allocation->object, allocation->size);
    if (allocation->size > SL_LAYOUT_LARGEST_SMALL_OBJECT)
        return SL_ALLOCATED_LARGE;
    if (!is_known)
        return SL_ALLOCATED_OLD;
    if (sl_layout_is_in_pinned_block(allocation->object))
        return SL_ALLOCATED_PINNED;
    return is_mature(allocation->object) ? SL_ALLOCATED_MATURE : SL_ALLOCATED_DEGRADED;
}

sl_new_object sl_allocation_path_find(MonoObject *object, const sl_tlab **tlab)
{
    uintptr_t address = (uintptr_t)object;
    bool is_in_tlab = *tlab && address >= (*tlab)->start && address < (*tlab)->end;
    if (!is_in_tlab && mono_gc_get_generation(object) != 0) {
        sl_new_object old = {.object = object, .size = sl_layout_size_of_old(object)};
        old.path = find_old_path(&old);
        return old;
    }
    size_t size = sl_layout_size_of(object);
    if (!*tlab)
        *tlab = look_for_tlab(object, size);
    uintptr_t end = *tlab ? (*tlab)->end : 0;
    bool opens_tlab = end > address && (*tlab)->start == address;
    return (sl_new_object){object, size, SL_ALLOCATED_NURSERY,
                           opens_tlab ? (uint32_t)(end - address) : 0};
}
