/* With some times as much room, there are as many times fewer collections. */
#include "diagnosis/gc_advice.h"

#include <math.h>

#include "diagnosis/gc_workload.h"

enum {
    NOTABLE_COLLECTIONS = 20,
    NOTABLE_GAIN_NS = 100000000,
    FACTOR_MAX = 16,
    /* With less, each minor collection for malloc's sake is followed by a major one. */
    OLD_LIMIT_FACTOR = 4,
    MODEST_PRICE_BYTES = 64000000,
    PRICE_MAX_BYTES = 512000000,

    /* The runtimes' defaults. */
    SMALLEST_SLOT_BYTES = 40,
    INITIAL_SLOTS = 10000,
    MALLOC_LIMIT_MAX_BYTES = 32 << 20,
    NURSERY_MEGABYTES = 4,
};

/* Of the process's time, what advice must save to be a finding of its own. */
static const double notable_share = 0.2;
/* Of the process's time, what repeated marking must take to be a finding where no advice fits. */
static const double dominant_share = 0.5;
/* Of a big process's resident memory, what is still a modest price. */
static const double modest_share = 0.25;

typedef struct {
    double factor;
    char *paste; /* empty if the recording does not say enough */
    double price_bytes;
} tuning;

/* Rounds up to two digits. */
static double round_up(double value)
{
    double step = pow(10, floor(log10(fmax(value, 10))) - 1);
    return ceil(value / step) * step;
}

/* ---- Ruby ---- */

static double room_of(const sl_occupancy *size)
{
    return fmax(size->slots - size->survivors, 0);
}

/* Ruby 3.1 has slots of one size, and the variable is their number. In 3.2 it is how many of each
 * size are kept free. From 3.3 each size has a variable, which is its number. Returns the price. */
static double put_slots(FILE *out, const sl_page_survey *survey, unsigned version, double scale)
{
    double price = 0;
    double most = 0;
    SL_FOR_EACH (const sl_occupancy, size, &survey->sizes) {
        double slots = round_up(size->survivors + scale * room_of(size));
        if (slots <= INITIAL_SLOTS || size->slot_size < SMALLEST_SLOT_BYTES)
            continue;
        if (version >= 303)
            fprintf(out, " RUBY_GC_HEAP_%d_INIT_SLOTS=%.0f",
                    ilogb((double)size->slot_size / SMALLEST_SLOT_BYTES), slots);
        most = fmax(most, version == 302 ? round_up(scale * room_of(size)) : slots);
        price += (slots - size->slots) * size->slot_size;
    }
    if (version < 303 && most > INITIAL_SLOTS)
        fprintf(out, " RUBY_GC_HEAP_INIT_SLOTS=%.0f", most);
    return price;
}

/* The block that passes the limit comes on top of it. */
static double malloc_limit_of(const sl_gc_workload *workload, double factor)
{
    double bytes = factor * workload->malloc_bytes - workload->block_bytes;
    return round_up(fmax(bytes, MALLOC_LIMIT_MAX_BYTES));
}

static void put_malloc_limits(FILE *out, double limit)
{
    double old = OLD_LIMIT_FACTOR * limit;
    fprintf(out, " RUBY_GC_MALLOC_LIMIT=%.0f RUBY_GC_MALLOC_LIMIT_MAX=%.0f", limit, limit);
    fprintf(out, " RUBY_GC_OLDMALLOC_LIMIT=%.0f RUBY_GC_OLDMALLOC_LIMIT_MAX=%.0f", old, old);
}

/* Whichever of the two runs out first starts a collection, so both must last. */
static double put_ruby(FILE *out, const sl_recording *recording, unsigned version,
                       const sl_gc_workload *workload, double factor)
{
    double room = 0;
    SL_FOR_EACH (const sl_occupancy, size, &recording->survey.sizes)
        room += room_of(size);
    if (room == 0 || (workload->malloc_bytes == 0 && workload->for_slots < workload->collections))
        return 0;
    double scale =
        factor * fmax(workload->for_slots / workload->collections, workload->objects / room);
    double price = (factor - 1) * workload->malloc_bytes;
    if (scale > 1)
        price += put_slots(out, &recording->survey, version, scale);
    if (factor * workload->malloc_bytes > MALLOC_LIMIT_MAX_BYTES)
        put_malloc_limits(out, malloc_limit_of(workload, factor));
    return price;
}

/* ---- Mono ---- */

static double put_mono(FILE *out, const sl_recording *recording, double factor)
{
    if (!*sl_recording_property(recording, SL_VARIABLE_PROPERTY "MONO_GC_PARAMS", ""))
        fprintf(out, " MONO_GC_PARAMS=nursery-size=%.0fm", factor * NURSERY_MEGABYTES);
    return (factor - 1) * NURSERY_MEGABYTES * (1 << 20);
}

/* ---- The advice ---- */

static tuning tune(const sl_examination *exam, const sl_gc_workload *workload, double factor)
{
    const char *runtime = sl_recording_property(exam->recording, "runtime", "");
    tuning tuned = {.factor = factor};
    unsigned major, minor;
    sl_draft paste;
    sl_draft_open(&paste);
    if (sscanf(runtime, "ruby %2u.%2u", &major, &minor) == 2)
        tuned.price_bytes =
            put_ruby(paste.out, exam->recording, 100 * major + minor, workload, factor);
    else if (strncasecmp(runtime, "mono", strlen("mono")) == 0)
        tuned.price_bytes = put_mono(paste.out, exam->recording, factor);
    tuned.paste = sl_draft_close(&paste);
    return tuned;
}

/* The most room that has a modest price, or else twice the room. */
static tuning choose_tuning(const sl_examination *exam, const sl_gc_workload *workload)
{
    double modest = fmax(MODEST_PRICE_BYTES, modest_share * exam->process->resident_bytes);
    tuning tuned = tune(exam, workload, FACTOR_MAX);
    while (tuned.factor > 2 && tuned.price_bytes > modest) {
        free(tuned.paste);
        tuned = tune(exam, workload, tuned.factor / 2);
    }
    return tuned;
}

static char *describe(const sl_finding *finding, SL_UNUSED const sl_profile *profile,
                      SL_UNUSED const char *who)
{
    return sl_format("The GC runs out of room so often that it mostly repeats its marking: "
                     "%s and %s of pauses, %s of the time",
                     sl_format_counted(finding->amount.count, "GC").text,
                     sl_finding_size(finding).text,
                     sl_format_percent(finding->amount.size / fmax(finding->whole.size, 1)).text);
}

static const sl_finding_kind frequent_kind = {
    .name = "gc",
    .title = "Frequent GCs",
    .stake = SL_STAKE_REMARK,
    .measure = SL_MEASURE_GC,
    .view = "--view gc",
    .describe = describe,
};

/* The finding about a line whose collections a setting bears on, or NULL. */
static sl_finding *find_trigger(const sl_examination *exam)
{
    SL_FOR_EACH (sl_finding, finding, exam->findings) {
        if (finding->kind->measure == SL_MEASURE_GC && finding->setting)
            return finding;
    }
    return NULL;
}

static sl_finding *add_frequent(const sl_examination *exam, const sl_gc_workload *workload)
{
    sl_finding *finding = sl_finding_add(exam, &frequent_kind);
    finding->amount = (sl_amount){workload->pause_ns, workload->collections};
    finding->whole.size = sl_aggregation_wall_ns(exam->aggregation);
    return finding;
}

/* Where blocks that each pass the limit start most collections, the gain can't be told to a factor
 * of two. */
static bool is_predictable(const sl_gc_workload *workload)
{
    return workload->block_bytes <= MALLOC_LIMIT_MAX_BYTES ||
           workload->for_slots > workload->collections / 2;
}

void sl_advise_on_gc(const sl_examination *exam)
{
    const sl_filter *filter = &exam->profile->filter;
    if (filter->has_range || sl_filter_picks_cells(filter))
        return;
    sl_gc_workload workload = sl_gc_workload_of(exam->recording);
    if (workload.collections < NOTABLE_COLLECTIONS)
        return;
    tuning tuned = choose_tuning(exam, &workload);
    double saved_ns = workload.repeated_ns * (1 - 1 / tuned.factor);
    sl_finding *trigger = find_trigger(exam);
    double cpu_ns = workload.cpu_share * sl_aggregation_wall_ns(exam->aggregation);
    if (*tuned.paste && tuned.price_bytes <= PRICE_MAX_BYTES && is_predictable(&workload) &&
        saved_ns >= fmax(NOTABLE_GAIN_NS, trigger ? 0 : notable_share * cpu_ns)) {
        sl_string_set *texts = exam->stacks->texts;
        sl_finding *finding = trigger ? trigger : add_frequent(exam, &workload);
        finding->setting = sl_intern_text(texts, tuned.paste + 1);
        finding->advice = (sl_advice){
            .paste = finding->setting,
            .where = sl_intern_text(texts, "in the environment"),
            .gain = saved_ns,
            .unit = SL_UNIT_NANOSECONDS,
            .gain_of = sl_intern_text(texts, "of the process's CPU time"),
            .price = sl_intern_owned_text(
                texts, sl_format("about %s of memory", sl_format_bytes(tuned.price_bytes).text)),
        };
    } else if (!trigger && workload.repeated_ns >= fmax(NOTABLE_GAIN_NS, dominant_share * cpu_ns)) {
        add_frequent(exam, &workload);
    }
    free(tuned.paste);
}
