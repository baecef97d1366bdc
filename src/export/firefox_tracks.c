#include "export/firefox_tracks.h"

#include <math.h>

enum {
    MILLISECOND_DECIMALS = 6,
    DEFAULT_HZ = 1000,
    PIECES_MAX = 2000,
};

const char *const sl_firefox_marker_names[SL_MARKER_NAMES] = {"Minor GC", "Major GC", "GC pause",
                                                              "GVL wait", "Blocked",  "Request"};

const char sl_firefox_marker_schemas[] =
    "[{\"name\":\"Collection\",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-memory\"],"
    "\"tableLabel\":\"{marker.data.reason} at {marker.data.site}\","
    "\"chartLabel\":\"{marker.data.reason}\",\"fields\":["
    "{\"key\":\"reason\",\"label\":\"Reason\",\"format\":\"string\"},"
    "{\"key\":\"major_reason\",\"label\":\"Why major\",\"format\":\"string\"},"
    "{\"key\":\"site\",\"label\":\"Triggered at\",\"format\":\"string\"},"
    "{\"key\":\"thread\",\"label\":\"Triggered by\",\"format\":\"string\"},"
    "{\"key\":\"pause_ns\",\"label\":\"Paused for\",\"format\":\"nanoseconds\"}]},"
    "{\"name\":\"Pause\",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],"
    "\"fields\":[{\"key\":\"own_ns\",\"label\":\"In Slotlight\",\"format\":\"nanoseconds\"}]},"
    "{\"name\":\"Request\",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],"
    "\"tableLabel\":\"{marker.data.label}\",\"chartLabel\":\"{marker.data.label}\",\"fields\":["
    "{\"key\":\"label\",\"label\":\"Label\",\"format\":\"string\"}]},"
    "{\"name\":\"State\",\"display\":[\"marker-chart\",\"marker-table\"],\"fields\":[]}]";

typedef struct {
    const sl_export *export;
    sl_json_writer *json;
    uint64_t piece_ns;
    sl_vector sums; /* sl_stack_sum, unless the samples are the timeline's */
    size_t next_sum;
    uint64_t offset_ns; /* of the thread in hand */
} writer;

static const sl_process *process_of(const sl_export *export, uint32_t thread)
{
    const sl_profile *profile = &export->profile;
    return sl_profile_process(profile, sl_symbols_thread(profile->symbols, thread)->process);
}

uint64_t sl_firefox_period_ns(const sl_export *export)
{
    uint32_t hz = export->profile.hz;
    return SL_SECOND_NS / (hz && hz <= SL_SECOND_NS ? hz : DEFAULT_HZ);
}

/* The profiler hides what is at or after the end, and a slice can run a little past its process. */
uint64_t sl_firefox_end_ns(const sl_export *export)
{
    uint64_t end_ns = sl_export_duration_ns(export);
    for (uint32_t id = 1; id <= export->profile.symbols->threads.count; id++) {
        const sl_vector *slices = sl_export_slices(export, id);
        if (slices->count == 0)
            continue;
        uint64_t last_ns = sl_export_offset_ns(export, process_of(export, id)) +
                           ((const sl_slice *)sl_vector_at(slices, slices->count - 1))->end_ns;
        end_ns = sl_greater_of(end_ns, last_ns);
    }
    return end_ns + sl_firefox_period_ns(export);
}

void sl_firefox_put_time(sl_json_writer *json, const char *key, uint64_t time_ns)
{
    sl_json_decimal(json, key, time_ns, MILLISECOND_DECIMALS);
}

void sl_firefox_open_table(sl_json_writer *json, const char *key, size_t length)
{
    sl_json_open(json, key, '{');
    sl_json_integer(json, "length", (int64_t)length);
}

void sl_firefox_put_same(sl_json_writer *json, const char *key, size_t length, const char *literal)
{
    sl_json_open(json, key, '[');
    for (size_t i = 0; i < length; i++)
        sl_json_literal(json, NULL, literal);
    sl_json_close(json, ']');
}

/* ---- Samples ---- */

typedef struct {
    uint32_t stack; /* or 0 in a gap */
    bool is_on_core;
    uint64_t time_ns;
    uint64_t weight;
} sample;

/* A selected range counts a sample in whole or not at all, so a long slice becomes several. */
static void add_pieces(sl_vector *samples, const sl_slice *slice, uint64_t piece_ns)
{
    uint64_t left_ns = slice->end_ns - slice->start_ns;
    sample piece = {slice->stack, slice->state < SL_STATE_WAITING, slice->start_ns, 0};
    for (size_t count = 1; left_ns > 0; count++) {
        piece.weight = left_ns / 2 < piece_ns || count == PIECES_MAX ? left_ns : piece_ns;
        sl_append(samples, &piece);
        piece.time_ns += piece.weight;
        left_ns -= piece.weight;
    }
}

static sl_vector find_samples(writer *to, uint32_t thread)
{
    sl_vector samples = SL_VECTOR_OF(sample);
    const sl_vector *slices = sl_export_slices(to->export, thread);
    for (size_t i = 0; sl_column_is_time(to->export->column) && i < slices->count; i++) {
        const sl_slice *slice = sl_vector_at(slices, i);
        add_pieces(&samples, slice, to->piece_ns);
        if (i + 1 == slices->count || slice[1].start_ns > slice->end_ns)
            sl_append(&samples, &(sample){.time_ns = slice->end_ns});
    }
    /* Sums have no time, and stand at the thread's start. */
    uint64_t start_ns = sl_symbols_thread(to->export->profile.symbols, thread)->life.start_ns;
    for (; to->next_sum < to->sums.count; to->next_sum++) {
        const sl_stack_sum *sum = sl_vector_at(&to->sums, to->next_sum);
        if (sum->key.thread != thread)
            break;
        sl_append(&samples,
                  &(sample){sum->key.stack, false, start_ns, sl_whole_number(sum->value)});
    }
    return samples;
}

/* The height of a thread's graph: the CPU time since the sample before. */
static void put_cpu(sl_json_writer *json, const sample *all, size_t length)
{
    sl_json_open(json, "threadCPUDelta", '[');
    for (size_t i = 0; i < length; i++)
        sl_json_integer(json, NULL,
                        i > 0 && all[i - 1].is_on_core ? (int64_t)all[i - 1].weight : 0);
    sl_json_close(json, ']');
}

static void put_samples(writer *to, uint32_t thread)
{
    static const char *const types[] = {[SL_UNIT_COUNT] = "samples",
                                        [SL_UNIT_BYTES] = "bytes",
                                        [SL_UNIT_NANOSECONDS] = "tracing-ms"};
    sl_json_writer *json = to->json;
    sl_unit unit = sl_column_unit(to->export->column);
    sl_vector samples = find_samples(to, thread);
    const sample *all = samples.items;
    sl_firefox_open_table(json, "samples", samples.count);
    sl_json_text(json, "weightType", types[unit]);
    sl_json_open(json, "stack", '[');
    for (size_t i = 0; i < samples.count; i++) {
        if (all[i].stack)
            sl_json_integer(json, NULL, all[i].stack - 1);
        else
            sl_json_literal(json, NULL, "null");
    }
    sl_json_close(json, ']');
    sl_json_open(json, "time", '[');
    for (size_t i = 0; i < samples.count; i++)
        sl_firefox_put_time(json, NULL, to->offset_ns + all[i].time_ns);
    sl_json_close(json, ']');
    sl_json_open(json, "weight", '[');
    for (size_t i = 0; i < samples.count; i++)
        sl_json_decimal(json, NULL, all[i].weight,
                        unit == SL_UNIT_NANOSECONDS ? MILLISECOND_DECIMALS : 0);
    sl_json_close(json, ']');
    if (sl_column_is_time(to->export->column))
        put_cpu(json, all, samples.count);
    sl_json_close(json, '}');
    sl_vector_free(&samples);
}

/* ---- Markers ---- */

typedef struct {
    sl_marker_name name;
    uint64_t start_ns;
    uint64_t end_ns;
    const sl_timed_collection *cycle; /* or NULL */
    const sl_gc_pause *pause;         /* or NULL */
    uint32_t label;                   /* of a request */
} marker;

static void add_collections(sl_vector *markers, const sl_timeline *timeline)
{
    SL_FOR_EACH (const sl_timed_collection, cycle, &timeline->collections) {
        sl_append(markers,
                  &(marker){cycle->full_reason ? SL_MARKER_MAJOR : SL_MARKER_MINOR,
                            cycle->phase_ns[SL_PHASE_START], cycle->end_ns, .cycle = cycle});
        SL_FOR_EACH (const sl_gc_pause, pause, &cycle->pauses)
            sl_append(markers, &(marker){SL_MARKER_PAUSE, pause->start_ns,
                                         pause->start_ns + pause->duration_ns, .pause = pause});
    }
}

static void add_waits(sl_vector *markers, const sl_vector *slices)
{
    for (size_t next = 0; next < slices->count;) {
        sl_slice run = sl_track_state_run(slices, &next);
        marker wait = {run.state == SL_STATE_WAITING ? SL_MARKER_WAITING : SL_MARKER_BLOCKED,
                       run.start_ns, .end_ns = run.end_ns};
        if (run.state >= SL_STATE_WAITING)
            sl_append(markers, &wait);
    }
}

/* A thread that has no track of its own leaves its requests to the main one. */
static void add_requests(const writer *to, sl_vector *markers, const sl_timeline *timeline,
                         uint32_t thread)
{
    SL_FOR_EACH (const sl_timed_request, request, &timeline->requests) {
        bool has_track = sl_symbols_thread(to->export->profile.symbols, request->thread)->number;
        if ((has_track ? request->thread : timeline->main_thread) == thread)
            sl_append(markers, &(marker){SL_MARKER_REQUEST, request->time.from_ns,
                                         request->time.to_ns, .label = request->label});
    }
}

static void put_payload(const writer *to, const marker *mark)
{
    sl_json_open(to->json, NULL, '{');
    static const char *const types[SL_MARKER_NAMES] = {"Collection", "Collection", "Pause",
                                                       "State",      "State",      "Request"};
    sl_json_text(to->json, "type", types[mark->name]);
    if (mark->label)
        sl_json_text(to->json, "label", sl_export_text(to->export, mark->label));
    if (mark->cycle)
        sl_track_put_collection(to->json, to->export, mark->cycle);
    if (mark->pause)
        sl_json_integer(to->json, "own_ns", (int64_t)mark->pause->own_ns);
    sl_json_close(to->json, '}');
}

static void put_marker_table(const writer *to, const marker *all, size_t length)
{
    static const char interval[] = "1";
    sl_json_writer *json = to->json;
    sl_firefox_open_table(json, "markers", length);
    sl_firefox_put_same(json, "phase", length, interval);
    sl_json_open(json, "name", '[');
    for (size_t i = 0; i < length; i++)
        sl_json_integer(json, NULL, all[i].name);
    sl_json_close(json, ']');
    sl_json_open(json, "category", '[');
    for (size_t i = 0; i < length; i++)
        sl_json_integer(json, NULL,
                        all[i].cycle || all[i].pause ? SL_FIREFOX_GC : SL_FIREFOX_OTHER);
    sl_json_close(json, ']');
    sl_json_open(json, "startTime", '[');
    for (size_t i = 0; i < length; i++)
        sl_firefox_put_time(json, NULL, to->offset_ns + all[i].start_ns);
    sl_json_close(json, ']');
    sl_json_open(json, "endTime", '[');
    for (size_t i = 0; i < length; i++)
        sl_firefox_put_time(json, NULL, to->offset_ns + all[i].end_ns);
    sl_json_close(json, ']');
    sl_json_open(json, "data", '[');
    for (size_t i = 0; i < length; i++)
        put_payload(to, &all[i]);
    sl_json_close(json, ']');
    sl_json_close(json, '}');
}

/* A collection stops every thread, and is marked on the main one. */
static void put_markers(const writer *to, const sl_process *process, uint32_t thread)
{
    sl_vector markers = SL_VECTOR_OF(marker);
    if (thread == process->timeline.main_thread)
        add_collections(&markers, &process->timeline);
    add_requests(to, &markers, &process->timeline, thread);
    add_waits(&markers, sl_export_slices(to->export, thread));
    put_marker_table(to, markers.items, markers.count);
    sl_vector_free(&markers);
}

/* ---- Threads and counters ---- */

static void put_pid(const writer *to, const sl_process *process)
{
    sl_json_owned_text(to->json, "pid",
                       sl_format("%u", (unsigned)sl_track_pid(to->export, process)));
}

/* Ids must differ, and a native one is used again once its thread has ended. */
static void put_thread(writer *to, uint32_t id)
{
    const sl_export *export = to->export;
    sl_json_writer *json = to->json;
    const sl_process_thread *thread = sl_symbols_thread(export->profile.symbols, id);
    const sl_process *process = process_of(export, id);
    to->offset_ns = sl_export_offset_ns(export, process);
    sl_json_open(json, NULL, '{');
    sl_json_text(json, "name", sl_export_text(export, thread->name));
    sl_json_text(json, "processName", process->title);
    put_pid(to, process);
    sl_json_integer(json, "tid", id);
    sl_json_bool(json, "isMainThread", id == process->timeline.main_thread);
    sl_json_literal(json, NULL,
                    "\"processType\":\"default\",\"processShutdownTime\":null,"
                    "\"pausedRanges\":[],\"showMarkersInTimeline\":true");
    sl_firefox_put_time(json, "processStartupTime", to->offset_ns);
    sl_firefox_put_time(json, "registerTime", to->offset_ns + thread->life.start_ns);
    if (thread->life.has_ended)
        sl_firefox_put_time(json, "unregisterTime", to->offset_ns + thread->life.end_ns);
    else
        sl_json_literal(json, "unregisterTime", "null");
    put_samples(to, id);
    put_markers(to, process, id);
    sl_json_close(json, '}');
}

/* Each count is a change. The profiler takes the first for a baseline, so that one is 0. */
static void put_points(sl_json_writer *json, const sl_vector *points, uint64_t offset_ns)
{
    const sl_point *all = points->items;
    sl_firefox_open_table(json, "samples", points->count + 1);
    sl_json_open(json, "time", '[');
    sl_firefox_put_time(json, NULL, offset_ns + all[0].time_ns);
    for (size_t i = 0; i < points->count; i++)
        sl_firefox_put_time(json, NULL, offset_ns + all[i].time_ns);
    sl_json_close(json, ']');
    sl_json_open(json, "count", '[');
    sl_json_integer(json, NULL, 0);
    for (size_t i = 0; i < points->count; i++)
        sl_json_amount(json, NULL, round(all[i].value) - round(i > 0 ? all[i - 1].value : 0));
    sl_json_close(json, ']');
    sl_json_close(json, '}');
}

static void put_counter(const writer *to, const sl_process *process, size_t curve,
                        uint32_t main_thread_index)
{
    sl_json_writer *json = to->json;
    sl_json_open(json, NULL, '{');
    sl_json_text(json, "name", sl_memory_curve_names[curve]);
    sl_json_text(json, "description", sl_memory_curve_names[curve]);
    sl_json_text(json, "category", "Memory");
    put_pid(to, process);
    sl_json_integer(json, "mainThreadIndex", main_thread_index);
    put_points(json, &process->timeline.curves[curve], sl_export_offset_ns(to->export, process));
    sl_json_open(json, "display", '{');
    sl_json_text(json, "label", sl_memory_curve_names[curve]);
    sl_json_literal(json, NULL,
                    "\"graphType\":\"line-accumulated\",\"unit\":\"bytes\",\"color\":\"orange\","
                    "\"markerSchemaLocation\":\"timeline-memory\",\"sortWeight\":20");
    sl_json_close(json, '}');
    sl_json_close(json, '}');
}

static bool is_listed(const writer *to, uint32_t thread)
{
    const sl_stack_sum *sums = to->sums.items;
    return sl_symbols_thread(to->export->profile.symbols, thread)->number ||
           thread == process_of(to->export, thread)->timeline.main_thread ||
           sl_export_slices(to->export, thread)->count > 0 ||
           (to->next_sum < to->sums.count && sums[to->next_sum].key.thread == thread);
}

void sl_firefox_put_tracks(sl_json_writer *json, const sl_export *export)
{
    const sl_profile *profile = &export->profile;
    writer to = {export, json,
                 sl_greater_of(sl_export_duration_ns(export) / PIECES_MAX / 1000 * 1000,
                               sl_firefox_period_ns(export)),
                 .sums = SL_VECTOR_OF(sl_stack_sum)};
    if (!sl_column_is_time(export->column))
        to.sums = sl_export_sums(export, export->column, true, NULL);
    uint32_t *indexes = sl_zeroed(profile->symbols->threads.count + 1, sizeof *indexes);
    sl_json_open(json, "threads", '[');
    for (uint32_t id = 1, index = 0; id <= profile->symbols->threads.count; id++) {
        if (is_listed(&to, id)) {
            indexes[id] = index++;
            put_thread(&to, id);
        }
    }
    sl_json_close(json, ']');
    sl_json_open(json, "counters", '[');
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        for (size_t curve = 0; curve < SL_MEMORY_CURVES; curve++) {
            if (process->timeline.curves[curve].count > 0)
                put_counter(&to, process, curve, indexes[process->timeline.main_thread]);
        }
    }
    sl_json_close(json, ']');
    free(indexes);
    sl_vector_free(&to.sums);
}
