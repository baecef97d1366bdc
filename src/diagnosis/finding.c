#include "diagnosis/finding.h"

sl_finding *sl_finding_add(const sl_examination *exam, const sl_finding_kind *kind)
{
    return sl_append(exam->findings,
                     &(sl_finding){kind, .process = exam->aggregation->process, .processes = 1});
}

double sl_finding_pace(const sl_finding *finding)
{
    uint64_t time_ns =
        finding->time.to_ns - sl_lesser_of(finding->time.from_ns, finding->time.to_ns);
    return finding->amount.size / (double)sl_greater_of(time_ns, 1000000) * 1e9;
}

sl_short_text sl_finding_size(const sl_finding *finding)
{
    sl_unit unit = sl_measures[finding->kind->measure].subject->quantities[SL_SIZE].unit;
    sl_short_text size = sl_format_amount(unit, finding->amount.size);
    sl_short_text estimate;
    snprintf(estimate.text, sizeof estimate.text, "about %.20s (%.12s)", size.text,
             sl_format_error(sl_error_of(finding->variance).size, finding->amount.size).text);
    return finding->variance.size > 0 ? estimate : size;
}
