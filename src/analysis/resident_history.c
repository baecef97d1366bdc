#include "analysis/resident_history.h"

#include <math.h>

#include "base/folder.h"
#include "util/containers.h"

enum {
    STRETCHES = 48,
};

/* By how much each part differs from what is known of it at all times. */
typedef struct {
    uint64_t wall_ns;
    double offsets[SL_RESIDENT_PARTS];
    double free_share; /* of the heap */
    double malloc_free;
} anchor;

/* ---- What is known at all times ---- */

/* The last note at or before a time, or else the first. */
static const sl_memory_note *note_at(const sl_recording *recording, uint64_t time_ns)
{
    const sl_memory_note *notes = recording->memory_notes.items;
    size_t index = 0;
    for (size_t step = recording->memory_notes.count; step > 0; step /= 2) {
        while (index + step < recording->memory_notes.count &&
               notes[index + step].wall_ns <= time_ns)
            index += step;
    }
    return &notes[index];
}

/* The whole heap counts as live slots here. */
static sl_resident_split follow(const sl_memory_note *note, const sl_block_level *blocks)
{
    const sl_block_sum *sums = blocks->of;
    return (sl_resident_split){note->wall_ns,
                               note->resident_bytes,
                               {[SL_RESIDENT_LIVE_SLOTS] = note->heap_bytes,
                                [SL_RESIDENT_BUFFERS] = sums[SL_BLOCKS_SMALL].bytes +
                                                        sums[SL_BLOCKS_BIG].bytes +
                                                        sums[SL_BLOCKS_OF_EXTENSIONS].bytes,
                                [SL_RESIDENT_NATIVE] = sums[SL_BLOCKS_NATIVE].bytes,
                                [SL_RESIDENT_PROFILER] = note->own_bytes}};
}

/* ---- Breakdowns ---- */

static anchor anchor_of(const sl_recording *recording, const sl_breakdown *breakdown,
                        const sl_block_level *blocks)
{
    sl_resident_split split =
        sl_resident_split_of(breakdown, recording->native.interval_bytes ? blocks : NULL);
    sl_resident_split known = follow(note_at(recording, breakdown->wall_ns), blocks);
    double heap = split.parts[SL_RESIDENT_LIVE_SLOTS] + split.parts[SL_RESIDENT_FREE_SLOTS];
    anchor made = {breakdown->wall_ns,
                   .free_share = split.parts[SL_RESIDENT_FREE_SLOTS] / fmax(heap, 1),
                   split.parts[SL_RESIDENT_MALLOC_FREE]};
    split.parts[SL_RESIDENT_LIVE_SLOTS] = heap;
    split.parts[SL_RESIDENT_FREE_SLOTS] = 0;
    for (sl_resident_part part = 0; part < SL_RESIDENT_PARTS; part++)
        made.offsets[part] = split.parts[part] - known.parts[part];
    return made;
}

/* With no breakdown, only a survey says how full the heap is. */
static anchor anchor_of_survey(const sl_page_survey *survey)
{
    double bytes = 0;
    double free_bytes = 0;
    SL_FOR_EACH (const sl_occupancy, size, &survey->sizes) {
        bytes += size->slots * size->slot_size;
        free_bytes += (size->slots - size->survivors) * size->slot_size;
    }
    return (anchor){.free_share = fmax(free_bytes, 0) / fmax(bytes, 1)};
}

static sl_vector find_anchors(const sl_recording *recording)
{
    const sl_vector *breakdowns = &recording->breakdowns;
    sl_vector anchors = SL_VECTOR_OF(anchor);
    uint64_t *times = sl_zeroed(breakdowns->count + 1, sizeof *times);
    for (size_t i = 0; i < breakdowns->count; i++)
        times[i] = ((const sl_breakdown *)sl_vector_at(breakdowns, i))->wall_ns;
    sl_block_level *levels = sl_block_levels_at(recording, times, breakdowns->count);
    for (size_t i = 0; i < sl_greater_of(breakdowns->count, 1); i++) {
        anchor made = breakdowns->count
                          ? anchor_of(recording, sl_vector_at(breakdowns, i), &levels[i])
                          : anchor_of_survey(&recording->survey);
        sl_append(&anchors, &made);
    }
    free(levels);
    free(times);
    return anchors;
}

static anchor anchor_at(const sl_vector *anchors, uint64_t time_ns)
{
    const anchor *before = anchors->items;
    const anchor *last = before + anchors->count - 1;
    while (before < last && before[1].wall_ns <= time_ns)
        before++;
    anchor mixed = *before;
    if (before == last || time_ns <= before->wall_ns)
        return mixed;
    double way =
        (double)(time_ns - before->wall_ns) / (double)(before[1].wall_ns - before->wall_ns);
    for (sl_resident_part part = 0; part < SL_RESIDENT_PARTS; part++)
        mixed.offsets[part] += way * (before[1].offsets[part] - before->offsets[part]);
    mixed.free_share += way * (before[1].free_share - before->free_share);
    mixed.malloc_free = fmax(before->malloc_free, before[1].malloc_free);
    return mixed;
}

/* ---- Any moment ---- */

/* The least sure parts give way first. */
static void cut_to_fit(sl_resident_split *split, double excess)
{
    static const sl_resident_part first[] = {SL_RESIDENT_UNEXPLAINED, SL_RESIDENT_MALLOC_FREE,
                                             SL_RESIDENT_OTHER};
    double *parts = split->parts;
    for (size_t i = 0; i < SL_COUNT_OF(first); i++) {
        double cut = fmin(parts[first[i]], excess);
        parts[first[i]] -= cut;
        excess -= cut;
    }
    double sampled = parts[SL_RESIDENT_BUFFERS] + parts[SL_RESIDENT_NATIVE];
    double cut = fmin(sampled, excess);
    parts[SL_RESIDENT_BUFFERS] *= 1 - cut / fmax(sampled, 1);
    parts[SL_RESIDENT_NATIVE] *= 1 - cut / fmax(sampled, 1);
    for (sl_resident_part part = 0; excess > cut && part < SL_RESIDENT_PARTS; part++)
        parts[part] *= split->resident_bytes / (split->resident_bytes + excess - cut);
}

/* The biggest part takes what the others lose, so that they still add up. */
static void round_to_bytes(sl_resident_split *split)
{
    double left = split->resident_bytes;
    double *biggest = split->parts;
    for (double *part = split->parts; part < split->parts + SL_RESIDENT_PARTS; part++) {
        left -= *part = floor(*part);
        biggest = *part > *biggest ? part : biggest;
    }
    *biggest += left;
}

/* `malloc_free` is the most that malloc is known to have held free lately. */
static sl_resident_split split_at(const sl_memory_note *note, const sl_block_level *blocks,
                                  const anchor *near, double malloc_free)
{
    sl_resident_split split = follow(note, blocks);
    double *parts = split.parts;
    double left = split.resident_bytes;
    for (sl_resident_part part = 0; part < SL_RESIDENT_PARTS; part++)
        left -= parts[part] = fmax(parts[part] + near->offsets[part], 0);
    parts[SL_RESIDENT_FREE_SLOTS] = parts[SL_RESIDENT_LIVE_SLOTS] * near->free_share;
    parts[SL_RESIDENT_LIVE_SLOTS] -= parts[SL_RESIDENT_FREE_SLOTS];
    /* A forked child maps its files' pages anew, as it uses them. */
    double unmapped =
        note->wall_ns < near->wall_ns ? fmin(fmax(-left, 0), parts[SL_RESIDENT_FILES]) : 0;
    parts[SL_RESIDENT_FILES] -= unmapped;
    left += unmapped;
    double room = fmax(malloc_free, near->malloc_free) - parts[SL_RESIDENT_MALLOC_FREE];
    double freed = fmax(fmin(left, room), 0);
    parts[SL_RESIDENT_MALLOC_FREE] += freed;
    if (left > freed)
        parts[SL_RESIDENT_UNEXPLAINED] += left - freed;
    else
        cut_to_fit(&split, freed - left);
    round_to_bytes(&split);
    return split;
}

/* The range's two ends, and the highest note of each stretch between them. */
static sl_vector choose_notes(const sl_recording *recording, sl_range range)
{
    const sl_memory_note *first = note_at(recording, sl_lesser_of(range.from_ns, range.to_ns - 1));
    const sl_memory_note *last = note_at(recording, range.to_ns - 1);
    /* The recorder's first note comes before the runtime has said how big its heap is. */
    first += first < last && first->heap_bytes == 0 && first[1].kind == SL_MEMORY_SPLIT &&
             first[1].collection == 0;
    uint64_t stretch_ns = (last->wall_ns - first->wall_ns) / STRETCHES + 1;
    sl_vector chosen = SL_VECTOR_OF(const sl_memory_note *);
    sl_append(&chosen, (const void *)&first);
    for (const sl_memory_note *note = first + 1; note <= last; note++) {
        const sl_memory_note **latest = sl_vector_at(&chosen, chosen.count - 1);
        if (note == last || *latest == first ||
            note->wall_ns / stretch_ns != (*latest)->wall_ns / stretch_ns)
            sl_append(&chosen, (const void *)&note);
        else if (note->resident_bytes > (*latest)->resident_bytes)
            *latest = note;
    }
    return chosen;
}

/* Of a peak it is only known between which two readings it came. */
static uint64_t time_of_blocks(const sl_recording *recording, const sl_memory_note *note)
{
    const sl_memory_note *notes = recording->memory_notes.items;
    if (note->kind != SL_MEMORY_PEAK || note == notes ||
        note + 1 == notes + recording->memory_notes.count)
        return note->wall_ns;
    return sl_blocks_highest_ns(recording, (sl_range){note[-1].wall_ns, note[1].wall_ns});
}

static double last_malloc_free(const sl_recording *recording, const sl_memory_note *note)
{
    while (note != recording->memory_notes.items && note->kind != SL_MEMORY_SPLIT)
        note--;
    return note->malloc_free_bytes;
}

/* ---- Libraries ---- */

static int compare_libraries(const void *left, const void *right)
{
    return sl_descending(((const sl_library_memory *)left)->bytes,
                         ((const sl_library_memory *)right)->bytes);
}

static sl_library_memory *find_library(sl_vector *libraries, const char *name)
{
    SL_FOR_EACH (sl_library_memory, library, libraries) {
        if (strcmp(library->name, name) == 0)
            return library;
    }
    return sl_append(libraries, &(sl_library_memory){.name = sl_format("%s", name)});
}

/* That of the newest C frame which does not allocate for its caller. */
static const char *library_of(const sl_recording *recording, const sl_malloc_block *block)
{
    const char *path = "(unknown)";
    for (sl_stack_id at = block->native_stack; at; at = sl_stack_at(recording, at)->callers) {
        const sl_source_frame *frame = sl_frame_at(recording, sl_stack_at(recording, at)->frame);
        path = sl_file_at(recording, frame->file)->path;
        if (!frame->is_standard)
            break;
    }
    return sl_path_name(path);
}

static void add_libraries(sl_vector *libraries, const sl_recording *recording,
                          const sl_vector *blocks, sl_range ends)
{
    SL_FOR_EACH (const sl_malloc_block, block, blocks) {
        sl_range life = {block->flags & SL_BLOCK_INHERITED ? 0 : block->life.from_ns,
                         block->life.to_ns};
        bool was_there = sl_range_has(life, ends.from_ns);
        bool is_there = sl_range_has(life, ends.to_ns);
        if (!block->is_native || block->is_brief || (!was_there && !is_there))
            continue;
        sl_library_memory *library = find_library(libraries, library_of(recording, block));
        library->bytes += is_there * block->bytes;
        library->growth_bytes += (is_there - was_there) * block->bytes;
    }
}

/* They are scaled to add up to the native part. */
static void list_libraries(sl_resident_history *history, const sl_recording *recording,
                           sl_range ends, const sl_block_sum *native)
{
    const sl_resident_split *last = sl_resident_last(history);
    add_libraries(&history->libraries, recording, &recording->native.blocks, ends);
    add_libraries(&history->libraries, recording, &recording->native.inherited, ends);
    double scale = last->parts[SL_RESIDENT_NATIVE] / fmax(native->bytes, 1);
    SL_FOR_EACH (sl_library_memory, library, &history->libraries) {
        library->bytes *= scale;
        library->growth_bytes *= scale;
    }
    history->native_variance = fmax(native->variance, 0) * scale * scale;
    sl_vector_sort(&history->libraries, compare_libraries);
}

/* After its last breakdown a runtime only shuts down, which ends threads and frees their stacks. */
static uint64_t end_of_program(const sl_recording *recording)
{
    const sl_vector *all = &recording->breakdowns;
    const sl_breakdown *last = all->count ? sl_vector_at(all, all->count - 1) : NULL;
    bool is_over =
        last && recording->ending == SL_ENDING_COMPLETE && last->facts[SL_FACT_IS_LAST] &&
        note_at(recording, UINT64_MAX)->resident_bytes < 1.05 * last->facts[SL_FACT_RESIDENT];
    return is_over ? sl_greater_of(last->wall_ns, last->wall_ns + 1) : UINT64_MAX;
}

sl_resident_history sl_resident_history_of(const sl_recording *recording, sl_range range)
{
    sl_resident_history history = {SL_VECTOR_OF(sl_resident_split), SL_VECTOR_OF(sl_library_memory),
                                   .has_breakdowns = recording->breakdowns.count > 0};
    if (recording->memory_notes.count == 0)
        return history;
    range.to_ns = sl_lesser_of(range.to_ns, end_of_program(recording));
    sl_vector anchors = find_anchors(recording);
    sl_vector chosen = choose_notes(recording, range);
    const sl_memory_note **notes = chosen.items;
    uint64_t *times = sl_zeroed(chosen.count, sizeof *times);
    for (size_t i = 0; i < chosen.count; i++)
        times[i] = sl_greater_of(time_of_blocks(recording, notes[i]), i ? times[i - 1] : 0);
    sl_block_level *levels = sl_block_levels_at(recording, times, chosen.count);
    for (size_t i = 0; i < chosen.count; i++) {
        anchor near = anchor_at(&anchors, times[i]);
        sl_resident_split split =
            split_at(notes[i], &levels[i], &near, last_malloc_free(recording, notes[i]));
        sl_append(&history.splits, &split);
    }
    list_libraries(&history, recording, (sl_range){times[0], times[chosen.count - 1]},
                   &levels[chosen.count - 1].of[SL_BLOCKS_NATIVE]);
    free(levels);
    free(times);
    sl_vector_free(&chosen);
    sl_vector_free(&anchors);
    return history;
}

void sl_resident_history_free(sl_resident_history *history)
{
    SL_FOR_EACH (sl_library_memory, library, &history->libraries)
        free(library->name);
    sl_vector_free(&history->libraries);
    sl_vector_free(&history->splits);
}
