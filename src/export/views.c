#include "export/views.h"

const sl_export_view_info sl_export_views[SL_EXPORT_VIEWS] = {
    {"allocations", SL_OF_OBJECTS, SL_MEASURE_ALLOCATED, "Allocated objects", "Allocated bytes"},
    {"live", SL_OF_OBJECTS, SL_MEASURE_LIVE, "Live objects", "Live bytes"},
    {"peak", SL_OF_OBJECTS, SL_MEASURE_PEAK, "Objects at the peak", "Bytes at the peak"},
    {"growth", SL_OF_OBJECTS, SL_MEASURE_GROWTH, "Growth in objects", "Growth in bytes"},
    {"gc", SL_OF_COLLECTIONS, SL_MEASURE_ALLOCATED, "Collections", "GC pauses"},
    {"time", SL_OF_TIME, SL_MEASURE_ALLOCATED, "Samples", "Time"},
};

sl_unit sl_column_unit(sl_column column)
{
    if (column.is_count)
        return SL_UNIT_COUNT;
    return sl_export_views[column.view].subject == SL_OF_OBJECTS ? SL_UNIT_BYTES
                                                                 : SL_UNIT_NANOSECONDS;
}

const char *sl_column_title(sl_column column)
{
    const sl_export_view_info *view = &sl_export_views[column.view];
    return column.is_count ? view->count_title : view->size_title;
}
