#include "heap_map/frame_folder.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/errors.h"

#define LEGEND "legend.svg"
#define LIST_START "<!-- slotlight heapmap wrote, of "

typedef struct {
    const char *path;
    char *heading;        /* of the legend's list, which tells this heap map from any other */
    sl_string_set needed; /* the names of the frames' files */
    sl_string_set owned;  /* the names in the legend that is there */
    bool has_legend;      /* of ours */
    bool is_same;         /* heap map as that legend's, whose frames in another format can stay */
    bool has_list;        /* in it, which the first release did not write */
} frame_folder;

static bool is_frame_name(const char *name)
{
    size_t digits = strspn(name, "0123456789");
    const char *rest = name + digits;
    bool has_phase =
        digits >= 8 && rest[0] == '.' && rest[1] >= '0' && rest[1] <= '2' && rest[2] == '.';
    for (const sl_image_format *format = sl_image_formats; has_phase && format->name; format++) {
        if (strcmp(rest + 3, format->name) == 0)
            return true;
    }
    return false;
}

static bool has(const sl_string_set *names, const char *name)
{
    return sl_string_set_find(names, name, strlen(name));
}

static void read_legend(frame_folder *folder)
{
    char *path = sl_format("%s/" LEGEND, folder->path);
    struct stat status;
    FILE *in = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    char line[256];
    folder->has_legend = in && fgets(line, sizeof line, in) &&
                         strncmp(line, SL_LEGEND_START, strlen(SL_LEGEND_START)) == 0;
    while (folder->has_legend && fgets(line, sizeof line, in)) {
        folder->has_list |= strncmp(line, LIST_START, strlen(LIST_START)) == 0;
        folder->is_same |= strcmp(line, folder->heading) == 0;
        line[strcspn(line, "\n")] = '\0';
        sl_intern_text(&folder->owned, line);
    }
    if (in)
        fclose(in);
    free(path);
}

/* Adds the earlier frames to `stale`, or to those that are needed if they can stay. */
static bool sort_files(frame_folder *folder, DIR *files, sl_vector *stale)
{
    size_t foreign = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(files));) {
        const char *name = entry->d_name;
        bool is_frame = is_frame_name(name);
        bool is_owned =
            is_frame && folder->has_legend && (!folder->has_list || has(&folder->owned, name));
        if (is_owned && folder->is_same)
            sl_intern_text(&folder->needed, name);
        else if (is_owned)
            sl_append_format(stale, "%s", name);
        else if (has(&folder->needed, name) || (!folder->has_legend && strcmp(name, LEGEND) == 0))
            return SL_FAIL("%s/%s is not from slotlight heapmap; move it, or name another folder",
                           folder->path, name);
        else
            foreign += is_frame;
    }
    if (foreign)
        sl_say("warning: %s has files that are named like frames, but are not from slotlight "
               "heapmap: %zu",
               folder->path, foreign);
    return true;
}

static bool delete_earlier_frames(frame_folder *folder)
{
    if (mkdir(folder->path, 0777) != 0 && errno != EEXIST)
        return SL_FAIL("cannot make %s: %s", folder->path, strerror(errno));
    DIR *files = opendir(folder->path);
    if (!files)
        return SL_FAIL("cannot write %s: %s", folder->path, strerror(errno));
    read_legend(folder);
    sl_vector stale = SL_VECTOR_OF(char *);
    bool is_clear = sort_files(folder, files, &stale);
    SL_FOR_EACH (char *, name, &stale) {
        if (is_clear && unlinkat(dirfd(files), *name, 0) != 0)
            is_clear = SL_FAIL("cannot delete %s/%s: %s", folder->path, *name, strerror(errno));
    }
    sl_free_texts(&stale);
    closedir(files);
    return is_clear;
}

/* It comes before the frames, so that a run that is killed leaves none unlisted. */
static bool write_legend(const frame_folder *folder, const sl_palette *palette)
{
    char *path = sl_format("%s/" LEGEND, folder->path);
    FILE *out = fopen(path, "we");
    if (out) {
        sl_palette_print_svg(palette, out);
        fputs(folder->heading, out);
        for (uint32_t id = 1; id <= sl_string_set_count(&folder->needed); id++)
            fprintf(out, "%s\n", sl_string_set_at(&folder->needed, id));
        fputs("-->\n", out);
    }
    bool is_written =
        (out && fclose(out) == 0) || SL_FAIL("cannot write %s: %s", path, strerror(errno));
    free(path);
    return is_written;
}

bool sl_frame_folder_write(const char *path, const sl_image_format *format,
                           sl_heap_picture *picture, const sl_recording *recording, sl_range range)
{
    frame_folder folder = {path, .needed = sl_string_set_new(), .owned = sl_string_set_new()};
    folder.heading =
        sl_format(LIST_START "pid %u at %" PRIu64 ", %zu frames from %s, by %s:\n",
                  (unsigned)recording->pid, recording->start_unix_ns, picture->frames.count,
                  *(char **)picture->frames.items, sl_color_scheme_names[picture->scheme]);
    SL_FOR_EACH (char *, frame, &picture->frames)
        sl_intern_owned_text(&folder.needed, sl_format("%s.%s", *frame, format->name));
    bool is_written = delete_earlier_frames(&folder) && write_legend(&folder, &picture->palette);
    sl_film film = sl_film_open(recording);
    for (char **frame = picture->frames.items; is_written && sl_film_advance_within(&film, range);
         frame++) {
        sl_progress_show("Drawing", (uint64_t)(frame - (char **)picture->frames.items),
                         picture->frames.count);
        char *file = sl_format("%s/%s.%s", path, *frame, format->name);
        sl_heap_picture_draw(picture, &film);
        is_written = sl_image_save(&picture->image, format, file);
        free(file);
    }
    sl_progress_clear();
    sl_film_free(&film);
    free(folder.heading);
    sl_string_set_free(&folder.needed);
    sl_string_set_free(&folder.owned);
    return is_written;
}
