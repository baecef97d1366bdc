#include "diagnosis/findings.h"

#include "analysis/growth.h"

enum {
    NOTABLE_GROWTH_BYTES = 50000,
    NOTABLE_HEAP_BYTES = 1000000,
    NOTABLE_COLLECTIONS = 3,
};

/* With a smaller share, no one site stands out. */
static const double notable_share = 0.1;
static const double notable_pause_share = 0.25;
static const double notable_gc_share = 0.05;

const sl_finding_info sl_finding_kinds[SL_FINDING_KINDS] = {
    [SL_FINDING_DEGRADED] = {"degraded", "Degraded GC", "--view degraded",
                             .measure = SL_MEASURE_DEGRADED},
    [SL_FINDING_PINNED] = {"pinned", "Pinned", "--view degraded", .measure = SL_MEASURE_PINNED},
    [SL_FINDING_GROWTH] = {"growth", "Leak", "--view growth", .measure = SL_MEASURE_GROWTH},
    [SL_FINDING_GC] = {"gc", "GC pauses", "--view gc", .measure = SL_MEASURE_GC},
    [SL_FINDING_PEAK] = {"peak", "Peak", "--view peak", .measure = SL_MEASURE_PEAK},
    [SL_FINDING_LIVE] = {"live", "Stays alive", "--view live", .measure = SL_MEASURE_LIVE},
    [SL_FINDING_BYTES] = {"bytes", "Most bytes", "--view allocations",
                          .measure = SL_MEASURE_ALLOCATED},
    [SL_FINDING_OWN_CODE] = {"own_code", "Your code", "--view allocations --app",
                             SL_MEASURE_ALLOCATED, .to_app = true},
    [SL_FINDING_OBJECTS] = {"objects", "Most objects", "--view allocations --sort objects",
                            SL_MEASURE_ALLOCATED, .order = SL_COUNT},
};

sl_findings sl_findings_ask(sl_profile *profile, bool to_app)
{
    sl_findings findings = {.first_ranking = profile->rankings.count};
    for (sl_finding_kind kind = 0; kind < SL_FINDING_KINDS; kind++) {
        const sl_finding_info *info = &sl_finding_kinds[kind];
        sl_profile_ask(profile,
                       (sl_query){&sl_measures[info->measure], SL_KEY_SITE, to_app || info->to_app,
                                  kind == SL_FINDING_GC ? SL_SPLIT_BY_PATH : SL_SPLIT_NONE,
                                  .order = info->order});
    }
    return findings;
}

static bool has_watched_growth(const sl_profile *profile)
{
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        if (process->growth_collections >= SL_GROWTH_HIGHS)
            return true;
    }
    return false;
}

static sl_code_kind code_of(const sl_ranking *ranking)
{
    return sl_ranking_frame(ranking, sl_ranking_row(ranking, 0))->kind;
}

static bool is_notable(const sl_findings *findings, const sl_profile *profile,
                       const sl_finding *finding)
{
    const sl_ranking *all = sl_profile_ranking(profile, findings->first_ranking);
    const sl_figures *figures = &finding->row->figures;
    double bytes = figures->amount.size;
    bool stands_out = sl_ranking_share(finding->ranking, finding->row) >= notable_share;
    /* A sampled row whose error is most of its size may be one lucky object. */
    bool is_certain = sl_error_of(figures->variance).size < bytes;
    switch (finding->kind) {
    case SL_FINDING_DEGRADED:
    case SL_FINDING_PINNED:
        return profile->nursery.spells.count > 0;
    case SL_FINDING_GROWTH:
        return bytes >= NOTABLE_GROWTH_BYTES && is_certain && has_watched_growth(profile);
    case SL_FINDING_GC:
        /* Any code triggers collections in passing, so this asks for a clear pattern that matters.
         */
        return sl_ranking_share(finding->ranking, finding->row) >= notable_pause_share &&
               figures->amount.count >= NOTABLE_COLLECTIONS &&
               sl_gc_profile_share(&profile->gc) >= notable_gc_share;
    case SL_FINDING_PEAK:
        return bytes >= NOTABLE_HEAP_BYTES && is_certain && stands_out &&
               all[SL_FINDING_PEAK].total.amount.size >= 2 * all[SL_FINDING_LIVE].total.amount.size;
    case SL_FINDING_LIVE:
        return bytes >= NOTABLE_HEAP_BYTES && is_certain && stands_out;
    case SL_FINDING_OWN_CODE:
        return code_of(finding->ranking) == SL_CODE_APP && all[SL_FINDING_BYTES].rows.count > 0 &&
               code_of(&all[SL_FINDING_BYTES]) != SL_CODE_APP;
    default:
        return code_of(finding->ranking) != SL_CODE_BUILTIN && bytes > 0;
    }
}

static bool is_new_site(const sl_findings *findings, const sl_finding *finding)
{
    for (size_t i = 0; i < findings->count; i++) {
        if (findings->found[i].row->key.name == finding->row->key.name)
            return false;
    }
    return true;
}

/* A finding is about what the filter keeps. In a range, growth is any change, and so no leak. */
static bool can_judge(const sl_filter *filter, const sl_measure *measure)
{
    return sl_filter_applies_to(filter, measure) &&
           (!filter->has_range || measure->timing == SL_TIMING_FLOW ||
            measure->timing == SL_TIMING_LEVEL);
}

void sl_findings_pick(sl_findings *findings, const sl_profile *profile)
{
    for (sl_finding_kind kind = 0; kind < SL_FINDING_KINDS; kind++) {
        const sl_ranking *ranking = sl_profile_ranking(profile, findings->first_ranking + kind);
        if (ranking->rows.count == 0 || findings->count == SL_FINDINGS_MAX ||
            !can_judge(&profile->filter, ranking->query.measure))
            continue;
        sl_finding finding = {kind, ranking, sl_ranking_row(ranking, 0), 0};
        if (kind == SL_FINDING_GC)
            finding.setting = sl_gc_profile_setting(&profile->gc, finding.row->key.split);
        if (is_notable(findings, profile, &finding) &&
            (kind == SL_FINDING_PINNED || is_new_site(findings, &finding)))
            findings->found[findings->count++] = finding;
    }
}
