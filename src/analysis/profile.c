#include "analysis/profile.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/charging.h"
#include "analysis/warnings.h"
#include "util/alloc.h"
#include "util/unicode.h"

sl_profile sl_profile_new(void)
{
    return (sl_profile){.rankings = SL_VECTOR_OF(sl_ranking),
                        .processes = SL_VECTOR_OF(sl_process),
                        .warnings = SL_VECTOR_OF(char *),
                        .expected = SL_VECTOR_OF(sl_identity),
                        .gc = sl_gc_profile_new(),
                        .nursery = {.spells = SL_VECTOR_OF(sl_process_spell)},
                        .time = sl_time_profile_new(),
                        .heap = sl_heap_profile_new()};
}

void sl_profile_expect(sl_profile *profile, const sl_input_set *shelf)
{
    for (size_t i = 0; i < shelf->files.count; i++)
        sl_need(sl_vector_push(&profile->expected,
                               &((sl_input_file *)sl_vector_at(&shelf->files, i))->identity));
}

static bool is_replaced(const sl_profile *profile, const sl_recording *recording)
{
    sl_identity own = sl_recording_identity(recording);
    for (size_t i = 0; i < profile->expected.count; i++) {
        const sl_identity *other = sl_vector_at(&profile->expected, i);
        bool is_after_exec =
            recording->ending == SL_ENDING_ABRUPT && other->start_unix_ns > own.start_unix_ns;
        bool is_later_piece = other->start_unix_ns == own.start_unix_ns &&
                              other->piece > recording->piece.last_number;
        if (other->pid == own.pid && other->run == own.run && (is_after_exec || is_later_piece))
            return true;
    }
    return false;
}

/* The peaks of two runs of one process's pieces would not add up. */
static void forget_the_living(sl_census *census, const sl_recording *recording)
{
    for (size_t i = 0; i < recording->origins.count; i++) {
        sl_amount *amounts = census->usages[i].amounts;
        amounts[SL_MEASURE_LIVE] = amounts[SL_MEASURE_GROWTH] = (sl_amount){0, 0};
        if (recording->ending == SL_ENDING_ROTATED)
            amounts[SL_MEASURE_PEAK] = (sl_amount){0, 0};
    }
}

static void count_watches(sl_process *process, const sl_recording *recording)
{
    for (size_t i = 0; i < recording->watches.count; i++) {
        const sl_watch *watch = sl_vector_at(&recording->watches, i);
        process->cycles_by_chance += watch->odds > 1;
        process->watched_by_chance += watch->odds > 1 && watch->is_watched;
    }
}

static bool is_new_run(const sl_profile *profile, uint64_t run)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (sl_profile_process(profile, i)->run == run)
            return false;
    }
    return true;
}

void sl_profile_ask(sl_profile *profile, sl_query query)
{
    sl_ranking ranking = sl_ranking_new(query);
    sl_need(sl_vector_push(&profile->rankings, &ranking));
}

static sl_process describe(const sl_recording *recording, const sl_census *census, const char *file)
{
    const sl_collection *collections = recording->collections.items;
    size_t count = recording->collections.count;
    size_t peak = census->peak_collection;
    return (sl_process){
        .file = sl_unicode_from(file, strlen(file), ""),
        .runtime = sl_need(strdup(sl_recording_property(recording, "runtime", "unknown"))),
        .program = sl_need(strdup(sl_recording_property(recording, "program", ""))),
        .stacks = sl_need(strdup(sl_recording_property(recording, "stacks", ""))),
        .run = recording->run,
        .pid = recording->pid,
        .parent_pid = recording->parent_pid,
        .start_unix_ns = recording->start_unix_ns,
        .interval = recording->interval,
        .time_mode = recording->time.mode,
        .ending = recording->ending,
        .first_piece = recording->piece.number,
        .last_piece = recording->piece.last_number,
        .good_size = recording->good_size,
        .wall_ns = recording->wall_ns,
        .collections = count,
        .is_last_collection_full = count && collections[count - 1].is_full,
        .peak_collection = peak,
        .peak_wall_ns = peak ? collections[peak - 1].wall_ns : 0,
        .has_survey = recording->survey.sizes.count > 0,
        .growth_collections = census->growth_collections,
        .warnings = SL_VECTOR_OF(char *),
    };
}

static void add_warning(sl_process *process, char *text)
{
    sl_need(sl_vector_push(&process->warnings, &text));
}

static sl_process *find_twin(const sl_profile *profile, const sl_recording *recording)
{
    for (size_t i = 0; recording->pid && i < profile->processes.count; i++) {
        sl_process *process = sl_vector_at(&profile->processes, i);
        if (process->pid == recording->pid && process->run == recording->run &&
            process->start_unix_ns == recording->start_unix_ns)
            return process;
    }
    return NULL;
}

bool sl_profile_add(sl_profile *profile, const sl_recording *recording, const char *file)
{
    sl_process *twin = find_twin(profile, recording);
    if (twin) {
        add_warning(twin,
                    sl_format("its recording was given twice; only %s is counted", twin->file));
        return false;
    }
    sl_census census = sl_census_take(recording);
    sl_process process = describe(recording, &census, file);
    process.is_replaced = is_replaced(profile, recording);
    if (process.is_replaced)
        forget_the_living(&census, recording);
    count_watches(&process, recording);
    profile->runs += is_new_run(profile, recording->run);
    for (size_t i = 0; i < recording->warnings.count; i++) {
        const sl_note *warning = sl_vector_at(&recording->warnings, i);
        if (*warning->text)
            add_warning(&process, sl_need(strdup(warning->text)));
    }
    sl_need(sl_vector_push(&profile->processes, &process));
    profile->is_estimated |= recording->interval > 1;
    for (size_t i = 0; i < profile->rankings.count; i++)
        sl_ranking_add(sl_vector_at(&profile->rankings, i), recording, &census);
    sl_gc_profile_add(&profile->gc, recording);
    sl_nursery_profile_add(&profile->nursery, recording, profile->processes.count - 1);
    sl_time_profile_add(&profile->time, recording);
    if (profile->wants_heap)
        sl_heap_profile_add(&profile->heap, recording);
    if (profile->onlooker.see)
        profile->onlooker.see(profile->onlooker.context, recording, &census);
    sl_census_free(&census);
    return true;
}

uint64_t sl_profile_offset_ns(const sl_profile *profile, const sl_process *process)
{
    uint64_t first_ns = process->start_unix_ns;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const sl_process *other = sl_profile_process(profile, i);
        if (other->run == process->run && other->start_unix_ns < first_ns)
            first_ns = other->start_unix_ns;
    }
    return process->start_unix_ns - first_ns;
}

static void finish_nursery(sl_profile *profile)
{
    if (profile->nursery.spells.count == 0)
        return;
    uint64_t *offsets_ns = sl_zeroed(profile->processes.count, sizeof *offsets_ns);
    for (size_t i = 0; i < profile->processes.count; i++)
        offsets_ns[i] = sl_profile_offset_ns(profile, sl_profile_process(profile, i));
    sl_nursery_profile_finish(&profile->nursery, offsets_ns, profile->processes.count);
    free(offsets_ns);
}

void sl_profile_finish(sl_profile *profile)
{
    for (size_t i = 0; i < profile->rankings.count; i++)
        sl_ranking_finish(sl_vector_at(&profile->rankings, i));
    sl_gc_profile_finish(&profile->gc);
    finish_nursery(profile);
    sl_heap_profile_finish(&profile->heap);
    sl_warnings_gather(profile);
}

void sl_profile_free(sl_profile *profile)
{
    for (size_t i = 0; i < profile->rankings.count; i++)
        sl_ranking_free(sl_vector_at(&profile->rankings, i));
    for (size_t i = 0; i < profile->processes.count; i++) {
        sl_process *process = sl_vector_at(&profile->processes, i);
        free(process->file);
        free(process->runtime);
        free(process->program);
        free(process->stacks);
        sl_free_texts(&process->warnings);
    }
    sl_gc_profile_free(&profile->gc);
    sl_vector_free(&profile->nursery.spells);
    sl_time_profile_free(&profile->time);
    sl_heap_profile_free(&profile->heap);
    sl_vector_free(&profile->expected);
    sl_vector_free(&profile->rankings);
    sl_vector_free(&profile->processes);
    sl_free_texts(&profile->warnings);
}

bool sl_profile_has_objects(const sl_profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (sl_profile_process(profile, i)->interval > 0)
            return true;
    }
    return false;
}
