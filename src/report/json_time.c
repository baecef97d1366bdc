#include "report/json_time.h"

#if SL_HAVE_JSON_C

#include "report/json_fields.h"

static const char *const state_names[SL_THREAD_STATES] = {[SL_STATE_RUNNING] = "running",
                                                          [SL_STATE_GC] = "gc",
                                                          [SL_STATE_PROFILER] = "profiler",
                                                          [SL_STATE_WAITING] = "gvl_wait",
                                                          [SL_STATE_BLOCKED] = "blocked"};

void sl_json_put_states(json_object *object, const sl_time_figures *figures)
{
    json_object *states = put(object, "state_ns", json_object_new_object());
    for (size_t state = 0; state < SL_THREAD_STATES; state++)
        put_count(states, state_names[state], figures->state_ns[state]);
}

static void put_threads(json_object *root, const sl_time_profile *time)
{
    json_object *threads = put(root, "threads", json_object_new_array());
    for (size_t i = 0; i < time->threads.count; i++) {
        const sl_timed_thread *thread = sl_time_profile_thread(time, i);
        json_object *object = append(threads, json_object_new_object());
        put_count(object, "id", (double)i + 1);
        put_text(object, "name", sl_time_profile_text(time, thread->name));
        put_count(object, "pid", thread->pid);
        put_count(object, "tid", (double)thread->life.native_id);
        put_count(object, "start_ns", (double)thread->life.start_ns);
        put_count(object, "end_ns", (double)thread->life.end_ns);
        put(object, "finished", json_object_new_boolean(thread->life.has_ended));
        put_count(object, "samples", thread->figures.samples);
        put_count(object, "total_ns", thread->figures.total_ns);
        sl_json_put_states(object, &thread->figures);
    }
}

static void put_timeline(json_object *root, const sl_time_profile *time)
{
    json_object *timeline = put(root, "timeline", json_object_new_array());
    for (size_t i = 0; i < time->timeline.count; i++) {
        const sl_sample *sample = sl_vector_at(&time->timeline, i);
        json_object *object = append(timeline, json_object_new_object());
        put_count(object, "thread", (double)sample->thread + 1);
        put_count(object, "time_ns", (double)sample->time_ns);
        put_count(object, "samples", sample->count);
        put_count(object, "weight_ns", (double)sample->weight_ns);
        put_text(object, "state", state_names[sample->state]);
        put_owned_text(object, "stack",
                       sl_labels_spell(&time->labels, SL_KEY_STACK, sample->stack));
    }
}

static void put_work(json_object *object, const sl_compilation *work)
{
    put_count(object, "compiled_methods", work->methods);
    put_count(object, "compile_ns", work->duration_ns);
}

static void put_jit(json_object *jit, const sl_time_profile *time)
{
    put_work(jit, &time->jit);
    if (!time->keeps_timeline)
        return;
    json_object *timeline = put(jit, "timeline", json_object_new_array());
    for (size_t i = 0; i < time->compilations.count; i++) {
        const sl_timed_compilation *compilation = sl_vector_at(&time->compilations, i);
        json_object *object = append(timeline, json_object_new_object());
        put_count(object, "pid", compilation->pid);
        put_count(object, "time_ns", (double)compilation->work.wall_ns);
        put_work(object, &compilation->work);
    }
}

static void put_call(json_object *object, const sl_report *report, const sl_call *call)
{
    const sl_ranking *stacks = sl_profile_ranking(&report->profile, report->stacks);
    put_text(object, "name", sl_ranking_text(stacks, call->method));
    put_count(object, "total_ns", call->total_ns);
}

static void put_calls(json_object *object, const char *key, const sl_report *report,
                      const sl_vector *calls)
{
    json_object *list = put(object, key, json_object_new_array());
    for (size_t i = 0; i < calls->count; i++) {
        const sl_call *call = sl_vector_at(calls, i);
        json_object *entry = append(list, json_object_new_object());
        put_call(entry, report, call);
        if (calls == &report->calls.nodes) {
            put_count(entry, "self_ns", call->self_ns);
            put_count(entry, "depth", call->depth);
        }
    }
}

static void put_focus(json_object *focus, const sl_report *report)
{
    put_call(focus, report, &report->calls.focus);
    put_count(focus, "self_ns", report->calls.focus.self_ns);
    put_calls(focus, "callers", report, &report->calls.callers);
    put_calls(focus, "callees", report, &report->calls.callees);
}

void sl_json_put_time(json_object *root, const sl_report *report)
{
    const sl_time_profile *time = &report->profile.time;
    put_text(root, "mode", sl_time_profile_mode(time));
    put_count(root, "hz", time->hz);
    sl_json_put_states(root, &time->all);
    put_threads(root, time);
    if (time->jit.methods > 0 || time->jit.duration_ns > 0)
        put_jit(put(root, "jit", json_object_new_object()), time);
    if (time->keeps_timeline)
        put_timeline(root, time);
    if (report->focus)
        put_focus(put(root, "focus", json_object_new_object()), report);
    if (report->wants_tree)
        put_calls(root, "tree", report, &report->calls.nodes);
}

#endif
