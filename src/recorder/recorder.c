#include "recorder/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/characters.h"
#include "base/message.h"
#include "recorder/metadata_cache.h"

bool sl_recorder_has_failed(const sl_recorder *recorder)
{
    return !recorder || atomic_load_explicit(&recorder->has_failed, memory_order_relaxed);
}

bool sl_recorder_enter(sl_recorder *recorder)
{
    /* A thread that fork left behind may have the lock. */
    if (sl_recorder_has_failed(recorder))
        return false;
    pthread_mutex_lock(&recorder->lock);
    if (!sl_recorder_has_failed(recorder))
        return true;
    pthread_mutex_unlock(&recorder->lock);
    return false;
}

sl_status sl_recorder_leave(sl_recorder *recorder)
{
    sl_status status = sl_recorder_has_failed(recorder) ? SL_STOPPED : SL_OK;
    pthread_mutex_unlock(&recorder->lock);
    return status;
}

sl_status sl_recorder_refusal(const sl_recorder *recorder)
{
    return recorder && recorder->is_open && recorder->has_failed ? SL_STOPPED : SL_MISUSE;
}

void sl_recorder_emit(sl_recorder *recorder, sl_tag tag)
{
    sl_record *record = &recorder->record;
    size_t size = record->size;
    record->size = 0;
    if (recorder->rotation.number)
        sl_recorder_check(recorder,
                          sl_metadata_cache_note(&recorder->metadata, tag, record->payload, size));
    if (!sl_recorder_has_failed(recorder))
        sl_recorder_check(recorder, sl_sink_write(&recorder->sink, tag, record->payload, size));
}

void sl_recorder_emit_numbers(sl_recorder *recorder, sl_tag tag, const uint64_t *numbers,
                              size_t count)
{
    for (size_t i = 0; i < count; i++)
        sl_record_number(&recorder->record, numbers[i]);
    sl_recorder_emit(recorder, tag);
}

void sl_recorder_note_activity(sl_recorder *recorder)
{
    uint64_t now_ns = sl_os_monotonic_ns();
    uint64_t gap_ns = now_ns - recorder->last_activity_ns;
    recorder->busy_ns += gap_ns < SL_BUSY_GAP_NS ? gap_ns : SL_BUSY_GAP_NS;
    recorder->last_activity_ns = now_ns;
}

void sl_recorder_stamp(sl_recorder *recorder)
{
    sl_recorder_note_activity(recorder);
    sl_record_number(&recorder->record, recorder->last_activity_ns - recorder->start_ns);
    sl_record_number(&recorder->record, recorder->busy_ns);
}

bool sl_recorder_can_afford(const sl_recorder *recorder, uint64_t spent_ns)
{
    static const uint64_t free_ns = 2000000;
    static const uint64_t share_of_run = 400;
    return spent_ns <= free_ns + (sl_os_monotonic_ns() - recorder->start_ns) / share_of_run;
}

static void emit_to_reserve(sl_recorder *recorder, sl_tag tag)
{
    sl_record *record = &recorder->record;
    sl_sink_write_to_reserve(&recorder->sink, tag, record->payload, record->size);
    record->size = 0;
}

/*  | wall time | busy time | how | */
void sl_recorder_encode_end(sl_recorder *recorder, unsigned how)
{
    sl_recorder_stamp(recorder);
    sl_record_number(&recorder->record, how);
}

/*  | key | text |    A warning has the same shape, with its topic as the key. */
static void encode_pair(sl_recorder *recorder, const char *key, sl_text text)
{
    sl_record_text(&recorder->record, sl_text_of(key));
    sl_record_text(&recorder->record, text);
}

static void stop_and_leave(sl_recorder *recorder, const char *reason)
{
    recorder->has_failed = true;
    char text[SL_MESSAGE_MAX / 2];
    sl_print(text, sizeof text, "recording stopped early: %s", reason);
    sl_say("%s: %s", sl_recorder_path(recorder), text);

    recorder->record.size = 0;
    encode_pair(recorder, "failure", sl_text_of(text));
    emit_to_reserve(recorder, SL_TAG_WARNING);
    sl_recorder_encode_end(recorder, SL_END_EARLY);
    emit_to_reserve(recorder, SL_TAG_END);
    sl_recorder_leave(recorder);
}

sl_status sl_recorder_fail(sl_recorder *recorder, const char *reason)
{
    if (!SL_ENTER_IF(recorder, reason))
        return sl_recorder_refusal(recorder);
    stop_and_leave(recorder, reason);
    return SL_OK;
}

const char *sl_recorder_explain(int error)
{
    if (error == SL_SINK_LOST)
        return "the file was truncated, or its disk failed";
    if (error == SL_OUTPUT_IS_FOREIGN)
        return "it exists, and is not a recording";
    return error == ESPIPE ? "it is not a regular file" : strerror(error);
}

bool sl_recorder_check(sl_recorder *recorder, int error)
{
    if (error && sl_recorder_enter(recorder))
        stop_and_leave(recorder, sl_recorder_explain(error));
    return !error;
}

void sl_recorder_refuse(sl_recorder *recorder, const char *function)
{
    if (!recorder->was_misused) {
        char text[160];
        snprintf(text, sizeof text, "the adapter misused %s, so this recording may lack something",
                 function);
        recorder->was_misused = true;
        sl_say("%s", text);
        encode_pair(recorder, "misuse", sl_text_of(text));
        sl_recorder_emit(recorder, SL_TAG_WARNING);
    }
    sl_recorder_leave(recorder);
}

sl_status sl_recorder_describe(sl_recorder *recorder, const char *key, sl_text value)
{
    if (!SL_ENTER_IF(recorder, key && sl_text_is_valid(value)))
        return sl_recorder_refusal(recorder);
    encode_pair(recorder, key, value);
    sl_recorder_emit(recorder, SL_TAG_PROPERTY);
    return sl_recorder_leave(recorder);
}

sl_status sl_recorder_warn(sl_recorder *recorder, const char *topic, const char *text)
{
    if (!SL_ENTER_IF(recorder, topic && text))
        return sl_recorder_refusal(recorder);
    encode_pair(recorder, topic, sl_text_of(text));
    sl_recorder_emit(recorder, SL_TAG_WARNING);
    return sl_recorder_leave(recorder);
}

const char *sl_recorder_path(const sl_recorder *recorder)
{
    return recorder ? recorder->sink.output.path : "";
}
