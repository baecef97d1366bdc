#include <math.h>

#include "analysis/block_costs.h"
#include "diagnosis/arena_finder.h"
#include "diagnosis/charts.h"
#include "diagnosis/finders.h"
#include "diagnosis/grown_part.h"
#include "diagnosis/peaks.h"

enum {
    NOTABLE_GROWTH_BYTES = 16000000,
    /* A rise that has ended must also pass what a runtime allocates between two collections. */
    NOTABLE_RISE_BYTES = 80000000,
    MALLOC_PADDING_BYTES = 16,
};

/* Objects can hold more than they report, as a fiber does. With less than this share of a growth,
 * a leak is not taken for its cause. */
static const double least_reported_share = 0.1;
static const sl_finding_kind free_kind;

static const char *describe_blind_spot(const sl_finding *finding, const sl_profile *profile)
{
    const sl_process *process = sl_profile_process(profile, finding->process);
    if (finding->grown_part)
        return finding->grown_part;
    if (process->interval == 0)
        return "objects were not recorded, so try --alloc light";
    return process->interval > 1 || process->cycles_by_chance
               ? "the sampled objects don't account for it, and a sample can miss a few big ones"
               : "the recorded objects don't account for it";
}

static char *describe_growth(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    (void)who;
    return sl_format("Resident memory keeps growing, by %s: %s since %s; %s",
                     sl_format_rate(finding->per_second).text, sl_finding_size(finding).text,
                     finding->time.from_ns < 100000000
                         ? "the start"
                         : sl_format_duration((double)finding->time.from_ns).text,
                     describe_blind_spot(finding, profile));
}

static char *describe_rise(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    (void)who;
    return sl_format(
        "Resident memory rose by %s between %s and %s, to %s; %s", sl_finding_size(finding).text,
        sl_format_duration((double)finding->time.from_ns).text,
        sl_format_duration((double)finding->time.to_ns).text,
        sl_format_bytes(finding->whole.size).text,
        finding->kind == &free_kind ? "most of that is memory that malloc holds free, and no leak"
                                    : describe_blind_spot(finding, profile));
}

// clang-format off
static const sl_finding_kind growth_kind = {
    "unexplained", "Unexplained", SL_STAKE_UNBOUNDED, SL_MEASURE_LIVE, "--view memory", false, false, describe_growth};
static const sl_finding_kind rise_kind = {
    "unexplained", "Unexplained", SL_STAKE_MEMORY, SL_MEASURE_LIVE, "--view memory", false, true, describe_rise};
static const sl_finding_kind free_kind = {
    "unexplained", "Unexplained", SL_STAKE_MEMORY, SL_MEASURE_LIVE, "--view memory", false, true, describe_rise};
// clang-format on

static sl_finding *add_unexplained(const sl_memory_account *memory, const sl_finding_kind *kind,
                                   double bytes, sl_range time)
{
    const sl_examination *exam = memory->exam;
    sl_finding *finding = sl_finding_add(exam, kind);
    finding->amount.size = bytes;
    finding->whole.size = exam->process->most_resident_bytes;
    finding->time =
        (sl_range){exam->process->offset_ns + time.from_ns, exam->process->offset_ns + time.to_ns};
    finding->per_second = sl_finding_pace(finding);
    finding->chart = sl_chart_resident(exam);
    finding->grown_part = sl_describe_grown_part(exam->recording, time, bytes);
    return finding;
}

/* The bytes of sampled objects that are too few to judge, and so explain no growth. */
static double find_unjudged(const sl_examination *exam)
{
    const sl_survivors_by_site *survivors = &exam->leaks->survivors;
    double bytes = 0;
    for (size_t i = 0; i < exam->recording->origins.count; i++) {
        if (!survivors->site_of[i] && sl_weight_of(exam->recording, i)->weight > 1)
            bytes += survivors->live_of[i][SL_AT_END].size;
    }
    return bytes;
}

/* The sampled blocks from the work that were alive at its end: the libraries', and those of the
 * runtime's that its objects don't account for. */
static double find_kept_blocks(const sl_memory_account *memory)
{
    const sl_work_clock *clock = &memory->exam->leaks->clock;
    sl_range work = {sl_work_wall_ns(clock, 0), sl_work_wall_ns(clock, SL_SLICES)};
    double bytes[2] = {0, 0};
    SL_FOR_EACH (const sl_malloc_block, block, &memory->exam->recording->native.blocks) {
        if (sl_block_has_life(block) && !block->is_carried && block->life.from_ns >= work.from_ns &&
            block->life.to_ns >= work.to_ns)
            bytes[block->is_native] += block->bytes + MALLOC_PADDING_BYTES * block->count;
    }
    double objects = 0;
    SL_FOR_EACH (const sl_point, live, &memory->live)
        objects = fmax(objects, live->value - memory->first_objects);
    return bytes[true] + fmax(bytes[false] - objects, 0);
}

static bool find_unexplained_growth(const sl_memory_account *memory)
{
    const sl_work_clock *clock = &memory->exam->leaks->clock;
    sl_levels resident = sl_levels_of(&memory->exam->resident, clock);
    sl_slices rises = sl_lasting_rises(&resident);
    sl_trend trend = sl_trend_of(&rises, NULL, SL_SLICES);
    const sl_point *last = sl_vector_at(&memory->accounted, memory->accounted.count - 1);
    double accounted = fmax(last->value - SL_OVERHEAD * find_unjudged(memory->exam), 0);
    double bytes = sl_slices_total(&rises) - trend.first_step;
    double excess = bytes - accounted - memory->usual_garbage - memory->malloc_free -
                    sl_notable_bytes(memory, NOTABLE_GROWTH_BYTES);
    if (!trend.is_steady || memory->malloc_free > bytes / 4 || memory->exam->leaks->is_too_short ||
        excess < 0)
        return false;
    /* What the blocks account for has been judged by them. */
    double blocks = find_kept_blocks(memory);
    if (excess < SL_OVERHEAD * blocks)
        return true;
    bytes -= accounted / SL_OVERHEAD + blocks;
    sl_finding *leak = NULL;
    SL_FOR_EACH (sl_finding, finding, memory->exam->findings) {
        if (finding->kind->stake == SL_STAKE_UNBOUNDED &&
            finding->amount.size >= (leak ? leak->amount.size : least_reported_share * bytes))
            leak = finding;
    }
    if (leak) {
        leak->hidden_bytes = bytes;
        return true;
    }
    add_unexplained(
        memory, &growth_kind, bytes,
        (sl_range){sl_work_wall_ns(clock, trend.onset), sl_work_wall_ns(clock, SL_SLICES)});
    return true;
}

/* Where no blocks show it, a peak that no collection saw is of the objects that were made just
 * before it, if they are enough. */
static void find_unexplained_rise(const sl_memory_account *memory)
{
    const sl_recording *recording = memory->exam->recording;
    double rise = memory->top.value - memory->base;
    sl_range time = {0, memory->top.time_ns};
    SL_FOR_EACH (const sl_point, reading, &memory->exam->resident) {
        if (reading->value <= memory->base + rise / 10 && reading->time_ns < time.to_ns)
            time.from_ns = reading->time_ns;
        if (reading->value >= memory->top.value - rise / 10)
            time.to_ns = sl_lesser_of(time.to_ns, reading->time_ns);
    }
    const sl_point *accounted = memory->accounted.items;
    size_t cycle = 0;
    while (cycle + 1 < memory->accounted.count &&
           accounted[cycle + 1].time_ns < memory->top.time_ns)
        cycle++;
    double seen = accounted[cycle].value;
    if (recording->interval > 0 && recording->native.blocks.count > 0)
        seen =
            fmax(seen, SL_OVERHEAD * (memory->exam->process->peak.bytes - memory->first_objects));
    double bytes = rise - seen - memory->usual_garbage;
    /* With no objects, any data that the program keeps is unexplained, so only a peak counts. */
    if (recording->interval == 0) {
        sl_levels resident = sl_levels_of(&memory->exam->resident, &memory->exam->leaks->clock);
        bytes = fmin(bytes, memory->top.value - sl_median_level(resident));
    }
    if (bytes < sl_notable_bytes(memory, NOTABLE_RISE_BYTES))
        return;
    size_t last = 1;
    while (last <= recording->collections.count && sl_collection_ns(recording, last) < time.to_ns)
        last++;
    /* What the allocator holds free is of no one moment. */
    bool is_free = memory->malloc_free > bytes / 2 &&
                   time.from_ns < sl_collection_ns(recording, last - sl_lesser_of(last, 3));
    if (is_free || recording->native.least_covered_bytes > 0 ||
        !sl_find_unseen_peak(memory, last, bytes / 2))
        add_unexplained(memory, is_free ? &free_kind : &rise_kind, rise - seen / SL_OVERHEAD, time);
}

void sl_find_excess_memory(const sl_examination *exam)
{
    const sl_filter *filter = &exam->profile->filter;
    if (filter->has_range || exam->resident.count == 0)
        return;
    sl_memory_account memory = sl_memory_account_of(exam);
    sl_find_live_peak(&memory);
    bool has_idle_arenas = !sl_filter_picks_cells(filter) && sl_find_idle_arenas(&memory);
    if (!sl_filter_picks_cells(filter) && !find_unexplained_growth(&memory) && !has_idle_arenas)
        find_unexplained_rise(&memory);
    sl_memory_account_free(&memory);
}
