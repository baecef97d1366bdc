#include "reader/native_blocks.h"

#include <math.h>

#include "reader/c_frames.h"
#include "reader/rotation.h"
#include "util/containers.h"

/* ---- Records ---- */

void sl_native_blocks_read_start(sl_recording *recording, sl_fields *record)
{
    uint64_t interval = sl_fields_number(record);
    uint64_t least_covered = record->at < record->end ? sl_fields_number(record) : 0;
    record->is_invalid |= interval == 0;
    if (record->is_invalid)
        return;
    recording->native.interval_bytes = (double)interval;
    recording->native.least_covered_bytes = (double)least_covered;
}

/* `row` is the one before, and becomes this one. Its time counts from the recording's start. */
static void read_row(sl_recording *recording, sl_fields *record, sl_sampled_block *row)
{
    uint64_t kind = sl_fields_number(record);
    row->change = (sl_block_change)(kind & ((1 << SL_BLOCK_CHANGE_BITS) - 1));
    row->flags = (uint32_t)(kind >> SL_BLOCK_CHANGE_BITS);
    row->time_ns += (uint64_t)sl_fields_signed(record) * SL_SAMPLE_UNIT_NS;
    bool is_brief = row->change == SL_BLOCK_BRIEF;
    row->count = is_brief ? sl_fields_within(record, 1, UINT32_MAX) : 1;
    row->duration_ns = is_brief ? sl_fields_number(record) * SL_SAMPLE_UNIT_NS : 0;
    row->id += is_brief ? 0 : (uint64_t)sl_fields_signed(record);
    record->is_invalid |= (row->time_ns | row->duration_ns) > INT64_MAX / 2;
    if (is_brief || row->change == SL_BLOCK_BORN) {
        row->size = sl_fields_number(record);
        row->replaced_size = sl_fields_number(record);
        record->is_invalid |= row->size < row->count;
    }
    if (row->change == SL_BLOCK_FREED)
        return;
    row->stack = sl_fields_within(record, 0, recording->stacks.count - 1);
    row->native_stack = sl_fields_within(record, 0, recording->stacks.count - 1);
    row->thread = sl_name_read(recording, record, false);
    row->owner = sl_name_read(recording, record, false);
}

static void place(sl_malloc_block *block, const sl_sampled_block *row)
{
    block->at = (sl_origin){row->stack, row->owner, row->thread, 0};
    block->native_stack = row->native_stack;
    block->flags = row->flags;
}

/* A sample that was taken with the chance p stands for 1/p blocks. */
static void add_block(sl_recording *recording, const sl_sampled_block *row)
{
    sl_malloc_record *all = &recording->native;
    double size = (double)row->size / row->count;
    double chance = -expm1(-size / all->interval_bytes);
    double count = row->count / chance;
    bool is_brief = row->change == SL_BLOCK_BRIEF;
    sl_malloc_block block = {
        .life = {row->time_ns, is_brief ? row->time_ns + row->duration_ns : SL_NEVER_NS},
        .size = size,
        .samples = row->count,
        .count = count,
        .bytes = count * size,
        .gained_bytes = fmax((double)row->size - (double)row->replaced_size, 0) / chance,
        .is_brief = is_brief,
        .is_carried = recording->piece.number > 1 && !recording->piece.has_resumed};
    place(&block, row);
    if (!is_brief)
        ((sl_block_index *)sl_entry(&all->by_id, &row->id))->index = all->blocks.count;
    sl_append(&all->blocks, &block);
}

/* A change to a block that is not known is skipped, as its birth may be in a piece that is gone. */
static void apply(sl_recording *recording, const sl_sampled_block *row)
{
    sl_malloc_record *all = &recording->native;
    recording->wall_ns = sl_greater_of(recording->wall_ns, row->time_ns + row->duration_ns);
    if (row->change == SL_BLOCK_BORN || row->change == SL_BLOCK_BRIEF) {
        add_block(recording, row);
        return;
    }
    uint32_t id = sl_table_find(&all->by_id, &row->id);
    if (!id)
        return;
    sl_malloc_block *block =
        sl_vector_at(&all->blocks, ((sl_block_index *)sl_table_entry(&all->by_id, id))->index);
    if (row->change == SL_BLOCK_CHANGED) {
        place(block, row);
        return;
    }
    block->life.to_ns = sl_greater_of(row->time_ns, block->life.from_ns);
    block->flags |= row->flags;
}

void sl_native_blocks_read_rows(sl_recording *recording, sl_fields *record)
{
    record->is_invalid |= recording->native.interval_bytes == 0;
    sl_vector rows = SL_VECTOR_OF(sl_sampled_block);
    sl_sampled_block row = {0};
    while (record->at < record->end && !record->is_invalid) {
        read_row(recording, record, &row);
        sl_append(&rows, &row);
    }
    for (size_t i = 0; !record->is_invalid && i < rows.count; i++)
        apply(recording, sl_vector_at(&rows, i));
    sl_vector_free(&rows);
}

/* ---- Whose they are ---- */

enum {
    UNSEEN_BYTES_MIN = 4000000,
};

/* What was found of the blocks that one piece of code asked for. */
typedef struct {
    struct code {
        sl_stack_id native_stack;
        sl_stack_id stack;
    } key;
    double examined;
    double owned;
    double scanned;
    double lost;
    sl_name_id owner;
    double owner_lead;
    bool has_unseen_frees;
} evidence;

static void add_evidence(evidence *sum, const sl_malloc_block *block)
{
    sl_name_id owner = block->at.class_name;
    sum->examined += block->flags & SL_BLOCK_EXAMINED ? block->samples : 0;
    sum->owned += owner ? block->samples : 0;
    sum->scanned += !!(block->flags & SL_BLOCK_SCANNED);
    sum->lost += !!(block->flags & SL_BLOCK_LOST);
    sum->has_unseen_frees |= !!(block->flags & SL_BLOCK_FREED_UNSEEN);
    /* A majority vote, in one pass. */
    if (owner && sum->owner_lead <= 0)
        sum->owner = owner;
    if (owner)
        sum->owner_lead += owner == sum->owner ? block->samples : -block->samples;
}

/* Only some blocks are looked at, and a stale pointer can hide that one is lost. So each takes
 * after most of those from the same code. One block without a pointer may be in a register. */
static void judge(sl_malloc_block *block, const evidence *of_c_code, const evidence *of_all_code)
{
    bool is_of_runtime = block->flags & SL_BLOCK_OF_RUNTIME;
    const evidence *scan = is_of_runtime ? of_all_code : of_c_code;
    bool is_owned = block->at.class_name || of_c_code->owned > of_c_code->examined / 2;
    block->is_lost = block->life.to_ns == SL_NEVER_NS && !block->at.class_name && scan->lost >= 2 &&
                     scan->lost > scan->scanned / 2;
    block->is_native = block->is_lost || (!is_of_runtime && !is_owned);
    block->is_ownerless = !block->is_native && !is_owned && of_c_code->examined > 0;
    block->has_unseen_frees = of_c_code->has_unseen_frees;
    if (is_owned && !block->is_lost && !block->at.class_name)
        block->at.class_name = of_c_code->owner;
}

/* Whether malloc's own count shows that most of the sampled native blocks are gone. A pointer to
 * `free` from before the start hides their frees until their addresses are given out again. */
static bool are_gone_unseen(const sl_recording *recording)
{
    const sl_vector *all = &recording->breakdowns;
    const sl_breakdown *last = all->count ? sl_vector_at(all, all->count - 1) : NULL;
    if (!last || !last->facts[SL_FACT_ALLOCATOR])
        return false;
    double bytes = 0;
    double native_bytes = 0;
    double variance = 0;
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        if (block->life.from_ns > last->wall_ns || block->life.to_ns != SL_NEVER_NS)
            continue;
        bytes += block->bytes;
        native_bytes += block->is_native ? block->bytes : 0;
        variance += block->bytes * (block->bytes - block->size);
    }
    double gained = last->facts[SL_FACT_MALLOC_USED] - last->facts[SL_FACT_OWN_MALLOC] -
                    last->facts[SL_FACT_EARLIER_USED];
    return bytes - fmax(gained, 0) > fmax(native_bytes / 2, 4 * sqrt(variance) + UNSEEN_BYTES_MIN);
}

/* A block that something still points to is taken to be there. */
static void mark_unseen_frees(sl_malloc_record *all)
{
    SL_FOR_EACH (sl_malloc_block, block, &all->blocks) {
        if (block->is_native && (block->is_lost || !(block->flags & SL_BLOCK_SCANNED))) {
            block->has_unseen_frees = true;
            block->is_lost = false;
        }
    }
}

static void judge_all(sl_malloc_record *all)
{
    sl_table sums = SL_TABLE_OF(evidence, struct code);
    SL_FOR_EACH (const sl_malloc_block, block, &all->blocks) {
        add_evidence(sl_entry(&sums, &(struct code){block->native_stack, UINT32_MAX}), block);
        add_evidence(sl_entry(&sums, &(struct code){block->native_stack, block->at.stack}), block);
    }
    SL_FOR_EACH (sl_malloc_block, block, &all->blocks)
        judge(block, sl_entry(&sums, &(struct code){block->native_stack, UINT32_MAX}),
              sl_entry(&sums, &(struct code){block->native_stack, block->at.stack}));
    sl_table_free(&sums);
}

/* ---- Stacks ---- */

enum {
    NATIVE_DEPTH_MAX = 256,
};

typedef struct {
    sl_stack_id callers;
    sl_stack_id native_stack;
} joint_key;

typedef struct {
    joint_key key;
    sl_stack_id stack;
} joint;

static sl_stack_id push(sl_recording *recording, sl_stack_id callers, sl_frame_id frame)
{
    sl_append(&recording->stacks,
              &(sl_stack_node){callers, frame, sl_stack_at(recording, callers)->label});
    return (sl_stack_id)recording->stacks.count - 1;
}

static sl_stack_id join(sl_c_frame_namer *namer, sl_table *joints, sl_stack_id callers,
                        sl_stack_id native_stack)
{
    sl_recording *recording = namer->recording;
    sl_stack_id path[NATIVE_DEPTH_MAX];
    size_t depth = 0;
    const joint *known = NULL;
    for (sl_stack_id at = native_stack;
         at && depth < NATIVE_DEPTH_MAX &&
         !(known = sl_table_find_entry(joints, &(joint_key){callers, at}));
         at = sl_stack_at(recording, at)->callers)
        path[depth++] = at;
    sl_stack_id stack = known ? known->stack : callers;
    while (depth-- > 0) {
        sl_frame_id frame = sl_stack_at(recording, path[depth])->frame;
        sl_frame_run inlined = sl_c_frame_name(namer, frame);
        stack = push(recording, stack, frame);
        for (uint32_t i = 0; i < inlined.count; i++)
            stack = push(recording, stack, inlined.first + i);
        ((joint *)sl_entry(joints, &(joint_key){callers, path[depth]}))->stack = stack;
    }
    return stack;
}

static void set_inherited_apart(sl_malloc_record *all)
{
    sl_malloc_block *blocks = all->blocks.items;
    size_t kept = 0;
    for (size_t i = 0; i < all->blocks.count; i++) {
        if (blocks[i].flags & SL_BLOCK_INHERITED)
            sl_append(&all->inherited, &blocks[i]);
        else
            blocks[kept++] = blocks[i];
    }
    all->blocks.count = kept;
}

void sl_native_blocks_finish(sl_recording *recording)
{
    judge_all(&recording->native);
    if (are_gone_unseen(recording))
        mark_unseen_frees(&recording->native);
    recording->native.class_name = (sl_name_id)recording->names.count;
    sl_append_text(&recording->names, sl_format("%s", SL_NATIVE_CLASS));
    sl_table joints = SL_TABLE_OF(joint, joint_key);
    sl_c_frame_namer namer = sl_c_frame_namer_new(recording);
    SL_FOR_EACH (sl_malloc_block, block, &recording->native.blocks) {
        if (block->is_native)
            block->at.stack = join(&namer, &joints, block->at.stack, block->native_stack);
    }
    sl_c_frame_namer_free(&namer);
    sl_table_free(&joints);
    set_inherited_apart(&recording->native);
    sl_table_free(&recording->native.by_id);
}
