/* The gc_tracer gem's log: a row for each phase of each collection, and a tab after every cell. */
#include <inttypes.h>

#include "analysis/gauges.h"
#include "export/export.h"
#include "util/errors.h"
#include "util/terminal.h"

/* Linux leaves those that no recording has at 0. */
static const char *const usage_columns[] = {
    "ru_utime",  "ru_stime",    "ru_maxrss", "ru_ixrss",   "ru_idrss",   "ru_isrss",
    "ru_minflt", "ru_majflt",   "ru_nswap",  "ru_inblock", "ru_oublock", "ru_msgsnd",
    "ru_msgrcv", "ru_nsignals", "ru_nvcsw",  "ru_nivcsw",
};

static const char *name_of(const sl_gauges *gauges, size_t index)
{
    return sl_name_at(gauges->recording, sl_gauges_at(gauges, index)->name);
}

/* The runtime's gauges come before the recorder's own. */
static size_t count_runtime_gauges(const sl_gauges *gauges)
{
    size_t count = 0;
    while (count < gauges->states.count && strcmp(name_of(gauges, count), usage_columns[0]) != 0)
        count++;
    return count;
}

static void put_cell(const char *text, FILE *out)
{
    sl_terminal_put(out, text);
    fputc('\t', out);
}

static char *make_header(const sl_export *export, const sl_gauges *gauges, size_t columns)
{
    sl_draft header;
    sl_draft_open(&header);
    FILE *out = header.out;
    fputs("type\ttick\t", out);
    for (size_t i = 0; i < columns; i++)
        put_cell(name_of(gauges, i), out);
    for (size_t i = 0; export->options.wants_rusage && i < SL_COUNT_OF(usage_columns); i++)
        put_cell(usage_columns[i], out);
    fputc('\n', out);
    return sl_draft_close(&header);
}

static bool agree_on_header(sl_export *export, char *header)
{
    if (!export->header) {
        fputs(header, export->draft.out);
        export->header = header;
        return true;
    }
    bool is_same = strcmp(export->header, header) == 0;
    free(header);
    return is_same;
}

static double usage_named(const sl_gauges *gauges, size_t first, const char *name)
{
    for (size_t i = first; i < gauges->states.count; i++) {
        if (strcmp(name_of(gauges, i), name) == 0)
            return sl_gauges_at(gauges, i)->value;
    }
    return 0;
}

static void put_row(const sl_export *export, const sl_gauges *gauges, size_t columns,
                    const sl_cycle *cycle, sl_phase phase)
{
    static const char *const events[] = {"start", "end_mark", "end_sweep"};
    FILE *out = export->draft.out;
    fprintf(out, "%s\t%" PRIu64 "\t", events[phase],
            (gauges->recording->start_unix_ns + cycle->phase_ns[phase]) / 1000);
    for (size_t i = 0; i < columns; i++) {
        const sl_gauge_state *state = sl_gauges_at(gauges, i);
        if (state->text)
            put_cell(state->text, out);
        else
            fprintf(out, "%.0f\t", state->value);
    }
    for (size_t i = 0; export->options.wants_rusage && i < SL_COUNT_OF(usage_columns); i++)
        fprintf(out, "%.0f\t", usage_named(gauges, columns, usage_columns[i]));
    fputc('\n', out);
}

/* The timeline has those of the cycles that pass the filter, in their order. */
static void put_rows(const sl_export *export, const sl_timeline *timeline, sl_gauges *gauges,
                     size_t columns)
{
    const sl_timed_collection *wanted = timeline->collections.items;
    size_t done = 0;
    const sl_vector *cycles = &gauges->recording->cycles;
    for (size_t i = 0; i < cycles->count; i++) {
        const sl_cycle *cycle = sl_vector_at(cycles, i);
        bool is_wanted = done < timeline->collections.count && wanted[done].cycle == i;
        done += is_wanted;
        for (sl_phase phase = SL_PHASE_START; phase <= SL_PHASE_SWEEP_END; phase++) {
            /* A file can be cut between a cycle's start and its gauges. */
            bool has_changed = sl_gauges_reach(gauges, i, phase) || i == 0;
            bool is_reached = phase == SL_PHASE_START ? has_changed : cycle->phase_ns[phase] > 0;
            if (is_reached && is_wanted)
                put_row(export, gauges, columns, cycle, phase);
        }
    }
}

static bool add(sl_export *export, const sl_aggregation *aggregation)
{
    const sl_process *process = sl_profile_process(&export->profile, aggregation->process);
    sl_gauges gauges = sl_gauges_new(aggregation->reader.recording);
    bool has_rows = sl_gauges_reach(&gauges, 0, SL_PHASE_START);
    size_t columns = count_runtime_gauges(&gauges);
    bool fits = !has_rows || agree_on_header(export, make_header(export, &gauges, columns));
    if (has_rows && fits)
        put_rows(export, &process->timeline, &gauges, columns);
    sl_gauges_free(&gauges);
    return fits ||
           SL_FAIL("%s: its runtime has other GC statistics than the first file's; export it alone",
                   process->file);
}

static void write_log(const sl_export *export, FILE *out)
{
    sl_need(fflush(export->draft.out) == 0 && !ferror(export->draft.out) ? out : NULL);
    if (export->draft.size == 0)
        sl_say("warning: the recordings have nothing for this format");
    fwrite(export->draft.text, 1, export->draft.size, out);
}

const sl_export_format sl_gc_tsv_format = {
    .name = "gc-tsv",
    .purpose = "the log of the gc_tracer gem",
    .only_measures = 1U << SL_MEASURE_GC,
    .add = add,
    .write = write_log,
};
