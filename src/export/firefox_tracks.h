/* The part of a Firefox profile that runs along the time axis: samples, markers and counters. */
#ifndef SL_EXPORT_FIREFOX_TRACKS_H
#define SL_EXPORT_FIREFOX_TRACKS_H

#include "export/tracks.h"

typedef enum {
    SL_FIREFOX_OTHER,
    SL_FIREFOX_APP,
    SL_FIREFOX_GEM,
    SL_FIREFOX_STDLIB,
    SL_FIREFOX_BUILTIN,
    SL_FIREFOX_GC,
} sl_firefox_category;

typedef enum {
    SL_MARKER_MINOR,
    SL_MARKER_MAJOR,
    SL_MARKER_PAUSE,
    SL_MARKER_WAITING,
    SL_MARKER_BLOCKED,
    SL_MARKER_REQUEST,
    SL_MARKER_NAMES,
} sl_marker_name;

/* These are the profile's first strings. */
extern const char *const sl_firefox_marker_names[SL_MARKER_NAMES];
extern const char sl_firefox_marker_schemas[];

uint64_t sl_firefox_period_ns(const sl_export *export);
uint64_t sl_firefox_end_ns(const sl_export *export);

void sl_firefox_put_time(sl_json_writer *json, const char *key, uint64_t time_ns);
void sl_firefox_open_table(sl_json_writer *json, const char *key, size_t length);

/* A column with one literal in every row. */
void sl_firefox_put_same(sl_json_writer *json, const char *key, size_t length, const char *literal);

/* Writes the members "threads" and "counters". */
void sl_firefox_put_tracks(sl_json_writer *json, const sl_export *export);

#endif
