/* slotlight heapmap */
#include "analysis/one_process.h"
#include "analysis/warnings.h"
#include "cli/commands.h"
#include "cli/filter_options.h"
#include "heap_map/frame_folder.h"
#include "report/table.h"

static struct {
    sl_color_scheme scheme;
    uint32_t format;
    const char *directory;
} wanted;

static sl_option_choice format_at(size_t index)
{
    return (sl_option_choice){.name = sl_image_formats[index].name};
}

static const sl_option options[] = {
    {"color", "SCHEME", "age (the default), type or class", .number = &wanted.scheme,
     .choices = sl_color_scheme_names, .choice_count = SL_COLOR_SCHEMES},
    {"format", "FORMAT", "png (the default) or ppm", .number = &wanted.format,
     .choice_at = format_at},
    {"output", "DIR", "where the pictures go", 'o', .text = &wanted.directory},
    {0},
};

static void print_result(const sl_one_process *process, const sl_heap_picture *picture)
{
    sl_profile profile = sl_profile_new(NULL);
    sl_profile_add(&profile, &process->recording, process->path);
    sl_profile_warn(&profile, &sl_measures[SL_MEASURE_GC], 0);
    sl_table_print_heading(&profile, &sl_measures[SL_MEASURE_GC], stdout);
    sl_profile_free(&profile);
    if (picture->is_damaged)
        puts("warning: the heap map is damaged, and ends early");
    printf("\nFrames written: %zu, of %u by %u pixels, in rows of %u\nSlots:",
           picture->frames.count, (unsigned)picture->image.width, (unsigned)picture->image.height,
           (unsigned)picture->row_height);
    for (size_t i = 0; i < picture->groups.count; i++) {
        const sl_row_group *group = sl_vector_at(&picture->groups, i);
        printf("%s %u B from line %u", i ? "," : "", (unsigned)group->slot_size,
               (unsigned)group->top);
    }
    putchar('\n');
    sl_palette_print(&picture->palette, stdout);
}

static bool has_frame(const sl_recording *recording, sl_range range)
{
    sl_film film = sl_film_open(recording);
    bool has_one = sl_film_advance_within(&film, range);
    sl_film_free(&film);
    return has_one;
}

static const sl_sought heap_map = {"heap map", "recording",
                                   "record one with slotlight run --heap-map", has_frame};

static bool check_picture(const sl_one_process *process, const sl_heap_picture *picture)
{
    if (picture->frames.count > 0)
        return picture->image.pixels ||
               SL_FAIL("%s: the heap is empty, or too big to draw", process->path);
    if (has_frame(&process->recording, SL_ALL_TIME))
        return SL_FAIL("%s has no frame in that time; frames are taken only when the GC runs",
                       process->path);
    const char *runtime = sl_recording_property(&process->recording, "runtime", "ruby");
    return SL_FAIL("%s has no heap map; %s", process->path,
                   strncmp(runtime, "mono", strlen("mono")) == 0 ? "there is none for Mono"
                                                                 : heap_map.advice);
}

static bool draw(const sl_one_process *process, sl_range range)
{
    sl_heap_picture picture = sl_heap_picture_new(&process->recording, range, wanted.scheme);
    bool is_drawn = check_picture(process, &picture) &&
                    sl_frame_folder_write(wanted.directory, &sl_image_formats[wanted.format],
                                          &picture, &process->recording, range);
    if (is_drawn)
        print_result(process, &picture);
    sl_heap_picture_free(&picture);
    return is_drawn;
}

static bool run(sl_invocation *call)
{
    if (sl_image_formats[wanted.format].lack)
        return SL_FAIL("%s", sl_image_formats[wanted.format].lack);
    if (call->arguments.count == 0 || !wanted.directory)
        return SL_FAIL(
            "name one recording and a folder, as in: slotlight heapmap app.slot -o frames");
    sl_one_process process = {0};
    bool is_drawn = sl_filter_suits_whole_heap(&call->filter, &heap_map) &&
                    sl_one_process_open(&process, call->arguments.items, call->arguments.count,
                                        &call->filter, &heap_map) &&
                    draw(&process, sl_one_process_range(&process, &call->filter));
    sl_one_process_free(&process);
    return is_drawn;
}

const sl_command sl_heapmap_command = {
    .name = "heapmap",
    .purpose = "draw the heap at each GC phase",
    .usage =
        "Usage: slotlight heapmap FILE... [options] -o DIR\n"
        "\n"
        "Draws the heap at the start (0), end of marking (1) and end of sweep (2) of each GC, as\n"
        "DIR/GC.PHASE.png, with DIR/legend.svg. A row is a page, and rows are grouped by slot "
        "size.\n"
        "\n"
        "  slotlight run --heap-map -o app.slot -- ruby app.rb\n"
        "  slotlight heapmap app.slot --color class -o frames\n",
    SL_OPTIONS(options, wanted),
    .notes = "Of several recordings, or a folder's, it takes the one that has a heap map. The "
             "frames of an\n"
             "earlier heapmap in DIR are deleted. A frame is of a whole heap, so --thread, "
             "--label, --class\n"
             "and --match are refused.\n",
    .add_options = sl_add_heap_filter_options,
    .expands_folders = true,
    .shows_progress = true,
    .run = run,
};
