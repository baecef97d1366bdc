#include "recorder/epochs.h"

#include "recorder/recorder.h"

enum {
    /* So that frequent collections don't push all earlier epochs out of the ring. */
    SHORTEST_EPOCH_NS = 25000000,
    /* The profiler's threads, and a wake-up, take less CPU time than this and a share. */
    IDLE_CPU_NS = 1000000,
    IDLE_CPU_SHARE = 16,
};

static sl_epoch *open_epoch(sl_epochs *epochs)
{
    return &epochs->ring[epochs->open % SL_EPOCHS_KEPT];
}

static uint64_t now_ns(const sl_recorder *recorder)
{
    return sl_recorder_since_start(recorder, sl_os_monotonic_ns());
}

/* Tells a long C call from a sleep. Neither passes a point at which objects can be sized. */
static bool has_used_cpu(sl_epochs *epochs)
{
    uint64_t elapsed_ns = open_epoch(epochs)->to_ns - epochs->last_end_ns;
    return sl_os_process_cpu_ns() - epochs->cpu_ns > IDLE_CPU_NS + elapsed_ns / IDLE_CPU_SHARE;
}

void sl_epochs_advance(sl_recorder *recorder)
{
    sl_epochs *epochs = &recorder->epochs;
    open_epoch(epochs)->to_ns = now_ns(recorder);
    epochs->is_idle = epochs->is_idle && !has_used_cpu(epochs);
}

void sl_epochs_note_sizing(sl_recorder *recorder)
{
    if (recorder->epochs.is_idle)
        recorder->epochs.cpu_ns = sl_os_process_cpu_ns();
}

/* The number 0 stands for no epoch. An unused number serves again. */
static void begin_next(sl_epochs *epochs)
{
    uint64_t end_ns = open_epoch(epochs)->to_ns;
    if (epochs->is_open_used && ++epochs->open == 0)
        epochs->open = 1;
    epochs->is_open_used = false;
    *open_epoch(epochs) = (sl_epoch){end_ns, end_ns};
}

void sl_epochs_note_collection(sl_recorder *recorder)
{
    sl_epochs *epochs = &recorder->epochs;
    const sl_epoch *open = open_epoch(epochs);
    epochs->is_idle = epochs->awaits_birth = false;
    epochs->last_end_ns = epochs->last_ran_ns = open->to_ns;
    if (open->to_ns - open->from_ns >= SHORTEST_EPOCH_NS)
        begin_next(epochs);
}

/*  | wall time | */
static void emit_checkpoint(sl_recorder *recorder, uint64_t wall_ns)
{
    sl_recorder_emit_numbers(recorder, SL_TAG_CHECKPOINT, &wall_ns, 1);
}

void sl_epochs_note_checkpoint(sl_recorder *recorder, bool has_births)
{
    sl_epochs *epochs = &recorder->epochs;
    const sl_epoch *open = open_epoch(epochs);
    if (has_births)
        emit_checkpoint(recorder, open->to_ns);
    epochs->is_open_used |= has_births;
    epochs->is_idle = !epochs->is_open_used && !has_used_cpu(epochs);
    epochs->cpu_ns = sl_os_process_cpu_ns();
    if (!epochs->is_idle)
        epochs->last_ran_ns = open->to_ns;
    epochs->awaits_birth = !has_births;
    epochs->last_end_ns = open->to_ns;
    begin_next(epochs);
}

/* Without it, objects made just before a kill would be timed to before the sleep that they end. */
void sl_epochs_note_birth(sl_recorder *recorder)
{
    sl_epochs *epochs = &recorder->epochs;
    if (!epochs->awaits_birth)
        return;
    uint64_t wall_ns = now_ns(recorder);
    epochs->is_idle = epochs->awaits_birth = false;
    if (!epochs->is_open_used)
        *open_epoch(epochs) = (sl_epoch){wall_ns, wall_ns};
    emit_checkpoint(recorder, wall_ns);
}

sl_epoch sl_epochs_time(const sl_epochs *epochs, uint16_t number, bool is_growth)
{
    sl_epoch time = epochs->ring[number % SL_EPOCHS_KEPT];
    if ((uint16_t)(epochs->open - number) >= SL_EPOCHS_KEPT)
        time = (sl_epoch){0, epochs->ring[(epochs->open + 1) % SL_EPOCHS_KEPT].to_ns};
    if (is_growth && epochs->is_idle)
        time.to_ns = sl_greater_of(time.to_ns, epochs->last_ran_ns);
    else if (is_growth)
        time.to_ns = epochs->ring[epochs->open % SL_EPOCHS_KEPT].to_ns;
    return time;
}
