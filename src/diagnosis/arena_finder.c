/* glibc gives threads arenas of their own, and what is freed in one is of no use to the others. So
 * threads that take turns to need memory each keep their most. */
#include "diagnosis/arena_finder.h"

#include <math.h>

#include "analysis/block_levels.h"
#include "analysis/resident_parts.h"
#include "base/allocator.h"
#include "diagnosis/charts.h"
#include "util/containers.h"

enum {
    ADVISED_ARENAS = 2,
    NOTABLE_GAIN_BYTES = 40000000,
    BUSY_THREAD_BYTES = 1000000,
};

static char *describe(const sl_finding *finding, SL_UNUSED const sl_profile *profile,
                      SL_UNUSED const char *who)
{
    return sl_format("Malloc holds %s free, of %s resident, and nothing leaks: each thread's arena "
                     "keeps what it once needed",
                     sl_finding_size(finding).text, sl_format_bytes(finding->whole.size).text);
}

static const sl_finding_kind arenas_kind = {
    .name = "allocator",
    .title = "Malloc's arenas",
    .stake = SL_STAKE_MEMORY,
    .measure = SL_MEASURE_LIVE,
    .view = "--view memory",
    .is_of_one_moment = true,
    .describe = describe,
};

static bool has_arena_limit(const sl_recording *recording)
{
    return *sl_recording_property(recording, SL_VARIABLE_PROPERTY "MALLOC_ARENA_MAX", "") ||
           strstr(sl_recording_property(recording, SL_VARIABLE_PROPERTY "GLIBC_TUNABLES", ""),
                  "arena_max");
}

static double count_busy_threads(const sl_recording *recording)
{
    sl_vector by_thread = SL_VECTOR_OF(double);
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks)
        *(double *)sl_reach(&by_thread, block->at.thread) += block->gained_bytes;
    double threads = 0;
    SL_FOR_EACH (const double, bytes, &by_thread)
        threads += *bytes >= BUSY_THREAD_BYTES;
    sl_vector_free(&by_thread);
    return threads;
}

/* How much more all threads together once had in use than they have at `now_ns`. */
static double find_fall(const sl_recording *recording, uint64_t now_ns)
{
    const uint64_t times[] = {sl_blocks_highest_ns(recording, (sl_range){0, now_ns}), now_ns};
    sl_block_level *levels = sl_block_levels_at(recording, times, SL_COUNT_OF(times));
    double fall = 0;
    for (sl_block_group group = 0; group < SL_BLOCK_GROUPS; group++)
        fall += levels[0].of[group].bytes - levels[1].of[group].bytes;
    free(levels);
    return fmax(fall, 0);
}

/* Each arena that remains may come to keep the whole fall, so what one peak left is no gain. Nor
 * is the main arena's free memory, or that of the one thread's arena that stays. */
static double predict_gain(const sl_recording *recording, const sl_breakdown *last,
                           double free_bytes)
{
    double threads = count_busy_threads(recording);
    if (threads <= ADVISED_ARENAS)
        return 0;
    double fall = find_fall(recording, last->wall_ns);
    return fmin(free_bytes - ADVISED_ARENAS * fall,
                last->facts[SL_FACT_THREAD_ARENAS] * (threads - 1) / threads - fall);
}

bool sl_find_idle_arenas(const sl_memory_account *memory)
{
    const sl_examination *exam = memory->exam;
    const sl_recording *recording = exam->recording;
    if (recording->breakdowns.count == 0 || has_arena_limit(recording))
        return false;
    const sl_breakdown *last =
        sl_vector_at(&recording->breakdowns, recording->breakdowns.count - 1);
    double free_bytes = sl_resident_split_of(last, NULL).parts[SL_RESIDENT_MALLOC_FREE];
    double notable = sl_notable_bytes(memory, NOTABLE_GAIN_BYTES);
    if (last->facts[SL_FACT_ALLOCATOR] != SL_ALLOCATOR_GLIBC || free_bytes < notable)
        return false;
    double gain = predict_gain(recording, last, free_bytes);
    if (gain < notable)
        return false;
    sl_string_set *texts = exam->stacks->texts;
    sl_finding *finding = sl_finding_add(exam, &arenas_kind);
    finding->amount.size = free_bytes;
    finding->whole.size = last->facts[SL_FACT_RESIDENT];
    finding->chart = sl_chart_resident(exam);
    finding->setting =
        sl_intern_owned_text(texts, sl_format("MALLOC_ARENA_MAX=%d", ADVISED_ARENAS));
    finding->advice = (sl_advice){
        .paste = finding->setting,
        .where = sl_intern_text(texts, "in the environment"),
        .gain = gain,
        .unit = SL_UNIT_BYTES,
        .gain_of = sl_intern_text(texts, "in each such process"),
        .price = sl_intern_text(texts, "some waiting where threads call malloc at the same moment"),
    };
    return true;
}
