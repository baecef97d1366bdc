#include <math.h>

#include "diagnosis/blame.h"
#include "diagnosis/charts.h"
#include "diagnosis/finders.h"

enum {
    NOTABLE_NS = 300000000,
};

/* A route needs this share of the CPU, and this many times that of the next. */
static const double notable_cpu_share = 1.0 / 3;
static const double notable_lead = 1.5;
/* Of the time in which threads had work to do. */
static const double notable_wait_share = 0.6;

static char *describe_route(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    return sl_format("%s takes %s of the CPU: %s; its busiest line is in %s",
                     sl_profile_text(profile, finding->label),
                     sl_format_percent(finding->amount.size / finding->whole.size).text,
                     sl_finding_size(finding).text, who);
}

static char *describe_waits(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    (void)profile;
    return sl_format("Threads wait for the GVL %s of the time that they have work: %s in all; %s "
                     "holds it most",
                     sl_format_percent(finding->amount.size / finding->whole.size).text,
                     sl_finding_size(finding).text, who);
}

// clang-format off
static const sl_finding_kind route_kind = {
    "cpu", "CPU", SL_STAKE_TIME, SL_MEASURE_TIME, "--view time --app", true, false, describe_route};
static const sl_finding_kind wait_kind = {
    "gvl", "GVL waits", SL_STAKE_TIME, SL_MEASURE_TIME, "--view threads", false, false, describe_waits};
// clang-format on

/* The charges of the samples in some states, given as one bit for each. */
static sl_vector charges_in(const sl_examination *exam, unsigned states)
{
    sl_vector charges = sl_charges_of(exam, SL_MEASURE_TIME);
    for (uint32_t state = 0; state < SL_PARTS_MAX; state++) {
        if (!(states >> state & 1))
            sl_charges_keep(&charges, SL_CHARGE_FIELD(cell.part), state + 1, false);
    }
    return charges;
}

static void find_waits(const sl_examination *exam, const sl_vector *running)
{
    sl_vector waiting = charges_in(exam, 1 << SL_STATE_WAITING);
    sl_amount wait = sl_charges_sum(&waiting);
    double whole = wait.size + sl_charges_sum(running).size;
    if (wait.size >= NOTABLE_NS && wait.size >= notable_wait_share * whole) {
        sl_finding *finding = sl_finding_add(exam, &wait_kind);
        sl_vector holders = sl_charges_of(exam, SL_MEASURE_GVL);
        sl_blame_line(exam, finding, &holders);
        sl_vector_free(&holders);
        finding->amount = wait;
        finding->whole.size = whole;
        finding->chart = sl_chart_charges(exam, "Waiting, over all threads", finding, &waiting);
    }
    sl_vector_free(&waiting);
}

/* Loading is no part of the CPU that routes share. */
static void find_route(const sl_examination *exam, sl_vector *running)
{
    double all = sl_charges_sum(running).size;
    SL_FOR_EACH (sl_charge, charge, running)
        charge->cell.label = sl_names_work(exam, charge->cell.label) ? charge->cell.label : 0;
    sl_charges_keep(running, SL_CHARGE_FIELD(cell.label), 0, false);
    double whole = fmax(all - exam->leaks->clock.loading_ns, sl_charges_sum(running).size);
    sl_heaviest route = sl_find_heaviest(running, SL_CHARGE_FIELD(cell.label));
    if (route.rivals == 0 || route.amount.size < NOTABLE_NS ||
        route.amount.size < notable_cpu_share * whole ||
        route.amount.size < notable_lead * route.runner_up)
        return;
    sl_charges_keep(running, SL_CHARGE_FIELD(cell.label), route.id, true);
    sl_finding *finding = sl_finding_add(exam, &route_kind);
    sl_blame(exam, finding, running);
    finding->whole.size = whole;
    finding->chart = sl_chart_charges(exam, "Its CPU time", finding, running);
}

void sl_find_lost_time(const sl_examination *exam)
{
    /* Shares need all of the time. */
    if (sl_filter_picks_cells(&exam->profile->filter))
        return;
    sl_vector running = charges_in(exam, 1 << SL_STATE_RUNNING | 1 << SL_STATE_GC);
    find_waits(exam, &running);
    find_route(exam, &running);
    sl_vector_free(&running);
}
