#include "analysis/loading.h"
#include "diagnosis/blame.h"
#include "diagnosis/charts.h"
#include "diagnosis/finders.h"

enum {
    /* The first test to use a library fills its caches, so those need more. */
    NOTABLE_OWN_BYTES = 2000000,
    NOTABLE_BYTES = 10000000,
};

static char *describe(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    return sl_format("A test leaves %s alive%s%s, made by %s", sl_finding_size(finding).text,
                     finding->class_name ? ", mostly " : "",
                     sl_profile_text(profile, finding->class_name), who);
}

// clang-format off
static const sl_finding_kind test_kind = {
    "test", "Test", SL_STAKE_MEMORY, SL_MEASURE_LIVE, "--view live --app", true, false, describe};
// clang-format on

/* The pair that names the test, as an id of the texts, or 0. A test's requests have more pairs. */
static uint32_t test_of(const sl_examination *exam, uint32_t label)
{
    const char *pair = sl_profile_text(exam->profile, label);
    while (*pair && strncmp(pair, SL_TEST_LABEL_KEY, strlen(SL_TEST_LABEL_KEY)) != 0)
        pair = sl_label_next_pair(pair);
    return *pair ? sl_intern_owned_text(&exam->aggregation->symbols->texts,
                                        sl_need(strndup(pair, strcspn(pair, ","))))
                 : 0;
}

/* Whether a test was loading code. The suite itself may be running under a load. */
static bool is_loading(const sl_examination *exam, uint32_t stack)
{
    for (; stack; stack = sl_stack_table_callers(exam->stacks, stack)) {
        const sl_code_frame *frame = sl_stack_table_top(exam->stacks, stack);
        if (strcmp(sl_profile_text(exam->profile, frame->package), "slotlight") == 0)
            return false;
        if (sl_is_loader(sl_profile_text(exam->profile, frame->method)))
            return true;
    }
    return false;
}

static bool is_found_already(const sl_examination *exam, const sl_finding *finding)
{
    SL_FOR_EACH (const sl_finding, other, exam->findings) {
        if (other != finding && other->kind->stake == SL_STAKE_UNBOUNDED &&
            other->line == finding->line && other->label)
            return true;
    }
    return false;
}

static double own_bytes_of(const sl_examination *exam, const sl_vector *charges)
{
    double bytes = 0;
    SL_FOR_EACH (const sl_charge, charge, charges)
        bytes += sl_is_app_line(exam->stacks, charge->site) ? charge->amount.size : 0;
    return bytes;
}

void sl_find_heavy_test(const sl_examination *exam)
{
    if (exam->profile->filter.has_range || exam->recording->requests.count == 0)
        return;
    sl_vector charges = sl_charges_of(exam, SL_MEASURE_LIVE);
    SL_FOR_EACH (sl_charge, charge, &charges) {
        uint32_t test = test_of(exam, charge->cell.label);
        charge->cell.label = test && !is_loading(exam, charge->cell.stack) ? test : 0;
    }
    sl_charges_keep(&charges, SL_CHARGE_FIELD(cell.label), 0, false);
    sl_heaviest test = sl_find_heaviest(&charges, SL_CHARGE_FIELD(cell.label));
    sl_charges_keep(&charges, SL_CHARGE_FIELD(cell.label), test.id, true);
    if (test.amount.size >= NOTABLE_BYTES || own_bytes_of(exam, &charges) >= NOTABLE_OWN_BYTES) {
        sl_finding *finding = sl_finding_add(exam, &test_kind);
        sl_blame(exam, finding, &charges);
        finding->chart = sl_chart_resident(exam);
        exam->findings->count -= is_found_already(exam, finding);
    }
    sl_vector_free(&charges);
}
