/* Chrome's trace events, in their JSON object form: complete events ("X") for calls, states and the
 * GC, counters ("C") for memory, and metadata ("M") for names. Times are in microseconds.
 *
 * Events of one track must nest, so each kind has a track of its own. A track's id is not the
 * thread's native one, which a later thread can have too. */
#include "export/export.h"
#include "export/json_stream.h"
#include "util/alloc.h"

enum {
    MICROSECOND_DECIMALS = 3,
    CYCLES_TRACK = 1,
    PAUSES_TRACK = 2,
};

typedef struct {
    const sl_export *export;
    sl_json_stream json;

    /* Of the process in hand. */
    const sl_process_track *process;
    uint64_t offset_ns;
    int64_t track;
} writer;

/* The event stays open for more members. */
static void begin_event(writer *to, const char *phase, const char *category, const char *name,
                        uint64_t time_ns)
{
    sl_json_stream *json = &to->json;
    sl_stream_open(json, NULL, '{');
    sl_stream_text(json, "ph", phase);
    sl_stream_text(json, "cat", category);
    sl_stream_text(json, "name", name);
    sl_stream_integer(json, "pid", to->process->id);
    sl_stream_integer(json, "tid", to->track);
    sl_stream_decimal(json, "ts", to->offset_ns + time_ns, MICROSECOND_DECIMALS);
}

/* Its arguments stay open. */
static void begin_span(writer *to, const char *category, const char *name, uint64_t start_ns,
                       uint64_t end_ns)
{
    begin_event(to, "X", category, name, start_ns);
    sl_stream_decimal(&to->json, "dur", end_ns - start_ns, MICROSECOND_DECIMALS);
    sl_stream_open(&to->json, "args", '{');
}

static void end_event(writer *to)
{
    sl_stream_close(&to->json, '}');
    sl_stream_close(&to->json, '}');
    fputc('\n', to->json.out);
}

/* Frees the name. */
static void put_name(writer *to, const char *kind, char *name)
{
    begin_event(to, "M", "__metadata", kind, 0);
    sl_stream_open(&to->json, "args", '{');
    sl_stream_owned_text(&to->json, "name", name);
    end_event(to);
}

static void begin_track(writer *to, int64_t track, char *name)
{
    to->track = track;
    put_name(to, "thread_name", name);
}

/* A call lasts while the slices in a row have it in their stack. Callers come first. */
static sl_vector find_calls(const sl_stack_set *set, const sl_vector *slices)
{
    sl_vector calls = SL_VECTOR_OF(sl_slice);
    sl_vector open = SL_VECTOR_OF(size_t); /* by depth, an index into `calls` */
    sl_vector path = SL_VECTOR_OF(uint32_t);
    for (size_t i = 0; i < slices->count; i++) {
        sl_slice slice = *(const sl_slice *)sl_vector_at(slices, i);
        sl_stack_set_trace(set, slice.stack, &path);
        const uint32_t *stacks = path.items;
        size_t depth = 0;
        for (; depth < open.count && depth < path.count; depth++) {
            sl_slice *call = sl_vector_at(&calls, *(size_t *)sl_vector_at(&open, depth));
            if (call->stack != stacks[depth] || call->end_ns != slice.start_ns)
                break;
            call->end_ns = slice.end_ns;
        }
        for (open.count = depth; depth < path.count; depth++) {
            slice.stack = stacks[depth];
            sl_need(sl_vector_push(&open, &calls.count));
            sl_need(sl_vector_push(&calls, &slice));
        }
    }
    sl_vector_free(&open);
    sl_vector_free(&path);
    return calls;
}

static void put_calls(writer *to, const sl_vector *slices)
{
    const sl_stack_set *set = &to->export->stacks;
    sl_vector calls = find_calls(set, slices);
    for (size_t i = 0; i < calls.count; i++) {
        const sl_slice *call = sl_vector_at(&calls, i);
        sl_function_key function =
            sl_stack_set_function(set, sl_stack_set_top(set, call->stack))->key;
        begin_span(to, "stack", sl_stack_set_text(set, function.name), call->start_ns,
                   call->end_ns);
        if (function.file)
            sl_stream_text(&to->json, "file", sl_stack_set_text(set, function.file));
        end_event(to);
    }
    sl_vector_free(&calls);
}

/* In CPU time, the stacks say all that there is to say of states. */
static void put_thread(writer *to, uint32_t id, sl_time_mode mode)
{
    const sl_stack_set *set = &to->export->stacks;
    const char *name = sl_stack_set_text(set, sl_stack_set_thread(set, id)->name);
    const sl_vector *slices = sl_timeline_slices(&to->export->timeline, id);
    if (slices->count == 0)
        return;
    begin_track(to, PAUSES_TRACK + 2 * (int64_t)id - 1, sl_format("%s", name));
    put_calls(to, slices);
    if (mode != SL_TIME_WALL)
        return;
    begin_track(to, to->track + 1, sl_format("%s (state)", name));
    for (size_t next = 0; next < slices->count;) {
        sl_slice run = sl_timeline_state_run(slices, &next);
        begin_span(to, "state", sl_thread_state_names[run.state], run.start_ns, run.end_ns);
        end_event(to);
    }
}

static void put_cycles(writer *to, const sl_gc_profile *gc)
{
    begin_track(to, CYCLES_TRACK, sl_format("GC cycles"));
    for (size_t i = to->process->first_cycle; i < to->process->cycles_end; i++) {
        const sl_gc_entry *entry = sl_vector_at(&gc->timeline, i);
        begin_span(to, "gc", entry->cycle.is_full ? "Major GC" : "Minor GC",
                   entry->cycle.phase_ns[SL_PHASE_START],
                   sl_timeline_cycle_end(to->process, gc, i));
        sl_stream_cycle(&to->json, gc, entry);
        end_event(to);
    }
}

static void put_pauses(writer *to, const sl_gc_profile *gc)
{
    begin_track(to, PAUSES_TRACK, sl_format("GC pauses"));
    for (size_t i = to->process->first_cycle; i < to->process->cycles_end; i++) {
        const sl_gc_entry *entry = sl_vector_at(&gc->timeline, i);
        for (size_t n = 0; n < entry->pause_count; n++) {
            const sl_gc_pause *pause = sl_vector_at(&gc->pauses, entry->first_pause + n);
            begin_span(to, "gc", "GC pause", pause->start_ns, pause->start_ns + pause->duration_ns);
            sl_stream_integer(&to->json, "own_ns", (int64_t)pause->own_ns);
            end_event(to);
        }
    }
}

static void put_memory(writer *to)
{
    for (sl_memory_gauge gauge = 0; gauge < SL_MEMORY_GAUGES; gauge++) {
        const sl_vector *points = &to->process->memory[gauge];
        for (size_t i = 0; i < points->count; i++) {
            const sl_memory_point *point = sl_vector_at(points, i);
            begin_event(to, "C", "memory", sl_memory_gauge_names[gauge], point->time_ns);
            sl_stream_open(&to->json, "args", '{');
            sl_stream_amount(&to->json, "bytes", point->bytes);
            end_event(to);
        }
    }
}

static void put_processes(writer *to)
{
    const sl_export *export = to->export;
    const sl_stack_set *set = &export->stacks;
    uint32_t thread = 1;
    for (size_t i = 0; i < export->profile.processes.count; i++) {
        const sl_process *process = sl_profile_process(&export->profile, i);
        to->process = sl_timeline_process(&export->timeline, i);
        to->offset_ns = sl_export_offset_ns(export, i);
        to->track = CYCLES_TRACK;
        put_name(to, "process_name",
                 sl_format("%s (pid %u)", sl_export_program(export, i), (unsigned)process->pid));
        put_memory(to);
        put_cycles(to, &export->profile.gc);
        put_pauses(to, &export->profile.gc);
        for (; thread <= set->threads.count && sl_stack_set_thread(set, thread)->process == i;
             thread++)
            put_thread(to, thread, process->time_mode);
    }
}

static void write_trace(const sl_export *export, FILE *out)
{
    writer to = {.export = export, .json = {out, false}};
    sl_json_stream *json = &to.json;
    sl_stream_open(json, NULL, '{');
    sl_stream_open(json, "traceEvents", '[');
    put_processes(&to);
    sl_stream_close(json, ']');
    sl_stream_text(json, "displayTimeUnit", "ms");
    sl_stream_open(json, "otherData", '{');
    sl_stream_text(json, "time", sl_time_profile_mode(&export->profile.time));
    sl_stream_open(json, "warnings", '[');
    for (size_t i = 0; i < export->notes.count; i++)
        sl_stream_text(json, NULL, sl_export_note(export, i));
    sl_stream_close(json, ']');
    sl_stream_close(json, '}');
    sl_stream_close(json, '}');
    fputc('\n', out);
}

const sl_export_format sl_chrome_format = {
    .name = "chrome",
    .purpose = "trace events of threads, the GC and memory, for Perfetto and DevTools",
    .lack = SL_JSON_LACK,
    .views = SL_VIEW_BIT(SL_EXPORT_GC) | SL_VIEW_BIT(SL_EXPORT_TIME),
    .detail = SL_DETAIL_FILE,
    .has_timeline = true,
    .has_process_tracks = true,
    .write = write_trace,
};
