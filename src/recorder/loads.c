/* Writes which file a loader was working on. That is kept in frames, so every piece of a rotated
 * recording has it. reader/loads.c takes them out of the stacks again. */
#include "recorder/recorder.h"

sl_stack_id sl_stack_begin_load(sl_recorder *recorder, sl_stack_id callers, sl_text name)
{
    if (!SL_ENTER_IF(recorder, sl_knows_stack(recorder, callers) && sl_text_is_valid(name)))
        return 0;
    sl_frame_id mark = sl_frame_intern(recorder, sl_text_of(SL_LOAD_MARK_OWNER), name, 0, 0);
    sl_stack_id stack = mark ? sl_stack_push(recorder, callers, mark) : 0;
    sl_recorder_leave(recorder);
    return stack;
}

static bool is_valid(const sl_recorder *recorder, const sl_load *load)
{
    return load && sl_knows_stack(recorder, load->stack) &&
           load->file <= recorder->storage.files.count && sl_knows_name(recorder, load->thread) &&
           sl_knows_name(recorder, load->label) && load->start_ns <= load->end_ns;
}

/*  | stack | thread | wall time at its start | duration | own time | */
sl_status sl_recorder_note_load(sl_recorder *recorder, const sl_load *load)
{
    if (!SL_ENTER_IF(recorder, is_valid(recorder, load)))
        return sl_recorder_refusal(recorder);
    sl_stack_id stack = load->stack;
    if (load->file)
        stack = sl_stack_push(recorder, stack,
                              sl_frame_intern(recorder, sl_text_of(""),
                                              sl_text_of(SL_LOADING_METHOD), load->file, 0));
    if (load->label)
        stack = sl_stack_with_label(recorder, stack, load->label);
    const uint64_t fields[] = {stack, load->thread,
                               sl_recorder_since_start(recorder, load->start_ns),
                               load->end_ns - load->start_ns, load->own_ns};
    sl_recorder_emit_numbers(recorder, SL_TAG_LOAD, fields, SL_COUNT_OF(fields));
    return sl_recorder_leave(recorder);
}
