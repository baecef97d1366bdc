#include "export/export.h"

#include <stdlib.h>

#include "base/message.h"
#include "heap_graph/heap_file.h"
#include "util/alloc.h"

/* Takes the text over. */
static void add_note(sl_export *export, char *text)
{
    sl_need(sl_vector_push(&export->notes, &text));
}

static void pass_warnings_on(sl_export *export, const sl_vector *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        add_note(export, sl_format("%s", *(char **)sl_vector_at(warnings, i)));
}

/* ---- Recordings ---- */

/* Before any file is read, these are all that the export may come to show. */
static unsigned possible_views(const sl_export_options *options)
{
    if (!options->has_view)
        return SL_HEAP_VIEWS | SL_VIEW_BIT(SL_EXPORT_GC) | SL_VIEW_BIT(SL_EXPORT_TIME);
    unsigned view = SL_VIEW_BIT(options->column.view);
    return view & SL_HEAP_VIEWS ? SL_HEAP_VIEWS : view;
}

static const char *add_recording(sl_export *export, const sl_recording *recording)
{
    const sl_export_format *format = export->options.format;
    uint32_t process = (uint32_t) export->profile.processes.count - 1;
    sl_importer importer = sl_importer_new(&export->stacks, recording, process);
    if (format->columns != SL_COLUMNS_NONE)
        sl_tally_add(&export->tally, &importer, export->views,
                     sl_profile_process(&export->profile, process)->is_replaced);
    if (format->has_timeline)
        sl_timeline_add(&export->timeline, &importer, &export->profile.gc,
                        export->views & SL_VIEW_BIT(SL_EXPORT_TIME));
    sl_importer_free(&importer);
    return format->add ? format->add(export, recording) : NULL;
}

static bool add_next(sl_export *export, sl_input_set *shelf)
{
    sl_recording recording;
    const char *path = NULL;
    char *unreadable = sl_input_set_open_next(shelf, &recording, &path);
    const char *error = unreadable;
    if (!error && sl_profile_add(&export->profile, &recording, path))
        error = add_recording(export, &recording);
    if (error)
        sl_say("%s: %s", path, error);
    bool is_added = !error;
    free(unreadable);
    sl_recording_free(&recording);
    return is_added;
}

static bool add_files(sl_export *export, char *const *paths)
{
    size_t count = 0;
    while (paths[count])
        count++;
    sl_input_set shelf = sl_input_set_new(paths, count);
    sl_profile_expect(&export->profile, &shelf);
    bool is_fine = true;
    while (is_fine && sl_input_set_has_more(&shelf))
        is_fine = add_next(export, &shelf);
    sl_input_set_free(&shelf);
    return is_fine;
}

static unsigned recorded_views(const sl_profile *profile)
{
    return SL_VIEW_BIT(SL_EXPORT_GC) | (sl_profile_has_objects(profile) ? SL_OBJECT_VIEWS : 0) |
           (sl_time_profile_is_empty(&profile->time) ? 0 : SL_VIEW_BIT(SL_EXPORT_TIME));
}

/* Time is recorded only on request, so it comes first, unless --sort speaks of objects. */
static sl_export_view default_view(const sl_export_options *options, unsigned recorded)
{
    bool has_objects = recorded & options->format->views & SL_OBJECT_VIEWS;
    bool has_time = recorded & options->format->views & SL_VIEW_BIT(SL_EXPORT_TIME);
    if (has_objects && (options->has_measure || !has_time))
        return SL_EXPORT_ALLOCATIONS;
    return has_time ? SL_EXPORT_TIME : SL_EXPORT_GC;
}

static bool has_many_columns(const sl_export_options *options)
{
    sl_column_choice columns = options->format->columns;
    return columns == SL_COLUMNS_MANY ||
           (columns == SL_COLUMNS_MANY_BY_DEFAULT && !options->has_view && !options->has_measure);
}

static bool choose_views(sl_export *export)
{
    const sl_export_options *options = &export->options;
    unsigned recorded = recorded_views(&export->profile);
    if (!options->has_view)
        export->column.view = default_view(options, recorded);
    sl_export_view view = export->column.view;
    if (!(recorded & SL_VIEW_BIT(view))) {
        sl_say("--view %s needs a recording made with %s", sl_export_views[view].name,
               view == SL_EXPORT_TIME ? "--time cpu or --time wall"
                                      : "--alloc exact, sampled or light");
        return false;
    }
    unsigned others = has_many_columns(options) ? ~SL_VIEW_BIT(SL_EXPORT_GC) : 0;
    export->views &= SL_VIEW_BIT(view) | (recorded & others);
    return true;
}

/* A profile words its warnings for the rankings that it was asked for. These ones stay empty. */
static void note_warnings(sl_export *export)
{
    for (sl_export_view view = 0; view < SL_EXPORT_VIEWS; view++) {
        const sl_export_view_info *info = &sl_export_views[view];
        if (export->views & SL_VIEW_BIT(view))
            sl_profile_ask(&export->profile,
                           (sl_query){.subject = info->subject, .measure = info->measure});
    }
    export->profile.is_part_of_whole = export->options.is_part_of_whole;
    sl_profile_finish(&export->profile);
    pass_warnings_on(export, &export->profile.warnings);
}

static void note_estimates(sl_export *export)
{
    const sl_export_format *format = export->options.format;
    if (export->profile.is_estimated &&
        (export->views & SL_OBJECT_VIEWS || format->has_process_tracks))
        add_note(export, sl_format("objects and bytes are estimates, from a sample"));
}

/* A site can grow while one of its stacks shrinks. */
static void note_losses(sl_export *export)
{
    const sl_export_format *format = export->options.format;
    double lost = 0;
    if (format->columns == SL_COLUMNS_NONE || format->has_signs)
        return;
    bool splits_by_thread = format->has_process_tracks;
    sl_vector sums = sl_tally_sum(&export->tally, export->column, splits_by_thread, &lost);
    sl_vector_free(&sums);
    if (lost > 0)
        add_note(export, sl_format("this format can't show stacks that shrank, so its total is "
                                   "%.0f too high; pprof can",
                                   lost));
}

static bool is_shown(const sl_export *export, const sl_tally_row *row)
{
    for (sl_export_view view = 0; view < SL_EXPORT_VIEWS; view++) {
        if (export->views & SL_VIEW_BIT(view) && (row->counts[view] > 0 || row->sizes[view] > 0))
            return true;
    }
    return false;
}

static void note_depth(sl_export *export)
{
    size_t depth_max = export->options.format->depth_max;
    for (uint32_t id = 1; depth_max > 0 && id <= export->tally.count; id++) {
        const sl_tally_row *row = sl_table_entry(&export->tally, id);
        if (is_shown(export, row) &&
            sl_stack_set_depth(&export->stacks, row->key.stack) > depth_max) {
            add_note(export, sl_format("stacks deeper than %zu frames have their middle left out",
                                       depth_max));
            return;
        }
    }
}

static bool read_recordings(sl_export *export, char *const *paths)
{
    export->profile.gc.keeps_timeline = export->options.format->has_process_tracks;
    export->draft = sl_need(open_memstream(&export->draft_text, &export->draft_size));
    if (!add_files(export, paths) || !choose_views(export))
        return false;
    sl_need(fflush(export->draft) == 0 && !ferror(export->draft) ? export->draft_text : NULL);
    note_warnings(export);
    note_estimates(export);
    note_losses(export);
    note_depth(export);
    return true;
}

/* ---- One heap ---- */

static bool read_graph(sl_export *export, char *const *paths)
{
    if (paths[1]) {
        sl_say("--format %s is of one heap; name one recording or dump",
               export->options.format->name);
        return false;
    }
    sl_heap_file file;
    size_t number = export->options.snapshot;
    bool is_read = sl_heap_file_open(&file, paths[0]) && sl_heap_file_has(&file, number) &&
                   sl_heap_file_read(&file, number ? number : sl_heap_file_count(&file),
                                     (sl_site_style){SL_KEY_SITE, false}, &export->graph);
    sl_heap_file_close(&file);
    pass_warnings_on(export, &export->graph.warnings);
    return is_read;
}

bool sl_export_read(sl_export *export, sl_export_options options, char *const *paths)
{
    const sl_export_format *format = options.format;
    *export = (sl_export){.options = options,
                          .column = options.column,
                          .views = possible_views(&options),
                          .notes = SL_VECTOR_OF(char *),
                          .profile = sl_profile_new(),
                          .stacks = sl_stack_set_new(format->detail),
                          .tally = SL_TABLE_OF(sl_tally_row, sl_tally_key),
                          .timeline = sl_timeline_new(),
                          .graph = sl_graph_new()};
    if (format->lack) {
        sl_say("--format %s needs %s, then install Slotlight again", format->name, format->lack);
        return false;
    }
    if (options.has_view && !(format->views & SL_VIEW_BIT(options.column.view))) {
        sl_say("--format %s has no --view %s; try --format pprof", format->name,
               sl_export_views[options.column.view].name);
        return false;
    }
    return format->has_graph ? read_graph(export, paths) : read_recordings(export, paths);
}

void sl_export_free(sl_export *export)
{
    if (export->draft)
        fclose(export->draft);
    free(export->draft_text);
    free(export->header);
    sl_graph_free(&export->graph);
    sl_timeline_free(&export->timeline);
    sl_table_free(&export->tally);
    sl_stack_set_free(&export->stacks);
    sl_profile_free(&export->profile);
    sl_free_texts(&export->notes);
}

/* ---- Processes ---- */

uint64_t sl_export_start_ns(const sl_export *export)
{
    uint64_t first_ns = 0;
    for (size_t i = 0; i < export->profile.processes.count; i++) {
        uint64_t start_ns = sl_profile_process(&export->profile, i)->start_unix_ns;
        if (start_ns && (!first_ns || start_ns < first_ns))
            first_ns = start_ns;
    }
    return first_ns;
}

/* A file can be cut off before it says when it began. */
static uint64_t offset_of(const sl_process *process, uint64_t first_ns)
{
    return process->start_unix_ns ? (process->start_unix_ns - first_ns) / 1000 * 1000 : 0;
}

uint64_t sl_export_offset_ns(const sl_export *export, size_t process)
{
    return offset_of(sl_profile_process(&export->profile, process), sl_export_start_ns(export));
}

uint64_t sl_export_duration_ns(const sl_export *export)
{
    uint64_t first_ns = sl_export_start_ns(export);
    uint64_t duration_ns = 0;
    for (size_t i = 0; i < export->profile.processes.count; i++) {
        const sl_process *process = sl_profile_process(&export->profile, i);
        if (offset_of(process, first_ns) + process->wall_ns > duration_ns)
            duration_ns = offset_of(process, first_ns) + process->wall_ns;
    }
    return duration_ns;
}

const char *sl_export_program(const sl_export *export, size_t process)
{
    const sl_process *described = sl_profile_process(&export->profile, process);
    return *described->program ? described->program : described->runtime;
}
