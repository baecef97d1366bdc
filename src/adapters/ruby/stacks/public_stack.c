#include "adapters/ruby/stacks/public_stack.h"

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/stacks/frames.h"
#include "base/vector.h"

typedef struct {
    VALUE frame;
    VALUE path;
    int line;
    sl_stack_id stack;
} level;

static sl_vector frames;
static sl_vector lines;
static sl_vector levels;
static size_t last_depth;

void sl_public_stack_reset(void)
{
    sl_vector_free(&frames);
    sl_vector_free(&lines);
    sl_vector_free(&levels);
    frames = SL_VECTOR_OF(VALUE);
    lines = SL_VECTOR_OF(int);
    levels = SL_VECTOR_OF(level);
    last_depth = 0;
}

void sl_public_stack_forget_last(void)
{
    last_depth = 0;
}

static bool grow(void)
{
    size_t extra = levels.count + 256;
    return sl_vector_extend(&frames, extra) && sl_vector_extend(&lines, extra) &&
           sl_vector_extend(&levels, extra);
}

static bool is_allocation(rb_trace_arg_t *event)
{
    return event && rb_tracearg_event_flag(event) == RUBY_INTERNAL_EVENT_NEWOBJ;
}

static bool is_ruby_code(VALUE frame)
{
    return !NIL_P(rb_profile_frame_path(frame));
}

/* Ruby 3.1 reports the dummy frame under the main thread's stack, as a second "<main>". */
static bool is_dummy(VALUE frame, int line)
{
    return RUBY_API_VERSION_CODE < 30200 && line == 0 && is_ruby_code(frame) &&
           *RSTRING_PTR(rb_profile_frame_label(frame)) == '<';
}

sl_public_stack sl_public_stack_read(rb_trace_arg_t *event)
{
    size_t depth = 0;
    while ((depth = (size_t)rb_profile_frames(0, (int)levels.count, frames.items, lines.items)) ==
           levels.count) {
        if (!grow()) {
            sl_session_fail_for_memory();
            return (sl_public_stack){0};
        }
    }
    const VALUE *frame = frames.items;
    int *line = lines.items;
    if (depth > 0 && is_dummy(frame[depth - 1], line[depth - 1]))
        depth--;
    /* Under YJIT, 3.3 and 3.4 withhold the top frame's line, though it is right at an allocation.
     */
    if (RUBY_API_VERSION_CODE >= 30300 && is_allocation(event) && depth > 0 && line[0] == 0 &&
        is_ruby_code(frame[0]))
        line[0] = FIX2INT(rb_tracearg_lineno(event));
    return (sl_public_stack){frame, line, depth};
}

sl_stack_id sl_public_stack_capture(rb_trace_arg_t *event)
{
    sl_public_stack now = sl_public_stack_read(event);
    /* rb_profile_frames puts evaluated code in the file of the method that evaluates it. The event
     * has the right file, but only for the newest Ruby frame. */
    size_t site = 0;
    while (site < now.depth && !is_ruby_code(now.frames[site]))
        site++;

    level *last = levels.items;
    sl_stack_id stack = 0;
    for (size_t depth = 0; depth < now.depth; depth++) {
        size_t index = now.depth - 1 - depth;
        VALUE path = index == site && is_allocation(event) ? rb_tracearg_path(event) : 0;
        level current = {now.frames[index], RTEST(path) ? path : 0, now.lines[index], 0};
        if (depth >= last_depth || last[depth].frame != current.frame ||
            last[depth].path != current.path || last[depth].line != current.line) {
            sl_frame frame = sl_frame_of_profiled(current.frame, current.line, current.path);
            current.stack = sl_stack_push(sl_session.recorder, stack, frame.id);
            last[depth] = current;
            last_depth = depth + 1;
        }
        stack = last[depth].stack;
    }
    return stack;
}
