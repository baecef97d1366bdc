#include "analysis/gc_profile.h"

#include <math.h>

#include "format/format.h"

sl_gc_profile sl_gc_profile_new(void)
{
    return (sl_gc_profile){.reasons = SL_VECTOR_OF(sl_gc_reason),
                           .durations = SL_VECTOR_OF(double)};
}

void sl_gc_profile_free(sl_gc_profile *gc)
{
    sl_vector_free(&gc->reasons);
    sl_vector_free(&gc->durations);
}

static sl_gc_reason *find_reason(sl_gc_profile *gc, const sl_aggregation *aggregation,
                                 const sl_timed_collection *collection)
{
    sl_gc_reason reason = {.reason = collection->cell.path, .full_reason = collection->full_reason};
    SL_FOR_EACH (sl_gc_reason, known, &gc->reasons) {
        if (known->reason == reason.reason && known->full_reason == reason.full_reason)
            return known;
    }
    sl_string_set *texts = &aggregation->symbols->texts;
    char *key = sl_format(SL_SETTING_PROPERTY "%s", sl_text_at(texts, reason.reason));
    const char *setting = sl_recording_property(aggregation->reader.recording, key, NULL);
    reason.setting = setting ? sl_intern_text(texts, setting) : 0;
    free(key);
    return sl_append(&gc->reasons, &reason);
}

void sl_gc_profile_add(sl_gc_profile *gc, const sl_aggregation *aggregation,
                       const sl_timeline *timeline)
{
    gc->wall_ns += sl_aggregation_wall_ns(aggregation);
    SL_FOR_EACH (const sl_timed_collection, collection, &timeline->collections) {
        sl_gc_reason *reason = find_reason(gc, aggregation, collection);
        reason->collections++;
        reason->pause_ns += collection->pause_ns;
        gc->collections++;
        gc->full_collections += collection->full_reason != 0;
        gc->concurrent_collections += collection->is_concurrent;
        gc->pause_ns += collection->pause_ns;
        SL_FOR_EACH (const sl_gc_pause, pause, &collection->pauses) {
            gc->own_ns += (double)pause->own_ns;
            sl_append(&gc->durations, &(double){(double)pause->duration_ns});
        }
    }
}

void sl_durations_sort(sl_vector *durations)
{
    sl_vector_sort(durations, sl_compare_doubles);
}

double sl_durations_percentile(const sl_vector *durations, double share)
{
    size_t rank = (size_t)ceil(share * (double)durations->count);
    return rank ? *(double *)sl_vector_at(durations, rank - 1) : 0;
}

static int compare_reasons(const void *left, const void *right)
{
    return sl_descending(((const sl_gc_reason *)left)->pause_ns,
                         ((const sl_gc_reason *)right)->pause_ns);
}

void sl_gc_profile_finish(sl_gc_profile *gc)
{
    sl_durations_sort(&gc->durations);
    sl_vector_sort(&gc->reasons, compare_reasons);
}

double sl_gc_profile_share(const sl_gc_profile *gc)
{
    return gc->wall_ns > 0 ? gc->pause_ns / gc->wall_ns : 0;
}

uint32_t sl_gc_profile_setting(const sl_gc_profile *gc, uint32_t reason)
{
    SL_FOR_EACH (const sl_gc_reason, known, &gc->reasons) {
        if (known->reason == reason)
            return known->setting;
    }
    return 0;
}
