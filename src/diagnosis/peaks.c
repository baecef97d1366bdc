#include "diagnosis/peaks.h"

#include <math.h>

#include "analysis/object_costs.h"
#include "diagnosis/blame.h"
#include "diagnosis/charts.h"

enum {
    NOTABLE_PEAK_BYTES = 40000000,
};

static char *describe_peak(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    const char *class_name = sl_profile_text(profile, finding->class_name);
    return sl_format(
        "%s made a peak of %s at %s%s%s; the process reached %s", who,
        sl_finding_size(finding).text, sl_format_duration((double)finding->time.to_ns).text,
        *class_name ? ", mostly " : "", class_name, sl_format_bytes(finding->whole.size).text);
}

// clang-format off
static const sl_finding_kind peak_kind = {
    "peak", "Peak", SL_STAKE_MEMORY, SL_MEASURE_PEAK, "--view peak --app", true, true, describe_peak};
static const sl_finding_kind garbage_peak_kind = {
    "peak", "Peak", SL_STAKE_MEMORY, SL_MEASURE_ALLOCATED, "--view allocations --app", true, true, describe_peak};
// clang-format on

typedef struct {
    const sl_recording *recording;
    size_t after;
    size_t until;
    bool has_deaths;
    sl_amount *amounts;
} change_reader;

static void add_change(void *context, const sl_event *event)
{
    const change_reader *reader = context;
    if (event->kind == SL_EVENT_COLLECTION || event->collection <= reader->after ||
        event->collection > reader->until)
        return;
    sl_amount_add(&reader->amounts[event->origin],
                  reader->has_deaths ? sl_live_cost(reader->recording, event).amount
                                     : sl_allocation_cost(reader->recording, event).amount);
}

/* Blames what was added between two collections, unless that is under `least` bytes. */
static bool add_peak(const sl_memory_account *memory, const sl_finding_kind *kind, size_t after,
                     size_t until, double least)
{
    const sl_examination *exam = memory->exam;
    change_reader reader = {exam->recording, after, until, kind == &peak_kind,
                            sl_zeroed(exam->recording->origins.count, sizeof(sl_amount))};
    sl_recording_replay(exam->recording, add_change, &reader);
    for (size_t i = 0; i < exam->recording->origins.count; i++) {
        if (exam->leaks->clock.is_loading[i] || sl_leak_of(exam->leaks, i))
            reader.amounts[i].size = 0;
    }
    sl_vector charges = sl_charges_by_origin(exam, reader.amounts);
    bool is_found = sl_charges_sum(&charges).size >= least;
    if (is_found) {
        sl_finding *finding = sl_finding_add(exam, kind);
        sl_blame(exam, finding, &charges);
        finding->whole.size = exam->process->most_resident_bytes;
        finding->time =
            (sl_range){exam->process->offset_ns + sl_collection_ns(exam->recording, after),
                       exam->process->offset_ns + sl_collection_ns(exam->recording, until)};
        finding->chart = sl_chart_resident(exam);
    }
    sl_vector_free(&charges);
    free(reader.amounts);
    return is_found;
}

/* What is alive for half of the work. After a peak, its garbage lingers until a full collection. */
static double find_usual(const sl_memory_account *memory, size_t peak)
{
    const sl_collection *collections = memory->exam->recording->collections.items;
    sl_vector alive = SL_VECTOR_OF(sl_point);
    SL_FOR_EACH (const sl_point, point, &memory->live)
        sl_append(&alive, point);
    sl_point *points = alive.items;
    for (size_t number = alive.count - 1; number > peak + 1; number--) {
        if (!collections[number - 2].is_full)
            points[number - 1].value = fmin(points[number - 1].value, points[number].value);
    }
    sl_levels levels = sl_levels_of(&alive, &memory->exam->leaks->clock);
    sl_vector_free(&alive);
    return sl_median_level(levels);
}

void sl_find_live_peak(const sl_memory_account *memory)
{
    const sl_examination *exam = memory->exam;
    const sl_point *live = memory->live.items;
    size_t peak = exam->process->peak_collection;
    double usual = find_usual(memory, peak);
    double lowest_since = live[peak].value;
    for (size_t number = peak; number < memory->live.count; number++)
        lowest_since = fmin(lowest_since, live[number].value);
    if (exam->recording->ending != SL_ENDING_ABRUPT)
        usual = fmax(usual, lowest_since);
    double excess = live[peak].value - usual;
    double notable = sl_notable_bytes(memory, NOTABLE_PEAK_BYTES);
    /* A buffer that was never written to is not resident. */
    double room = memory->top.value - memory->base - SL_OVERHEAD * (usual - memory->first_objects);
    if (excess < notable || room < excess / 2)
        return;
    size_t before = peak;
    while (before > 0 && live[before].value > usual + excess / 20)
        before--;
    add_peak(memory, &peak_kind, before, peak, notable);
}

bool sl_find_unseen_peak(const sl_memory_account *memory, size_t collection, double least)
{
    return add_peak(memory, &garbage_peak_kind, collection - sl_lesser_of(collection, 2),
                    collection, least);
}
