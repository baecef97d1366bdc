/* Plays a recording's heap map, frame by frame. All input is untrusted. */
#ifndef SL_READER_FILM_H
#define SL_READER_FILM_H

#include "reader/recording.h"

typedef struct {
    uint32_t slot_size;
    uint32_t slot_count;
    uint32_t *slots; /* NULL while the page is not in the heap */
    size_t frame;    /* the last that it was in */
} sl_film_page;

typedef struct {
    sl_vector looks; /* sl_look; a used slot's is at the index (slot >> 1) - 1 */
    sl_vector pages; /* sl_film_page, each always at the same index */
    size_t frame;    /* from 1 */
    uint64_t collection;
    sl_phase phase;
    size_t cycle;    /* from 1, in the recording's timeline, or 0 */
    bool is_damaged; /* the frames ended early, at a bad record */

    const sl_recording *recording;
    size_t position;
    size_t slots_held;
} sl_film;

sl_film sl_film_open(const sl_recording *recording);

/* Moves to the next whole frame. Returns false after the last. */
bool sl_film_advance(sl_film *film);

/* When the present frame was taken, in the time of the recording. */
uint64_t sl_film_time_ns(const sl_film *film);

/* Moves to the next whole frame within a range of that time. Returns false after the last. */
bool sl_film_advance_within(sl_film *film, sl_range range);

void sl_film_free(sl_film *film);

static inline const sl_look *sl_film_look(const sl_film *film, uint32_t used_slot)
{
    return sl_vector_at(&film->looks, (used_slot >> 1) - 1);
}

#endif
