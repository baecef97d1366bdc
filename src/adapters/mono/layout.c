#include "adapters/mono/layout.h"

#include <stdatomic.h>

#include "base/compiler.h"
#include "base/os.h"

typedef struct {
    uintptr_t stack_end;
    uintptr_t stack_size;
    uintptr_t newest_transition;
    uintptr_t oldest_transition;
} jit_thread;

typedef struct {
    uint16_t slot_size;
    uint16_t slot_size_index;
    int32_t state;
    int16_t used;
    uint8_t flags;
    void *lists[3];
    uint32_t marks[64];
} block;

enum {
    THREAD_WORDS = 256,
    LONGEST_TLAB = 1 << 16,
    LONGEST_STACK_BELOW_START = 1 << 20,

    BLOCK_SIZE = 16384,
    BLOCK_FIRST_SLOT = (sizeof(block) + 15) / 16 * 16,
    BLOCK_IS_PINNED = 1,
    BLOCK_SLOT_SIZES_MAX = 64,

    /* A large object's size is two or three words before it, and may count a canary. */
    LARGE_HEADER_WORDS = 3,
    LARGE_SLACK = 16,
    LARGE_IS_MARKED = 1,

    EMPTY_STRING_SIZE = 24,

    /* The low bits of an object's first word, during a collection. */
    IS_FORWARDED = 1,
    IS_PINNED = 2,
    TAG_BITS = 7,
};

/* Places in a thread's structure. 0 is unknown. */
static atomic_size_t tlab_word;
static atomic_size_t jit_word;

static atomic_size_t large_size_word;
static atomic_bool has_misread_old;

/* ---- Threads ---- */

bool sl_layout_find_tlab(const MonoObject *object, size_t size)
{
    uintptr_t words[THREAD_WORDS];
    uintptr_t address = (uintptr_t)object;
    if (!sl_os_read_safely(words, (uintptr_t)mono_thread_info_current_unchecked(), sizeof words))
        return false;
    for (size_t i = 1; i + sizeof(sl_tlab) / sizeof *words <= THREAD_WORDS; i++) {
        sl_tlab tlab = {words[i], words[i + 1], words[i + 2], words[i + 3]};
        if (tlab.next == address + size && tlab.start <= address && tlab.next <= tlab.end &&
            tlab.end - tlab.start <= LONGEST_TLAB) {
            tlab_word = i;
            return true;
        }
    }
    return false;
}

const sl_tlab *sl_layout_tlab(void)
{
    const uintptr_t *thread = tlab_word ? mono_thread_info_current_unchecked() : NULL;
    return thread ? (const sl_tlab *)&thread[tlab_word] : NULL;
}

static bool is_fresh_jit_thread(uintptr_t address)
{
    jit_thread jit;
    sl_transition oldest = {0};
    return address > UINT16_MAX && address % SL_LAYOUT_ALIGNMENT == 0 &&
           sl_os_read_safely(&jit, address, sizeof jit) &&
           (jit.stack_end == UINTPTR_MAX ||
            jit.stack_end - (uintptr_t)&jit < LONGEST_STACK_BELOW_START) &&
           jit.newest_transition == jit.oldest_transition &&
           sl_os_read_safely(&oldest, jit.oldest_transition, offsetof(sl_transition, registers)) &&
           !oldest.older && !oldest.bp && !oldest.sp;
}

void sl_layout_find_transitions(void)
{
    uintptr_t words[THREAD_WORDS];
    if (!sl_os_read_safely(words, (uintptr_t)mono_thread_info_current_unchecked(), sizeof words))
        return;
    for (size_t i = 1; i < THREAD_WORDS && !jit_word; i++) {
        if (is_fresh_jit_thread(words[i]))
            jit_word = i;
    }
}

bool sl_layout_knows_transitions(void)
{
    return jit_word;
}

const uintptr_t *sl_layout_transitions(void)
{
    const jit_thread *const *thread = jit_word ? mono_thread_info_current_unchecked() : NULL;
    return thread && thread[jit_word] ? &thread[jit_word]->newest_transition : NULL;
}

/* ---- The old generation ---- */

static const block *block_of(uintptr_t object)
{
    return (const block *)(object - object % BLOCK_SIZE);
}

static bool fits_slots_of(size_t slot_size, uintptr_t object, size_t size)
{
    return slot_size >= size && object % BLOCK_SIZE >= BLOCK_FIRST_SLOT &&
           (object % BLOCK_SIZE - BLOCK_FIRST_SLOT) % slot_size == 0;
}

static bool fits_its_block(uintptr_t object, size_t size)
{
    return fits_slots_of(block_of(object)->slot_size, object, size);
}

static bool has_large_header(uintptr_t object, size_t size)
{
    for (size_t back = 2; back <= LARGE_HEADER_WORDS; back++) {
        if (((const uintptr_t *)object - back)[0] - size <= LARGE_SLACK) {
            large_size_word = back;
            return true;
        }
    }
    return false;
}

bool sl_layout_check_old(const MonoObject *object, size_t size)
{
    bool is_large = size > SL_LAYOUT_LARGEST_SMALL_OBJECT;
    if (!has_misread_old &&
        !(is_large ? has_large_header : fits_its_block)((uintptr_t)object, size))
        has_misread_old = true;
    return !has_misread_old;
}

bool sl_layout_knows_old(void)
{
    return !has_misread_old;
}

bool sl_layout_is_in_pinned_block(const MonoObject *object)
{
    return block_of((uintptr_t)object)->flags & BLOCK_IS_PINNED;
}

/* The size in a large string's header, or 0. What lies before a small one can look like that. */
static size_t size_if_large(const MonoObject *string)
{
    size_t size = ((const uintptr_t *)string)[-2] & ~(uintptr_t)LARGE_IS_MARKED;
    bool is_possible = size > SL_LAYOUT_LARGEST_SMALL_OBJECT && size / 4 <= INT32_MAX &&
                       size % SL_LAYOUT_ALIGNMENT == 0;
    return is_possible ? size : 0;
}

size_t sl_layout_size_of_old(MonoObject *object)
{
    size_t size = sl_layout_size_of(object);
    if (has_misread_old || size > SL_LAYOUT_LARGEST_SMALL_OBJECT ||
        mono_vtable_class_internal(object->vtable) != mono_get_string_class())
        return size;

    /* Where a large object's block would begin, there may be no memory at all. */
    uintptr_t address = (uintptr_t)object;
    size_t large_size = size_if_large(object);
    block copy = {0};
    if (large_size)
        sl_os_read_safely(&copy, (uintptr_t)block_of(address), offsetof(block, lists));
    const block *home = large_size ? &copy : block_of(address);
    if (home->slot_size <= BLOCK_SIZE / 2 && home->slot_size % SL_LAYOUT_ALIGNMENT == 0 &&
        home->slot_size_index < BLOCK_SLOT_SIZES_MAX &&
        fits_slots_of(home->slot_size, address, size))
        return home->flags & BLOCK_IS_PINNED ? home->slot_size : size;
    return large_size && size == EMPTY_STRING_SIZE ? large_size : size;
}

/* ---- Marks ---- */

static bool is_marked(uintptr_t object, uint64_t size)
{
    if (size > SL_LAYOUT_LARGEST_SMALL_OBJECT)
        return ((const uintptr_t *)object - large_size_word)[0] & LARGE_IS_MARKED;
    size_t bit = object % BLOCK_SIZE / SL_LAYOUT_ALIGNMENT;
    return block_of(object)->marks[bit / 32] >> bit % 32 & 1;
}

/* A large string can be cut down to a small one's size, so strings prove nothing. */
void sl_layout_check_root(MonoObject *root)
{
    if (mono_gc_get_generation(root) == 0 || (uintptr_t)root->vtable & TAG_BITS ||
        mono_vtable_class_internal(root->vtable) == mono_get_string_class())
        return;
    size_t size = mono_object_get_size_internal(root);
    if ((size <= SL_LAYOUT_LARGEST_SMALL_OBJECT || large_size_word) &&
        !is_marked((uintptr_t)root, size))
        has_misread_old = true;
}

uintptr_t sl_layout_trace_minor(uintptr_t object, SL_UNUSED uint64_t size)
{
    if (mono_gc_get_generation((MonoObject *)object) != 0)
        return object;
    uintptr_t first_word = *(const uintptr_t *)object;
    if (first_word & IS_FORWARDED)
        return first_word & ~(uintptr_t)TAG_BITS;
    return first_word & IS_PINNED ? object : 0;
}

uintptr_t sl_layout_trace_major(uintptr_t object, uint64_t size)
{
    if (mono_gc_get_generation((MonoObject *)object) == 0 || has_misread_old)
        return sl_layout_trace_minor(object, size);
    if (is_marked(object, size))
        return object;
    /* It may have been moved out of a sparse block. */
    uintptr_t first_word = *(const uintptr_t *)object;
    return first_word & IS_FORWARDED ? first_word & ~(uintptr_t)TAG_BITS : 0;
}
