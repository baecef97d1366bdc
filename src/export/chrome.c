/* Chrome's trace events, in their JSON object form: complete events ("X") for calls, states and the
 * GC, counters ("C") for memory, and metadata ("M") for names. Times are in microseconds.
 *
 * Events of one track must nest, so each kind has a track of its own. A track's id is not the
 * thread's native one, which a later thread can have too. */
#include "export/tracks.h"

enum {
    MICROSECOND_DECIMALS = 3,
    CYCLES_TRACK = 1,
    PAUSES_TRACK = 2,
    FIRST_REQUESTS_TRACK = 1 << 30,
};

typedef struct {
    const sl_export *export;
    sl_json_writer json;

    /* Of the process in hand. */
    const sl_process *process;
    uint32_t pid;
    uint64_t offset_ns;
    int64_t track;
} writer;

/* The event stays open for more members. */
static void begin_event(writer *to, const char *phase, const char *category, const char *name,
                        uint64_t time_ns)
{
    sl_json_writer *json = &to->json;
    sl_json_open(json, NULL, '{');
    sl_json_text(json, "ph", phase);
    sl_json_text(json, "cat", category);
    sl_json_text(json, "name", name);
    sl_json_integer(json, "pid", to->pid);
    sl_json_integer(json, "tid", to->track);
    sl_json_decimal(json, "ts", to->offset_ns + time_ns, MICROSECOND_DECIMALS);
}

/* Its arguments stay open. */
static void begin_span(writer *to, const char *category, const char *name, uint64_t start_ns,
                       uint64_t end_ns)
{
    begin_event(to, "X", category, name, start_ns);
    sl_json_decimal(&to->json, "dur", end_ns - start_ns, MICROSECOND_DECIMALS);
    sl_json_open(&to->json, "args", '{');
}

static void end_event(writer *to)
{
    sl_json_close(&to->json, '}');
    sl_json_close(&to->json, '}');
    fputc('\n', to->json.out);
}

/* Frees the name. */
static void put_name(writer *to, const char *kind, char *name)
{
    begin_event(to, "M", "__metadata", kind, 0);
    sl_json_open(&to->json, "args", '{');
    sl_json_owned_text(&to->json, "name", name);
    end_event(to);
}

static void begin_track(writer *to, int64_t track, char *name)
{
    to->track = track;
    put_name(to, "thread_name", name);
}

/* A call lasts while the slices in a row have it in their stack. Callers come first. */
static sl_vector find_calls(const sl_stack_table *table, const sl_vector *slices)
{
    sl_vector calls = SL_VECTOR_OF(sl_slice);
    sl_vector open = SL_VECTOR_OF(size_t); /* by depth, an index into `calls` */
    sl_vector path = SL_VECTOR_OF(uint32_t);
    SL_FOR_EACH (const sl_slice, slice, slices) {
        sl_stack_table_trace(table, slice->stack, &path);
        const uint32_t *stacks = path.items;
        size_t depth = 0;
        for (; depth < open.count && depth < path.count; depth++) {
            sl_slice *call = sl_vector_at(&calls, *(size_t *)sl_vector_at(&open, depth));
            if (call->stack != stacks[depth] || call->end_ns != slice->start_ns)
                break;
            call->end_ns = slice->end_ns;
        }
        for (open.count = depth; depth < path.count; depth++) {
            sl_append(&open, &calls.count);
            sl_append(&calls,
                      &(sl_slice){stacks[depth], slice->state, slice->start_ns, slice->end_ns});
        }
    }
    sl_vector_free(&open);
    sl_vector_free(&path);
    return calls;
}

static void put_calls(writer *to, const sl_vector *slices)
{
    const sl_stack_table *table = &to->export->stacks.table;
    sl_vector calls = find_calls(table, slices);
    SL_FOR_EACH (const sl_slice, call, &calls) {
        const sl_code_frame *frame = sl_stack_table_top(table, call->stack);
        begin_span(to, "stack", sl_text_at(table->texts, frame->method), call->start_ns,
                   call->end_ns);
        if (frame->file)
            sl_json_text(&to->json, "file", sl_text_at(table->texts, frame->file));
        end_event(to);
    }
    sl_vector_free(&calls);
}

/* In CPU time, the stacks say all that there is to say of states. */
static void put_thread(writer *to, uint32_t id, sl_time_mode mode)
{
    const char *name =
        sl_export_text(to->export, sl_symbols_thread(to->export->profile.symbols, id)->name);
    const sl_vector *slices = sl_export_slices(to->export, id);
    if (slices->count == 0)
        return;
    begin_track(to, PAUSES_TRACK + 2 * (int64_t)id - 1, sl_format("%s", name));
    put_calls(to, slices);
    if (mode != SL_TIME_WALL)
        return;
    begin_track(to, to->track + 1, sl_format("%s (state)", name));
    for (size_t next = 0; next < slices->count;) {
        sl_slice run = sl_track_state_run(slices, &next);
        begin_span(to, "state", sl_measures[SL_MEASURE_TIME].parts[run.state].heading, run.start_ns,
                   run.end_ns);
        end_event(to);
    }
}

static void put_collections(writer *to)
{
    const sl_vector *collections = &to->process->timeline.collections;
    begin_track(to, CYCLES_TRACK, sl_format("GC cycles"));
    SL_FOR_EACH (const sl_timed_collection, collection, collections) {
        begin_span(to, "gc", collection->full_reason ? "Major GC" : "Minor GC",
                   collection->phase_ns[SL_PHASE_START], collection->end_ns);
        sl_track_put_collection(&to->json, to->export, collection);
        end_event(to);
    }
    begin_track(to, PAUSES_TRACK, sl_format("GC pauses"));
    SL_FOR_EACH (const sl_timed_collection, collection, collections) {
        SL_FOR_EACH (const sl_gc_pause, pause, &collection->pauses) {
            begin_span(to, "gc", "GC pause", pause->start_ns, pause->start_ns + pause->duration_ns);
            sl_json_integer(&to->json, "own_ns", (int64_t)pause->own_ns);
            end_event(to);
        }
    }
}

static void put_requests(writer *to)
{
    uint32_t lanes = 0;
    SL_FOR_EACH (const sl_timed_request, request, &to->process->timeline.requests) {
        to->track = FIRST_REQUESTS_TRACK + request->lane;
        if (request->lane == lanes)
            begin_track(to, to->track, sl_format("Requests %u", (unsigned)++lanes));
        begin_span(to, "request", sl_export_text(to->export, request->label), request->time.from_ns,
                   request->time.to_ns);
        const sl_process_thread *thread =
            sl_symbols_thread(to->export->profile.symbols, request->thread);
        sl_json_text(&to->json, "thread", sl_export_text(to->export, thread->name));
        end_event(to);
    }
}

static void put_memory(writer *to)
{
    for (size_t curve = 0; curve < SL_MEMORY_CURVES; curve++) {
        SL_FOR_EACH (const sl_point, point, &to->process->timeline.curves[curve]) {
            begin_event(to, "C", "memory", sl_memory_curve_names[curve], point->time_ns);
            sl_json_open(&to->json, "args", '{');
            sl_json_amount(&to->json, "bytes", point->value);
            end_event(to);
        }
    }
}

static void put_processes(writer *to)
{
    const sl_profile *profile = &to->export->profile;
    uint32_t thread = 1;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const sl_process *process = to->process = sl_profile_process(profile, i);
        to->pid = sl_track_pid(to->export, process);
        to->offset_ns = sl_export_offset_ns(to->export, process);
        to->track = CYCLES_TRACK;
        put_name(to, "process_name",
                 sl_format("%s (pid %u)", process->title, (unsigned)process->pid));
        put_memory(to);
        put_collections(to);
        put_requests(to);
        for (; thread <= profile->symbols->threads.count &&
               sl_symbols_thread(profile->symbols, thread)->process == i;
             thread++)
            put_thread(to, thread, process->time_mode);
    }
}

static void write_trace(const sl_export *export, FILE *out)
{
    writer to = {.export = export, .json = {out, false}};
    sl_json_writer *json = &to.json;
    sl_json_open(json, NULL, '{');
    sl_json_open(json, "traceEvents", '[');
    put_processes(&to);
    sl_json_close(json, ']');
    sl_json_text(json, "displayTimeUnit", "ms");
    sl_json_open(json, "otherData", '{');
    sl_json_text(json, "time", sl_profile_time_mode(&export->profile));
    sl_json_texts(json, "warnings", &export->notes);
    sl_json_close(json, '}');
    sl_json_end(json);
}

const sl_export_format sl_chrome_format = {
    .name = "chrome",
    .purpose = "trace events of threads, the GC and memory, for Perfetto and DevTools",
    .only_measures = 1U << SL_MEASURE_GC | 1U << SL_MEASURE_TIME,
    .detail = SL_DETAIL_FILE,
    .timeline_parts = SL_TRACK_PARTS,
    .write = write_trace,
};
