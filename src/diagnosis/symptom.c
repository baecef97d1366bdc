#include "diagnosis/symptom.h"

#include <math.h>

enum {
    LINES_MAX = 2,
    NOTABLE_GROWTH_BYTES = 2000000,
};

/* Of resident memory: growth and the profiler's part are left out below these. */
static const double notable_growth_share = 0.05;
static const double notable_profiler_share = 0.1;

/* The pace is that of the second half, when warming up has mostly ended. */
static double find_growth(const sl_examination *exam)
{
    const sl_work_clock *clock = &exam->leaks->clock;
    sl_levels levels = sl_levels_of(&exam->resident, clock);
    sl_slices rises = sl_lasting_rises(&levels);
    double bytes = sl_slices_sum(&rises, SL_SLICES / 2.0, SL_SLICES);
    double seconds =
        (double)(sl_work_wall_ns(clock, SL_SLICES) - sl_work_wall_ns(clock, SL_SLICES / 2.0)) / 1e9;
    bool has_leak = exam->findings->count > 0 &&
                    ((sl_finding *)exam->findings->items)->kind->stake == SL_STAKE_UNBOUNDED;
    bool is_notable =
        bytes >= fmax(NOTABLE_GROWTH_BYTES, notable_growth_share * levels.at[SL_SLICES]);
    bool is_steady = !exam->leaks->is_too_short && sl_trend_of(&rises, NULL, SL_SLICES).is_steady;
    return (has_leak ? bytes > 0 : is_notable && is_steady) ? bytes / fmax(seconds, 1e-3) : 0;
}

static double find_last_rise(const sl_examination *exam)
{
    sl_levels levels = sl_levels_of(&exam->resident, &exam->leaks->clock);
    const sl_point *last = sl_vector_at(&exam->resident, exam->resident.count - 1);
    double before = levels.at[SL_SLICES * 3 / 4];
    return !exam->leaks->is_too_short && last->value > 1.5 * before ? last->value - before : 0;
}

sl_symptom sl_symptom_of(const sl_examination *exam)
{
    const sl_recording *recording = exam->recording;
    sl_range range = exam->aggregation->range;
    sl_symptom symptom = {
        exam->process->resident_bytes, .most_bytes = exam->process->most_resident_bytes,
        .growth_per_second = exam->profile->filter.has_range ? 0 : find_growth(exam),
        .wall_ns = sl_aggregation_wall_ns(exam->aggregation)};
    if (exam->resident.count > 0 && !exam->profile->filter.has_range)
        symptom.last_rise = find_last_rise(exam);
    SL_FOR_EACH (const sl_memory_note, note, &recording->memory_notes)
        symptom.profiler_bytes =
            note->wall_ns < range.to_ns ? note->own_bytes : symptom.profiler_bytes;
    SL_FOR_EACH (const sl_cycle, cycle, &recording->cycles) {
        if (!cycle->is_closing && sl_range_has(range, cycle->phase_ns[SL_PHASE_START]))
            symptom.pause_ns += cycle->pause_ns;
    }
    return symptom;
}

/* ---- Kinds of process ---- */

typedef struct {
    const sl_process *first;
    size_t count;
    size_t growing;
    double least_bytes;
    double sum_bytes;
    sl_symptom most; /* the highest of each figure, and the sums of the times */
} process_kind;

static void add_to_kind(sl_vector *kinds, const sl_process *process, const sl_symptom *symptom)
{
    process_kind *kind = NULL;
    SL_FOR_EACH (process_kind, known, kinds)
        kind = strcmp(known->first->kind_title, process->kind_title) == 0 ? known : kind;
    if (!kind)
        kind = sl_append(kinds, &(process_kind){process, .least_bytes = symptom->resident_bytes});
    sl_symptom *most = &kind->most;
    kind->count++;
    kind->sum_bytes += symptom->resident_bytes;
    kind->growing += symptom->growth_per_second > 0;
    kind->least_bytes = fmin(kind->least_bytes, symptom->resident_bytes);
    *most = (sl_symptom){fmax(most->resident_bytes, symptom->resident_bytes),
                         fmax(most->profiler_bytes, symptom->profiler_bytes),
                         fmax(most->most_bytes, symptom->most_bytes),
                         fmax(most->growth_per_second, symptom->growth_per_second),
                         fmax(most->last_rise, symptom->last_rise),
                         most->pause_ns + symptom->pause_ns,
                         most->wall_ns + symptom->wall_ns,
                         symptom->has_no_trend && (kind->count == 1 || most->has_no_trend)};
}

/* Those that grow come first, and then those that did the most. */
static int compare_kinds(const void *left_kind, const void *right_kind)
{
    const process_kind *left = left_kind;
    const process_kind *right = right_kind;
    int order = sl_descending(left->growing > 0, right->growing > 0);
    return order ? order
                 : sl_descending(left->most.most_bytes * left->most.wall_ns,
                                 right->most.most_bytes * right->most.wall_ns);
}

static void print_weight(const process_kind *kind, bool has_trend, FILE *out)
{
    const sl_symptom *most = &kind->most;
    bool are_alike = kind->least_bytes >= 0.9 * most->resident_bytes;
    if (!are_alike)
        fprintf(out, "%s to ", sl_format_bytes(kind->least_bytes).text);
    fprintf(
        out, "%s%s",
        sl_format_bytes(are_alike ? kind->sum_bytes / (double)kind->count : most->resident_bytes)
            .text,
        kind->count > 1 && are_alike ? " each" : "");
    if (most->profiler_bytes >= notable_profiler_share * most->resident_bytes)
        fprintf(out, " (Slotlight %s)", sl_format_bytes(most->profiler_bytes).text);
    if (kind->growing > 0 && kind->growing < kind->count)
        fprintf(out, ", %zu growing %s", kind->growing,
                sl_format_rate(most->growth_per_second).text);
    else if (kind->growing > 0)
        fprintf(out, ", growing %s", sl_format_rate(most->growth_per_second).text);
    else if (most->last_rise > 0)
        fprintf(out, ", up %s at the end", sl_format_bytes(most->last_rise).text);
    else if (has_trend && !most->has_no_trend)
        fputs(", flat", out);
    fprintf(out, "; highest %s; ", sl_format_bytes(most->most_bytes).text);
}

static char *describe_kind(const process_kind *kind, const sl_profile *profile)
{
    sl_draft line;
    sl_draft_open(&line);
    if (kind->count > 1)
        fprintf(line.out, "%s (%zu): ", kind->first->kind_title, kind->count);
    else
        fprintf(line.out, "%s: ", kind->first->title);
    if (kind->most.resident_bytes > 0)
        print_weight(kind,
                     !profile->filter.has_range &&
                         (!kind->first->is_too_short || kind->first->role == SL_ROLE_PARENT),
                     line.out);
    fprintf(line.out, "%s of the time in GC",
            sl_format_percent(kind->most.pause_ns / fmax(kind->most.wall_ns, 1)).text);
    return sl_draft_close(&line);
}

char *sl_describe_family(const sl_family *family)
{
    if (family->processes == 0)
        return NULL;
    bool has_limit = family->limit_bytes > 0;
    return sl_format("%zu processes together: highest %s (proportional)%s%s", family->processes,
                     sl_format_bytes(family->bytes).text,
                     has_limit ? "; the container's limit is " : "",
                     has_limit ? sl_format_bytes(family->limit_bytes).text : "");
}

sl_vector sl_symptom_lines(const sl_profile *profile, const sl_symptom *symptoms)
{
    sl_vector kinds = SL_VECTOR_OF(process_kind);
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (!sl_profile_process(profile, i)->is_replaced)
            add_to_kind(&kinds, sl_profile_process(profile, i), &symptoms[i]);
    }
    sl_vector_sort(&kinds, compare_kinds);
    sl_vector lines = SL_VECTOR_OF(char *);
    for (size_t i = 0; i < kinds.count && i < LINES_MAX; i++)
        sl_append_text(&lines, describe_kind(sl_vector_at(&kinds, i), profile));
    char *together = sl_describe_family(&profile->family);
    if (together)
        sl_append_text(&lines, together);
    sl_vector_free(&kinds);
    return lines;
}
