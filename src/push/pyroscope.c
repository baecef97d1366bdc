/* Field numbers are those of api/push/v1/push.proto in grafana/pyroscope, and limits the defaults
 * of its pkg/validation/limits.go. A request holds one profile with one set of labels. The server
 * stores the sets of a profile in turn, and an error would not say how far it got. */
#include "push/pyroscope.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/folder.h"
#include "export/pprof.h"
#include "export/protobuf.h"
#include "push/digest.h"
#include "push/label_groups.h"
#include "util/unicode.h"

enum {
    REQUEST_SERIES = 1,
    SERIES_LABEL = 1,
    SERIES_SAMPLE = 2,
    LABEL_NAME = 1,
    LABEL_VALUE = 2,
    SAMPLE_PROFILE = 1,
    SAMPLE_ID = 2,
};

enum {
    SAMPLES_MAX = 16000,
    DEPTH_MAX = 1000,
    /* A profile may have 4 MiB, but the rate limiter never lets one of over 2 MiB through. */
    PART_SIZE = 1 << 20,
    HOST_MAX = 256,
};

typedef struct {
    sl_export *export;
    const sl_process *process;
    const sl_tags *tags;
    const char *taken_keys[SL_TAGS_MAX + 6];
    sl_vector requests;
} request_builder;

/* One of memory, native memory, time and pauses. */
typedef struct {
    sl_vector groups; /* sl_label_group */
    size_t groups_done;
    sl_pprof_part part;
} grouped_profile;

/* ---- Series ---- */

static void put_label(sl_vector *series, const char *name, const char *value)
{
    sl_vector label = SL_VECTOR_OF(uint8_t);
    sl_proto_string(&label, LABEL_NAME, name);
    sl_proto_string(&label, LABEL_VALUE, value);
    sl_proto_nest(series, SERIES_LABEL, &label);
    sl_vector_free(&label);
}

static void put_default(const request_builder *from, sl_vector *series, const char *name,
                        const char *value)
{
    char *text = sl_unicode_from(value, strnlen(value, HOST_MAX), "");
    if (!sl_tags_find(from->tags, name))
        put_label(series, name, *text ? text : "unknown");
    free(text);
}

static const char *name_profile(const request_builder *from, const sl_measure *measure)
{
    if (measure->subject->mode == SL_MODE_TIME)
        return from->process->time_mode == SL_TIME_CPU ? "process_cpu" : "wall";
    return measure->subject->mode == SL_MODE_ALLOC ? "memory" : measure->name;
}

static bool has_ended_well(const sl_process *process)
{
    return process->ending == SL_ENDING_COMPLETE || process->ending == SL_ENDING_ROTATED;
}

static void put_labels(const request_builder *from, sl_vector *series, const sl_measure *measure)
{
    char host[HOST_MAX + 1] = "";
    char pid[16];
    const char *program = sl_process_program(sl_profile_process(&from->export->profile, 0));
    gethostname(host, HOST_MAX);
    snprintf(pid, sizeof pid, "%" PRIu32, from->process->pid);
    put_label(series, "__name__", name_profile(from, measure));
    /* Or else alloc_* would be taken for running totals, and the previous piece's subtracted. */
    put_label(series, "__delta__", "false");
    put_default(from, series, "service_name", sl_path_name(program));
    put_default(from, series, "hostname", host);
    put_label(series, "pid", pid);
    /* The notes are in the profile's comments, which Pyroscope does not show. */
    if (sl_profile_has_errors(&from->export->profile, measure))
        put_label(series, "estimated", "true");
    if (!has_ended_well(from->process))
        put_label(series, "incomplete", "true");
    for (size_t i = 0; i < from->tags->count; i++)
        put_label(series, from->tags->keys[i], from->tags->values[i]);
}

/* A UUID of version 8, by which the server's log shows that two requests were the same. */
static char *identify(const request_builder *from)
{
    const sl_process *process = from->process;
    char *text = sl_format("%zu %" PRIu64 " %" PRIu32 " %" PRIu64, from->requests.count,
                           process->run, process->pid, process->start_unix_ns);
    char *hex = sl_format("%016" PRIx64 "%016" PRIx64, sl_digest(text), process->start_unix_ns);
    char *id = sl_format("%.8s-%.4s-8%.3s-8%.3s-%.12s", hex, hex + 8, hex + 12, hex + 17, hex + 20);
    free(hex);
    free(text);
    return id;
}

static void add_request(request_builder *from, sl_pprof_part *part)
{
    sl_vector profile = sl_pprof_encode(from->export, part);
    sl_vector sample = SL_VECTOR_OF(uint8_t);
    sl_vector series = SL_VECTOR_OF(uint8_t);
    sl_vector request = SL_VECTOR_OF(uint8_t);
    char *id = identify(from);
    sl_proto_nest(&sample, SAMPLE_PROFILE, &profile);
    sl_proto_string(&sample, SAMPLE_ID, id);
    put_labels(from, &series, part->column.measure);
    sl_proto_nest(&series, SERIES_SAMPLE, &sample);
    sl_proto_nest(&request, REQUEST_SERIES, &series);
    sl_append(&from->requests, &request);
    free(id);
    sl_vector_free(&series);
    sl_vector_free(&sample);
    sl_vector_free(&profile);
}

/* ---- Profiles ---- */

/* Of profiles with one series and one time, Pyroscope keeps one. That removes a repeated request,
 * but would also remove parts, so they lie a millisecond apart: back from the end if another piece
 * starts there. The end, since what is live was live then, and old times are refused. */
static uint64_t time_of_part(const request_builder *from, uint64_t index)
{
    const sl_process *process = from->process;
    uint64_t length_ns = sl_profile_covered(&from->export->profile).to_ns - process->offset_ns;
    uint64_t end_ns = process->start_unix_ns + length_ns;
    if (process->ending == SL_ENDING_ROTATED || length_ns < process->wall_ns)
        return end_ns - (index + 1) * SL_MILLISECOND_NS;
    return end_ns + index * SL_MILLISECOND_NS;
}

static grouped_profile group_profile(request_builder *from, sl_measure_id lead, unsigned others)
{
    unsigned measures = 1U << lead | others;
    return (grouped_profile){.groups = sl_label_groups(
                                 from->export, from->export->measures & measures, from->taken_keys),
                             .part = {.measures = measures,
                                      .column = {&sl_measures[lead], SL_SIZE},
                                      .taken_keys = from->taken_keys,
                                      .has_period_of_space = true,
                                      .samples_max = SAMPLES_MAX,
                                      .size_max = PART_SIZE}};
}

/* Groups lie a nanosecond apart, or else they would pass for repeats on a server that is set to
 * drop the label that tells them apart. */
static void add_groups(request_builder *from, grouped_profile *profile, size_t end)
{
    sl_pprof_part *part = &profile->part;
    for (; profile->groups_done < end && profile->groups_done < profile->groups.count;
         profile->groups_done++) {
        part->costs =
            &((sl_label_group *)sl_vector_at(&profile->groups, profile->groups_done))->costs;
        part->cells_done = 0;
        for (uint64_t index = 0; part->cells_done < part->costs->cells.count; index++) {
            part->time_ns = time_of_part(from, index) + profile->groups_done;
            add_request(from, part);
        }
    }
}

sl_vector sl_pyroscope_requests(sl_export *export, const sl_tags *tags)
{
    request_builder from = {export,
                            sl_profile_process(&export->profile, 0),
                            tags,
                            {"service_name", "hostname", "pid", "estimated", "incomplete"},
                            SL_VECTOR_OF(sl_vector)};
    memcpy(&from.taken_keys[5], tags->keys, tags->count * sizeof *tags->keys);
    if (sl_export_depth(export) > DEPTH_MAX)
        sl_append_format(&export->notes,
                         "Pyroscope keeps only the first %d frames of a stack, "
                         "unless it is set to keep more",
                         DEPTH_MAX);
    grouped_profile profiles[] = {
        group_profile(&from, SL_MEASURE_NATIVE, 0),
        group_profile(&from, SL_MEASURE_ALLOCATED, 1U << SL_MEASURE_LIVE),
        group_profile(&from, SL_MEASURE_TIME, 0),
        group_profile(&from, SL_MEASURE_GC, 0),
    };
    /* A server near its limit on series gives the room to what comes first. So each profile gets
     * one group in, and the rest of memory comes last: its groups take four series each, not two.
     * Native memory comes after the others both times. */
    for (size_t i = 1; i <= SL_COUNT_OF(profiles); i++)
        add_groups(&from, &profiles[i % SL_COUNT_OF(profiles)], 1);
    for (size_t i = SL_COUNT_OF(profiles); i-- > 0;) {
        add_groups(&from, &profiles[i], SIZE_MAX);
        sl_label_groups_free(&profiles[i].groups);
    }
    return from.requests;
}

/* The text is SeriesLimitErrorMsg of pkg/validation/validate.go. A rate limit has the same status.
 */
bool sl_pyroscope_is_at_series_limit(const sl_http_answer *answer)
{
    return answer->verdict == SL_HTTP_UNAVAILABLE && !answer->may_have_arrived &&
           strcasestr(answer->reason, "series limit");
}

void sl_pyroscope_requests_free(sl_vector *requests)
{
    SL_FOR_EACH (sl_vector, request, requests)
        sl_vector_free(request);
    sl_vector_free(requests);
}
