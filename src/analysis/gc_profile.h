/* The collections of any number of recordings: how long they paused, and why they ran.
 * The profiler's own closing collections are left out. */
#ifndef SL_ANALYSIS_GC_PROFILE_H
#define SL_ANALYSIS_GC_PROFILE_H

#include "base/string_set.h"
#include "reader/recording.h"

/* Fields that are texts are ids for `sl_gc_profile_text`. A minor collection's full reason is 0. */
typedef struct {
    uint32_t reason;
    uint32_t full_reason;
} sl_gc_cause;

typedef struct {
    sl_gc_cause cause;
    uint32_t setting; /* that bears on the reason, or 0 */
    double collections;
    double pause_ns;
} sl_gc_reason;

/* A gauge after a collection, and its change from the collection's start. */
typedef struct {
    uint32_t name;
    uint32_t text; /* in place of the figures, or 0 */
    double value;
    double change;
} sl_gc_reading;

typedef struct {
    uint32_t pid;
    sl_cycle cycle; /* its ids are the recording's, and mean nothing here */
    sl_gc_cause cause;
    uint32_t thread;
    uint32_t site;
    size_t first_pause, pause_count;
    size_t first_reading, reading_count;
} sl_gc_entry;

typedef struct {
    sl_string_set texts;
    sl_vector reasons;   /* sl_gc_reason; the longest pause time first, once finished */
    sl_vector durations; /* of each pause, as doubles; sorted once finished */
    double collections;
    double full_collections;
    double concurrent_collections;
    double pause_ns;
    double own_ns;
    double wall_ns; /* of all processes together */

    bool keeps_timeline;
    sl_vector timeline; /* sl_gc_entry */
    sl_vector pauses;   /* sl_gc_pause */
    sl_vector readings; /* sl_gc_reading */
} sl_gc_profile;

sl_gc_profile sl_gc_profile_new(void);
void sl_gc_profile_add(sl_gc_profile *gc, const sl_recording *recording);
void sl_gc_profile_finish(sl_gc_profile *gc);
void sl_gc_profile_free(sl_gc_profile *gc);

/* The pause that this share of them, from 0 to 1, is no longer than. 0 if there was none. */
double sl_gc_profile_percentile(const sl_gc_profile *gc, double share);

/* The share of the run that was paused. */
double sl_gc_profile_share(const sl_gc_profile *gc);

/* Gives NULL for 0. */
const char *sl_gc_profile_text(const sl_gc_profile *gc, uint32_t id);

/* The setting that bears on a reason, or NULL. */
const char *sl_gc_profile_setting(const sl_gc_profile *gc, const char *reason);

#endif
