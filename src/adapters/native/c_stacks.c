#include "adapters/native/c_stacks.h"

#include <string.h>

#include "adapters/native/live_blocks.h"
#include "adapters/native/lock.h"
#include "base/string_set.h"

enum {
    /* Enough to tell which of the runtime's code it is. Its compiler alone has endless stacks. */
    RUNTIME_DEPTH_MAX = 6,
    STACKS_MAX = 50000,
    WRAPPERS_MAX = 32,
    FRAME_SIZE_MAX = 64 << 20,
};

static sl_code_range own_code;
static sl_code_range runtime_code;
static uintptr_t interpreter_function;
static uintptr_t passing_function;
static uintptr_t wrappers[WRAPPERS_MAX];
static size_t wrapper_count;
static sl_string_set stacks; /* each is its depth, and then its sites */

void sl_c_stacks_prepare(uintptr_t interpreter)
{
    own_code = sl_library_code_at((uintptr_t)sl_c_stacks_prepare);
    runtime_code = sl_library_code_at(interpreter);
    interpreter_function = sl_function_start_at(interpreter);
}

void sl_c_stacks_end_in(uintptr_t function)
{
    passing_function = function;
}

void sl_c_stacks_reset(void)
{
    sl_call_sites_reset();
    stacks = sl_string_set_new();
}

bool sl_is_runtime_code(uintptr_t address)
{
    return sl_code_range_has(runtime_code, address);
}

/* ---- Walking ---- */

typedef struct {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
} registers;

typedef struct {
    bool is_locked;
    bool meets_own_code;
    bool is_cut; /* a library could not be read now */
    uint32_t depth;
    uint32_t sites[SL_C_STACK_DEPTH_MAX];
} walk;

static uintptr_t word_at(uintptr_t frame, int32_t offset)
{
    return *(const uintptr_t *)(frame + (uintptr_t)offset);
}

/* arm64 may keep a signature in the top bits of a saved return address. */
static bool step_to_caller(registers *now, const sl_unwind_rule *rule)
{
    uintptr_t frame = (rule->is_from_fp ? now->fp : now->sp) + (uintptr_t)rule->frame_offset;
    if (!rule->return_offset || frame - now->sp - 1 >= FRAME_SIZE_MAX || frame % sizeof frame != 0)
        return false;
    *now = (registers){word_at(frame, rule->return_offset) & UINTPTR_MAX >> 16, frame,
                       rule->fp_offset ? word_at(frame, rule->fp_offset) : now->fp};
    return now->pc != 0;
}

/* It leaves out Slotlight's frames at the top, and ends where it meets another. */
__attribute__((noinline)) static void walk_stack(walk *found)
{
    registers now = {(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),
                     *(const uintptr_t *)__builtin_frame_address(0)};
    found->depth = 0;
    found->meets_own_code = found->is_cut = false;
    found->is_locked = sl_malloc_lock();
    while (found->is_locked && found->depth < SL_C_STACK_DEPTH_MAX) {
        bool is_own = sl_code_range_has(own_code, now.pc);
        uint32_t id = sl_call_site_find(now.pc, &found->is_locked);
        const sl_call_site *site = id ? sl_call_site_at(id) : NULL;
        found->is_cut = !site;
        if (site && is_own && found->depth > 0) {
            found->meets_own_code = !passing_function || site->rule.function != passing_function;
            return;
        }
        if (!site || !site->path ||
            (interpreter_function && site->rule.function == interpreter_function))
            return;
        if (!is_own)
            found->sites[found->depth++] = id;
        if (!step_to_caller(&now, &site->rule))
            return;
    }
}

/* ---- Stacks ---- */

static bool is_wrapper(uint32_t site)
{
    for (size_t i = 0; i < wrapper_count; i++) {
        if (wrappers[i] == sl_call_site_at(site)->rule.function)
            return true;
    }
    return false;
}

static bool is_in_runtime(uint32_t site)
{
    return sl_is_runtime_code(sl_call_site_at(site)->address);
}

/* Past the cap, a new stack keeps only its newest frame. */
static uint32_t intern(const uint32_t *sites, uint32_t depth)
{
    uint32_t key[1 + SL_C_STACK_DEPTH_MAX];
    key[0] = depth;
    memcpy(key + 1, sites, depth * sizeof *sites);
    if (sl_string_set_count(&stacks) >= STACKS_MAX &&
        !sl_string_set_find(&stacks, (const char *)key, (depth + 1) * sizeof *key))
        key[0] = 1;
    uint32_t id = sl_string_set_intern(&stacks, (const char *)key, (key[0] + 1) * sizeof *key);
    if (!id)
        sl_live_blocks_fail();
    return id;
}

sl_c_stack sl_c_stack_capture(void)
{
    walk found;
    walk_stack(&found);
    if (!found.is_locked)
        return (sl_c_stack){.is_own = true};
    uint32_t first = 0;
    uint32_t end = found.depth;
    while (first < end && is_wrapper(found.sites[first]))
        first++;
    sl_c_stack stack = {
        .is_of_runtime = first == end ? runtime_code.end != 0 : is_in_runtime(found.sites[first]),
        .is_foreign = end > 0 && sl_call_site_at(found.sites[end - 1])->rule.is_root,
        .is_own = found.meets_own_code || found.is_cut};
    for (size_t i = 0; stack.is_foreign && i < end; i++)
        stack.is_foreign = !is_in_runtime(found.sites[i]);
    /* The frames by which the runtime calls a C method say nothing that its own stack does not. */
    while (!stack.is_of_runtime && end > first && is_in_runtime(found.sites[end - 1]))
        end--;
    if (stack.is_of_runtime && end - first > RUNTIME_DEPTH_MAX)
        end = first + RUNTIME_DEPTH_MAX;
    if (end > first && !stack.is_own)
        stack.id = intern(found.sites + first, end - first);
    sl_malloc_unlock();
    return stack;
}

bool sl_c_stack_learn_wrappers(void)
{
    walk found;
    walk_stack(&found);
    if (!found.is_locked)
        return false;
    for (size_t i = 0; found.meets_own_code && i < found.depth; i++) {
        uint32_t site = found.sites[i];
        if (is_in_runtime(site) && !is_wrapper(site) && wrapper_count < WRAPPERS_MAX)
            wrappers[wrapper_count++] = sl_call_site_at(site)->rule.function;
    }
    /* musl has no unwind tables, so a stack ends at its first frame there. */
    const sl_call_site *only = found.depth == 1 ? sl_call_site_at(found.sites[0]) : NULL;
    bool ends_in_libc = only && !only->rule.function && !is_in_runtime(found.sites[0]);
    sl_malloc_unlock();
    return found.meets_own_code || ends_in_libc;
}

size_t sl_c_stack_read(uint32_t id, uint32_t sites[SL_C_STACK_DEPTH_MAX])
{
    const char *bytes = sl_string_set_at(&stacks, id);
    uint32_t depth = 0;
    memcpy(&depth, bytes, sizeof depth);
    memcpy(sites, bytes + sizeof depth, depth * sizeof *sites);
    return depth;
}
