#include "adapters/mono/degraded_mode.h"

#include <pthread.h>

#include "base/os.h"

enum {
    SUSTAINED_OBJECTS = 256,
    /* A killed process's period is no further behind than this. */
    OBJECTS_PER_NOTE = 16384,
};

/* SGen takes its own lock for each of these objects, so one more costs little. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sl_spell period;
static bool is_under_way;
static uint64_t since_collection;

void sl_degraded_mode_start(sl_name_id path)
{
    period.path = path;
}

void sl_degraded_mode_count(size_t size)
{
    pthread_mutex_lock(&lock);
    period.end_ns = sl_os_monotonic_ns();
    if (period.objects++ == 0)
        period.start_ns = period.end_ns;
    period.bytes += size;
    is_under_way |= ++since_collection == SUSTAINED_OBJECTS;
    if (since_collection % OBJECTS_PER_NOTE == SUSTAINED_OBJECTS)
        sl_recorder_note_spell(sl_mono.recorder, &period);
    pthread_mutex_unlock(&lock);
}

void sl_degraded_mode_flush(void)
{
    pthread_mutex_lock(&lock);
    if (is_under_way && since_collection > 0)
        sl_recorder_note_spell(sl_mono.recorder, &period);
    is_under_way &= since_collection >= SUSTAINED_OBJECTS;
    if (!is_under_way)
        period = (sl_spell){.path = period.path};
    since_collection = 0;
    pthread_mutex_unlock(&lock);
}
