/* Finds the memory that a forked worker loses by copying its parent's pages. */
#include <math.h>

#include "config/ruby_names.h"
#include "diagnosis/blame.h"
#include "diagnosis/finders.h"
#include "format/format.h"

/* Of one worker: less than either is not worth a change to the program. */
static const double notable_bytes = 8e6;
static const double notable_share = 0.1;

static const char *whose(const sl_finding *finding)
{
    return finding->processes > 1 ? "Workers each copy up to" : "A worker copies";
}

static char *describe_writes(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    const char *class_name = sl_profile_text(profile, finding->class_name);
    return sl_format("%s %s of the parent's pages by writing to %s%sobjects %s%s; "
                     "fill them in before forking, or keep what changes apart from them",
                     whose(finding), sl_format_bytes(finding->amount.size).text, class_name,
                     *class_name ? " " : "", finding->line ? "made by " : "made before the fork",
                     finding->line ? who : "");
}

static char *describe_settling(const sl_finding *finding, SL_UNUSED const sl_profile *profile,
                               SL_UNUSED const char *who)
{
    return sl_format("%s %s of the parent's pages, as the GC ages and frees the objects on them "
                     "and new ones fill their free slots",
                     whose(finding), sl_format_bytes(finding->amount.size).text);
}

static const sl_finding_kind writes = {
    .name = "copy_on_write",
    .title = "Writes to shared objects",
    .stake = SL_STAKE_MEMORY,
    .measure = SL_MEASURE_SHARING,
    .view = "--view sharing",
    .is_of_one_moment = true,
    .describe = describe_writes,
};

/* Nearly every program that forks has some of this, so it comes after what is wrong with this one.
 */
static const sl_finding_kind settling = {
    .name = "copy_on_write",
    .title = "Copied pages",
    .stake = SL_STAKE_REMARK,
    .measure = SL_MEASURE_SHARING,
    .view = "--view sharing",
    .is_of_one_moment = true,
    .describe = describe_settling,
};

static uint32_t text_of(const sl_examination *exam, const char *text)
{
    return sl_intern_text(&exam->profile->symbols->texts, text);
}

static bool is_notable(const sl_examination *exam, double bytes)
{
    const sl_process_sharing *sharing = &exam->process->sharing;
    return bytes >= fmax(notable_bytes, notable_share * sharing->share.private_bytes);
}

static sl_vector charges_by(const sl_examination *exam, const char *cause)
{
    sl_vector charges = sl_charges_of(exam, SL_MEASURE_SHARING);
    sl_charges_keep(&charges, SL_CHARGE_FIELD(cell.path), text_of(exam, cause), true);
    return charges;
}

/* Only one class's pages make a finding, since writes all over the heap have no one cure. */
static void find_writes(const sl_examination *exam)
{
    sl_vector charges = charges_by(exam, SL_COPIED_BY_WRITES);
    sl_heaviest type = sl_find_heaviest(&charges, SL_CHARGE_FIELD(cell.class_name));
    sl_charges_keep(&charges, SL_CHARGE_FIELD(cell.class_name), type.id, true);
    if (is_notable(exam, type.amount.size)) {
        sl_finding *finding = sl_finding_add(exam, &writes);
        sl_blame(exam, finding, &charges);
        finding->path = text_of(exam, SL_COPIED_BY_WRITES);
        if (!sl_stack_table_frame(exam->stacks, finding->line)->file)
            finding->line = finding->made_at = 0;
    }
    sl_vector_free(&charges);
}

static void add_cause(const sl_examination *exam, sl_finding *finding, const char *cause)
{
    sl_vector charges = charges_by(exam, cause);
    SL_FOR_EACH (const sl_charge, charge, &charges) {
        sl_amount_add(&finding->amount, charge->amount);
        sl_amount_add(&finding->variance, charge->variance);
    }
    sl_vector_free(&charges);
}

/* After a warmup the live objects stay shared, and so does some of malloc's memory beside them. But
 * the free slots are gone, and a worker takes new pages in their place, so where they are many it
 * loses. The weights are fitted to the runs in docs/performance.md. */
static double predict_warmup_gain(const sl_copy_totals *copies)
{
    double gain = 1.1 * copies->live_bytes + 0.3 * copies->dead_bytes - 0.85 * copies->free_bytes;
    return gain > copies->free_bytes ? gain : 0;
}

static void find_settling(const sl_examination *exam)
{
    double gain = predict_warmup_gain(&exam->process->sharing.copies);
    const char *warmup = sl_recording_property(exam->recording, SL_WARMUP_PROPERTY, "");
    if (strcmp(warmup, SL_WARMUP_NOT_CALLED) != 0 || !is_notable(exam, gain) ||
        sl_filter_picks_cells(&exam->profile->filter))
        return;
    sl_finding *finding = sl_finding_add(exam, &settling);
    add_cause(exam, finding, SL_COPIED_BY_GC);
    add_cause(exam, finding, SL_COPIED_BY_NEW_OBJECTS);
    finding->advice = (sl_advice){
        .paste = text_of(exam, "Process.warmup"),
        .where = text_of(exam, "in the parent, once, just before it forks"),
        .gain = gain,
        .unit = SL_UNIT_BYTES,
        .gain_of = text_of(exam, "in each worker"),
        .price = text_of(exam, "a full GC with compaction before the first fork, which C "
                               "extensions must support"),
    };
}

void sl_find_copied_pages(const sl_examination *exam)
{
    if (exam->profile->filter.has_range || exam->process->is_replaced)
        return;
    find_writes(exam);
    find_settling(exam);
}
