#include "adapters/ruby/stacks/fast_stack.h"

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/stacks/frames.h"
#include "adapters/ruby/vm/names.h"
#include "base/compiler.h"
#include "base/memo.h"
#include "base/table.h"

/* On a step whose frame must be named again if its method's class gets a name. */
#define HAS_ANONYMOUS_OWNER (UINT32_C(1) << 31)

typedef struct {
    sl_stack_id stack;
    sl_stack_id callers;
} load;

static sl_memo steps;
static sl_table loads;
/* A frame can outlive a recording, or cross a fork. So each recording's marks count on from the
 * last one's. Once they no longer fit, no frame is marked and every capture walks the whole stack.
 */
static uint64_t first_mark;
static uint64_t highest_mark;

bool sl_fast_stack_start(void)
{
    first_mark = highest_mark + 1;
    loads = SL_TABLE_OF(load, load);
    return sl_memo_open(&steps);
}

void sl_fast_stack_stop(void)
{
    sl_memo_close(&steps);
    sl_table_free(&loads);
}

void sl_fast_stack_sweep(bool full)
{
    sl_frames_sweep(full, &steps);
}

void sl_fast_stack_forget_steps(void)
{
    sl_memo_clear(&steps);
}

SL_SLOW_PATH static sl_stack_id learn_step(sl_stack_id callers, const sl_vm_control_frame *place)
{
    sl_vm_code code;
    sl_vm_code_of(place, &code);
    sl_frame frame = sl_frame_of_code(&code);
    sl_stack_id stack = sl_stack_push(sl_session.recorder, callers, frame.id);
    if (first_mark + stack > highest_mark)
        highest_mark = first_mark + stack;
    if (stack) {
        sl_memo_put(&steps, (sl_memo_key){(uintptr_t)code.pc, code.method, callers},
                    stack | (frame.has_anonymous_owner ? HAS_ANONYMOUS_OWNER : 0));
    }
    return stack;
}

/* Moves `*stack` on by one frame. Returns false if that step is not cached and may not be learnt.
 */
static SL_FAST_PATH bool take_step(sl_stack_id *stack, const sl_vm_control_frame *frame,
                                   bool may_learn)
{
    sl_vm_code code;
    if (SL_UNLIKELY(!sl_vm_code_of(frame, &code)))
        return true;
    uint32_t step = sl_memo_get(&steps, (sl_memo_key){(uintptr_t)code.pc, code.method, *stack});
    if (SL_UNLIKELY(step & HAS_ANONYMOUS_OWNER)) {
        bool is_unnamed = code.method && sl_owner_is_anonymous(sl_vm_method_owner(code.method));
        step = is_unnamed ? step ^ HAS_ANONYMOUS_OWNER : 0;
    }
    *stack = step || !may_learn ? step : learn_step(*stack, frame);
    return step || may_learn;
}

static SL_FAST_PATH sl_stack_id walk(const sl_vm_control_frame *top,
                                     const sl_vm_control_frame *oldest, bool may_learn)
{
    if (SL_UNLIKELY(top > oldest))
        return 0;
    const uint64_t first = first_mark;
    const sl_vm_control_frame *frame = top;
    while (frame < oldest && sl_vm_frame_mark(frame) < first)
        frame++;
    sl_stack_id stack = frame < oldest ? (sl_stack_id)(sl_vm_frame_mark(frame) - first) : 0;
    for (; take_step(&stack, frame, may_learn) && frame != top; frame--) {
        if (first + stack <= UINT32_MAX)
            sl_vm_frame_set_mark(frame - 1, (uint32_t)(first + stack));
    }
    return stack;
}

sl_stack_id sl_fast_stack_capture(sl_vm_stack frames)
{
    return walk(frames.dummy - frames.depth, frames.dummy - 1, true);
}

sl_stack_id sl_fast_stack_look_up(const sl_vm_context *context)
{
    return walk(context->top, sl_vm_stack_of(context).dummy - 1, false);
}

sl_stack_id sl_fast_stack_begin_load(sl_vm_stack frames, sl_text name)
{
    if (frames.depth < 2)
        return 0;
    load begun = {.callers = sl_fast_stack_capture((sl_vm_stack){frames.dummy, frames.depth - 1})};
    begun.stack = sl_stack_begin_load(sl_session.recorder, begun.callers, name);
    if (!begun.stack || first_mark + begun.stack > UINT32_MAX || !sl_table_intern(&loads, &begun))
        return 0;
    highest_mark = sl_greater_of(highest_mark, first_mark + begun.stack);
    sl_vm_frame_set_mark(sl_vm_frame_at(frames, frames.depth - 1),
                         (uint32_t)(first_mark + begun.stack));
    return sl_fast_stack_capture(frames);
}

sl_stack_id sl_fast_stack_callers_of(const sl_vm_control_frame *frame, sl_stack_id callers)
{
    uint64_t mark = sl_vm_frame_mark(frame);
    load wanted = {(sl_stack_id)(mark - first_mark), callers};
    bool is_load = mark >= first_mark && wanted.stack != callers && sl_table_find(&loads, &wanted);
    return is_load ? wanted.stack : callers;
}
