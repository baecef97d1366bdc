#include "html/page.h"

#include <math.h>
#include <stdlib.h>

#include "base/message.h"
#include "html/entering.h"
#include "html/heap_map_encoder.h"
#include "html/pruning.h"
#include "html/source_lines.h"
#include "html/summary_json.h"
#include "html/tracks.h"
#include "html/viewer.h"
#include "report/summary.h"
#include "report/words.h"
#include "util/alloc.h"

enum {
    /* Films share half of the budget. More of them would each be too short to be of use. */
    FILMS_MAX = 4,
    /* Source lines may take this part of it, before they are compressed. */
    SOURCE_PART = 4,
    /* With more, the viewer would be slow however well they compress. */
    NODES_MAX = 1000000,
    ROWS_MAX = 2000000,
    /* Periods are joined this often before any stack is pruned. */
    EASY_JOINS = 3,
};

static void warn(sl_page *page, char *text)
{
    sl_need(sl_vector_push(&page->warnings, &text));
}

static void add_film(sl_page *page, const sl_recording *recording, uint32_t process)
{
    size_t sharers = page->files < FILMS_MAX ? page->files : FILMS_MAX;
    size_t budget = page->films < FILMS_MAX ? page->options.budget / 2 / sharers : 0;
    sl_heap_map_encoding reel =
        sl_heap_map_encode(&page->html, &page->labels, recording, process, budget);
    page->films += reel.kept > 0;
    sl_grid_add(&page->film_lengths, (double[]){(double)reel.recorded});
    if (reel.is_damaged)
        warn(page, sl_format("pid %u: the heap map is damaged, and ends early",
                             (unsigned)recording->pid));
    if (reel.kept < reel.recorded)
        warn(page, sl_format("pid %u: the page has room for %s of the heap map's %s",
                             (unsigned)recording->pid, sl_format_count((double)reel.kept).text,
                             sl_format_counted((double)reel.recorded, "frame").text));
}

static void see(void *context, const sl_recording *recording, const sl_census *census)
{
    sl_page *page = context;
    uint32_t process = (uint32_t)page->summary.profile.processes.count - 1;
    sl_ledger_enter(&page->ledger, &page->labels, recording, census, process);
    sl_tracks_add(&page->tracks, recording, process);
    sl_page_holders_add(&page->holders, &page->labels, recording, process, &page->warnings);
    add_film(page, recording, process);
}

static void add_source(sl_page *page)
{
    const sl_profile *profile = &page->summary.profile;
    uint64_t start_unix_ns = UINT64_MAX;
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (sl_profile_process(profile, i)->start_unix_ns < start_unix_ns)
            start_unix_ns = sl_profile_process(profile, i)->start_unix_ns;
    }
    sl_source_lines listings = sl_source_lines_read(&page->ledger, &page->labels, start_unix_ns,
                                                    page->options.budget / SOURCE_PART);
    if (listings.changed_files)
        warn(page,
             sl_format("%s changed after the recording began, so lines may not match",
                       sl_format_counted((double)listings.changed_files, "source file").text));
    if (listings.omitted_files)
        warn(page,
             sl_format("the page has no room for the lines of %s",
                       sl_format_counted((double)listings.omitted_files, "source file").text));
    sl_pack_grid(&page->html, &listings.lines);
    sl_grid_free(&listings.lines);
}

/* ---- Fitting the ledger ---- */

static size_t count_rows(const sl_ledger *ledger)
{
    size_t rows = 0;
    for (sl_sheet sheet = 0; sheet < SL_SHEETS; sheet++)
        rows += ledger->sheets[sheet].count;
    return rows;
}

/* Joins the periods of the sheet that has the most rows, if that is where the room goes. */
static bool coarsen(sl_ledger *ledger, const sl_ledger *pruned, unsigned joins)
{
    sl_sheet most = SL_SHEET_FLOW;
    for (sl_sheet sheet = SL_SHEET_FLOW; sheet < SL_SHEETS; sheet++) {
        if (pruned->sheets[sheet].count > pruned->sheets[most].count)
            most = sheet;
    }
    return pruned->sheets[most].count > 2 * (size_t)pruned->cells.count &&
           ledger->joined[most] < joins && sl_ledger_coarsen(ledger, most);
}

/* Returns how many times too big the ledger is, and packs it if that is at most 1 or it must. */
static double try_packing(sl_page *page, const sl_ledger *ledger, size_t room, bool must)
{
    double excess =
        fmax((double)ledger->nodes.count / NODES_MAX, (double)count_rows(ledger) / ROWS_MAX);
    size_t start = page->html.count;
    if (excess <= 1 || must) {
        sl_ledger_pack(ledger, &page->html);
        excess = fmax(excess, (double)(page->html.count - start) / ((double)room + 1));
    }
    if (excess > 1 && !must)
        page->html.count = start;
    return excess;
}

static sl_pruning pack_ledger(sl_page *page, size_t room)
{
    sl_pruning pruning;
    size_t kept = page->ledger.nodes.count;
    for (bool must = false, is_packed = false; !is_packed;) {
        sl_ledger pruned = sl_ledger_prune(&page->ledger, &page->labels, kept, &pruning);
        double excess = try_packing(page, &pruned, room, must);
        is_packed = excess <= 1 || must;
        if (!is_packed && !coarsen(&page->ledger, &pruned, kept ? EASY_JOINS : SL_PERIOD_BITS)) {
            must = kept == 0;
            kept = (size_t)(fmin((double)kept, pruned.nodes.count) / (excess + 0.4));
        }
        sl_ledger_free(&pruned);
    }
    return pruning;
}

/* The facts come last, since they have the warnings, so their room is found by packing them once.
 */
static void finish(sl_page *page)
{
    enum {
        LAST_WORDS = 1000
    };
    sl_pack_grid(&page->html, &page->tracks);
    sl_pack_grid(&page->html, &page->film_lengths);
    sl_page_holders_pack(&page->holders, &page->html);
    if (page->options.wants_source)
        add_source(page);
    size_t start = page->html.count;
    sl_page_pack_facts(page);
    sl_viewer_end(&page->html);
    size_t taken = page->html.count + LAST_WORDS;
    page->html.count = start;
    size_t budget = page->options.budget;
    sl_pruning pruning = pack_ledger(page, budget > taken ? budget - taken : 0);
    if (pruning.stacks)
        warn(page, sl_format("to fit the page, the middle of %s is pruned, none of them above "
                             "%.2g%% of any measure; only their callers' totals are too low",
                             sl_format_counted((double)pruning.stacks, "stack").text,
                             100 * pruning.share));
    if (page->html.count - start + taken > budget + LAST_WORDS)
        warn(page, sl_format("the page can't be made as small as %s",
                             sl_format_bytes((double)budget).text));
    sl_page_pack_facts(page);
    sl_viewer_end(&page->html);
}

bool sl_page_make(sl_page *page, char *const *paths, size_t count, sl_page_options options)
{
    *page = (sl_page){.options = options,
                      .summary = sl_report_new(&sl_summary_view, (sl_query){.key = SL_KEY_SITE}, 1),
                      .labels = sl_labels_new(),
                      .ledger = sl_ledger_new(),
                      .tracks = sl_tracks_new(),
                      .holders = sl_page_holders_new(),
                      .files = count,
                      .film_lengths = sl_grid_new("films", "recordedFrames"),
                      .warnings = SL_VECTOR_OF(char *),
                      .html = SL_VECTOR_OF(char)};
    if (!(SL_HAVE_JSON_C && SL_HAVE_ZLIB)) {
        sl_say("html needs json-c and zlib: apt-get install libjson-c-dev zlib1g-dev, then install "
               "Slotlight again");
        return false;
    }
    page->summary.profile.onlooker = (sl_onlooker){see, page};
    sl_viewer_begin(&page->html);
    if (!sl_report_add_files(&page->summary, paths, count, false))
        return false;
    sl_report_finish(&page->summary);
    finish(page);
    return true;
}

void sl_page_free(sl_page *page)
{
    sl_report_free(&page->summary);
    sl_labels_free(&page->labels);
    sl_ledger_free(&page->ledger);
    sl_grid_free(&page->tracks);
    sl_grid_free(&page->film_lengths);
    sl_page_holders_free(&page->holders);
    sl_free_texts(&page->warnings);
    sl_vector_free(&page->html);
}
