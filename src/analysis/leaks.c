#include "analysis/leaks.h"

#include <math.h>

#include "analysis/block_costs.h"
#include "analysis/curves.h"
#include "analysis/resizes.h"

enum {
    /* With so many, a run can be judged however short it is. */
    LATE_COLLECTIONS_MIN = 5,

    SURVIVORS_MIN = 5,
    BYTES_PER_LATE_OBJECT = 160,
    CONTAINER_BYTES_MIN = 50000,
};

typedef enum {
    NO_LEAK,
    UNKNOWN,
    LEAK,
} verdict;

typedef struct {
    const sl_recording *recording;
    const sl_leaks *leaks;
    const sl_survivors_by_site *survivors;
    double ends[SL_CENSUSES]; /* the position of each */
    double slack;     /* the slices at the end that may have been idle, and seem to be work */
    sl_vector marked; /* sl_point: in light mode, the objects that each collection left */
    bool has_room;    /* a container may be growing to hold a leak */
} evidence;

/* The last collection at or before a position, and before the census. */
static size_t find_collection(const evidence *run, double position, sl_census census)
{
    size_t end = run->survivors->collections[census];
    size_t number = 0;
    for (size_t step = end; step > 0; step /= 2) {
        while (number + step < end && run->survivors->positions[number + step] <= position)
            number += step;
    }
    return number;
}

/* ---- Objects that pile up ---- */

static bool has_mostly_died(const sl_site_history *site, sl_census census, size_t cohort)
{
    return site->kept[census][SL_COUNT].at[cohort] < 0.45 * site->born[SL_COUNT].at[cohort] &&
           site->kept[census][SL_SIZE].at[cohort] < 0.45 * site->born[SL_SIZE].at[cohort];
}

/* Times each cohort's survivors as its objects were made. Where most died, the survivors may have
 * been made at any time in it, so `*blur` becomes how inexactly the average survivor is timed. */
static sl_slices time_survivors(const evidence *run, const sl_site_history *site, sl_census census,
                                sl_quantity quantity, double *blur)
{
    const sl_slices *made = &site->made[quantity];
    double width = site->made_widths / fmax(sl_slices_total(&site->made[SL_COUNT]), 1);
    sl_slices timed = {{0}};
    double from = 0;
    *blur = 0;
    for (size_t cohort = 0; cohort < SL_SLICES; cohort++) {
        double to = fmin(run->survivors->cohort_ends[cohort], run->ends[census]);
        double kept = fmax(site->kept[census][quantity].at[cohort], 0);
        double whole = to > from ? sl_slices_sum(made, from, to) : 0;
        for (size_t slice = sl_slice_of(from); whole > 0 && slice <= cohort; slice++)
            timed.at[slice] +=
                kept * sl_slices_sum(made, fmax(from, (double)slice), fmin(to, (double)slice + 1)) /
                whole;
        timed.at[cohort] += whole > 0 ? 0 : kept;
        *blur += kept * (has_mostly_died(site, census, cohort) ? fmax(to - from, 0) : width);
        from = fmax(from, to);
    }
    *blur /= fmax(sl_slices_total(&timed), 1);
    return timed;
}

/* Whether the site gives back about as much as it adds, as a full cache does. Garbage and work in
 * hand look the same at one collection, so any collection that shows a gain clears it. */
static bool replaces_older(const evidence *run, const sl_site_history *site, sl_census census,
                           sl_quantity quantity, const sl_trend *trend)
{
    double onset = trend->onset;
    /* Under random eviction a few late samples can pass for a gain, so the older must stay too. */
    bool is_strict = trend->early_share < 0.6 || run->recording->watches.count > 0;
    const sl_slices *kept = &site->kept[census][quantity];
    double span = run->ends[census] - onset;
    double all = sl_slices_total(kept);
    double level = 0;
    double since = all;
    bool replaces = false;
    for (size_t slice = 0; slice < SL_SLICES; slice++) {
        double position = run->survivors->cohort_ends[slice];
        level += site->change[quantity].at[slice];
        since -= kept->at[slice];
        if (position < 0 || position > onset + span * 0.85)
            continue;
        double given_back = level - (all - since);
        if (position <= onset && given_back >= all / 2)
            return true;
        replaces = given_back > since / 2 || (is_strict && given_back > level / 4);
        if (!replaces && position >= onset + span / 2)
            return false;
    }
    return replaces;
}

/* In light mode the evidence ends with the last cycle that was watched. */
static double end_of_evidence(const evidence *run, sl_census census)
{
    size_t slice = sl_slice_of(run->ends[census]);
    while (slice > 0 && run->survivors->watched.at[slice] == 0)
        slice--;
    return fmin(run->ends[census], (double)slice + 1);
}

static verdict judge_quantity(const evidence *run, const sl_site_history *site, sl_census census,
                              sl_quantity quantity, sl_trend *trend)
{
    double blur = 0;
    double end = end_of_evidence(run, census);
    sl_slices timed = time_survivors(run, site, census, quantity, &blur);
    *trend = sl_trend_of(&timed, &run->survivors->watched, end);
    if (!trend->is_steady && run->recording->watches.count == 0)
        *trend =
            sl_trend_of(&timed, NULL, fmin(end, SL_SLICES - fmin(run->slack, SL_SLICES / 12.0)));
    /* If the site's first objects survive as well as its last, none have been pushed out. */
    bool keeps_its_first =
        trend->early_share > 0.85 && sl_slices_sum(&site->made[SL_COUNT], 0, trend->onset) <
                                         sl_slices_total(&site->made[SL_COUNT]) / 20;
    /* Light mode's paces are rough, so it is stricter with what slows down or loses objects. */
    bool is_rough = run->recording->watches.count > 0;
    if (is_rough && trend->early_share > 2.2 && trend->first_step == 0)
        return NO_LEAK;
    if ((is_rough || !keeps_its_first) && replaces_older(run, site, census, quantity, trend))
        return NO_LEAK;
    if (blur > 0.4 * (end - trend->onset))
        return UNKNOWN;
    return trend->is_steady ? LEAK : NO_LEAK;
}

/* A buffer that has moved to another object leaves its site bytes, and no object. */
static verdict judge_objects(const evidence *run, const sl_site_history *site, sl_census census,
                             sl_leak *leak)
{
    const sl_slices *kept = site->kept[census];
    double objects = sl_slices_total(&kept[SL_COUNT]);
    double usual_size =
        sl_slices_total(&site->born[SL_SIZE]) / fmax(sl_slices_total(&site->born[SL_COUNT]), 1);
    bool has_objects = objects >= SURVIVORS_MIN * site->weight;
    if (!has_objects &&
        !(sl_slices_total(&kept[SL_SIZE]) > SURVIVORS_MIN * usual_size * site->weight))
        return NO_LEAK;
    sl_trend trend;
    verdict found = judge_quantity(run, site, census, has_objects ? SL_COUNT : SL_SIZE, &trend);
    double blur = 0;
    *leak = (sl_leak){{sl_slices_total(&kept[SL_SIZE]), objects},
                      .bytes = time_survivors(run, site, census, SL_SIZE, &blur),
                      census,
                      trend.onset};
    double share = 1 - trend.first_step / (has_objects ? objects : leak->amount.size);
    leak->amount = (sl_amount){leak->amount.size * share, round(objects * share)};
    return found;
}

/* Whether the process's survivors rose, between a position and a census, as a leak would have made
 * them. Light mode may not have watched then, and has only that to go by. */
static bool survivors_rose(const evidence *run, const sl_leak *leak, double from)
{
    size_t census = run->survivors->collections[leak->census];
    uint64_t until_ns = sl_collection_ns(run->recording, census);
    uint64_t from_ns = sl_collection_ns(run->recording, find_collection(run, from, leak->census));
    double least = INFINITY;
    double last = 0;
    SL_FOR_EACH (const sl_point, marked, &run->marked) {
        if (marked->time_ns >= from_ns)
            least = fmin(least, last = marked->value);
        if (marked->time_ns >= until_ns)
            break;
    }
    double pace = leak->amount.count / (from - leak->onset);
    return run->marked.count == 0 || last - least >= pace * (run->ends[leak->census] - from) / 4;
}

/* Whether the site went on after the evidence ended as it had before. */
static bool goes_on(const evidence *run, const sl_site_history *site, const sl_leak *leak)
{
    const sl_slices *watched = &run->survivors->watched;
    double end = end_of_evidence(run, leak->census);
    double from = fmax(end, SL_SLICES * 0.8);
    if (end >= SL_SLICES * 0.85 || end >= SL_SLICES - run->slack)
        return true;
    if (run->recording->watches.count > 0)
        return run->ends[leak->census] >= SL_SLICES / 2.0 && survivors_rose(run, leak, end);
    return end >= SL_SLICES / 3.0 &&
           sl_slices_sum(&site->made[SL_COUNT], from, SL_SLICES) / (SL_SLICES - from) >=
               sl_slices_sum(&site->made[SL_COUNT], leak->onset, end) /
                   sl_slices_sum(watched, leak->onset, end) / 4;
}

/* A minor collection leaves old garbage, so its survivors count as far as the last full one bears
 * them out. Where none can, they count if they are most of what the site made, there is room to
 * hold them, and the process had no chance to prove otherwise. */
static verdict judge_after_minor(const evidence *run, const sl_site_history *site, sl_leak *leak)
{
    if (judge_objects(run, site, SL_AT_LAST_OWN, leak) != LEAK || !goes_on(run, site, leak))
        return NO_LEAK;
    double end = run->ends[SL_AT_LAST_OWN];
    double full = run->ends[SL_AT_LAST_OWN_FULL];
    verdict earlier = full >= leak->onset + (end - leak->onset) / 4
                          ? judge_objects(run, site, SL_AT_LAST_OWN_FULL, &(sl_leak){0})
                          : UNKNOWN;
    if (earlier == LEAK && !run->has_room && full < leak->onset + (end - leak->onset) / 2)
        earlier = UNKNOWN;
    leak->is_confirmed = earlier == LEAK;
    if (earlier != UNKNOWN)
        return earlier;
    if (run->recording->ending == SL_ENDING_COMPLETE)
        return NO_LEAK;
    double born = sl_slices_sum(&site->born[SL_SIZE], leak->onset, SL_SLICES);
    return run->has_room && leak->amount.size >= born / 2 ? LEAK : UNKNOWN;
}

static verdict judge_pile(const evidence *run, const sl_site_history *site, sl_leak *leak)
{
    size_t last = run->survivors->collections[SL_AT_END];
    if (!((const sl_collection *)sl_vector_at(&run->recording->collections, last - 1))->is_full)
        return judge_after_minor(run, site, leak);
    verdict found = judge_objects(run, site, SL_AT_END, leak);
    leak->is_confirmed = true;
    if (found == LEAK && goes_on(run, site, leak))
        return LEAK;
    /* Its holder may have gone away as the program ended. */
    return sl_site_is_gone(site) ? judge_after_minor(run, site, leak) : NO_LEAK;
}

/* ---- Containers that grow ---- */

static verdict judge_container(const evidence *run, const sl_site_history *site, sl_leak *leak)
{
    sl_resizes resizes = sl_resizes_of(site);
    *leak = (sl_leak){{sl_slices_total(&resizes.bytes), 0},
                      .bytes = resizes.bytes,
                      resizes.census,
                      resizes.filling.onset,
                      true};
    leak->is_confirmed = sl_resizes_are_filled(&resizes, &run->leaks->resident_rises) &&
                         leak->amount.size >= CONTAINER_BYTES_MIN;
    if (leak->is_confirmed)
        return LEAK;
    bool may_hold_pile = resizes.count > 1 && sl_slices_total(&site->old_gains) > 0 &&
                         resizes.last >= SL_SLICES / 3.0;
    return may_hold_pile ? UNKNOWN : NO_LEAK;
}

/* ---- The process ---- */

/* A process that kept much of what it made, outside any request or job, and then rested for longer,
 * may have loaded data. */
static bool has_only_built(const evidence *run)
{
    const sl_work_clock *clock = &run->leaks->clock;
    uint64_t end_ns = sl_work_wall_ns(clock, SL_SLICES * 0.9);
    SL_FOR_EACH (const sl_stack_node, stack, &run->recording->stacks) {
        if (stack->label)
            return false;
    }
    return run->survivors->kept_objects > run->survivors->made_objects / 5 &&
           run->recording->wall_ns / 2 > end_ns;
}

/* A container that has stopped growing while none goes on is a full cache's. Where none was seen
 * to grow at all, the holder may be older than the recording, or not in its sample. */
static bool has_room(const sl_survivors_by_site *survivors)
{
    bool has_full_container = false;
    SL_FOR_EACH (const sl_site_history, site, &survivors->sites) {
        sl_resizes resizes = sl_resizes_of(site);
        if (resizes.goes_on)
            return true;
        has_full_container |=
            resizes.count > 1 && sl_slices_total(&resizes.bytes) >= CONTAINER_BYTES_MIN;
    }
    return !has_full_container;
}

/* The bytes of a container that the objects of one site, made all through the run, could fill.
 * Where those are no leak, as in a memo that fills ever more slowly, their container is none
 * either. */
static double find_room_of_objects(const sl_survivors_by_site *survivors)
{
    double most = 0;
    SL_FOR_EACH (const sl_site_history, site, &survivors->sites)
        most =
            fmax(most, sl_slices_sum(&site->kept[SL_AT_END][SL_COUNT], SL_SLICES / 4.0, SL_SLICES));
    return most * BYTES_PER_LATE_OBJECT;
}

/* Whether the piles that last no longer than a container have objects enough to fill it. */
static bool could_hold_piles(const sl_leak *container, const double piled[SL_CENSUSES])
{
    double objects = 0;
    for (sl_census census = container->census; census < SL_CENSUSES; census++)
        objects += piled[census];
    return container->amount.size <= objects * BYTES_PER_LATE_OBJECT;
}

static void judge_sites(const evidence *run, sl_leaks *leaks)
{
    const sl_site_history *sites = run->survivors->sites.items;
    size_t count = run->survivors->sites.count;
    leaks->has_rested = has_only_built(run);
    verdict *containers = sl_zeroed(count + 1, sizeof *containers);
    double piled[SL_CENSUSES] = {0};
    size_t doubtful = 0;
    for (size_t i = 0; i < count; i++) {
        sl_leak *leak = &leaks->by_site[i];
        verdict pile = judge_pile(run, &sites[i], leak);
        pile = pile == LEAK && leaks->has_rested ? UNKNOWN : pile;
        if (pile == UNKNOWN && leak->amount.size > leaks->doubtful_bytes) {
            leaks->doubtful_bytes = leak->amount.size;
            doubtful = i + 1;
        }
        leaks->has_pile |= pile == LEAK;
        piled[leak->census] += pile == LEAK ? leak->amount.count : 0;
        containers[i] = pile == LEAK ? LEAK : judge_container(run, &sites[i], leak);
    }
    leaks->room_of_objects = leaks->has_pile ? 0 : find_room_of_objects(run->survivors);
    /* What holds a leak's objects grows with them, however seldom it is resized. */
    for (size_t i = 0; i < count; i++) {
        sl_leak *leak = &leaks->by_site[i];
        bool grows =
            containers[i] == LEAK || (containers[i] == UNKNOWN && could_hold_piles(leak, piled));
        if (leaks->has_rested || leak->amount.size < leaks->room_of_objects || !grows)
            *leak = (sl_leak){0};
    }
    for (size_t i = 0; doubtful && i < run->recording->origins.count; i++)
        leaks->doubtful_origin =
            run->survivors->site_of[i] == doubtful ? i : leaks->doubtful_origin;
    free(containers);
}

/* The second half is by collections or by work, whichever begins later, but has a quarter of the
 * work at least. */
static size_t find_half(const evidence *run, sl_census census)
{
    size_t by_work = find_collection(run, run->ends[census] / 2, census);
    return sl_lesser_of(sl_greater_of(run->survivors->collections[census] / 2, by_work),
                        find_collection(run, run->ends[census] * 0.75, census));
}

static void mark_origins(const evidence *run, sl_leaks *leaks)
{
    for (size_t i = 0; i < run->recording->origins.count; i++) {
        sl_leak *leak = (sl_leak *)sl_leak_of(leaks, i);
        if (!leak)
            continue;
        sl_amount_add(&leak->live, run->survivors->live_of[i][leak->census]);
        leaks->growth[i] =
            (sl_growth){find_half(run, leak->census), run->survivors->collections[leak->census],
                        .counts_older = leak->is_container};
    }
    size_t late =
        run->survivors->collections[SL_AT_END] - find_collection(run, SL_SLICES / 2.0, SL_AT_END);
    leaks->is_too_short = leaks->clock.work_ns < SL_WORK_NS_MIN && late < LATE_COLLECTIONS_MIN;
    leaks->is_short = leaks->is_too_short || leaks->clock.work_ns < leaks->clock.loading_ns;
}

sl_leaks sl_leaks_find(const sl_recording *recording, const sl_stack_table *stacks,
                       const uint32_t *stack_ids, sl_work_clock clock)
{
    sl_leaks leaks = {clock, .growth = sl_zeroed(recording->origins.count, sizeof(sl_growth)),
                      .of_blocks = SL_VECTOR_OF(sl_leak), SL_VECTOR_OF(sl_leaked_block),
                      SL_VECTOR_OF(sl_cost)};
    leaks.survivors = sl_survivors_read(recording, &leaks.clock, stacks, stack_ids);
    leaks.by_site = sl_zeroed(leaks.survivors.sites.count, sizeof(sl_leak));
    sl_vector resident = sl_resident_read(recording, true);
    sl_levels levels = sl_levels_of(&resident, &leaks.clock);
    sl_vector_free(&resident);
    leaks.resident_rises = sl_lasting_rises(&levels);
    evidence run = {recording, &leaks, .survivors = &leaks.survivors};
    for (sl_census census = 0; census < SL_CENSUSES; census++)
        run.ends[census] = leaks.survivors.positions[leaks.survivors.collections[census]];
    if (recording->watches.count > 0)
        run.marked = sl_gauge_read(recording, "heap_marked_slots");
    run.slack = SL_SLICES * fmin(SL_TIMING_ERROR_NS / fmax(leaks.clock.work_ns, 1), 0.4);
    run.has_room = has_room(&leaks.survivors);
    leaks.is_unseen =
        run.ends[SL_AT_END] < SL_SLICES / 2.0 && leaks.clock.work_ns >= SL_WORK_NS_MIN;
    if (recording->collections.count > 0)
        judge_sites(&run, &leaks);
    mark_origins(&run, &leaks);
    sl_vector_free(&run.marked);
    return leaks;
}

void sl_leaks_free(sl_leaks *leaks)
{
    sl_work_clock_free(&leaks->clock);
    sl_survivors_free(&leaks->survivors);
    free(leaks->by_site);
    free(leaks->growth);
    sl_vector_free(&leaks->of_blocks);
    sl_vector_free(&leaks->blocks);
    sl_vector_free(&leaks->block_growth);
}

double sl_leaked_bytes(const sl_leaks *leaks)
{
    double bytes = 0;
    for (size_t i = 0; i < leaks->survivors.sites.count; i++)
        bytes += leaks->by_site[i].amount.size;
    SL_FOR_EACH (const sl_leak, leak, &leaks->of_blocks)
        bytes += leak->amount.size;
    return bytes;
}

const sl_leak *sl_leak_of(const sl_leaks *leaks, size_t origin)
{
    uint32_t site = leaks->survivors.site_of[origin];
    return site && leaks->by_site[site - 1].amount.size > 0 ? &leaks->by_site[site - 1] : NULL;
}

/* What is left of a leak once others' bytes are taken off still has the error of all its blocks. */
sl_cost sl_leaked_block_cost(const sl_leaks *leaks, const sl_leaked_block *leaked, double share)
{
    const sl_leak *leak = sl_vector_at(&leaks->of_blocks, leaked->leak);
    sl_cost cost = sl_block_birth_cost(leaked->block, SL_BLOCK_BYTES_ONLY);
    cost.at = leaked->at;
    cost.amount.size = round(cost.amount.size * share * leak->amount.size / leak->live.size);
    cost.variance.size = round(cost.variance.size * share);
    return cost;
}
