/* What each origin of one recording allocated, and what became of it. */
#ifndef SL_ANALYSIS_CENSUS_H
#define SL_ANALYSIS_CENSUS_H

#include "reader/recording.h"

typedef enum {
    SL_MEASURE_ALLOCATED,
    SL_MEASURE_LIVE,       /* after the last collection */
    SL_MEASURE_PEAK,       /* after the collection that left the most bytes alive */
    SL_MEASURE_GROWTH,     /* see growth.h */
    SL_MEASURE_STRAGGLERS, /* on sparse pages at the last survey, with their part of those */
    SL_MEASURE_DEGRADED,   /* allocated by the path of the spells in which the nursery was full */
    SL_MEASURE_PINNED,     /* in the nursery, at the start of the worst spell */
    SL_MEASURE_BUFFERS,    /* objects that needed a new allocation buffer, with its bytes */
    SL_MEASURE_COUNT,
} sl_measure;

typedef struct {
    double objects;
    double bytes;
} sl_amount;

/* The dead are grouped by the collections that they survived. */
typedef struct {
    const char *name;
    uint32_t least;
} sl_age_group;

enum {
    SL_AGE_GROUPS = 4,
};

extern const sl_age_group sl_age_groups[SL_AGE_GROUPS];

typedef struct {
    sl_amount amounts[SL_MEASURE_COUNT];
    double growth_samples; /* the objects that the growth rests on: gains and losses both */
    double died[SL_AGE_GROUPS];
} sl_usage;

typedef struct {
    sl_usage *usages;          /* one for each of the recording's origins */
    size_t peak_collection;    /* from 1, or 0 if there was none */
    size_t growth_collections; /* how many the growth was watched over */
} sl_census;

sl_census sl_census_take(const sl_recording *recording);
void sl_census_free(sl_census *census);

/* How an event changes what is alive. */
static inline sl_amount sl_event_change(const sl_event *event)
{
    double sign = event->kind == SL_EVENT_FREED ? -1 : 1;
    return (sl_amount){sign * event->objects, sign * event->bytes + event->gained_bytes};
}

/* What an event adds to all that was allocated. */
static inline sl_amount sl_event_allocation(const sl_event *event)
{
    return event->kind == SL_EVENT_ALLOCATED ? sl_event_change(event)
                                             : (sl_amount){0, event->gained_bytes};
}

static inline void sl_amount_add(sl_amount *sum, sl_amount amount)
{
    sum->objects += amount.objects;
    sum->bytes += amount.bytes;
}

#endif
