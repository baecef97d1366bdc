#include "recorder/periods.h"

#include "recorder/recorder.h"

enum {
    /* So that frequent collections don't push all earlier periods out of the ring. */
    SHORTEST_PERIOD_NS = 25000000,
    /* The profiler's threads, and a wake-up, take less CPU time than this and a share. */
    IDLE_CPU_NS = 1000000,
    IDLE_CPU_SHARE = 16,
};

static sl_period *open_period(sl_periods *periods)
{
    return &periods->ring[periods->open % SL_PERIODS_KEPT];
}

static uint64_t now_ns(const sl_recorder *recorder)
{
    return sl_recorder_since_start(recorder, sl_os_monotonic_ns());
}

/* Tells a long C call from a sleep. Neither passes a point at which objects can be sized. */
static bool has_used_cpu(sl_periods *periods)
{
    uint64_t elapsed_ns = open_period(periods)->to_ns - periods->last_end_ns;
    return sl_os_process_cpu_ns() - periods->cpu_ns > IDLE_CPU_NS + elapsed_ns / IDLE_CPU_SHARE;
}

void sl_periods_advance(sl_recorder *recorder)
{
    sl_periods *periods = &recorder->periods;
    open_period(periods)->to_ns = now_ns(recorder);
    periods->is_idle = periods->is_idle && !has_used_cpu(periods);
}

void sl_periods_note_sizing(sl_recorder *recorder)
{
    if (recorder->periods.is_idle)
        recorder->periods.cpu_ns = sl_os_process_cpu_ns();
}

/* The number 0 stands for no period. An unused number serves again. */
static void begin_next(sl_periods *periods)
{
    uint64_t end_ns = open_period(periods)->to_ns;
    if (periods->is_open_used && ++periods->open == 0)
        periods->open = 1;
    periods->is_open_used = false;
    *open_period(periods) = (sl_period){end_ns, end_ns};
}

void sl_periods_note_collection(sl_recorder *recorder)
{
    sl_periods *periods = &recorder->periods;
    const sl_period *open = open_period(periods);
    periods->is_idle = periods->awaits_birth = false;
    periods->last_end_ns = periods->last_ran_ns = open->to_ns;
    if (open->to_ns - open->from_ns >= SHORTEST_PERIOD_NS)
        begin_next(periods);
}

/*  | wall time | */
static void emit_checkpoint(sl_recorder *recorder, uint64_t wall_ns)
{
    sl_recorder_emit_numbers(recorder, SL_TAG_CHECKPOINT, &wall_ns, 1);
}

void sl_periods_note_checkpoint(sl_recorder *recorder, bool has_births)
{
    sl_periods *periods = &recorder->periods;
    const sl_period *open = open_period(periods);
    if (has_births)
        emit_checkpoint(recorder, open->to_ns);
    periods->is_open_used |= has_births;
    periods->is_idle = !periods->is_open_used && !has_used_cpu(periods);
    periods->cpu_ns = sl_os_process_cpu_ns();
    if (!periods->is_idle)
        periods->last_ran_ns = open->to_ns;
    periods->awaits_birth = !has_births;
    periods->last_end_ns = open->to_ns;
    begin_next(periods);
}

/* Without it, objects made just before a kill would be timed to before the sleep that they end. */
void sl_periods_note_birth(sl_recorder *recorder)
{
    sl_periods *periods = &recorder->periods;
    if (!periods->awaits_birth)
        return;
    uint64_t wall_ns = now_ns(recorder);
    periods->is_idle = periods->awaits_birth = false;
    if (!periods->is_open_used)
        *open_period(periods) = (sl_period){wall_ns, wall_ns};
    emit_checkpoint(recorder, wall_ns);
}

sl_period sl_periods_time(const sl_periods *periods, uint16_t number, bool is_growth)
{
    sl_period time = periods->ring[number % SL_PERIODS_KEPT];
    if ((uint16_t)(periods->open - number) >= SL_PERIODS_KEPT)
        time = (sl_period){0, periods->ring[(periods->open + 1) % SL_PERIODS_KEPT].to_ns};
    if (is_growth && periods->is_idle)
        time.to_ns = sl_greater_of(time.to_ns, periods->last_ran_ns);
    else if (is_growth)
        time.to_ns = periods->ring[periods->open % SL_PERIODS_KEPT].to_ns;
    return time;
}
