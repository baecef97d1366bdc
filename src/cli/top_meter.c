#include "cli/top_meter.h"

#include <math.h>
#include <unistd.h>

#include "analysis/warnings.h"
#include "base/os.h"
#include "reader/input_set.h"
#include "util/errors.h"
#include "util/units.h"

enum {
    OF_ALLOCATED,
    OF_LIVE,
    OF_GROWTH,
};

enum {
    ROTATION_TRIES = 25,
    ROTATION_WAIT_US = 20000,
};

typedef struct {
    sl_vector amounts; /* sl_amount, by name */
    double collections;
    double full_collections;
    double pause_ns;
} counts;

/* One process's file. */
typedef struct {
    char *path;
    bool is_wanted;
    sl_identity identity; /* of the piece that was read last */
    uint64_t end_unix_ns; /* how far that reading went */
    counts earlier;       /* in the pieces before it */
    counts latest;        /* in it */
    bool was_running;
    bool has_gap;
} source;

static counts no_counts(void)
{
    return (counts){.amounts = SL_VECTOR_OF(sl_amount)};
}

static void clear(counts *some)
{
    sl_vector_free(&some->amounts);
    *some = no_counts();
}

static void add_counts(counts *sum, const counts *more, double factor)
{
    for (uint32_t name = 0; name < more->amounts.count; name++) {
        const sl_amount *amount = sl_vector_at(&more->amounts, name);
        sl_amount_add(sl_reach(&sum->amounts, name),
                      (sl_amount){factor * amount->size, factor * amount->count});
    }
    sum->collections += factor * more->collections;
    sum->full_collections += factor * more->full_collections;
    sum->pause_ns += factor * more->pause_ns;
}

static void warn(sl_top_meter *meter, char *text)
{
    sl_need(sl_vector_push(&meter->warnings, &text));
}

/* ---- One piece ---- */

static sl_profile analyse(const sl_top_meter *meter, const sl_recording *recording,
                          const char *path)
{
    static const sl_measure_id measures[] = {SL_MEASURE_ALLOCATED, SL_MEASURE_LIVE,
                                             SL_MEASURE_GROWTH};
    sl_profile profile = sl_profile_new(NULL);
    for (size_t i = 0; i < SL_COUNT_OF(measures); i++)
        sl_profile_ask(&profile, (sl_query){.measure = &sl_measures[measures[i]],
                                            .key = meter->key,
                                            .to_app = meter->to_app});
    sl_profile_add(&profile, recording, path);
    sl_profile_finish(&profile);
    sl_profile_warn(&profile, &sl_measures[SL_MEASURE_ALLOCATED], profile.measures);
    return profile;
}

static sl_top_row *row_of(sl_top_meter *meter, const sl_ranking *ranking, const sl_row *row)
{
    char *text = sl_ranking_short_name(ranking, row);
    uint32_t name = sl_need_id(sl_string_set_intern(&meter->names, text, strlen(text)));
    free(text);
    sl_top_row *found = sl_reach(&meter->rows, name);
    found->name = name;
    return found;
}

static void count_latest(sl_top_meter *meter, source *from, const sl_profile *profile)
{
    const sl_ranking *ranking = sl_profile_ranking(profile, OF_ALLOCATED);
    clear(&from->latest);
    for (size_t i = 0; i < ranking->rows.count; i++) {
        const sl_row *row = sl_ranking_row(ranking, i);
        sl_amount_add(sl_reach(&from->latest.amounts, row_of(meter, ranking, row)->name),
                      row->figures.amount);
    }
    from->latest.collections = profile->gc.collections;
    from->latest.full_collections = profile->gc.full_collections;
    from->latest.pause_ns = profile->gc.pause_ns;
}

/* Finishes the pieces that have been rotated away since the last reading. */
static void catch_up(sl_top_meter *meter, source *from, uint32_t present)
{
    for (; from->identity.piece < present; from->identity.piece++) {
        char path[PATH_MAX] = "";
        sl_recording recording;
        sl_input_set_find_piece(path, from->path, from->identity);
        sl_errors_hold();
        sl_recording_open(&recording, path);
        char *error = sl_errors_release();
        if (!error &&
            sl_recording_identity(&recording).start_unix_ns == from->identity.start_unix_ns) {
            sl_profile profile = analyse(meter, &recording, path);
            count_latest(meter, from, &profile);
            sl_profile_free(&profile);
        } else {
            from->has_gap = true;
        }
        add_counts(&from->earlier, &from->latest, 1);
        clear(&from->latest);
        sl_recording_free(&recording);
        free(error);
    }
}

/* ---- The rows ---- */

static void add_rates(sl_top_meter *meter, const counts *change, double seconds)
{
    for (uint32_t name = 0; name < change->amounts.count; name++) {
        const sl_amount *amount = sl_vector_at(&change->amounts, name);
        sl_top_row *row = sl_reach(&meter->rows, name);
        row->values[SL_TOP_OBJECT_RATE] += fmax(amount->count, 0) / seconds;
        row->values[SL_TOP_BYTE_RATE] += fmax(amount->size, 0) / seconds;
    }
    meter->collection_rate += change->collections / seconds;
    meter->paused_share += change->pause_ns / 1e9 / seconds;
}

static void add_totals(sl_top_meter *meter, const counts *some)
{
    for (uint32_t name = 0; name < some->amounts.count; name++) {
        sl_top_row *row = sl_reach(&meter->rows, name);
        row->name = name;
        row->values[SL_TOP_OBJECTS] += ((sl_amount *)sl_vector_at(&some->amounts, name))->count;
    }
    meter->collections += some->collections;
    meter->full_collections += some->full_collections;
}

static void add_ranking(sl_top_meter *meter, const sl_profile *profile, size_t kind, double seconds)
{
    const sl_ranking *ranking = sl_profile_ranking(profile, kind);
    for (size_t i = 0; i < ranking->rows.count; i++) {
        const sl_figures *figures = &sl_ranking_row(ranking, i)->figures;
        sl_top_row *row = row_of(meter, ranking, sl_ranking_row(ranking, i));
        if (kind == OF_ALLOCATED) {
            row->rate_variance += figures->variance.count / (seconds * seconds);
        } else if (kind == OF_LIVE) {
            row->values[SL_TOP_LIVE_OBJECTS] += figures->amount.count;
            row->values[SL_TOP_LIVE_BYTES] += figures->amount.size;
        } else {
            row->values[SL_TOP_GROWTH] += figures->amount.size;
        }
    }
}

static void add_process(sl_top_meter *meter, const sl_recording *recording,
                        const sl_profile *profile)
{
    const sl_process *process = sl_profile_process(profile, 0);
    const sl_vector *notes = &recording->memory_notes;
    if (meter->processes++ == 0)
        meter->title = sl_format("%u, %s, %s", process->pid, process->runtime, process->program);
    meter->running += recording->ending == SL_ENDING_RUNNING;
    meter->is_estimated |= sl_profile_samples_objects(profile);
    if (notes->count > 0)
        meter->resident_bytes +=
            ((const sl_memory_note *)sl_vector_at(notes, notes->count - 1))->resident_bytes;
    for (size_t i = 0; i < profile->warnings.count; i++)
        warn(meter, sl_format("%s", *(char **)sl_vector_at(&profile->warnings, i)));
}

static bool goes_on(const source *from, sl_identity now)
{
    return from->end_unix_ns && from->identity.start_unix_ns == now.start_unix_ns &&
           from->identity.pid == now.pid && from->identity.piece <= now.piece;
}

/* The counters of a running process are up to date, and its clock is only as of its last GC. */
static void take_in(sl_top_meter *meter, source *from, const sl_recording *recording,
                    uint64_t now_ns)
{
    sl_identity identity = sl_recording_identity(recording);
    bool is_running = recording->ending == SL_ENDING_RUNNING;
    uint64_t end_ns = is_running ? now_ns : recording->start_unix_ns + recording->wall_ns;
    bool is_since = goes_on(from, identity) && is_running && recording->interval == 1;
    uint64_t start_ns = is_since ? from->end_unix_ns : recording->start_unix_ns;
    double seconds = fmax((double)(int64_t)(end_ns - start_ns) / 1e9, 1e-3);
    counts change = no_counts();
    add_counts(&change, &from->earlier, -1);
    add_counts(&change, &from->latest, -1);
    if (goes_on(from, identity))
        catch_up(meter, from, identity.piece);
    else
        clear(&from->earlier);
    from->identity = identity;
    from->end_unix_ns = end_ns;

    sl_profile profile = analyse(meter, recording, from->path);
    count_latest(meter, from, &profile);
    add_counts(&change, &from->earlier, 1);
    add_counts(&change, &from->latest, 1);
    add_rates(meter, is_since ? &change : &from->latest, seconds);
    add_totals(meter, &from->earlier);
    add_totals(meter, &from->latest);
    for (size_t kind = OF_ALLOCATED; kind <= OF_GROWTH; kind++)
        add_ranking(meter, &profile, kind, seconds);
    add_process(meter, recording, &profile);
    sl_profile_free(&profile);
    clear(&change);
}

/* ---- The files ---- */

static source *source_of(sl_top_meter *meter, const char *path)
{
    for (size_t i = 0; i < meter->sources.count; i++) {
        source *known = sl_vector_at(&meter->sources, i);
        if (strcmp(known->path, path) == 0)
            return known;
    }
    source fresh = {sl_format("%s", path), .earlier = no_counts(), .latest = no_counts()};
    return sl_need(sl_vector_push(&meter->sources, &fresh));
}

/* In a rotation the name is for a moment that of a finished piece, or of none. */
static char *open_steadily(sl_recording *recording, source *from, uint64_t *now_ns)
{
    for (int tries = 1;; tries++) {
        *now_ns = sl_os_unix_ns();
        sl_errors_hold();
        sl_recording_open(recording, from->path);
        char *error = sl_errors_release();
        bool is_between = error ? from->was_running : recording->ending == SL_ENDING_ROTATED;
        if (!is_between || tries == ROTATION_TRIES || (!from->was_running && tries > 1)) {
            from->was_running = !error && recording->ending == SL_ENDING_RUNNING;
            return error;
        }
        sl_recording_free(recording);
        free(error);
        usleep(ROTATION_WAIT_US);
    }
}

static void read_source(sl_top_meter *meter, source *from)
{
    sl_recording recording;
    uint64_t now_ns = 0;
    char *error = open_steadily(&recording, from, &now_ns);
    from->is_wanted = true;
    if (error)
        warn(meter, sl_format("%s", error));
    else
        take_in(meter, from, &recording, now_ns);
    if (from->has_gap)
        warn(meter, sl_format("%s: pieces were gone before they were read, so counts are too low",
                              from->path));
    sl_recording_free(&recording);
    free(error);
}

static void forget_unwanted_sources(sl_top_meter *meter)
{
    source *all = meter->sources.items;
    size_t kept = 0;
    for (size_t i = 0; i < meter->sources.count; i++) {
        if (all[i].is_wanted) {
            all[i].is_wanted = false;
            all[kept++] = all[i];
            continue;
        }
        free(all[i].path);
        clear(&all[i].earlier);
        clear(&all[i].latest);
    }
    meter->sources.count = kept;
}

static void forget_reading(sl_top_meter *meter)
{
    sl_vector_free(&meter->rows);
    sl_free_texts(&meter->warnings);
    free(meter->title);
    *meter = (sl_top_meter){meter->key,
                            meter->to_app,
                            meter->names,
                            meter->sources,
                            .rows = SL_VECTOR_OF(sl_top_row),
                            .warnings = SL_VECTOR_OF(char *)};
}

void sl_top_meter_read(sl_top_meter *meter, const sl_vector *paths)
{
    forget_reading(meter);
    for (size_t i = 0; i < paths->count; i++)
        read_source(meter, source_of(meter, *(char **)sl_vector_at(paths, i)));
    forget_unwanted_sources(meter);
}

sl_top_meter sl_top_meter_new(sl_key key, bool to_app)
{
    return (sl_top_meter){key, to_app, sl_string_set_new(), .sources = SL_VECTOR_OF(source)};
}

void sl_top_meter_free(sl_top_meter *meter)
{
    forget_reading(meter);
    forget_unwanted_sources(meter);
    sl_vector_free(&meter->sources);
    sl_string_set_free(&meter->names);
}
