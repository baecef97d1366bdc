#include "html/page.h"

#include "html/cost_grids.h"
#include "html/heap_map_encoder.h"
#include "html/source_lines.h"
#include "html/summary_json.h"
#include "html/tracks.h"
#include "html/viewer.h"
#include "report/summary.h"
#include "util/progress.h"

enum {
    /* Films share half of the budget. More of them would each be too short to be of use. */
    FILMS_MAX = 4,
    /* Source lines may take this part of it, before they are compressed. */
    SOURCE_PART = 4,
    PERIODS_MAX = 500,
    /* The room for the warnings that fitting the page may add. */
    LAST_WORDS = 1000,
};

static void warn(sl_page *page, char *text)
{
    sl_append_text(&page->warnings, text);
}

static void add_film(sl_page *page, const sl_recording *recording, uint32_t process)
{
    size_t sharers = page->files < FILMS_MAX ? page->files : FILMS_MAX;
    size_t budget = page->films < FILMS_MAX ? page->options.budget / 2 / sharers : 0;
    sl_heap_map_encoding film = sl_heap_map_encode(
        &page->html, &page->summary.profile.symbols->texts, recording, process, budget);
    page->films += film.kept > 0;
    sl_grid_add(&page->film_lengths, (double[]){(double)film.recorded});
    if (film.is_damaged)
        warn(page, sl_format("pid %u: the heap map is damaged, and ends early",
                             (unsigned)recording->pid));
    if (film.kept < film.recorded)
        warn(page, sl_format("pid %u: the page has room for %s of the heap map's %s",
                             (unsigned)recording->pid, sl_format_count((double)film.kept).text,
                             sl_format_counted((double)film.recorded, "frame").text));
}

/* The processes of one program mostly have the same ones. */
static void warn_of_native(sl_page *page, const sl_process *process)
{
    SL_FOR_EACH (char *, text, &process->native_warnings) {
        bool is_new = true;
        SL_FOR_EACH (char *, known, &page->warnings)
            is_new &= strcmp(*known, *text) != 0;
        if (is_new)
            warn(page, sl_format("%s", *text));
    }
}

static bool add_recording(void *context, sl_aggregation *aggregation)
{
    sl_page *page = context;
    const sl_recording *recording = aggregation->reader.recording;
    uint32_t index = aggregation->process;
    sl_process *process = sl_vector_at(&page->summary.profile.processes, index);
    warn_of_native(page, sl_profile_process(&page->summary.profile, aggregation->process));
    sl_page_costs_add(&page->costs, &aggregation->table, recording->interval > 1);
    page->summary.profile.period_ns = page->costs.period_ns;
    sl_cycle_model model = sl_cycle_model_new(aggregation);
    sl_append(&page->cycle_models, &model);
    sl_tracks_add(&page->tracks, process, index, aggregation->range);
    sl_request_spans_add(&page->spans, process, index, page->files);
    sl_timeline_free(&process->timeline);
    sl_page_holders_add(&page->holders, &aggregation->symbols->texts, recording, index,
                        &page->warnings);
    add_film(page, recording, index);
    return true;
}

static void add_source(sl_page *page)
{
    const sl_profile *profile = &page->summary.profile;
    uint64_t start_unix_ns = UINT64_MAX;
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (sl_profile_process(profile, i)->start_unix_ns < start_unix_ns)
            start_unix_ns = sl_profile_process(profile, i)->start_unix_ns;
    }
    sl_source_lines source = sl_source_lines_read(&profile->symbols->stacks, start_unix_ns,
                                                  page->options.budget / SOURCE_PART);
    if (source.changed_files)
        warn(page, sl_format("%s changed after the recording began, so lines may not match",
                             sl_format_counted((double)source.changed_files, "source file").text));
    if (source.omitted_files)
        warn(page, sl_format("the page has no room for the lines of %s",
                             sl_format_counted((double)source.omitted_files, "source file").text));
    sl_pack_grid(&page->html, &source.lines);
    sl_grid_free(&source.lines);
}

static void add_draws(sl_page *page)
{
    sl_grid grid = sl_grid_of_ids("draws", "weight odds cycle");
    SL_FOR_EACH (const sl_draw, draw, &page->summary.profile.symbols->draws.entries)
        sl_grid_add(&grid, (double[]){draw->weight, draw->odds, (double)draw->cycle});
    sl_pack_grid(&page->html, &grid);
    sl_grid_free(&grid);
}

static void pack_ending(sl_page *page)
{
    sl_page_pack_summary(&page->html, &page->summary, page->costs.period_ns, &page->cycle_models,
                         &page->warnings);
    sl_viewer_end(&page->html);
}

/* The summary comes last, since it has the warnings, so its room is found by packing it once. */
static void finish(sl_page *page)
{
    const sl_stack_table *stacks = &page->summary.profile.symbols->stacks;
    sl_pack_grid(&page->html, &page->tracks);
    sl_pack_grid(&page->html, &page->spans);
    sl_pack_grid(&page->html, &page->film_lengths);
    add_draws(page);
    sl_page_holders_pack(&page->holders, &page->html);
    if (page->options.wants_source)
        add_source(page);
    sl_cost_grids_name_frames(stacks);
    size_t start = page->html.count;
    pack_ending(page);
    size_t taken = page->html.count + LAST_WORDS;
    page->html.count = start;
    size_t budget = page->options.budget;
    sl_pruning pruning =
        sl_page_costs_pack(&page->costs, stacks, budget > taken ? budget - taken : 0, &page->html);
    if (pruning.shortened)
        warn(page, sl_format("to fit the page, the middle of %s is pruned, none of them above "
                             "%.2g%% of any measure; only their callers' totals are too low",
                             sl_format_counted((double)pruning.shortened, "stack").text,
                             100 * pruning.share));
    if (page->html.count - start + taken > budget + LAST_WORDS)
        warn(page, sl_format("the page can't be made as small as %s",
                             sl_format_bytes((double)budget).text));
    pack_ending(page);
}

bool sl_page_make(sl_page *page, char *const *paths, size_t count, sl_page_options options)
{
    *page = (sl_page){.options = options,
                      .costs = sl_page_costs_new(),
                      .cycle_models = SL_VECTOR_OF(sl_cycle_model),
                      .tracks = sl_tracks_new(),
                      .spans = sl_request_spans_new(),
                      .holders = sl_page_holders_new(),
                      .files = count,
                      .film_lengths = sl_grid_new("films", "recordedFrames"),
                      .warnings = SL_VECTOR_OF(char *),
                      .html = SL_VECTOR_OF(char)};
    sl_report_init(&page->summary, &sl_summary_view, (sl_query){.key = SL_KEY_SITE}, options.filter,
                   1);
    if (!sl_viewer_begin(&page->html))
        return false;
    sl_profile *profile = &page->summary.profile;
    profile->wants_resident_parts = true;
    SL_FOR_EACH_MEASURE (measure)
        profile->measures |= measure->title ? sl_measure_bit(measure) : 0;
    profile->periods_max = PERIODS_MAX;
    profile->timeline_parts = SL_TIMELINE_CURVES | SL_TIMELINE_REQUESTS;
    sl_append(&profile->observers, &(sl_observer){add_recording, page});
    if (!sl_profile_read(profile, paths, count, false))
        return false;
    sl_progress_show("Fitting the page", 0, 0);
    sl_report_finish(&page->summary);
    finish(page);
    sl_progress_clear();
    return true;
}

void sl_page_free(sl_page *page)
{
    sl_report_free(&page->summary);
    sl_page_costs_free(&page->costs);
    SL_FOR_EACH (sl_cycle_model, model, &page->cycle_models)
        sl_vector_free(&model->cycles);
    sl_vector_free(&page->cycle_models);
    sl_grid_free(&page->tracks);
    sl_grid_free(&page->spans);
    sl_grid_free(&page->film_lengths);
    sl_page_holders_free(&page->holders);
    sl_free_texts(&page->warnings);
    sl_vector_free(&page->html);
}
