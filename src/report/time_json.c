#include "report/time_json.h"

#include "report/calls.h"
#include "report/json.h"

static const sl_measure *const time_measure = &sl_measures[SL_MEASURE_TIME];

static void put_threads(sl_json_writer *json, const sl_profile *profile)
{
    sl_json_open(json, "threads", '[');
    for (uint32_t id = 1; id <= profile->symbols->threads.count; id++) {
        const sl_process_thread *thread = sl_symbols_thread(profile->symbols, id);
        const sl_figures *time = sl_profile_thread_time(profile, id);
        if (!thread->number)
            continue;
        sl_json_open(json, NULL, '{');
        sl_json_integer(json, "id", thread->number);
        sl_json_text(json, "name", sl_profile_text(profile, thread->name));
        sl_json_integer(json, "pid", sl_profile_process(profile, thread->process)->pid);
        sl_json_amount(json, "tid", (double)thread->life.native_id);
        sl_json_amount(json, "start_ns", (double)thread->life.start_ns);
        sl_json_amount(json, "end_ns", (double)thread->life.end_ns);
        sl_json_bool(json, "finished", thread->life.has_ended);
        sl_json_amount(json, "samples", time->amount.count);
        sl_json_amount(json, "total_ns", time->total);
        sl_json_put_parts(json, time_measure, time);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

static void put_samples(sl_json_writer *json, const sl_profile *profile)
{
    sl_namer stacks = sl_namer_new(&profile->symbols->stacks, (sl_grouping){.key = SL_KEY_STACK});
    sl_json_open(json, "timeline", '[');
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        SL_FOR_EACH (const sl_sample, sample, &process->timeline.samples) {
            sl_row_name stack = sl_namer_name(&stacks, &(sl_cell){.stack = sample->stack});
            sl_json_open(json, NULL, '{');
            sl_json_integer(json, "thread",
                            sl_symbols_thread(profile->symbols, sample->thread)->number);
            sl_json_amount(json, "time_ns", (double)sample->time_ns);
            sl_json_integer(json, "samples", sample->count);
            sl_json_amount(json, "weight_ns", (double)sample->weight_ns);
            sl_json_text(json, "state", time_measure->parts[sample->state].field);
            sl_json_owned_text(json, "stack", sl_namer_spell(&stacks, stack));
            sl_json_close(json, '}');
        }
    }
    sl_json_close(json, ']');
    sl_namer_free(&stacks);
}

static void put_work(sl_json_writer *json, sl_amount work)
{
    const sl_quantity_info *quantities = sl_measures[SL_MEASURE_JIT].subject->quantities;
    sl_json_amount(json, quantities[SL_COUNT].field, work.count);
    sl_json_amount(json, quantities[SL_SIZE].field, work.size);
}

static void put_jit(sl_json_writer *json, const sl_profile *profile)
{
    sl_amount all = profile->totals[SL_MEASURE_JIT].amount;
    if (all.count <= 0 && all.size <= 0)
        return;
    sl_json_open(json, "jit", '{');
    put_work(json, all);
    if (profile->timeline_parts & SL_TIMELINE_COMPILATIONS) {
        sl_json_open(json, "timeline", '[');
        SL_FOR_EACH (const sl_process, process, &profile->processes) {
            SL_FOR_EACH (const sl_compilation, work, &process->timeline.compilations) {
                sl_json_open(json, NULL, '{');
                sl_json_integer(json, "pid", process->pid);
                sl_json_amount(json, "time_ns", (double)work->wall_ns);
                put_work(json, (sl_amount){work->duration_ns, work->methods});
                sl_json_close(json, '}');
            }
        }
        sl_json_close(json, ']');
    }
    sl_json_close(json, '}');
}

void sl_json_put_time(sl_json_writer *json, const sl_report *report)
{
    const sl_profile *profile = &report->profile;
    sl_json_text(json, "mode", sl_profile_time_mode(profile));
    sl_json_integer(json, "hz", profile->hz);
    sl_json_put_parts(json, time_measure, &profile->totals[SL_MEASURE_TIME]);
    put_threads(json, profile);
    put_jit(json, profile);
    if (profile->timeline_parts & SL_TIMELINE_SAMPLES)
        put_samples(json, profile);
    sl_json_put_calls(json, report);
}
