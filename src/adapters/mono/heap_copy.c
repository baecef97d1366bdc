#include "adapters/mono/heap_copy.h"

#include "adapters/mono/layout.h"
#include "base/compiler.h"
#include "base/os.h"
#include "base/varint.h"

enum {
    FIRST_CAPACITY = 1 << 20,
};

typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool has_failed;
} byte_buffer;

static byte_buffer roots, objects;
static uintptr_t last_address, last_vtable;

static bool grow(byte_buffer *onto)
{
    size_t capacity = onto->capacity ? onto->capacity + onto->capacity / 2 : FIRST_CAPACITY;
    void *bytes = sl_os_pages_grow(onto->bytes, onto->capacity, capacity);
    onto->has_failed = !bytes;
    if (!onto->has_failed)
        *onto = (byte_buffer){bytes, onto->size, capacity, false};
    return !onto->has_failed;
}

/* A step from a near number is short. */
static void put_delta(byte_buffer *onto, uintptr_t from, uintptr_t to)
{
    if (onto->has_failed || (onto->capacity - onto->size < SL_VARINT_MAX && !grow(onto)))
        return;
    uint8_t *end = sl_varint_put(onto->bytes + onto->size, sl_zigzag((int64_t)(to - from)));
    onto->size = (size_t)(end - onto->bytes);
}

static uintptr_t take_delta(const byte_buffer *from, size_t *position, uintptr_t before)
{
    const uint8_t *at = from->bytes + *position;
    uint64_t step = 0;
    sl_varint_get(&at, from->bytes + from->size, &step);
    *position = (size_t)(at - from->bytes);
    return before + (uintptr_t)sl_unzigzag(step);
}

void sl_heap_copy_forget_roots(void)
{
    roots.size = 0;
}

void sl_heap_copy_add_root(const void *slot, const MonoObject *object)
{
    put_delta(&roots, 0, (uintptr_t)slot);
    put_delta(&roots, 0, (uintptr_t)object);
}

static int add_object(MonoObject *object, SL_UNUSED MonoClass *type, SL_UNUSED uintptr_t size,
                      uintptr_t count, MonoObject **targets, uintptr_t *offsets,
                      SL_UNUSED void *context)
{
    /* The walk's size is not the one that allocations are counted by. */
    objects.has_failed |= count > SL_COPY_REFERENCES_MAX;
    put_delta(&objects, last_address, (uintptr_t)object);
    put_delta(&objects, last_vtable, (uintptr_t)object->vtable);
    bool is_old = mono_gc_get_generation(object) != 0;
    put_delta(&objects, 0, is_old ? sl_layout_size_of_old(object) : sl_layout_size_of(object));
    put_delta(&objects, 0, count);
    last_address = (uintptr_t)object;
    last_vtable = (uintptr_t)object->vtable;
    for (uintptr_t i = 0; i < count; i++) {
        put_delta(&objects, last_address, (uintptr_t)targets[i]);
        put_delta(&objects, i ? offsets[i - 1] : 0, offsets[i]);
    }
    return 0;
}

void sl_heap_copy_add_objects(void)
{
    last_address = last_vtable = 0;
    mono_gc_walk_heap(0, add_object, NULL);
}

bool sl_heap_copy_is_whole(void)
{
    return !roots.has_failed && !objects.has_failed;
}

void sl_heap_copy_visit_roots(void (*visit)(uintptr_t slot, uintptr_t object))
{
    for (size_t position = 0; position < roots.size;) {
        uintptr_t slot = take_delta(&roots, &position, 0);
        visit(slot, take_delta(&roots, &position, 0));
    }
}

void sl_heap_copy_visit_objects(void (*visit)(const sl_copied_object *object))
{
    sl_copied_object object = {0};
    for (size_t position = 0; position < objects.size; visit(&object)) {
        object.address = take_delta(&objects, &position, object.address);
        object.vtable = (MonoVTable *)take_delta(&objects, &position, (uintptr_t)object.vtable);
        object.bytes = take_delta(&objects, &position, 0);
        object.count = take_delta(&objects, &position, 0);
        for (size_t i = 0; i < object.count; i++) {
            object.targets[i] = take_delta(&objects, &position, object.address);
            object.offsets[i] = take_delta(&objects, &position, i ? object.offsets[i - 1] : 0);
        }
    }
}

static void free_buffer(byte_buffer *used)
{
    sl_os_pages_free(used->bytes, used->capacity);
    *used = (byte_buffer){0};
}

void sl_heap_copy_free(void)
{
    free_buffer(&roots);
    free_buffer(&objects);
}
