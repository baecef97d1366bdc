/* Reads the records that count things, in the order of the file. */
#ifndef SL_READER_EVENTS_H
#define SL_READER_EVENTS_H

#include "reader/fields.h"
#include "reader/recording.h"

/* An origin id's present meaning, and what the records have said of it under all its meanings. */
typedef struct {
    size_t origin;
    double objects;
    double bytes;
    double covered_bytes; /* of its next row */
    double covered_gain;
} sl_origin_slot;

typedef struct {
    sl_vector slots;          /* sl_origin_slot, for the ids from 1 */
    sl_vector counter_blocks; /* sl_fields */
    sl_vector selected;       /* sl_event, since the last survey or spell */
    sl_vector unprotected;    /* the same */
    sl_vector buffers;        /* sl_event */
    sl_table accruals;
    sl_range epoch;
    uint64_t checkpoint_ns;
    size_t origins;
    size_t collections;
} sl_event_reader;

sl_event_reader sl_event_reader_new(void);
void sl_event_reader_free(sl_event_reader *reader);

/* Reads the time of an `epoch` record. */
sl_range sl_event_epoch(sl_fields *record);

/* Whether the record is whole, and names only origins that the reader knows. */
bool sl_event_reader_accepts(const sl_event_reader *reader, sl_tag tag, sl_fields record);

/* Visits the events of a record that the reader accepts. */
void sl_event_reader_read(sl_event_reader *reader, sl_tag tag, sl_fields record,
                          sl_event_visitor *visit, void *context);

/* Adds the events (sl_event) of the counters that are ahead of the records. */
void sl_event_reader_find_unlogged(sl_event_reader *reader, sl_vector *events);

#endif
