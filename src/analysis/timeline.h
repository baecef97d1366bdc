/* What one process did when, for the outputs that have a time axis. It has only what passes the
 * command's filters. Times count from the start of the process's own recording. */
#ifndef SL_ANALYSIS_TIMELINE_H
#define SL_ANALYSIS_TIMELINE_H

#include "analysis/aggregate.h"
#include "analysis/curves.h"

/* The parts that can be asked for. */
enum {
    SL_TIMELINE_CURVES = 1,
    SL_TIMELINE_COLLECTIONS = 2,
    SL_TIMELINE_GAUGES = 4, /* of each collection */
    SL_TIMELINE_SAMPLES = 8,
    SL_TIMELINE_COMPILATIONS = 16,
    SL_TIMELINE_REQUESTS = 32,
};

/* Curves are of the whole process, and only a range narrows them. All are in bytes. */
typedef enum {
    SL_CURVE_RESIDENT,
    SL_CURVE_HEAP,
    SL_CURVE_LIVE,
    SL_CURVE_NATIVE,
    SL_CURVE_ALLOCATED, /* so far */
    SL_CURVES,
} sl_curve;

/* A gauge after a collection, and its change from the collection's start. */
typedef struct {
    uint32_t name;
    uint32_t text; /* in place of the figures, or 0 */
    double value;
    double change;
} sl_gauge_reading;

/* Names are ids of the profile's texts. */
typedef struct {
    size_t cycle;         /* its index in the recording */
    sl_cell cell;         /* of its trigger; the path is its reason */
    uint32_t full_reason; /* or 0 if it is a minor one */
    uint32_t site;
    bool is_concurrent;
    uint64_t phase_ns[SL_PHASE_SWEEP_END + 1]; /* 0 for a phase that it never reached */
    uint64_t end_ns; /* when its last known phase or pause ended, or else the next began */
    double pause_ns;
    sl_vector pauses; /* sl_gc_pause */
    sl_vector gauges; /* sl_gauge_reading */
} sl_timed_collection;

typedef struct {
    sl_range time;
    uint32_t label;
    uint32_t thread; /* an id of the profile's */
    uint32_t lane;   /* from 0; those of one lane don't overlap */
} sl_timed_request;

typedef struct {
    uint32_t main_thread;        /* its id, with SL_TIMELINE_CURVES */
    sl_vector curves[SL_CURVES]; /* sl_point */
    sl_vector collections;       /* sl_timed_collection */
    sl_vector samples;           /* sl_sample, with the profile's ids for its thread and stack */
    sl_vector compilations;      /* sl_compilation */
    sl_vector requests;          /* sl_timed_request, in the order of their starts */
    double request_count;        /* with those that are left out */
} sl_timeline;

sl_timeline sl_timeline_read(sl_aggregation *aggregation, unsigned parts);
void sl_timeline_free(sl_timeline *timeline);

/* Leaves only the longest requests. */
void sl_timeline_keep_requests(sl_timeline *timeline, size_t most);

/* Frees the collections, and leaves the rest. */
void sl_timeline_free_collections(sl_timeline *timeline);

#endif
