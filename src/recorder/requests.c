#include "recorder/requests.h"

#include <errno.h>

#include "recorder/recorder.h"

enum {
    /* Enough for each test of a big suite. */
    FIRST_SINGLES = 25000,
    SINGLES_PER_SECOND = 5,
    SUMS_PER_SECOND = 20,
    /* Past this many, sums are no longer kept by thread, since each request may have its own. */
    THREAD_SUMS_MAX = 256,
    SINGLE_FIELDS = 7,
};

typedef struct {
    sl_name_id label;
    sl_name_id outer;
    sl_name_id thread;
} sum_key;

typedef struct {
    sum_key key;
    uint64_t count;
    uint64_t first_end_ns;
    uint64_t last_end_ns;
    uint64_t wall_ns;
    uint64_t cpu_ns;
    sl_request worst; /* the times of the longest, and the most of each other figure */
} request_sum;

sl_request_sums sl_request_sums_new(void)
{
    return (sl_request_sums){.table = SL_TABLE_OF(request_sum, sum_key)};
}

/* One is added to a figure, so that SL_NOT_MEASURED is 0.
 *
 *  | label | outer label | thread | wall time at its start | duration | CPU time | objects |
 * and for a sum  | count | first end | last end | all durations | all CPU time | */
static void emit(sl_recorder *recorder, const request_sum *sum)
{
    const sl_request *worst = &sum->worst;
    const uint64_t fields[] = {sum->key.label,
                               sum->key.outer,
                               sum->key.thread,
                               sl_recorder_since_start(recorder, worst->start_ns),
                               worst->end_ns - worst->start_ns,
                               worst->cpu_ns + 1,
                               worst->objects + 1,
                               sum->count,
                               sl_recorder_since_start(recorder, sum->first_end_ns),
                               sl_recorder_since_start(recorder, sum->last_end_ns),
                               sum->wall_ns,
                               sum->cpu_ns};
    sl_recorder_emit_numbers(recorder, SL_TAG_REQUEST, fields,
                             sum->count > 1 ? SL_COUNT_OF(fields) : SINGLE_FIELDS);
}

void sl_requests_flush(sl_recorder *recorder)
{
    sl_request_sums *sums = &recorder->requests;
    if (!sums->since_ns)
        return;
    SL_FOR_EACH (const request_sum, sum, &sums->table.entries)
        emit(recorder, sum);
    sums->since_ns = 0;
}

void sl_requests_poll(sl_recorder *recorder)
{
    const sl_request_sums *sums = &recorder->requests;
    uint64_t wait_ns = SL_SECOND_NS * (1 + sums->table.count / SUMS_PER_SECOND);
    if (sl_os_monotonic_ns() - sums->since_ns >= wait_ns)
        sl_requests_flush(recorder);
}

static void add_to(request_sum *sum, const sl_request *request)
{
    sl_request *worst = &sum->worst;
    uint64_t wall_ns = request->end_ns - request->start_ns;
    if (sum->count++ == 0)
        sum->first_end_ns = request->end_ns;
    sum->last_end_ns = request->end_ns;
    sum->wall_ns += wall_ns;
    sum->cpu_ns += request->cpu_ns == SL_NOT_MEASURED ? 0 : request->cpu_ns;
    if (wall_ns >= worst->end_ns - worst->start_ns) {
        worst->start_ns = request->start_ns;
        worst->end_ns = request->end_ns;
    }
    worst->cpu_ns = sl_greater_of(worst->cpu_ns, request->cpu_ns);
    worst->objects = sl_greater_of(worst->objects, request->objects);
}

static void keep_for_later(sl_recorder *recorder, sum_key key, const sl_request *request)
{
    sl_request_sums *sums = &recorder->requests;
    if (!sums->since_ns) {
        sl_table_free(&sums->table);
        sums->since_ns = request->end_ns;
    }
    request_sum *sum = sl_table_find_entry(&sums->table, &key);
    key.thread = sums->table.count < THREAD_SUMS_MAX ? key.thread : 0;
    sum = sum ? sum : sl_table_intern_entry(&sums->table, &key);
    if (sum)
        add_to(sum, request);
    else
        sl_recorder_check(recorder, ENOMEM);
}

static bool is_valid(const sl_recorder *recorder, const sl_request *request)
{
    return request && request->label && sl_knows_name(recorder, request->label) &&
           sl_knows_name(recorder, request->outer) && sl_knows_name(recorder, request->thread) &&
           request->start_ns <= request->end_ns && request->end_ns > 0;
}

sl_status sl_recorder_note_request(sl_recorder *recorder, const sl_request *request)
{
    if (!SL_ENTER_IF(recorder, is_valid(recorder, request)))
        return sl_recorder_refusal(recorder);
    sum_key key = {request->label, request->outer, request->thread};
    uint64_t seconds = sl_recorder_since_start(recorder, request->end_ns) / SL_SECOND_NS;
    if (recorder->requests.singles < FIRST_SINGLES + seconds * SINGLES_PER_SECOND) {
        recorder->requests.singles++;
        emit(recorder, &(request_sum){key, 1, .worst = *request});
    } else {
        keep_for_later(recorder, key, request);
    }
    return sl_recorder_leave(recorder);
}
