#include "diagnosis/memory_account.h"

#include <math.h>

/* Of what the process weighed when it began its work. */
static const double notable_share = 0.4;
/* A heap can grow by twice its objects, inherited ones too, and this much for the sake of free
 * slots. */
static const double free_slots = 8e6;

typedef struct {
    sl_point *changes;   /* by collection, and one more */
    sl_vector allocated; /* double, by collection */
} cycles;

static void add_to_cycle(void *context, const sl_event *event)
{
    cycles *all = context;
    double sign = event->kind == SL_EVENT_FREED ? -1 : 1;
    all->changes[event->collection].value += sign * event->bytes + event->gained_bytes;
    *(double *)sl_reach(&all->allocated, event->collection) += event->allocated_bytes;
}

/* Leaves each collection's change in `live`. */
static void read_cycles(sl_memory_account *memory)
{
    const sl_recording *recording = memory->exam->recording;
    cycles all = {sl_need(sl_vector_extend(&memory->live, recording->collections.count + 2)),
                  SL_VECTOR_OF(double)};
    sl_recording_replay(recording, add_to_cycle, &all);
    memory->live.count--;
    sl_durations_sort(&all.allocated);
    memory->usual_garbage = sl_durations_percentile(&all.allocated, 0.5);
    sl_vector_free(&all.allocated);
}

/* What a collection finds alive was resident before it, so it counts from the one before. */
static void read_objects(sl_memory_account *memory)
{
    const sl_recording *recording = memory->exam->recording;
    sl_point *live = memory->live.items;
    double objects = 0;
    double heap = 0;
    const sl_memory_note *note = recording->memory_notes.items;
    const sl_memory_note *notes_end = note ? note + recording->memory_notes.count : NULL;
    uint64_t began_ns = sl_work_wall_ns(&memory->exam->leaks->clock, 0);
    double first_heap = 0;
    memory->first_objects = live[0].value;
    for (size_t number = 1; number <= recording->collections.count + 1; number++) {
        uint64_t time_ns = sl_collection_ns(recording, number);
        if (number <= recording->collections.count) {
            live[number] = (sl_point){time_ns, live[number].value + live[number - 1].value};
            objects = fmax(objects, live[number].value);
        }
        for (; note != notes_end && note->wall_ns <= time_ns; note++) {
            heap = fmax(heap, note->heap_bytes);
            memory->malloc_free = fmax(memory->malloc_free, note->malloc_free_bytes);
            first_heap = note->wall_ns <= began_ns || first_heap == 0 ? heap : first_heap;
        }
        memory->first_objects = time_ns <= began_ns ? objects : memory->first_objects;
        sl_append(
            &memory->accounted,
            &(sl_point){sl_collection_ns(recording, number - 1),
                        SL_OVERHEAD * (objects - memory->first_objects) +
                            fmin(heap - first_heap, free_slots + 2 * (objects + first_heap))});
    }
}

static void read_resident(sl_memory_account *memory)
{
    uint64_t began_ns = sl_work_wall_ns(&memory->exam->leaks->clock, 0);
    SL_FOR_EACH (const sl_point, reading, &memory->exam->resident) {
        if (reading->time_ns <= began_ns || memory->base == 0)
            memory->base = (memory->top = *reading).value;
        else if (reading->value > memory->top.value)
            memory->top = *reading;
    }
}

sl_memory_account sl_memory_account_of(const sl_examination *exam)
{
    sl_memory_account memory = {exam, SL_VECTOR_OF(sl_point), .accounted = SL_VECTOR_OF(sl_point)};
    read_cycles(&memory);
    read_objects(&memory);
    read_resident(&memory);
    return memory;
}

void sl_memory_account_free(sl_memory_account *memory)
{
    sl_vector_free(&memory->live);
    sl_vector_free(&memory->accounted);
}

double sl_notable_bytes(const sl_memory_account *memory, double least)
{
    return fmax(least, notable_share * memory->base);
}
