#include <math.h>

#include "analysis/object_costs.h"
#include "diagnosis/blame.h"
#include "diagnosis/charts.h"
#include "diagnosis/finders.h"

enum {
    NOTABLE_PEAK_BYTES = 40000000,
    NOTABLE_GROWTH_BYTES = 16000000,
    /* A rise that has ended must also pass what a runtime allocates between two collections. */
    NOTABLE_RISE_BYTES = 80000000,
};

/* Of what the process weighed when it began its work. */
static const double notable_share = 0.4;
/* Objects can hold more than they report, as a fiber does. With less than this share of a growth,
 * a leak is not taken for its cause. */
static const double least_reported_share = 0.1;
/* Resident bytes for each of an object's, with the allocator's waste. */
static const double overhead = 1.5;
/* A heap can grow by twice its objects, inherited ones too, and this much for the sake of free
 * slots. */
static const double free_slots = 8e6;

static const sl_finding_kind free_kind;

static char *describe_peak(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    const char *class_name = sl_profile_text(profile, finding->class_name);
    return sl_format(
        "%s made a peak of %s at %s%s%s; the process reached %s", who,
        sl_finding_size(finding).text, sl_format_duration((double)finding->time.to_ns).text,
        *class_name ? ", mostly " : "", class_name, sl_format_bytes(finding->whole.size).text);
}

static const char *describe_blind_spot(const sl_finding *finding, const sl_profile *profile)
{
    const sl_process *process = sl_profile_process(profile, finding->process);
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
static const sl_finding_kind peak_kind = {
    "peak", "Peak", SL_STAKE_MEMORY, SL_MEASURE_PEAK, "--view peak --app", true, true, describe_peak};
static const sl_finding_kind garbage_peak_kind = {
    "peak", "Peak", SL_STAKE_MEMORY, SL_MEASURE_ALLOCATED, "--view allocations --app", true, true, describe_peak};
static const sl_finding_kind growth_kind = {
    "unexplained", "Unexplained", SL_STAKE_UNBOUNDED, SL_MEASURE_LIVE, "--view fragmentation", false, false, describe_growth};
static const sl_finding_kind rise_kind = {
    "unexplained", "Unexplained", SL_STAKE_MEMORY, SL_MEASURE_LIVE, "--view fragmentation", false, true, describe_rise};
static const sl_finding_kind free_kind = {
    "unexplained", "Unexplained", SL_STAKE_MEMORY, SL_MEASURE_LIVE, "--view fragmentation", false, true, describe_rise};
// clang-format on

/* ---- What objects account for ---- */

typedef struct {
    const sl_examination *exam;
    sl_vector live;       /* sl_point: at the start, and after each collection */
    sl_vector accounted;  /* sl_point: the most that objects and their heap have needed so far */
    double usual_garbage; /* the bytes that are allocated between two collections */
    double malloc_free;   /* the most that malloc has held free */
    double first_objects; /* their bytes, when the work began */
    double base;          /* resident when the work began */
    sl_point top;         /* the highest resident memory since then */
} account;

static void add_to_live(void *live, const sl_event *event)
{
    double sign = event->kind == SL_EVENT_FREED ? -1 : 1;
    if (event->collection < ((sl_vector *)live)->count)
        ((sl_point *)sl_vector_at(live, event->collection))->value +=
            sign * event->bytes + event->gained_bytes;
}

/* What a collection finds alive was resident before it, so it counts from the one before. */
static void read_objects(account *memory)
{
    const sl_recording *recording = memory->exam->recording;
    sl_point *live = sl_need(sl_vector_extend(&memory->live, recording->collections.count + 1));
    sl_recording_replay(recording, add_to_live, &memory->live);
    double objects = 0;
    double heap = 0;
    const sl_memory_note *note = recording->memory_notes.items;
    const sl_memory_note *notes_end = note + recording->memory_notes.count;
    uint64_t began_ns = sl_work_wall_ns(&memory->exam->leaks->clock, 0);
    double first_heap = 0;
    memory->first_objects = live[0].value;
    for (size_t number = 1; number <= recording->collections.count + 1; number++) {
        uint64_t time_ns = sl_collection_ns(recording, number);
        if (number <= recording->collections.count) {
            live[number] = (sl_point){time_ns, live[number].value + live[number - 1].value};
            objects = fmax(objects, live[number].value);
        }
        for (; note && note < notes_end && note->wall_ns <= time_ns; note++) {
            heap = fmax(heap, note->heap_bytes);
            memory->malloc_free = fmax(memory->malloc_free, note->malloc_free_bytes);
            first_heap = note->wall_ns <= began_ns || first_heap == 0 ? heap : first_heap;
        }
        memory->first_objects = time_ns <= began_ns ? objects : memory->first_objects;
        sl_append(
            &memory->accounted,
            &(sl_point){sl_collection_ns(recording, number - 1),
                        overhead * (objects - memory->first_objects) +
                            fmin(heap - first_heap, free_slots + 2 * (objects + first_heap))});
    }
}

static void add_to_cycle(void *cycles, const sl_event *event)
{
    *(double *)sl_reach(cycles, event->collection) += event->allocated_bytes;
}

static void read_garbage(account *memory)
{
    sl_vector cycles = SL_VECTOR_OF(double);
    sl_recording_replay(memory->exam->recording, add_to_cycle, &cycles);
    sl_durations_sort(&cycles);
    memory->usual_garbage = sl_durations_percentile(&cycles, 0.5);
    sl_vector_free(&cycles);
}

static void read_resident(account *memory)
{
    uint64_t began_ns = sl_work_wall_ns(&memory->exam->leaks->clock, 0);
    SL_FOR_EACH (const sl_point, reading, &memory->exam->resident) {
        if (reading->time_ns <= began_ns || memory->base == 0)
            memory->base = (memory->top = *reading).value;
        else if (reading->value > memory->top.value)
            memory->top = *reading;
    }
}

/* ---- Peaks ---- */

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

/* Blames what was added between two collections. A line must have made a good part of it. */
static bool add_peak(const account *memory, const sl_finding_kind *kind, size_t after, size_t until,
                     double least)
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
static double find_usual(const account *memory, size_t peak)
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
    qsort(levels.at, SL_SLICES + 1, sizeof(double), sl_compare_doubles);
    return levels.at[SL_SLICES / 2];
}

/* A peak is far more than is usually alive, and is given back, or else was the process's end. */
static void find_live_peak(const account *memory)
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
    double notable = fmax(NOTABLE_PEAK_BYTES, notable_share * memory->base);
    /* A buffer that was never written to is not resident. */
    double room = memory->top.value - memory->base - overhead * (usual - memory->first_objects);
    if (excess < notable || room < excess / 2)
        return;
    size_t before = peak;
    while (before > 0 && live[before].value > usual + excess / 20)
        before--;
    add_peak(memory, &peak_kind, before, peak, notable);
}

/* ---- The rest ---- */

static sl_finding *add_unexplained(const account *memory, const sl_finding_kind *kind, double bytes,
                                   sl_range time)
{
    const sl_examination *exam = memory->exam;
    sl_finding *finding = sl_finding_add(exam, kind);
    finding->amount.size = bytes;
    finding->whole.size = exam->process->most_resident_bytes;
    finding->time =
        (sl_range){exam->process->offset_ns + time.from_ns, exam->process->offset_ns + time.to_ns};
    finding->per_second = bytes / fmax((double)(time.to_ns - time.from_ns) / 1e9, 1e-3);
    finding->chart = sl_chart_resident(exam);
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

static bool find_unexplained_growth(const account *memory)
{
    const sl_work_clock *clock = &memory->exam->leaks->clock;
    sl_levels resident = sl_levels_of(&memory->exam->resident, clock);
    sl_slices rises = sl_lasting_rises(&resident);
    sl_trend trend = sl_trend_of(&rises, NULL, SL_SLICES);
    const sl_point *last = sl_vector_at(&memory->accounted, memory->accounted.count - 1);
    double accounted = fmax(last->value - overhead * find_unjudged(memory->exam), 0);
    double bytes = sl_slices_total(&rises) - trend.first_step;
    if (!trend.is_steady || memory->exam->leaks->is_too_short ||
        bytes - accounted - memory->usual_garbage - memory->malloc_free <
            fmax(NOTABLE_GROWTH_BYTES, notable_share * memory->base))
        return false;
    bytes -= accounted / overhead;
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

/* A peak that no collection saw is of the objects that were made just before it, if they are
 * enough.
 */
static void find_unexplained_rise(const account *memory)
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
    double bytes = rise - accounted[cycle].value - memory->usual_garbage;
    if (bytes < fmax(NOTABLE_RISE_BYTES, notable_share * memory->base))
        return;
    size_t last = 1;
    while (last <= recording->collections.count && sl_collection_ns(recording, last) < time.to_ns)
        last++;
    /* What the allocator holds free is of no one moment. */
    bool is_free = memory->malloc_free > bytes / 2 &&
                   time.from_ns < sl_collection_ns(recording, last - sl_lesser_of(last, 3));
    if (is_free ||
        !add_peak(memory, &garbage_peak_kind, last - sl_lesser_of(last, 2), last, bytes / 2))
        add_unexplained(memory, is_free ? &free_kind : &rise_kind,
                        rise - accounted[cycle].value / overhead, time);
}

void sl_find_excess_memory(const sl_examination *exam)
{
    const sl_filter *filter = &exam->profile->filter;
    if (filter->has_range || exam->resident.count == 0)
        return;
    account memory = {exam, SL_VECTOR_OF(sl_point), .accounted = SL_VECTOR_OF(sl_point)};
    read_objects(&memory);
    read_garbage(&memory);
    read_resident(&memory);
    find_live_peak(&memory);
    bool is_of_all = !filter->class_name && !filter->thread && !filter->label && !filter->match;
    if (is_of_all && !find_unexplained_growth(&memory))
        find_unexplained_rise(&memory);
    sl_vector_free(&memory.live);
    sl_vector_free(&memory.accounted);
}
