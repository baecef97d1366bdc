#include "adapters/ruby/stacks/stacks.h"

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/stacks/fast_stack.h"
#include "adapters/ruby/stacks/frames.h"
#include "adapters/ruby/stacks/public_stack.h"
#include "adapters/ruby/vm/names.h"

enum {
    /* The self-test checks this many captures in a row, and then ever fewer, but never stops. */
    FIRST_CHECKS = 64,
    LONGEST_UNCHECKED_RUN = 1 << 16,
};

static bool knows_methods;
static bool has_ever_passed;
static sl_stack_mode mode;
static uint64_t checks;
static uint64_t until_check;

void sl_stacks_prepare(void)
{
    knows_methods = sl_vm_methods_pass_self_test();
}

bool sl_stacks_trust_frames(void)
{
    return knows_methods && mode != SL_STACKS_PUBLIC;
}

static void use(sl_stack_mode chosen)
{
    mode = chosen;
    sl_recorder_describe(sl_session.recorder, "stacks", sl_text_of_literal(sl_stack_modes[mode]));
}

static void fall_back(const char *warning)
{
    use(SL_STACKS_PUBLIC);
    sl_say("%s", warning);
    sl_recorder_warn(sl_session.recorder, "stacks", warning);
}

bool sl_stacks_start(sl_stack_mode wanted)
{
    checks = 0;
    until_check = 1;
    sl_frames_reset(knows_methods);
    sl_public_stack_reset();
    use(wanted);
    if (!knows_methods)
        fall_back("this Ruby's methods failed a self-test, so their names lack their class");
    return sl_fast_stack_start();
}

void sl_stacks_stop(void)
{
    sl_fast_stack_stop();
    sl_public_stack_reset();
    sl_frames_reset(knows_methods);
}

/* For the top frame, Ruby may withhold the line, or give the iseq's first for line 0. */
static bool has_line(const sl_vm_code *code, int line, int expected, bool is_top,
                     bool is_allocating)
{
    if (line == expected || !is_top || !code->iseq)
        return line == expected;
    if (expected == 0 && !is_allocating)
        return true;
    return line == 0 && rb_profile_frame_first_lineno(code->iseq) == INT2FIX(expected);
}

typedef struct {
    bool is_as_ruby_says;
    bool is_comparable;
    sl_stack_id stack;
} checked_walk;

/* Walks the control frames afresh, past the marks and the cache, beside what Ruby itself reports.
 */
static checked_walk walk_and_check(sl_vm_stack frames, rb_trace_arg_t *event)
{
    sl_public_stack expected = sl_public_stack_read(event);
    bool is_allocating = event && !rb_during_gc();
    checked_walk walk = {.is_comparable = true};
    size_t unmatched = expected.depth;
    for (size_t level = 0; level < frames.depth; level++) {
        sl_vm_code code;
        if (!sl_vm_code_of(sl_vm_frame_at(frames, level), &code))
            continue;
        if (unmatched == 0 || expected.frames[--unmatched] != sl_vm_code_as_profiled(&code))
            return walk;
        sl_frame frame = sl_frame_of_code(&code);
        if (!has_line(&code, frame.line, expected.lines[unmatched], unmatched == 0, is_allocating))
            return walk;
        walk.is_comparable &= !frame.had_anonymous_owner;
        walk.stack = sl_fast_stack_callers_of(sl_vm_frame_at(frames, level), walk.stack);
        walk.stack = sl_stack_push(sl_session.recorder, walk.stack, frame.id);
    }
    walk.is_as_ruby_says = unmatched == 0;
    return walk;
}

static sl_vm_stack frames_of(const rb_trace_arg_t *event)
{
    return sl_vm_stack_of(sl_vm_context_of(event));
}

/* The walk comes first, so that no frame is marked on a Ruby whose layout is another. A class that
 * got its name under a running frame gives that frame a new id, which its callees' marks lack. */
static bool is_confirmed(sl_vm_stack frames, rb_trace_arg_t *event)
{
    checked_walk walk = walk_and_check(frames, event);
    return walk.is_as_ruby_says &&
           (walk.stack == sl_fast_stack_capture(frames) || !walk.is_comparable);
}

/* A malloc can start a collection where a JIT has not stored the pc, so nothing here is cached. */
sl_stack_id sl_stacks_capture_in_gc(rb_trace_arg_t *event)
{
    if (mode != SL_STACKS_PUBLIC && sl_vm_event_is_plausible(event)) {
        checked_walk walk = walk_and_check(frames_of(event), event);
        if (walk.is_as_ruby_says)
            return walk.stack;
    }
    return sl_public_stack_capture(event);
}

static uint64_t next_unchecked_run(void)
{
    if (mode == SL_STACKS_CHECKED || ++checks < FIRST_CHECKS)
        return 1;
    uint64_t run = (checks - FIRST_CHECKS + 1) * FIRST_CHECKS;
    return run < LONGEST_UNCHECKED_RUN ? run : LONGEST_UNCHECKED_RUN;
}

/* Returns whether the fast capture is still in use. */
SL_SLOW_PATH static bool run_self_test(const sl_vm_context *context, rb_trace_arg_t *event)
{
    until_check = 1;
    if (mode == SL_STACKS_PUBLIC)
        return false;
    bool is_plausible = event ? sl_vm_event_is_plausible(event) : sl_vm_stack_is_plausible(context);
    if (is_plausible && (is_confirmed(sl_vm_stack_of(context), event) ||
                         sl_recorder_has_failed(sl_session.recorder))) {
        has_ever_passed = true;
        until_check = next_unchecked_run();
        return true;
    }
    fall_back("the fast stack capture failed its self-test, so Ruby's slower one took over; "
              "stacks before that may be wrong");
    return false;
}

sl_stack_id sl_stacks_capture(rb_trace_arg_t *event)
{
    if (--until_check || run_self_test(sl_vm_context_of(event), event))
        return sl_fast_stack_capture(frames_of(event));
    return sl_public_stack_capture(event);
}

sl_stack_id sl_stacks_look_up(const rb_trace_arg_t *event)
{
    if (SL_UNLIKELY(until_check == 1))
        return 0;
    until_check--;
    return sl_fast_stack_look_up(sl_vm_context_of(event));
}

const void *sl_stacks_fiber_of(const rb_trace_arg_t *event)
{
    return mode == SL_STACKS_PUBLIC ? NULL : sl_vm_context_of(event);
}

bool sl_stacks_are_readable(const sl_vm_context *own)
{
    return --until_check || run_self_test(own, NULL);
}

void sl_stacks_check_for_malloc(const sl_vm_context *own)
{
    if (!has_ever_passed)
        run_self_test(own, NULL);
}

/* A JIT may have left another frame's pc in the top one, which must get into no cache. */
sl_stack_id sl_stacks_capture_in_malloc(const sl_vm_context *context, bool is_running)
{
    if (mode == SL_STACKS_PUBLIC || !has_ever_passed)
        return is_running ? sl_public_stack_capture(NULL) : 0;
    sl_vm_stack frames = sl_vm_stack_of(context);
    const sl_vm_control_frame *top = context->top;
    sl_vm_code code;
    if (frames.depth == 0 || !top->pc || sl_vm_frame_has_valid_pc(top) ||
        !sl_vm_code_of(top, &code) || !code.iseq)
        return sl_fast_stack_capture(frames);
    frames.depth--;
    code.pc = ((const sl_vm_iseq *)code.iseq)->body->instructions;
    return sl_stack_push(sl_session.recorder, sl_fast_stack_capture(frames),
                         sl_frame_of_code(&code).id);
}

void sl_stacks_sweep(bool full)
{
    sl_public_stack_forget_last();
    sl_fast_stack_sweep(full);
}

void sl_stacks_visit(sl_visitor *visit)
{
    sl_frames_visit(visit);
    sl_public_stack_forget_last();
    sl_fast_stack_forget_steps();
}
