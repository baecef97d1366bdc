/* slotlight heapmap */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/warnings.h"
#include "cli/commands.h"
#include "heap_map/heap_picture.h"
#include "report/table.h"
#include "util/alloc.h"

static struct {
    sl_color_scheme scheme;
    uint32_t format;
    const char *directory;
    const char *file;
} wanted;

static sl_option_word format_at(size_t index)
{
    return (sl_option_word){.name = sl_image_formats[index].name};
}

static const sl_option options[] = {
    {"color", "SCHEME", "age (the default), type or class", .number = &wanted.scheme,
     .words = sl_color_scheme_names, .word_count = SL_COLOR_SCHEMES},
    {"format", "FORMAT", "png (the default) or ppm", .number = &wanted.format,
     .word_at = format_at},
    {"output", "DIR", "where the pictures go", 'o', .text = &wanted.directory},
    {0},
};

/* Takes over `path`. With no image it writes the legend. */
static bool save(const sl_heap_picture *picture, const sl_image *image, char *path)
{
    FILE *out = fopen(path, "we");
    bool is_saved = out && (!image || sl_image_formats[wanted.format].write(image, out));
    if (is_saved && !image)
        sl_palette_print_svg(&picture->palette, out);
    if (out)
        is_saved &= fclose(out) == 0;
    if (!is_saved)
        sl_say("cannot write %s: %s", path, strerror(errno));
    free(path);
    return is_saved;
}

static bool save_all(const sl_recording *recording, sl_heap_picture *picture)
{
    if (mkdir(wanted.directory, 0777) != 0 && errno != EEXIST)
        return SL_FAIL("cannot make %s: %s", wanted.directory, strerror(errno));
    sl_film film = sl_film_open(recording);
    bool is_saved = save(picture, NULL, sl_format("%s/legend.svg", wanted.directory));
    while (is_saved && sl_film_advance(&film)) {
        sl_heap_picture_draw(picture, &film);
        is_saved = save(picture, &picture->image,
                        sl_format("%s/%08" PRIu64 ".%d.%s", wanted.directory, film.collection,
                                  (int)film.phase, sl_image_formats[wanted.format].name));
    }
    sl_film_free(&film);
    return is_saved;
}

static void print_result(const sl_recording *recording, const sl_heap_picture *picture)
{
    sl_profile profile = sl_profile_new(NULL);
    sl_profile_add(&profile, recording, wanted.file);
    sl_profile_warn(&profile, &sl_measures[SL_MEASURE_GC], 0);
    sl_table_print_heading(&profile, &sl_measures[SL_MEASURE_GC], stdout);
    sl_profile_free(&profile);
    if (picture->is_damaged)
        puts("warning: the heap map is damaged, and ends early");
    printf("\nFrames written: %zu, of %u by %u pixels, in rows of %u\nSlots:", picture->frames,
           (unsigned)picture->image.width, (unsigned)picture->image.height,
           (unsigned)picture->row_height);
    for (size_t i = 0; i < picture->groups.count; i++) {
        const sl_row_group *group = sl_vector_at(&picture->groups, i);
        printf("%s %u B from line %u", i ? "," : "", (unsigned)group->slot_size,
               (unsigned)group->top);
    }
    putchar('\n');
    sl_palette_print(&picture->palette, stdout);
}

static bool draw(const sl_recording *recording)
{
    sl_heap_picture picture = sl_heap_picture_new(recording, wanted.scheme);
    const char *runtime = sl_recording_property(recording, "runtime", "ruby");
    if (picture.frames == 0 && strncmp(runtime, "mono", strlen("mono")) == 0)
        sl_say("%s has no heap map; there is none for Mono", wanted.file);
    else if (picture.frames == 0)
        sl_say("%s has no heap map; record one with slotlight run --heap-map", wanted.file);
    else if (!picture.image.pixels)
        sl_say("%s: the heap is empty, or too big to draw", wanted.file);
    bool is_drawn = picture.image.pixels && save_all(recording, &picture);
    if (is_drawn)
        print_result(recording, &picture);
    sl_heap_picture_free(&picture);
    return is_drawn;
}

static bool run(sl_invocation *call)
{
    if (sl_image_formats[wanted.format].lack)
        return SL_FAIL("%s", sl_image_formats[wanted.format].lack);
    if (call->arguments.count != 1 || !wanted.directory)
        return SL_FAIL(
            "name one recording and a folder, as in: slotlight heapmap app.slot -o frames");
    wanted.file = sl_argument(call, 0);
    sl_recording recording;
    bool is_drawn = sl_recording_open(&recording, wanted.file) && draw(&recording);
    sl_recording_free(&recording);
    return is_drawn;
}

const sl_command sl_heapmap_command = {
    .name = "heapmap",
    .purpose = "draw the heap at each GC phase",
    .usage =
        "Usage: slotlight heapmap FILE [options] -o DIR\n"
        "\n"
        "Draws the heap at the start (0), end of marking (1) and end of sweep (2) of each GC, as\n"
        "DIR/GC.PHASE.png, with DIR/legend.svg. A row is a page, and rows are grouped by slot "
        "size.\n"
        "\n"
        "  slotlight run --heap-map -o app.slot -- ruby app.rb\n"
        "  slotlight heapmap app.slot --color class -o frames\n",
    SL_OPTIONS(options, wanted),
    .run = run,
};
