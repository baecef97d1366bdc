/* Writes what a nursery does beyond the paths of its objects. */
#include "recorder/recorder.h"
#include "recorder/tally.h"

static void emit_pinned(sl_recorder *recorder)
{
    const sl_tracked_list *young = &recorder->survivors.young;
    for (size_t i = 0; i < young->count; i++)
        sl_tally_birth(recorder, sl_tracked_list_at(young, i));
    sl_tally_flush_as(recorder, SL_TAG_PINNED, 0);
}

/*  | path name | wall time at the start | and at the end | objects | bytes | */
sl_status sl_recorder_note_spell(sl_recorder *recorder, const sl_spell *spell)
{
    if (!SL_ENTER_IF(recorder, spell && spell->path && sl_knows_name(recorder, spell->path) &&
                                   spell->start_ns <= spell->end_ns && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    if (recorder->survivors.spell_start_ns != spell->start_ns)
        emit_pinned(recorder);
    recorder->survivors.spell_start_ns = spell->start_ns;
    const uint64_t fields[] = {spell->path, sl_recorder_since_start(recorder, spell->start_ns),
                               sl_recorder_since_start(recorder, spell->end_ns), spell->objects,
                               spell->bytes};
    sl_recorder_emit_numbers(recorder, SL_TAG_SPELL, fields, SL_COUNT_OF(fields));
    return sl_recorder_leave(recorder);
}
