#include "analysis/attribution.h"

#include "util/alloc.h"

/* Higher ranks win, and among equals the newer frame does. */
static int rank(const sl_recording *recording, sl_stack_id stack, bool to_app)
{
    const sl_source_frame *frame = sl_frame_at(recording, sl_stack_at(recording, stack)->frame);
    sl_code_kind kind = sl_file_at(recording, frame->file)->kind;
    if (kind == SL_CODE_BUILTIN)
        return 0;
    return to_app && kind == SL_CODE_APP ? 2 : 1;
}

sl_stack_id *sl_attribution_new(const sl_recording *recording, bool to_app)
{
    sl_stack_id *charged = sl_zeroed(recording->stacks.count, sizeof *charged);
    for (sl_stack_id stack = 1; stack < recording->stacks.count; stack++) {
        sl_stack_id below = charged[sl_stack_at(recording, stack)->callers];
        bool wins = rank(recording, stack, to_app) >= rank(recording, below, to_app);
        charged[stack] = wins ? stack : below;
    }
    return charged;
}
