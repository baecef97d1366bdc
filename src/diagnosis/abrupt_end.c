#include "diagnosis/abrupt_end.h"

#include <math.h>

#include "config/threshold_names.h"

/* Of the limit: further from it, an abrupt end is more likely `exit!` or someone's kill. */
static const double near_share = 0.75;
static const double notable_rise_share = 0.1;

static double bytes_of(const sl_recording *recording, const char *property)
{
    return (double)strtoull(sl_recording_property(recording, property, ""), NULL, 10);
}

/* The usual level is the one that memory was under for half of the work. */
static sl_point find_before_rise(const sl_examination *exam, const sl_vector *resident, double last)
{
    double usual = sl_median_level(sl_levels_of(resident, &exam->leaks->clock));
    sl_point before = {0};
    SL_FOR_EACH (const sl_point, reading, resident)
        before = reading->value <= usual ? *reading : before;
    before.time_ns += exam->process->offset_ns;
    return last - before.value >= notable_rise_share * last ? before : (sl_point){0};
}

void sl_abrupt_end_offer(sl_abrupt_end *end, const sl_examination *exam, bool has_snapshot)
{
    const sl_process *process = exam->process;
    if (process->ending != SL_ENDING_ABRUPT || process->is_replaced || exam->resident.count == 0)
        return;
    sl_vector resident = sl_resident_read(exam->recording, false);
    double last = ((const sl_point *)sl_vector_at(&resident, resident.count - 1))->value;
    sl_abrupt_end own = {true,
                         exam->aggregation->process,
                         sl_process_end_ns(process),
                         bytes_of(exam->recording, SL_LIMIT_PROPERTY),
                         bytes_of(exam->recording, SL_CONTAINER_USE_PROPERTY),
                         last,
                         find_before_rise(exam, &resident, last)};
    sl_vector_free(&resident);
    bool is_near =
        own.limit_bytes > 0 && fmax(own.container_bytes, last) >= near_share * own.limit_bytes;
    if ((is_near || has_snapshot) && last > end->resident_bytes)
        *end = own;
}

static char *describe_closeness(const sl_abrupt_end *end, const sl_profile *profile)
{
    const sl_process *process = sl_profile_process(profile, end->process);
    bool is_of_container = end->container_bytes > 0;
    double bytes = is_of_container ? end->container_bytes : end->resident_bytes;
    sl_draft line;
    sl_draft_open(&line);
    fputs(process->title, line.out);
    if (profile->processes.count > 1)
        fprintf(line.out, " (pid %u)", (unsigned)process->pid);
    fprintf(line.out, " ended abruptly, last seen at %s ",
            sl_format_duration((double)end->time_ns).text);
    fprintf(line.out, is_of_container ? "with its container at %s" : "with %s resident",
            sl_format_bytes(bytes).text);
    if (end->limit_bytes > 0)
        fprintf(line.out, ": %s of the limit of %s",
                sl_format_percent(bytes / end->limit_bytes).text,
                sl_format_bytes(end->limit_bytes).text);
    else
        fputs("; it saw no container's limit", line.out);
    fputc('.', line.out);
    return sl_draft_close(&line);
}

void sl_abrupt_end_describe(const sl_abrupt_end *end, const sl_profile *profile, sl_vector *lines)
{
    if (!end->is_known)
        return;
    sl_append_text(lines, describe_closeness(end, profile));
    uint64_t rise_ns = end->time_ns - sl_lesser_of(end->before_rise.time_ns, end->time_ns);
    if (end->before_rise.value > 0)
        sl_append_format(lines, "Its resident memory grew from %s to %s in its last %s.",
                         sl_format_bytes(end->before_rise.value).text,
                         sl_format_bytes(end->resident_bytes).text,
                         sl_format_duration((double)rise_ns).text);
    else
        sl_append_format(lines, "Its resident memory was %s, which is about its usual.",
                         sl_format_bytes(end->resident_bytes).text);
}
