/* The table of views. Those that are one ranking as one table need no file of their own. */
#include "report/fragmentation_view.h"
#include "report/gc_view.h"
#include "report/nursery_views.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/table.h"
#include "report/threads_view.h"
#include "report/time_view.h"

#define TABLE_VIEW .default_top = 20, .print = sl_table_view_print

static const sl_view allocations = {
    .name = "allocations",
    .question = "who allocates",
    .title = "Allocated",
    .measure = SL_MEASURE_ALLOCATED,
    .default_key = SL_KEY_SITE,
    TABLE_VIEW,
};

static const sl_view live = {
    .name = "live",
    .question = "what is alive at the end",
    .title = "Live at the end",
    .measure = SL_MEASURE_LIVE,
    .default_key = SL_KEY_SITE,
    TABLE_VIEW,
};

static const sl_view peak = {
    .name = "peak",
    .question = "what was alive when the most was",
    .title = "Live at the peak",
    .footnote = "A process's peak is the collection that left the most bytes.\n"
                "If that was a minor one, old garbage counts too.",
    .measure = SL_MEASURE_PEAK,
    .default_key = SL_KEY_SITE,
    TABLE_VIEW,
};

static const sl_view lifetimes = {
    .name = "lifetimes",
    .question = "how many collections objects survive",
    .title = "Lifetimes",
    .footnote = "Columns give the share of objects that died after surviving that many GCs.",
    .measure = SL_MEASURE_ALLOCATED,
    .default_key = SL_KEY_SITE,
    .shows_lifetimes = true,
    TABLE_VIEW,
};

static const sl_view growth = {
    .name = "growth",
    .question = "what keeps growing: the leaks",
    .title = "Growth",
    .footnote = "This is the second half of the run, and only the sites that grew steadily in it.",
    .measure = SL_MEASURE_GROWTH,
    .default_key = SL_KEY_SITE,
    TABLE_VIEW,
};

const sl_view *const sl_views[] = {
    &sl_summary_view,
    &allocations,
    &live,
    &peak,
    &lifetimes,
    &growth,
    &sl_gc_view,
    &sl_paths_view,
    &sl_degraded_view,
    &sl_fragmentation_view,
    &sl_time_view,
    &sl_threads_view,
    &sl_jit_view,
    NULL,
};
