#include "analysis/process.h"

#include "analysis/gvl_costs.h"
#include "analysis/large_buffers.h"
#include "analysis/peak.h"
#include "util/unicode.h"

static void add_counts(sl_process *process, const sl_recording *recording)
{
    SL_FOR_EACH (const sl_watch, watch, &recording->watches) {
        process->cycles_by_chance += watch->odds > 1;
        process->watched_by_chance += watch->odds > 1 && watch->is_watched;
    }
    SL_FOR_EACH (const sl_cycle, cycle, &recording->cycles)
        process->own_collections += !cycle->is_closing;
}

static void add_native_warnings(sl_process *process, const sl_recording *recording)
{
    SL_FOR_EACH (const sl_source_file, file, &recording->files) {
        if (file->lacks_names)
            sl_append_format(&process->native_warnings,
                             "%s is missing here or has changed, so some functions have no names",
                             file->path);
    }
    double unseen = 0;
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        if (block->is_native && block->has_unseen_frees && block->life.to_ns == SL_NEVER_NS)
            unseen += block->bytes;
    }
    if (unseen > 0)
        sl_append_format(&process->native_warnings,
                         "up to %s more may be alive, from code whose blocks are freed unseen",
                         sl_format_bytes(unseen).text);
}

sl_process sl_process_describe(const sl_recording *recording, const char *file)
{
    const sl_collection *collections = recording->collections.items;
    size_t count = recording->collections.count;
    sl_process process = {
        .file = sl_unicode_from(file, strlen(file), ""),
        .runtime = sl_format("%s", sl_recording_property(recording, "runtime", "unknown")),
        .program = sl_format("%s", sl_recording_property(recording, "program", "")),
        .stacks = sl_format("%s", sl_recording_property(recording, "stacks", "")),
        .run = recording->run,
        .pid = recording->pid,
        .parent_pid = recording->parent_pid,
        .first_unix_ns = sl_recording_identity(recording).start_unix_ns,
        .start_unix_ns = recording->start_unix_ns,
        .wall_ns = recording->wall_ns,
        .ending = recording->ending,
        .good_size = recording->good_size,
        .first_piece = recording->piece.number,
        .last_piece = recording->piece.last_number,
        .interval = recording->interval,
        .may_miss_big_objects = recording->interval > 1 && !sl_takes_buffers_from_blocks(recording),
        .time_mode = recording->time.mode,
        .hides_gvl_waits = sl_hides_gvl_waits(recording),
        .native_interval_bytes = recording->native.interval_bytes,
        .collections = count,
        .is_last_collection_full = count && collections[count - 1].is_full,
        .peak = sl_peak_find(recording),
        .has_survey = recording->survey.sizes.count > 0,
        .warnings = SL_VECTOR_OF(char *),
        .native_warnings = SL_VECTOR_OF(char *),
    };
    add_native_warnings(&process, recording);
    add_counts(&process, recording);
    SL_FOR_EACH (const sl_note, warning, &recording->warnings) {
        if (*warning->text)
            sl_append_text(&process.warnings, sl_format("%s", warning->text));
    }
    return process;
}

void sl_process_free(sl_process *process)
{
    free(process->title);
    free(process->kind_title);
    free(process->file);
    free(process->runtime);
    free(process->program);
    free(process->stacks);
    sl_free_texts(&process->warnings);
    sl_free_texts(&process->native_warnings);
    sl_resident_history_free(&process->resident);
    sl_vector_free(&process->sharing.shares);
    sl_timeline_free(&process->timeline);
}

bool sl_process_has(const sl_process *process, const sl_measure *measure)
{
    if (measure->subject->mode == SL_MODE_ALLOC)
        return process->interval > 0;
    if (measure->subject->mode == SL_MODE_NATIVE)
        return process->native_interval_bytes > 0;
    return measure->subject->mode != SL_MODE_TIME || process->time_mode != SL_TIME_OFF;
}

const char *sl_process_program(const sl_process *process)
{
    return *process->program ? process->program : process->runtime;
}
