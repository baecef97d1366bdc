#include "report/json_gc.h"

#if SL_HAVE_JSON_C

#include "report/json_fields.h"

static void put_cause(json_object *object, const sl_gc_profile *gc, sl_gc_cause cause)
{
    put_text(object, "kind", cause.full_reason ? "major" : "minor");
    put_text(object, "reason", sl_gc_profile_text(gc, cause.reason));
    if (cause.full_reason)
        put_text(object, "major_reason", sl_gc_profile_text(gc, cause.full_reason));
}

static void put_pauses(json_object *object, const sl_gc_profile *gc)
{
    put_count(object, "count", (double)gc->durations.count);
    put_count(object, "total_ns", gc->pause_ns);
    put_count(object, "own_ns", gc->own_ns);
    put_count(object, "p50_ns", sl_gc_profile_percentile(gc, 0.5));
    put_count(object, "p90_ns", sl_gc_profile_percentile(gc, 0.9));
    put_count(object, "p99_ns", sl_gc_profile_percentile(gc, 0.99));
    put_count(object, "max_ns", sl_gc_profile_percentile(gc, 1));
    put(object, "share_of_run", json_object_new_double(sl_gc_profile_share(gc)));
}

static void put_reading(json_object *values, json_object *changes, const sl_gc_profile *gc,
                        const sl_gc_reading *reading)
{
    const char *name = sl_gc_profile_text(gc, reading->name);
    if (reading->text) {
        put_text(values, name, sl_gc_profile_text(gc, reading->text));
        return;
    }
    put_count(values, name, reading->value);
    if (reading->change != 0)
        put_count(changes, name, reading->change);
}

static void put_entry(json_object *object, const sl_gc_profile *gc, const sl_gc_entry *entry)
{
    static const char *const phases[] = {"start_ns", "mark_end_ns", "sweep_end_ns"};
    put_count(object, "pid", entry->pid);
    put_cause(object, gc, entry->cause);
    if (entry->cycle.is_concurrent)
        put(object, "concurrent", json_object_new_boolean(true));
    put_text(object, "thread", sl_gc_profile_text(gc, entry->thread));
    put_text(object, "site", sl_gc_profile_text(gc, entry->site));
    for (size_t phase = 0; phase < SL_COUNT_OF(phases); phase++) {
        if (entry->cycle.phase_ns[phase])
            put_count(object, phases[phase], (double)entry->cycle.phase_ns[phase]);
    }
    json_object *pauses = put(object, "pauses", json_object_new_array());
    for (size_t i = 0; i < entry->pause_count; i++) {
        const sl_gc_pause *pause = sl_vector_at(&gc->pauses, entry->first_pause + i);
        json_object *fields = append(pauses, json_object_new_object());
        put_count(fields, "start_ns", (double)pause->start_ns);
        put_count(fields, "duration_ns", (double)pause->duration_ns);
    }
    json_object *values = put(object, "statistics", json_object_new_object());
    json_object *changes = put(object, "changes", json_object_new_object());
    for (size_t i = 0; i < entry->reading_count; i++) {
        const sl_gc_reading *reading = sl_vector_at(&gc->readings, entry->first_reading + i);
        put_reading(values, changes, gc, reading);
    }
}

void sl_json_put_gc(json_object *root, const sl_gc_profile *gc)
{
    put_pauses(put(root, "pauses", json_object_new_object()), gc);
    put_count(root, "concurrent_collections", gc->concurrent_collections);
    json_object *reasons = put(root, "reasons", json_object_new_array());
    for (size_t i = 0; i < gc->reasons.count; i++) {
        const sl_gc_reason *reason = sl_vector_at(&gc->reasons, i);
        json_object *object = append(reasons, json_object_new_object());
        put_cause(object, gc, reason->cause);
        put_count(object, "collections", reason->collections);
        put_count(object, "pause_ns", reason->pause_ns);
    }
    if (!gc->keeps_timeline)
        return;
    json_object *timeline = put(root, "timeline", json_object_new_array());
    for (size_t i = 0; i < gc->timeline.count; i++)
        put_entry(append(timeline, json_object_new_object()), gc, sl_vector_at(&gc->timeline, i));
}

void sl_json_put_nursery(json_object *root, const sl_nursery_profile *nursery)
{
    if (nursery->spells.count == 0)
        return;
    put_count(root, "degraded_ns", nursery->degraded_ns);
    json_object *spells = put(root, "spells", json_object_new_array());
    for (size_t i = 0; i < nursery->spells.count; i++) {
        const sl_process_spell *own = sl_vector_at(&nursery->spells, i);
        json_object *object = append(spells, json_object_new_object());
        put_count(object, "pid", own->pid);
        put_count(object, "start_ns", (double)own->spell.start_ns);
        put_count(object, "end_ns", (double)own->spell.end_ns);
        put_count(object, "objects", (double)own->spell.objects);
        put_count(object, "bytes", (double)own->spell.bytes);
    }
}

#endif
