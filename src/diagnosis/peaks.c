#include "diagnosis/peaks.h"

#include <math.h>

#include "analysis/object_costs.h"
#include "analysis/peak.h"
#include "diagnosis/blame.h"
#include "diagnosis/charts.h"

enum {
    NOTABLE_PEAK_BYTES = 40000000,
};

/* With this much of a peak, a route or job is blamed for its own part alone. */
static const double own_share = 0.75;

static char *describe_peak(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    const char *class_name = sl_profile_text(profile, finding->class_name);
    sl_draft text;
    sl_draft_open(&text);
    fprintf(text.out, "%s made a peak of %s at %s", who, sl_finding_size(finding).text,
            sl_format_duration((double)finding->time.to_ns).text);
    if (*class_name)
        fprintf(text.out, ", mostly %s",
                strcmp(class_name, SL_NATIVE_CLASS) == 0 ? "native memory" : class_name);
    if (finding->garbage_bytes >= finding->amount.size / 10)
        fprintf(text.out, ", on top of %s of garbage that waited for a GC",
                sl_format_bytes(finding->garbage_bytes).text);
    if (finding->whole.size > 0)
        fprintf(text.out, "; the process reached %s", sl_format_bytes(finding->whole.size).text);
    return sl_draft_close(&text);
}

// clang-format off
static const sl_finding_kind peak_kind = {
    "peak", "Peak", SL_STAKE_MEMORY, SL_MEASURE_PEAK, "--view peak --app", true, true, describe_peak};
static const sl_finding_kind garbage_peak_kind = {
    "peak", "Peak", SL_STAKE_MEMORY, SL_MEASURE_ALLOCATED, "--view allocations --app", true, true, describe_peak};
// clang-format on

/* ---- Blame ---- */

/* What a peak gained, apart from loading and leaks. */
typedef struct {
    const sl_examination *exam;
    sl_amount *amounts; /* by origin */
    sl_vector blocks;   /* sl_charge */
    double garbage_bytes;
    bool *is_stack_leaking;
} gain;

static gain gain_new(const sl_examination *exam)
{
    gain sum = {exam, sl_zeroed(exam->recording->origins.count, sizeof(sl_amount)),
                SL_VECTOR_OF(sl_charge),
                .is_stack_leaking = sl_zeroed(exam->recording->stacks.count, sizeof(bool))};
    SL_FOR_EACH (const sl_leaked_block, leaked, &exam->leaks->blocks)
        sum.is_stack_leaking[leaked->at.stack] = true;
    for (size_t i = 0; i < exam->recording->origins.count; i++) {
        const sl_origin *origin = sl_vector_at(&exam->recording->origins, i);
        sum.is_stack_leaking[origin->stack] |= sl_leak_of(exam->leaks, i) != NULL;
    }
    return sum;
}

static void add_to_gain(const sl_cost_reader *reader, const sl_cost *given)
{
    gain *sum = reader->context;
    const sl_leaks *leaks = sum->exam->leaks;
    sl_cost cost = *given;
    if (cost.part)
        cost.amount = (sl_amount){-cost.part_value, -cost.basis};
    cost.part = 0;
    size_t origin = cost.origin ? sl_origin_index(reader->recording, &cost) : 0;
    if (cost.origin
            ? leaks->clock.is_loading[origin] || sl_leak_of(leaks, origin)
            : leaks->clock.is_stack_loading[cost.at.stack] || sum->is_stack_leaking[cost.at.stack])
        return;
    sum->garbage_bytes += cost.part_value;
    if (cost.origin) {
        sl_amount_add(&sum->amounts[origin], cost.amount);
    } else {
        sl_charge charge = sl_charge_of_cost(sum->exam, &cost);
        sl_append(&sum->blocks, &charge);
    }
}

/* Returns the charges that pass the filter, and frees the gain. */
static sl_vector take_charges(gain *sum)
{
    const sl_examination *exam = sum->exam;
    sl_vector charges = sl_charges_by_origin(exam, sum->amounts);
    sl_cell_filter filter =
        sl_cell_filter_new(&exam->profile->filter, &sl_measures[SL_MEASURE_PEAK], exam->stacks);
    SL_FOR_EACH (const sl_charge, charge, &sum->blocks) {
        if (sl_cell_filter_keeps(&filter, &charge->cell))
            sl_append(&charges, charge);
    }
    sl_cell_filter_free(&filter);
    sl_vector_free(&sum->blocks);
    free(sum->amounts);
    free(sum->is_stack_leaking);
    return charges;
}

/* Blames a gain and frees it. Returns NULL if it is under `least` bytes. */
static sl_finding *add_peak(gain *sum, const sl_finding_kind *kind, sl_range time, double least)
{
    const sl_examination *exam = sum->exam;
    sl_vector charges = take_charges(sum);
    /* Other requests' buffers wait for the GC at any moment. */
    sl_heaviest label = sl_find_heaviest(&charges, SL_CHARGE_FIELD(cell.label));
    if (exam->process->peak.is_of_blocks && label.share >= own_share &&
        sl_names_work(exam, label.id))
        sl_charges_keep(&charges, SL_CHARGE_FIELD(cell.label), label.id, true);
    sl_finding *finding =
        sl_charges_sum(&charges).size >= least ? sl_finding_add(exam, kind) : NULL;
    if (finding) {
        sl_blame(exam, finding, &charges);
        const char *class_name = sl_profile_text(exam->profile, finding->class_name);
        if (strcmp(class_name, sl_name_at(exam->recording, 0)) == 0)
            finding->class_name = 0;
        finding->garbage_bytes = sum->garbage_bytes;
        finding->whole.size = exam->process->most_resident_bytes;
        finding->time = (sl_range){exam->process->offset_ns + time.from_ns,
                                   exam->process->offset_ns + time.to_ns};
        finding->chart = sl_chart_resident(exam);
    }
    sl_vector_free(&charges);
    return finding;
}

/* ---- The peak of what is alive ---- */

/* What is alive for half of the work. After a peak, its garbage lingers until a full collection. */
static double find_usual(const sl_examination *exam, const sl_vector *levels, size_t peak)
{
    const sl_collection *collections = exam->recording->collections.items;
    sl_vector alive = SL_VECTOR_OF(sl_point);
    SL_FOR_EACH (const sl_peak_level, level, levels)
        sl_append(&alive, &(sl_point){level->time_ns, level->bytes});
    const sl_peak_level *all = levels->items;
    sl_point *points = alive.items;
    for (size_t i = alive.count - 1; i-- > 0 && all[i].collections > all[peak].collections;) {
        if (!collections[all[i].collections - 1].is_full)
            points[i].value = fmin(points[i].value, points[i + 1].value);
    }
    sl_levels by_slice = sl_levels_of(&alive, &exam->leaks->clock);
    sl_vector_free(&alive);
    return sl_median_level(by_slice);
}

/* A process can be killed before its resident memory is read again. */
static bool was_killed_unread(const sl_memory_account *memory, const sl_peak *peak, double excess)
{
    const sl_recording *recording = memory->exam->recording;
    return recording->ending == SL_ENDING_ABRUPT &&
           peak->collection + 1 >= recording->collections.count &&
           memory->top.value - memory->base < excess;
}

static void judge_levels(const sl_memory_account *memory, const sl_vector *all)
{
    const sl_examination *exam = memory->exam;
    sl_cost_reader reader = exam->aggregation->reader;
    const sl_peak_level *levels = all->items;
    size_t peak = all->count - 1;
    while (peak > 0 && levels[peak].time_ns > reader.peak.time_ns)
        peak--;
    double usual = find_usual(exam, all, peak);
    double lowest_since = levels[peak].bytes;
    for (size_t i = peak; i < all->count; i++)
        lowest_since = fmin(lowest_since, levels[i].bytes);
    if (exam->recording->ending != SL_ENDING_ABRUPT)
        usual = fmax(usual, lowest_since);
    double excess = levels[peak].bytes - usual;
    double notable = sl_notable_bytes(memory, NOTABLE_PEAK_BYTES) + reader.peak.churn_bytes;
    /* A buffer that was never written to is not resident. */
    double room = memory->top.value - memory->base - SL_OVERHEAD * (usual - memory->first_objects);
    bool is_unread = was_killed_unread(memory, &reader.peak, excess);
    bool is_sudden =
        reader.peak.is_of_blocks || (peak > 0 && levels[peak - 1].bytes < usual + excess / 2);
    if (excess < notable || (room < excess / 2 && !(is_unread && is_sudden)))
        return;
    size_t before = peak;
    while (before > 0 && levels[before].bytes > usual + excess / 20)
        before--;
    gain sum = gain_new(exam);
    reader.take = add_to_gain;
    reader.context = &sum;
    sl_read_peak_since(&reader, &levels[before]);
    sl_finding *finding = add_peak(
        &sum, &peak_kind, (sl_range){levels[before].time_ns, reader.peak.time_ns}, notable);
    if (finding && is_unread)
        finding->whole.size = 0;
}

void sl_find_live_peak(const sl_memory_account *memory)
{
    const sl_examination *exam = memory->exam;
    if (exam->recording->interval == 0)
        return;
    sl_vector levels = sl_peak_levels(exam->recording, &exam->aggregation->reader.peak);
    judge_levels(memory, &levels);
    sl_vector_free(&levels);
}

/* ---- A peak of garbage, where there are no blocks to show it ---- */

typedef struct {
    sl_cost_reader reader;
    size_t after;
    size_t until;
} birth_reader;

static void add_birth(void *context, const sl_event *event)
{
    const birth_reader *own = context;
    if (event->kind == SL_EVENT_COLLECTION || event->collection <= own->after ||
        event->collection > own->until)
        return;
    sl_cost cost = sl_allocation_cost(own->reader.recording, event);
    add_to_gain(&own->reader, &cost);
}

bool sl_find_unseen_peak(const sl_memory_account *memory, size_t collection, double least)
{
    const sl_recording *recording = memory->exam->recording;
    gain sum = gain_new(memory->exam);
    birth_reader own = {
        {recording, .context = &sum}, collection - sl_lesser_of(collection, 2), collection};
    sl_recording_replay(recording, add_birth, &own);
    sl_range time = {sl_collection_ns(recording, own.after),
                     sl_collection_ns(recording, own.until)};
    return add_peak(&sum, &garbage_peak_kind, time, least) != NULL;
}
