/* The views that can be exported. Each has two measures of a stack: a count and a size. */
#ifndef SL_EXPORT_VIEWS_H
#define SL_EXPORT_VIEWS_H

#include "analysis/ranking.h"

typedef enum {
    SL_EXPORT_ALLOCATIONS,
    SL_EXPORT_LIVE,
    SL_EXPORT_PEAK,
    SL_EXPORT_GROWTH,
    SL_EXPORT_GC,
    SL_EXPORT_TIME,
    SL_EXPORT_VIEWS,
} sl_export_view;

/* A set of views has one bit for each. */
#define SL_VIEW_BIT(view) (1U << (view))

enum {
    SL_EVERY_VIEW = SL_VIEW_BIT(SL_EXPORT_VIEWS) - 1,
    SL_HEAP_VIEWS = SL_VIEW_BIT(SL_EXPORT_ALLOCATIONS) | SL_VIEW_BIT(SL_EXPORT_LIVE),
    SL_OBJECT_VIEWS = SL_HEAP_VIEWS | SL_VIEW_BIT(SL_EXPORT_PEAK) | SL_VIEW_BIT(SL_EXPORT_GROWTH),
};

typedef struct {
    const char *name;
    sl_subject subject;
    sl_measure measure; /* if the subject is objects */
    const char *count_title;
    const char *size_title;
} sl_export_view_info;

extern const sl_export_view_info sl_export_views[SL_EXPORT_VIEWS];

typedef struct {
    sl_export_view view;
    bool is_count;
} sl_column;

typedef enum {
    SL_UNIT_COUNT,
    SL_UNIT_BYTES,
    SL_UNIT_NANOSECONDS,
} sl_unit;

sl_unit sl_column_unit(sl_column column);
const char *sl_column_title(sl_column column);

#endif
