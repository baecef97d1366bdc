#include "reader/recording.h"

#include <stdlib.h>

#include "util/containers.h"

sl_recording sl_recording_new(sl_vector bytes)
{
    sl_recording recording = {
        .interval = 1,
        .ending = SL_ENDING_CUT,
        .properties = SL_VECTOR_OF(sl_note),
        .warnings = SL_VECTOR_OF(sl_note),
        .strings = SL_VECTOR_OF(char *),
        .files = SL_VECTOR_OF(sl_source_file),
        .frames = SL_VECTOR_OF(sl_source_frame),
        .stacks = SL_VECTOR_OF(sl_stack_node),
        .names = SL_VECTOR_OF(char *),
        .origins = SL_VECTOR_OF(sl_origin),
        .weights = SL_VECTOR_OF(sl_origin_weight),
        .watches = SL_VECTOR_OF(sl_watch),
        .piece.names = SL_TABLE_OF(sl_name_id, sl_name_id),
        .collections = SL_VECTOR_OF(sl_collection),
        .cycles = SL_VECTOR_OF(sl_cycle),
        .pauses = SL_VECTOR_OF(sl_gc_pause),
        .changes = SL_VECTOR_OF(sl_gauge_change),
        .breakdowns = SL_VECTOR_OF(sl_breakdown),
        .memory_notes = SL_VECTOR_OF(sl_memory_note),
        .requests = SL_VECTOR_OF(sl_request_group),
        .loads = SL_VECTOR_OF(sl_finished_load),
        .nursery = {.spells = SL_VECTOR_OF(sl_spell), .pinned = SL_VECTOR_OF(sl_event)},
        .time = {.threads = SL_TABLE_OF(sl_thread, sl_name_id),
                 .samples = SL_VECTOR_OF(sl_sample),
                 .are_unlocked = SL_VECTOR_OF(bool),
                 .compilations = SL_VECTOR_OF(sl_compilation)},
        .native = {.blocks = SL_VECTOR_OF(sl_malloc_block),
                   .inherited = SL_VECTOR_OF(sl_malloc_block),
                   .by_id = SL_TABLE_OF(sl_block_index, uint64_t)},
        .sharing = {.shares = SL_VECTOR_OF(sl_memory_share),
                    .copies = SL_VECTOR_OF(sl_copied_row),
                    .uncommitted = SL_VECTOR_OF(sl_copied_row)},
        .bytes = bytes,
        .unlogged = SL_VECTOR_OF(sl_event),
    };
    sl_append_text(&recording.strings, sl_need(strdup("")));
    sl_append_text(&recording.names, sl_need(strdup("(unknown)")));
    sl_append(&recording.files, &(sl_source_file){"", "", "", .kind = SL_CODE_BUILTIN});
    sl_append(&recording.frames, &(sl_source_frame){"", .method = "(no stack)"});
    sl_need(sl_vector_extend(&recording.stacks, 1));
    return recording;
}

sl_note *sl_note_find(const sl_vector *notes, const char *key)
{
    SL_FOR_EACH (sl_note, note, notes) {
        if (strcmp(note->key, key) == 0)
            return note;
    }
    return NULL;
}

const char *sl_recording_property(const sl_recording *recording, const char *key,
                                  const char *fallback)
{
    const sl_note *property = sl_note_find(&recording->properties, key);
    return property ? property->text : fallback;
}

static void free_notes(sl_vector *notes)
{
    SL_FOR_EACH (sl_note, note, notes) {
        free(note->key);
        free(note->text);
    }
    sl_vector_free(notes);
}

void sl_recording_free(sl_recording *recording)
{
    free_notes(&recording->properties);
    free_notes(&recording->warnings);
    sl_free_texts(&recording->strings);
    sl_free_texts(&recording->names);
    sl_vector_free(&recording->files);
    sl_vector_free(&recording->frames);
    sl_vector_free(&recording->stacks);
    sl_vector_free(&recording->origins);
    sl_vector_free(&recording->weights);
    sl_vector_free(&recording->watches);
    sl_table_free(&recording->piece.names);
    sl_vector_free(&recording->collections);
    sl_vector_free(&recording->cycles);
    sl_vector_free(&recording->pauses);
    sl_vector_free(&recording->changes);
    sl_vector_free(&recording->breakdowns);
    sl_vector_free(&recording->memory_notes);
    sl_vector_free(&recording->requests);
    sl_vector_free(&recording->loads);
    sl_vector_free(&recording->survey.sizes);
    sl_vector_free(&recording->survey.stragglers);
    sl_vector_free(&recording->unprotected);
    sl_vector_free(&recording->nursery.spells);
    sl_vector_free(&recording->nursery.pinned);
    sl_vector_free(&recording->nursery.buffers);
    sl_table_free(&recording->time.threads);
    sl_vector_free(&recording->time.samples);
    sl_vector_free(&recording->time.are_unlocked);
    sl_vector_free(&recording->time.compilations);
    sl_vector_free(&recording->native.blocks);
    sl_vector_free(&recording->native.inherited);
    sl_table_free(&recording->native.by_id);
    sl_vector_free(&recording->sharing.shares);
    sl_vector_free(&recording->sharing.copies);
    sl_vector_free(&recording->sharing.uncommitted);
    sl_vector_free(&recording->bytes);
    sl_vector_free(&recording->unlogged);
    sl_vector_free(&recording->events.runs);
    sl_vector_free(&recording->events.short_events);
    sl_vector_free(&recording->shrinkage.origins);
    sl_vector_free(&recording->shrinkage.dips);
    sl_vector_free(&recording->uncovered_shrinkage.origins);
    sl_vector_free(&recording->uncovered_shrinkage.dips);
}
