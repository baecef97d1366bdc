/* slotlight heapmap */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/warnings.h"
#include "base/message.h"
#include "cli/choices.h"
#include "cli/command.h"
#include "heap_map/heap_picture.h"
#include "report/table.h"
#include "util/alloc.h"

typedef struct {
    sl_color_scheme scheme;
    const sl_image_format *format;
    const char *directory;
    const char *file;
} request;

static const struct option known_options[] = {
    {"color", required_argument, NULL, 'c'},
    {"format", required_argument, NULL, 'f'},
    {"output", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs(
        "Usage: slotlight heapmap FILE [options] -o DIR\n"
        "\n"
        "Draws the heap at the start (0), end of marking (1) and end of sweep (2) of each GC, as\n"
        "DIR/GC.PHASE.png, with DIR/legend.svg. A row is a page, and rows are grouped by slot "
        "size.\n"
        "\n"
        "  slotlight run --heap-map -o app.slot -- ruby app.rb\n"
        "  slotlight heapmap app.slot --color class -o frames\n"
        "\n"
        "  --color SCHEME     age (the default), type or class\n"
        "  --format FORMAT    png (the default) or ppm\n"
        "  -o, --output DIR   where the pictures go\n",
        out);
}

static void print_choices(const char *option)
{
    for (size_t i = 0; sl_image_formats[i].name && strcmp(option, "format") == 0; i++)
        puts(sl_image_formats[i].name);
    if (strcmp(option, "color") == 0)
        sl_print_names(sl_color_scheme_names, SL_COLOR_SCHEMES);
}

static bool choose_scheme(request *wanted, const char *name)
{
    for (wanted->scheme = 0; wanted->scheme < SL_COLOR_SCHEMES; wanted->scheme++) {
        if (strcmp(sl_color_scheme_names[wanted->scheme], name) == 0)
            return true;
    }
    sl_say("--color must be age, type or class, not \"%s\"", name);
    return false;
}

static bool choose_format(request *wanted, const char *name)
{
    for (wanted->format = sl_image_formats; wanted->format->name; wanted->format++) {
        if (strcmp(wanted->format->name, name) == 0)
            return true;
    }
    sl_say("--format must be png or ppm, not \"%s\"", name);
    return false;
}

/* Takes over `path`. With no image it writes the legend. */
static bool save(const request *wanted, const sl_heap_picture *picture, const sl_image *image,
                 char *path)
{
    FILE *out = fopen(path, "we");
    bool is_saved = out && (!image || wanted->format->write(image, out));
    if (is_saved && !image)
        sl_palette_print_svg(&picture->palette, out);
    if (out)
        is_saved &= fclose(out) == 0;
    if (!is_saved)
        sl_say("cannot write %s: %s", path, strerror(errno));
    free(path);
    return is_saved;
}

static bool save_all(const request *wanted, const sl_recording *recording, sl_heap_picture *picture)
{
    if (mkdir(wanted->directory, 0777) != 0 && errno != EEXIST) {
        sl_say("cannot make %s: %s", wanted->directory, strerror(errno));
        return false;
    }
    sl_film film = sl_film_open(recording);
    bool is_saved = save(wanted, picture, NULL, sl_format("%s/legend.svg", wanted->directory));
    while (is_saved && sl_film_advance(&film)) {
        sl_heap_picture_draw(picture, &film);
        is_saved = save(wanted, picture, &picture->image,
                        sl_format("%s/%08" PRIu64 ".%d.%s", wanted->directory, film.collection,
                                  (int)film.phase, wanted->format->name));
    }
    sl_film_free(&film);
    return is_saved;
}

static void print_result(const request *wanted, const sl_recording *recording,
                         const sl_heap_picture *picture)
{
    sl_profile profile = sl_profile_new(NULL);
    sl_profile_add(&profile, recording, wanted->file);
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

static bool draw(const request *wanted, const sl_recording *recording)
{
    sl_heap_picture picture = sl_heap_picture_new(recording, wanted->scheme);
    const char *runtime = sl_recording_property(recording, "runtime", "ruby");
    if (picture.frames == 0 && strncmp(runtime, "mono", strlen("mono")) == 0)
        sl_say("%s has no heap map; there is none for Mono", wanted->file);
    else if (picture.frames == 0)
        sl_say("%s has no heap map; record one with slotlight run --heap-map", wanted->file);
    else if (!picture.image.pixels)
        sl_say("%s: the heap is empty, or too big to draw", wanted->file);
    bool is_drawn = picture.image.pixels && save_all(wanted, recording, &picture);
    if (is_drawn)
        print_result(wanted, recording, &picture);
    sl_heap_picture_free(&picture);
    return is_drawn;
}

static bool answer(const request *wanted)
{
    if (!wanted->file || !wanted->directory || wanted->format->lack) {
        sl_say(
            "%s",
            wanted->format->lack
                ? wanted->format->lack
                : "name one recording and a folder, as in: slotlight heapmap app.slot -o frames");
        return false;
    }
    sl_recording recording;
    char *error = sl_recording_open(&recording, wanted->file);
    if (error)
        sl_say("%s: %s", wanted->file, error);
    bool is_drawn = !error && draw(wanted, &recording);
    free(error);
    sl_recording_free(&recording);
    return is_drawn;
}

static int run(int argc, char **argv)
{
    request wanted = {.format = sl_image_formats};
    for (int option = 0; (option = sl_next_option(argc, argv, ":o:h", known_options)) != -1;) {
        if (option == 'h') {
            print_help(stdout);
            return 0;
        }
        if (option == 'o')
            wanted.directory = optarg;
        if (option == '?' || (option == 'c' && !choose_scheme(&wanted, optarg)) ||
            (option == 'f' && !choose_format(&wanted, optarg)))
            return SL_EXIT_BAD_USAGE;
    }
    wanted.file = optind + 1 == argc ? argv[optind] : NULL;
    return answer(&wanted) ? 0 : SL_EXIT_BAD_USAGE;
}

const sl_command sl_heapmap_command = {.name = "heapmap",
                                       .purpose = "draw the heap at each GC phase",
                                       .run = run,
                                       .print_help = print_help,
                                       .options = known_options,
                                       .print_choices = print_choices};
