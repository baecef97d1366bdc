/* What `slotlight top` shows: recordings that are read again and again, and what changed between.
 */
#ifndef SL_CLI_TOP_METER_H
#define SL_CLI_TOP_METER_H

#include "analysis/profile.h"

typedef enum {
    SL_TOP_OBJECT_RATE,
    SL_TOP_BYTE_RATE,
    SL_TOP_OBJECTS, /* since the start of the first piece that was read */
    SL_TOP_LIVE_OBJECTS,
    SL_TOP_LIVE_BYTES,
    SL_TOP_GROWTH,
    SL_TOP_COLUMNS,
} sl_top_column;

typedef struct {
    uint32_t name; /* in `names` */
    double values[SL_TOP_COLUMNS];
    double rate_variance; /* of the objects' rate, if it is an estimate */
} sl_top_row;

typedef struct {
    sl_key key;
    bool to_app;
    sl_string_set names;
    sl_vector sources;

    /* Of the last reading. */
    sl_vector rows;     /* sl_top_row, by name; some may be all 0 */
    sl_vector warnings; /* char * */
    char *title;        /* of the first process */
    size_t processes;
    size_t running;
    bool is_estimated;
    double collections, full_collections; /* as SL_TOP_OBJECTS */
    double collection_rate;
    double paused_share; /* summed over the processes */
    double resident_bytes;
} sl_top_meter;

sl_top_meter sl_top_meter_new(sl_key key, bool to_app);
void sl_top_meter_free(sl_top_meter *meter);

/* Reads the files (char *). A rate is since the last reading; in the first, and for estimates, it
 * is over the whole piece. A file that can't be read gives a warning and no process. */
void sl_top_meter_read(sl_top_meter *meter, const sl_vector *paths);

#endif
