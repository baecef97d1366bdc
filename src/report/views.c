#include "report/views.h"

#include "report/fragmentation_view.h"
#include "report/gc_view.h"
#include "report/memory_view.h"
#include "report/native_view.h"
#include "report/nursery_views.h"
#include "report/requires_view.h"
#include "report/sharing_view.h"
#include "report/summary.h"
#include "report/table.h"
#include "report/threads_view.h"
#include "report/time_view.h"

enum {
    TABLE_TOP = 20,
};

/* These follow the summary and the measures that have a question. */
static const sl_view *const written_views[] = {
    &sl_memory_view,   &sl_native_view,        &sl_gc_view,       &sl_paths_view,
    &sl_degraded_view, &sl_fragmentation_view, &sl_sharing_view,  &sl_time_view,
    &sl_threads_view,  &sl_jit_view,           &sl_requires_view,
};

static void print_table(const sl_report *report, FILE *out)
{
    const sl_measure *measure = report->view->measure;
    const sl_profile *profile = &report->profile;
    sl_table_print_heading(profile, measure, out);
    sl_table_print_section(profile, sl_profile_ranking(profile, 0), NULL, report->top, out);
    if (measure->footnote && !(profile->filter.has_range && measure->meaning_in_range))
        fprintf(out, "\n%s\n", measure->footnote);
}

const sl_view *const *sl_views(void)
{
    static sl_view tables[SL_MEASURES];
    static const sl_view *all[1 + SL_MEASURES + SL_COUNT_OF(written_views) + 1];
    size_t count = 0;
    all[count++] = &sl_summary_view;
    SL_FOR_EACH_MEASURE (measure) {
        sl_view *view = &tables[sl_measure_index(measure)];
        *view =
            (sl_view){measure->view, measure->question,   measure, measure->subject->default_key,
                      TABLE_TOP,     .print = print_table};
        if (measure->question)
            all[count++] = view;
    }
    memcpy((void *)&all[count], written_views, sizeof written_views);
    return all;
}
