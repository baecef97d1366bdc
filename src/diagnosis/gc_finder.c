#include <math.h>

#include "diagnosis/blame.h"
#include "diagnosis/charts.h"
#include "diagnosis/finders.h"
#include "diagnosis/gc_advice.h"
#include "diagnosis/unprotected_finder.h"

enum {
    NOTABLE_COLLECTIONS = 3,
    NOTABLE_PAUSE_NS = 25000000,
};

/* Of the process's time, what one line's collections need. */
static const double notable_pause_share = 0.1;

/* ---- A full nursery ---- */

static sl_short_text describe_start(const sl_profile *profile, size_t index)
{
    const sl_process_spell *own = sl_vector_at(&profile->nursery.spells, index);
    sl_short_text start = sl_format_duration((double)own->spell.start_ns);
    size_t size = strlen(start.text);
    if (profile->processes.count > 1)
        snprintf(start.text + size, sizeof start.text - size, " (pid %u)", (unsigned)own->pid);
    return start;
}

static char *describe_starts(const sl_profile *profile)
{
    size_t count = profile->nursery.spells.count;
    sl_short_text first = describe_start(profile, 0);
    sl_short_text last = describe_start(profile, count - 1);
    if (count == 1)
        return sl_format("it began at %s", first.text);
    if (count == 2)
        return sl_format("they began at %s and %s", first.text, last.text);
    if (count == 3)
        return sl_format("they began at %s, %s and %s", first.text, describe_start(profile, 1).text,
                         last.text);
    return sl_format("the first began at %s and the last at %s", first.text, last.text);
}

static sl_short_text describe_share(const sl_finding *finding)
{
    return sl_format_percent(finding->amount.size / fmax(finding->whole.size, 1));
}

static char *describe_spells(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    const sl_nursery_profile *nursery = &profile->nursery;
    char *starts = describe_starts(profile);
    char *sentence =
        sl_format("The GC ran degraded for %s in %s; %s; %s made %s of the %s in %s",
                  sl_format_duration(nursery->degraded_ns).text,
                  sl_format_counted((double)nursery->spells.count, "spell").text, starts, who,
                  describe_share(finding).text, sl_format_bytes(finding->whole.size).text,
                  nursery->spells.count == 1 ? "it" : "them");
    free(starts);
    return sentence;
}

static char *describe_pins(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    (void)profile;
    return sl_format("%s made %s of what is pinned in the nursery: %s in %s", who,
                     describe_share(finding).text, sl_finding_size(finding).text,
                     sl_format_counted(finding->amount.count, "object").text);
}

static char *describe_trigger(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    return sl_format("%s triggers %s of %s, by %s: %s of pauses, %s of the time", who,
                     sl_format_count(finding->amount.count).text,
                     sl_format_counted(finding->whole.count, "GC").text,
                     sl_profile_text(profile, finding->path), sl_finding_size(finding).text,
                     describe_share(finding).text);
}

// clang-format off
static const sl_finding_kind degraded_kind = {
    "degraded", "Degraded GC", SL_STAKE_COLLECTOR, SL_MEASURE_DEGRADED, "--view degraded", false, false, describe_spells};
static const sl_finding_kind pinned_kind = {
    "pinned", "Pinned", SL_STAKE_COLLECTOR_CAUSE, SL_MEASURE_PINNED, "--view degraded", false, false, describe_pins};
static const sl_finding_kind trigger_kind = {
    "gc", "GC pauses", SL_STAKE_TIME, SL_MEASURE_GC, "--view gc --app", true, false, describe_trigger};
// clang-format on

static void add_biggest_line(const sl_examination *exam, const sl_finding_kind *kind,
                             const char *chart_title)
{
    sl_vector charges = sl_charges_of(exam, kind->measure);
    if (charges.count > 0) {
        sl_finding *finding = sl_finding_add(exam, kind);
        finding->whole = sl_charges_sum(&charges);
        if (chart_title)
            finding->chart = sl_chart_charges(exam, chart_title, finding, &charges);
        uint32_t line = sl_find_heaviest(&charges, SL_CHARGE_FIELD(line)).id;
        sl_charges_keep(&charges, SL_CHARGE_FIELD(line), line, true);
        sl_blame(exam, finding, &charges);
    }
    sl_vector_free(&charges);
}

/* ---- Triggers ---- */

static double share_of_objects(const sl_examination *exam, uint32_t line)
{
    sl_vector charges = sl_charges_of(exam, SL_MEASURE_ALLOCATED);
    double all = sl_charges_sum(&charges).count;
    sl_charges_keep(&charges, SL_CHARGE_FIELD(line), line, true);
    double own = sl_charges_sum(&charges).count;
    sl_vector_free(&charges);
    return own / fmax(all, 1);
}

/* The share of the pauses that was not the profiler's own work. */
static double program_share(const sl_recording *recording)
{
    double all = 0;
    double own = 0;
    SL_FOR_EACH (const sl_gc_pause, pause, &recording->pauses) {
        all += (double)pause->duration_ns;
        own += (double)pause->own_ns;
    }
    return 1 - own / fmax(all, 1);
}

/* Any code triggers collections in passing: for want of slots, and as often as it makes objects. */
static void find_trigger(const sl_examination *exam)
{
    sl_vector charges = sl_charges_of(exam, SL_MEASURE_GC);
    sl_amount all = sl_charges_sum(&charges);
    sl_charges_keep(&charges, SL_CHARGE_FIELD(cell.path),
                    sl_intern_text(exam->stacks->texts, "newobj"), false);
    sl_heaviest line = sl_find_heaviest(&charges, SL_CHARGE_FIELD(line));
    sl_charges_keep(&charges, SL_CHARGE_FIELD(line), line.id, true);
    double wall_ns = sl_aggregation_wall_ns(exam->aggregation);
    if (line.amount.count >= NOTABLE_COLLECTIONS &&
        line.amount.size * program_share(exam->recording) >=
            fmax(NOTABLE_PAUSE_NS, notable_pause_share * wall_ns) &&
        share_of_objects(exam, line.id) < line.amount.count / all.count / 4) {
        sl_finding *finding = sl_finding_add(exam, &trigger_kind);
        sl_blame(exam, finding, &charges);
        finding->whole = (sl_amount){wall_ns, all.count};
        finding->path = sl_find_heaviest(&charges, SL_CHARGE_FIELD(cell.path)).id;
        finding->setting = sl_gc_profile_setting(&exam->profile->gc, finding->path);
        finding->chart = sl_chart_charges(exam, "Its pauses", finding, &charges);
    }
    sl_vector_free(&charges);
}

void sl_find_gc_trouble(const sl_examination *exam)
{
    if (exam->profile->nursery.spells.count > 0) {
        add_biggest_line(exam, &degraded_kind, "Allocated in degraded mode");
        if (!exam->profile->filter.has_range)
            add_biggest_line(exam, &pinned_kind, NULL);
    }
    if (!sl_filter_picks_cells(&exam->profile->filter))
        find_trigger(exam);
    sl_find_unprotected(exam);
    sl_advise_on_gc(exam);
}
