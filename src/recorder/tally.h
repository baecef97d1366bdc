/* Sums objects by origin and writes the sums, so that the file grows with collections and not with
 * objects. Calls need the recorder's lock. */
#ifndef SL_RECORDER_TALLY_H
#define SL_RECORDER_TALLY_H

#include "recorder/covered_bytes.h"

typedef struct {
    sl_origin_id origin;
    uint64_t born_objects;
    uint64_t born_bytes;
    uint64_t dead_objects;
    uint64_t dead_bytes;
    int64_t gained_bytes;
    int64_t accrued_objects; /* these two time what is logged later, and add to no total */
    int64_t accrued_bytes;
    uint64_t buffers;
    uint64_t buffer_bytes;

    /* The parts of the born, dead and gained bytes that sampled blocks cover. */
    uint64_t born_covered;
    uint64_t dead_covered;
    int64_t gained_covered;
} sl_tally;

/* Adds empty sums for an origin that has none. Use `sl_tally_of`. */
sl_tally *sl_tally_open(sl_recorder *recorder, sl_origin_id origin);

/* Writes the sums and clears them. `age` is that of the dead or the resized, in collections. */
void sl_tally_flush(sl_recorder *recorder, uint32_t age);

/* Writes the births as one kind of record, and clears them without counting them as live. */
void sl_tally_flush_as(sl_recorder *recorder, sl_tag tag, uint32_t age);

/* Clears the sums without writing them. */
void sl_tally_forget(sl_recorder *recorder);

/* Says when the gains and the accrued amounts that follow came about, as `sl_epochs_time` takes
 * it. Sums of another epoch are first written, with `age`. */
SL_SLOW_PATH void sl_tally_set_epoch(sl_recorder *recorder, uint16_t number, bool is_growth,
                                     uint32_t age);

static inline uint32_t sl_tally_epoch_key(uint16_t number, bool is_growth)
{
    return (uint32_t)number << 1 | is_growth;
}

/* Returns an origin's sums. When memory runs out it fails the recorder and returns NULL. */
static inline sl_tally *sl_tally_of(sl_recorder *recorder, sl_origin_id origin)
{
    uint32_t place = sl_origin_at(recorder, origin)->tally;
    return place ? (sl_tally *)recorder->tallies.items + (place - 1)
                 : sl_tally_open(recorder, origin);
}

/* Returns the sums for what an entry with an epoch has gained: at its birth if this is its first
 * size, or else since its last. `age` is that of the open sums. */
static inline sl_tally *sl_tally_of_gain(sl_recorder *recorder, const sl_tracked *entry,
                                         uint32_t age)
{
    if (recorder->tally_epoch != sl_tally_epoch_key(entry->epoch, entry->was_ever_sized))
        sl_tally_set_epoch(recorder, entry->epoch, entry->was_ever_sized, age);
    return sl_tally_of(recorder, entry->origin);
}

/* Adds the difference between two states of an entry. */
static inline void sl_tally_add_gain(sl_tally *tally, const sl_tracked *before,
                                     const sl_tracked *after)
{
    tally->gained_bytes += (int64_t)after->bytes - (int64_t)before->bytes;
    tally->gained_covered += (int64_t)(sl_covered_bytes(after) - sl_covered_bytes(before));
}

static inline void sl_tally_add_death(sl_tally *tally, const sl_tracked *entry)
{
    tally->dead_objects += !entry->is_buffer;
    tally->dead_bytes += entry->bytes;
    if (SL_UNLIKELY(entry->uncovered))
        tally->dead_covered += sl_covered_bytes(entry);
}

/* Adds an entry to its origin's births, and returns the sums or NULL. */
static inline sl_tally *sl_tally_birth(sl_recorder *recorder, const sl_tracked *entry)
{
    sl_tally *tally = sl_tally_of(recorder, entry->origin);
    if (tally) {
        tally->born_objects += !entry->is_buffer;
        tally->born_bytes += entry->bytes;
        if (SL_UNLIKELY(entry->uncovered))
            tally->born_covered += sl_covered_bytes(entry);
    }
    return tally;
}

/* Adds an entry of a lane to its origin's births, with the buffer that its thread took for it. */
static inline sl_tally *sl_tally_newborn(sl_recorder *recorder, const sl_tracked *entry)
{
    sl_tally *tally = sl_tally_birth(recorder, entry);
    if (tally && entry->born) {
        tally->buffers++;
        tally->buffer_bytes += entry->born;
    }
    return tally;
}

#endif
