/* Such an object never grows old. Once an old one holds it, each minor collection marks it again,
 * and as their number grows Ruby may run a major one, for the reason `shady`. */
#include "diagnosis/unprotected_finder.h"

#include <math.h>

#include "diagnosis/blame.h"
#include "diagnosis/gc_workload.h"

enum {
    NOTABLE_COLLECTIONS = 3,
    NOTABLE_PAUSE_NS = 25000000,
};

/* Of the process's time, what the pauses need. */
static const double notable_share = 0.1;
/* Of the objects that the collections were for, what one class needs to be their cause. */
static const double class_share = 0.5;

static char *describe(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    return sl_format("%s makes %s objects that last and have no write barrier, so %s: "
                     "%s of pauses in %s, %s of the time; keep fewer of them",
                     who, sl_profile_text(profile, finding->class_name),
                     finding->path ? "they bring on major GCs" : "each minor GC marks them again",
                     sl_finding_size(finding).text,
                     sl_format_counted(finding->amount.count, "GC").text,
                     sl_format_percent(finding->amount.size / fmax(finding->whole.size, 1)).text);
}

static const sl_finding_kind unprotected_kind = {
    .name = "write_barrier",
    .title = "No write barrier",
    .stake = SL_STAKE_COLLECTOR_CAUSE,
    .measure = SL_MEASURE_GC,
    .view = "--view gc",
    .describe = describe,
};

/* The GC's work goes by their number, so that is their size here. */
static sl_vector read_charges(const sl_examination *exam)
{
    sl_amount *amounts = sl_zeroed(exam->recording->origins.count + 1, sizeof *amounts);
    SL_FOR_EACH (const sl_event, event, &exam->recording->unprotected)
        sl_amount_add(&amounts[event->origin], (sl_amount){event->objects, event->objects});
    sl_vector charges = sl_charges_by_origin(exam, amounts);
    free(amounts);
    return charges;
}

void sl_find_unprotected(const sl_examination *exam)
{
    if (exam->profile->filter.has_range || exam->recording->unprotected.count == 0)
        return;
    sl_gc_workload workload = sl_gc_workload_of(exam->recording);
    bool is_major = workload.shady_majors.size > workload.long_minors.size;
    sl_amount pauses = is_major ? workload.shady_majors : workload.long_minors;
    double wall_ns = sl_aggregation_wall_ns(exam->aggregation);
    if (pauses.count < NOTABLE_COLLECTIONS ||
        pauses.size < fmax(NOTABLE_PAUSE_NS, notable_share * wall_ns))
        return;
    sl_vector charges = read_charges(exam);
    double all = sl_charges_sum(&charges).count;
    sl_heaviest type = sl_find_heaviest(&charges, SL_CHARGE_FIELD(cell.class_name));
    sl_charges_keep(&charges, SL_CHARGE_FIELD(cell.class_name), type.id, true);
    double rivals = is_major ? all : fmax(all, workload.not_old / pauses.count);
    if (charges.count > 0 && type.amount.count >= class_share * rivals) {
        sl_finding *finding = sl_finding_add(exam, &unprotected_kind);
        sl_blame_line(exam, finding, &charges);
        finding->class_name = type.id;
        finding->amount = pauses;
        finding->whole.size = wall_ns;
        finding->path = is_major ? sl_intern_text(exam->stacks->texts, "shady") : 0;
    }
    sl_vector_free(&charges);
}
