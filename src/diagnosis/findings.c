#include "diagnosis/findings.h"

#include <stdlib.h>
#include <string.h>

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

sl_findings sl_findings_ask(sl_profile *profile, sl_query query)
{
    static const sl_measure measures[SL_FINDING_KINDS] = {
        [SL_FINDING_DEGRADED] = SL_MEASURE_DEGRADED, [SL_FINDING_PINNED] = SL_MEASURE_PINNED,
        [SL_FINDING_GROWTH] = SL_MEASURE_GROWTH,     [SL_FINDING_PEAK] = SL_MEASURE_PEAK,
        [SL_FINDING_LIVE] = SL_MEASURE_LIVE,
    };
    sl_findings findings = {.first_ranking = profile->rankings.count};
    for (sl_finding_kind kind = 0; kind < SL_FINDING_KINDS; kind++) {
        sl_profile_ask(profile, (sl_query){.subject = kind == SL_FINDING_GC ? SL_OF_COLLECTIONS
                                                                            : SL_OF_OBJECTS,
                                           .splits_by_path = kind == SL_FINDING_GC,
                                           .measure = measures[kind],
                                           .key = SL_KEY_SITE,
                                           .to_app = query.to_app || kind == SL_FINDING_OWN_CODE,
                                           .sorts_by_objects = kind == SL_FINDING_OBJECTS,
                                           .only_class = query.only_class,
                                           .only_thread = query.only_thread,
                                           .match = query.key == SL_KEY_SITE ? query.match : NULL});
    }
    return findings;
}

static bool has_watched_growth(const sl_profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (sl_profile_process(profile, i)->growth_collections >= SL_GROWTH_HIGHS)
            return true;
    }
    return false;
}

static bool is_notable(const sl_findings *findings, const sl_profile *profile,
                       const sl_finding *finding)
{
    const sl_ranking *all = sl_profile_ranking(profile, findings->first_ranking);
    double bytes = finding->row->figures.amount.bytes;
    bool stands_out = sl_ranking_share(finding->ranking, finding->row) >= notable_share;
    /* A sampled row whose error is most of its size may be one lucky object. */
    bool is_certain = sl_figures_error(&finding->row->figures).bytes < bytes;
    switch (finding->kind) {
    case SL_FINDING_DEGRADED:
    case SL_FINDING_PINNED:
        return true;
    case SL_FINDING_GROWTH:
        return bytes >= NOTABLE_GROWTH_BYTES && is_certain && has_watched_growth(profile);
    case SL_FINDING_GC:
        /* Any code triggers collections in passing, so this asks for a clear pattern that matters.
         */
        return sl_ranking_share(finding->ranking, finding->row) >= notable_pause_share &&
               finding->row->figures.collections >= NOTABLE_COLLECTIONS &&
               sl_gc_profile_share(&profile->gc) >= notable_gc_share && !all->query.only_class;
    case SL_FINDING_PEAK:
        return bytes >= NOTABLE_HEAP_BYTES && is_certain && stands_out &&
               all[SL_FINDING_PEAK].total.amount.bytes >=
                   2 * all[SL_FINDING_LIVE].total.amount.bytes;
    case SL_FINDING_LIVE:
        return bytes >= NOTABLE_HEAP_BYTES && is_certain && stands_out;
    case SL_FINDING_OWN_CODE:
        return finding->row->code == SL_CODE_APP && all[SL_FINDING_BYTES].rows.count > 0 &&
               sl_ranking_row(&all[SL_FINDING_BYTES], 0)->code != SL_CODE_APP;
    default:
        return finding->row->code != SL_CODE_BUILTIN;
    }
}

static bool is_new_site(const sl_findings *findings, const sl_finding *finding)
{
    const char *site = sl_ranking_text(finding->ranking, finding->row->key.label);
    for (size_t i = 0; i < findings->count; i++) {
        const sl_finding *earlier = &findings->found[i];
        if (strcmp(sl_ranking_text(earlier->ranking, earlier->row->key.label), site) == 0)
            return false;
    }
    return true;
}

void sl_findings_pick(sl_findings *findings, const sl_profile *profile)
{
    for (sl_finding_kind kind = 0; kind < SL_FINDING_KINDS; kind++) {
        const sl_ranking *ranking = sl_profile_ranking(profile, findings->first_ranking + kind);
        if (ranking->rows.count == 0 || findings->count == SL_FINDINGS_MAX)
            continue;
        sl_finding finding = {kind, ranking, sl_ranking_row(ranking, 0), NULL, &profile->nursery};
        if (kind == SL_FINDING_GC)
            finding.setting = sl_gc_profile_setting(
                &profile->gc, sl_ranking_text(ranking, finding.row->key.path));
        if (is_notable(findings, profile, &finding) &&
            (kind == SL_FINDING_PINNED || is_new_site(findings, &finding)))
            findings->found[findings->count++] = finding;
    }
}
