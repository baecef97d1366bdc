#include "analysis/block_growth.h"

#include <math.h>

#include "analysis/large_buffers.h"
#include "analysis/resizes.h"

/* A method of the application whose objects leak. Its large buffers count as its objects do. */
typedef struct {
    uint32_t name;
    sl_growth span;
} leaking_method;

typedef struct {
    sl_leaks *leaks;
    const sl_recording *recording;
    const sl_stack_table *stacks;
    const uint32_t *stack_ids;
    sl_table methods;
    bool *is_listed; /* by block */
} listing;

static uint32_t method_of(const listing *run, sl_stack_id stack)
{
    uint32_t app = sl_stack_table_stack(run->stacks, run->stack_ids[stack])->app;
    return sl_stack_table_top(run->stacks, app)->method;
}

static void add_method(listing *run, sl_stack_id stack, sl_growth span)
{
    ((leaking_method *)sl_entry(&run->methods, &(uint32_t){method_of(run, stack)}))->span = span;
}

static const leaking_method *find_method(const listing *run, const sl_malloc_block *block)
{
    return sl_table_find_entry(&run->methods, &(uint32_t){method_of(run, block->at.stack)});
}

static bool is_piled_buffer(const listing *run, const sl_leaked_block *leaked)
{
    const sl_leak *leak = sl_vector_at(&run->leaks->of_blocks, leaked->leak);
    return leak->kind == SL_LEAK_OF_BUFFERS && !leak->is_container &&
           leaked->block->flags & SL_BLOCK_OF_RUNTIME;
}

/* Buffers that were matched with leaking objects may have been grown by another method. */
static void find_methods(listing *run)
{
    sl_growth any = {0};
    for (size_t i = 0; i < run->recording->origins.count; i++) {
        const sl_origin *origin = sl_vector_at(&run->recording->origins, i);
        if (run->leaks->growth[i].until > 0)
            add_method(run, origin->stack, any = run->leaks->growth[i]);
    }
    SL_FOR_EACH (const sl_leaked_block, leaked, &run->leaks->blocks) {
        const sl_leak *leak = sl_vector_at(&run->leaks->of_blocks, leaked->leak);
        if (any.until > 0 && is_piled_buffer(run, leaked) && !find_method(run, leaked->block) &&
            leak->amount.size < leak->live.size / 2)
            add_method(run, leaked->block->at.stack, any);
    }
}

static size_t index_of(const listing *run, const sl_malloc_block *block)
{
    return (size_t)(block - (const sl_malloc_block *)run->recording->native.blocks.items);
}

/* A container grows in steps. If its last was before the middle, it has been filling that room. */
static double late_bytes(const sl_leak *leak)
{
    double last_step = leak->is_container ? sl_resizes_from(&leak->bytes).last : SL_SLICES;
    return sl_slices_sum(&leak->bytes, fmin(last_step, SL_SLICES / 2.0), SL_SLICES);
}

static void list_leaked_blocks(listing *run)
{
    sl_leaks *leaks = run->leaks;
    SL_FOR_EACH (const sl_leaked_block, leaked, &leaks->blocks) {
        if (is_piled_buffer(run, leaked) && find_method(run, leaked->block))
            continue;
        const sl_leak *leak = sl_vector_at(&leaks->of_blocks, leaked->leak);
        double late = late_bytes(leak);
        sl_cost cost =
            sl_leaked_block_cost(leaks, leaked, late / fmax(sl_slices_total(&leak->bytes), 1));
        if (cost.amount.size <= 0)
            continue;
        sl_append(&leaks->block_growth, &cost);
        run->is_listed[index_of(run, leaked->block)] = true;
    }
}

static void append_cost(const sl_cost_reader *reader, const sl_cost *cost)
{
    sl_append(reader->context, cost);
}

/* As with objects, a leak's growth is what was made in its span and outlived it. */
static void list_buffers(const listing *run)
{
    sl_cost_reader reader = {run->recording, .take = append_cost,
                             .context = &run->leaks->block_growth};
    sl_vector lives = sl_buffer_lives(run->recording);
    SL_FOR_EACH (const sl_buffer_life, life, &lives) {
        const leaking_method *method = find_method(run, life->block);
        if (method && life->end > method->span.until && !run->is_listed[index_of(run, life->block)])
            sl_read_buffer_life(&reader, life, method->span.after + 1, method->span.until);
    }
    sl_vector_free(&lives);
}

void sl_block_growth_list(sl_leaks *leaks, const sl_recording *recording,
                          const sl_stack_table *stacks, const uint32_t *stack_ids)
{
    listing run = {leaks,
                   recording,
                   stacks,
                   stack_ids,
                   SL_TABLE_OF(leaking_method, uint32_t),
                   sl_zeroed(recording->native.blocks.count, sizeof(bool))};
    if (sl_takes_buffers_from_blocks(recording))
        find_methods(&run);
    list_leaked_blocks(&run);
    list_buffers(&run);
    sl_table_free(&run.methods);
    free(run.is_listed);
}
