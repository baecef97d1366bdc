#include "adapters/mono/degraded_mode.h"

#include <pthread.h>

#include "base/os.h"

enum {
    SUSTAINED_OBJECTS = 256,
    /* A killed process's spell is no further behind than this. */
    OBJECTS_PER_NOTE = 16384,
};

/* SGen takes its own lock for each of these objects, so one more costs little. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sl_spell spell;
static bool is_under_way;
static uint64_t since_collection;

void sl_degraded_mode_start(sl_name_id path)
{
    pthread_mutex_lock(&lock);
    spell = (sl_spell){.path = path};
    is_under_way = false;
    since_collection = 0;
    pthread_mutex_unlock(&lock);
}

void sl_degraded_mode_count(size_t size)
{
    pthread_mutex_lock(&lock);
    spell.end_ns = sl_os_monotonic_ns();
    if (spell.objects++ == 0)
        spell.start_ns = spell.end_ns;
    spell.bytes += size;
    is_under_way |= ++since_collection == SUSTAINED_OBJECTS;
    if (since_collection % OBJECTS_PER_NOTE == SUSTAINED_OBJECTS)
        sl_recorder_note_spell(sl_mono.recorder, &spell);
    pthread_mutex_unlock(&lock);
}

void sl_degraded_mode_flush(void)
{
    pthread_mutex_lock(&lock);
    if (is_under_way && since_collection > 0)
        sl_recorder_note_spell(sl_mono.recorder, &spell);
    is_under_way &= since_collection >= SUSTAINED_OBJECTS;
    if (!is_under_way)
        spell = (sl_spell){.path = spell.path};
    since_collection = 0;
    pthread_mutex_unlock(&lock);
}
