#include "html/entering.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/charging.h"
#include "report/words.h"
#include "util/alloc.h"

enum {
    /* More than fit any page, and about 200 MB of the command's memory. */
    SHEET_ROWS_MAX = 4000000,
    NS_IN_US = 1000,
};

typedef struct {
    sl_ledger *ledger;
    sl_labels *labels;
    const sl_recording *recording;
    uint32_t process;
    uint32_t *nodes; /* by stack id */
    uint32_t *names; /* by name id */
    uint32_t *cells; /* by origin */
    uint32_t no_label;
} entering;

static uint32_t keep(const entering *entry, char *text)
{
    uint32_t label = sl_labels_intern(entry->labels, text);
    free(text);
    return label;
}

static uint32_t enter_frame(const entering *entry, sl_frame_id id)
{
    const sl_recording *recording = entry->recording;
    const sl_source_frame *source = sl_frame_at(recording, id);
    const sl_source_file *file = sl_file_at(recording, source->file);
    const char *rest =
        file->short_path == file->path ? sl_shorten_path(file->path) : file->short_path;
    sl_page_frame frame = {
        .kind = file->kind, .is_marker = sl_frame_is_marker(source), .line = source->line};
    frame.method = keep(entry, sl_frame_name(recording, SL_KEY_METHOD, id));
    frame.site = keep(entry, sl_frame_name(recording, SL_KEY_SITE, id));
    frame.file = keep(entry, sl_frame_name(recording, SL_KEY_FILE, id));
    frame.gem = keep(entry, sl_frame_name(recording, SL_KEY_GEM, id));
    frame.root = keep(entry, sl_need(strndup(file->path, (size_t)(rest - file->path))));
    return sl_need_id(sl_table_intern(&entry->ledger->frames, &frame));
}

static void enter_stacks(entering *entry)
{
    const sl_recording *recording = entry->recording;
    uint32_t *frames = sl_zeroed(recording->frames.count, sizeof *frames);
    for (sl_stack_id stack = 0; stack < recording->stacks.count; stack++) {
        const sl_stack_node *own = sl_stack_at(recording, stack);
        if (!frames[own->frame])
            frames[own->frame] = enter_frame(entry, own->frame);
        sl_page_node node = {own->callers ? entry->nodes[own->callers] : 0, frames[own->frame]};
        entry->nodes[stack] = sl_need_id(sl_table_intern(&entry->ledger->nodes, &node));
    }
    free(frames);
}

static uint32_t name(const entering *entry, sl_name_id id)
{
    if (!entry->names[id])
        entry->names[id] = sl_labels_intern(entry->labels, sl_name_at(entry->recording, id));
    return entry->names[id];
}

static uint32_t label(const entering *entry, sl_stack_id stack)
{
    sl_name_id id = sl_stack_at(entry->recording, stack)->label;
    return id ? name(entry, id) : entry->no_label;
}

static uint32_t find_cell(const entering *entry, const sl_origin *origin, uint32_t path)
{
    sl_page_cell cell = {entry->process,
                         entry->nodes[origin->stack],
                         name(entry, origin->class_name),
                         name(entry, origin->thread),
                         path,
                         label(entry, origin->stack)};
    return sl_need_id(sl_table_intern(&entry->ledger->cells, &cell));
}

static void add(const entering *entry, sl_sheet sheet, sl_sheet_key key, const double *values)
{
    sl_ledger_add(entry->ledger, sheet, key, values);
    if (entry->ledger->sheets[sheet].count > SHEET_ROWS_MAX && sheet >= SL_SHEET_FLOW)
        sl_ledger_coarsen(entry->ledger, sheet);
}

static void enter_census(const entering *entry, const sl_census *census)
{
    static const sl_measure measures[SL_SHEET_FLOW] = {[SL_SHEET_ALLOCATED] = SL_MEASURE_ALLOCATED,
                                                       [SL_SHEET_LIVE] = SL_MEASURE_LIVE,
                                                       [SL_SHEET_PEAK] = SL_MEASURE_PEAK,
                                                       [SL_SHEET_GROWTH] = SL_MEASURE_GROWTH,
                                                       [SL_SHEET_DEGRADED] = SL_MEASURE_DEGRADED,
                                                       [SL_SHEET_PINNED] = SL_MEASURE_PINNED,
                                                       [SL_SHEET_STRAGGLERS] =
                                                           SL_MEASURE_STRAGGLERS};
    const sl_recording *recording = entry->recording;
    for (size_t index = 0; index < recording->origins.count; index++) {
        const sl_origin *origin = sl_vector_at(&recording->origins, index);
        entry->cells[index] = find_cell(entry, origin, name(entry, origin->path));
        for (sl_sheet sheet = 0; sheet < SL_SHEET_FLOW; sheet++) {
            sl_figures own = sl_usage_figures(recording, census, index, measures[sheet]);
            if (own.amount.objects != 0 || own.amount.bytes != 0)
                add(entry, sheet, (sl_sheet_key){entry->cells[index], 0},
                    (double[]){own.amount.objects, own.amount.bytes, own.variance.objects,
                               own.variance.bytes});
        }
    }
}

/* An event is in the period of its collection. What met none is in the last, and is not alive. */
static void enter_event(void *context, const sl_event *event)
{
    const entering *entry = context;
    const sl_recording *recording = entry->recording;
    if (event->kind == SL_EVENT_COLLECTION)
        return;
    bool is_settled = event->collection <= recording->collections.count;
    uint64_t time_ns = is_settled ? 0 : recording->wall_ns;
    if (is_settled && event->collection > 0)
        time_ns =
            ((const sl_collection *)recording->collections.items)[event->collection - 1].wall_ns;
    sl_amount made = sl_event_allocation(event);
    sl_amount change = is_settled ? sl_event_change(event) : (sl_amount){0, 0};
    add(entry, SL_SHEET_FLOW,
        (sl_sheet_key){entry->cells[event->origin], sl_period_of(time_ns, recording->wall_ns)},
        (double[]){made.objects, made.bytes, change.objects, change.bytes});
}

static void enter_collections(const entering *entry)
{
    const sl_recording *recording = entry->recording;
    for (size_t index = 0; index < recording->cycles.count; index++) {
        const sl_cycle *cycle = sl_vector_at(&recording->cycles, index);
        if (cycle->is_closing)
            continue;
        sl_origin trigger = {.stack = cycle->stack, .thread = cycle->thread};
        sl_sheet_key key = {find_cell(entry, &trigger, name(entry, cycle->reason)),
                            sl_period_of(cycle->phase_ns[SL_PHASE_START], recording->wall_ns)};
        add(entry, SL_SHEET_GC, key, (double[]){1, cycle->is_full, cycle->pause_ns, 0});
    }
}

/* A long sample is shared among the periods that it spans, in whole numbers that add up. */
static void enter_sample(const entering *entry, const sl_sample *sample, uint32_t cell)
{
    uint64_t duration_ns = entry->recording->wall_ns;
    uint64_t span_ns = sample->weight_ns < sample->time_ns ? sample->weight_ns : sample->time_ns;
    uint64_t start_ns = sample->time_ns - span_ns;
    uint32_t last = sl_period_of(sample->time_ns, duration_ns);
    double microseconds = (double)sample->weight_ns / NS_IN_US;
    double before = 0;
    for (uint32_t period = sl_period_of(start_ns, duration_ns); period <= last; period++) {
        double end_ns = (double)duration_ns * (period + 1) / SL_PERIODS;
        double share = period == last ? 1 : (end_ns - (double)start_ns) / (double)span_ns;
        add(entry, SL_SHEET_TIME, (sl_sheet_key){cell, period},
            (double[]){round(sample->count * share) - round(sample->count * before),
                       round(microseconds * share) - round(microseconds * before), 0, 0});
        before = share;
    }
}

static void enter_samples(const entering *entry)
{
    const sl_time_record *time = &entry->recording->time;
    uint32_t states[SL_THREAD_STATES];
    for (size_t state = 0; state < SL_THREAD_STATES; state++)
        states[state] = sl_labels_intern(entry->labels, sl_word_state((sl_thread_state)state));
    for (size_t i = 0; i < time->samples.count; i++) {
        const sl_sample *sample = sl_vector_at(&time->samples, i);
        const sl_thread *thread = sl_table_entry(&time->threads, sample->thread);
        sl_origin origin = {.stack = sample->stack, .thread = thread->name};
        enter_sample(entry, sample, find_cell(entry, &origin, states[sample->state]));
    }
}

void sl_ledger_enter(sl_ledger *ledger, sl_labels *labels, const sl_recording *recording,
                     const sl_census *census, uint32_t process)
{
    entering entry = {ledger,
                      labels,
                      recording,
                      process,
                      sl_zeroed(recording->stacks.count, sizeof(uint32_t)),
                      sl_zeroed(recording->names.count, sizeof(uint32_t)),
                      sl_zeroed(recording->origins.count, sizeof(uint32_t)),
                      sl_labels_intern(labels, sl_label_of(recording, 0))};
    enter_stacks(&entry);
    enter_census(&entry, census);
    sl_recording_replay(recording, enter_event, &entry);
    enter_collections(&entry);
    enter_samples(&entry);
    free(entry.nodes);
    free(entry.names);
    free(entry.cells);
}
