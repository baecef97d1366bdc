/* slotlight ppm2png */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "heap_map/image.h"

enum {
    EXIT_SOME_LEFT_OUT = 1,
};

static const sl_image_format *const png = &sl_image_formats[0];

static int convert(const char *directory, const char *name)
{
    char *from = sl_format("%s/ppm/%s", directory, name);
    char *to = sl_format("%s/png/%s.png", directory, name);
    sl_image image;
    int status = !sl_ppm_read(from, &image)       ? EXIT_SOME_LEFT_OUT
                 : sl_image_save(&image, png, to) ? 0
                                                  : SL_EXIT_BAD_USAGE;
    /* Whatever is there is half a picture, or one of an earlier recording. */
    if (status != 0)
        unlink(to);
    free(image.pixels);
    free(from);
    free(to);
    return status;
}

static int is_ppm(const struct dirent *entry)
{
    const char *extension = strrchr(entry->d_name, '.');
    return extension && strcmp(extension, ".ppm") == 0;
}

static bool make_png_folder(const char *directory)
{
    char *folder = sl_format("%s/png", directory);
    bool is_made = mkdir(folder, 0777) == 0 || errno == EEXIST;
    if (!is_made)
        sl_say("cannot make %s: %s", folder, strerror(errno));
    free(folder);
    return is_made;
}

static int convert_all(const char *directory)
{
    char *folder = sl_format("%s/ppm", directory);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_ppm, alphasort);
    if (count < 0)
        sl_say("cannot read %s: %s", folder, strerror(errno));
    else if (count == 0)
        sl_say("%s has no pictures; they are taken only when the GC runs", folder);
    int status = count > 0 && make_png_folder(directory) ? 0 : SL_EXIT_BAD_USAGE;
    for (int i = 0; i < count; i++) {
        int outcome = status == SL_EXIT_BAD_USAGE ? 0 : convert(directory, entries[i]->d_name);
        status = outcome ? outcome : status;
        free(entries[i]);
    }
    free((void *)entries);
    free(folder);
    return status;
}

static bool run(sl_invocation *call)
{
    if (png->lack)
        return SL_FAIL("%s", png->lack);
    if (call->arguments.count != 1)
        return SL_FAIL("name one folder, as in: slotlight ppm2png records");
    call->exit_status = convert_all(sl_argument(call, 0));
    return true;
}

const sl_command sl_ppm2png_command = {
    .name = "ppm2png",
    .purpose = "convert GC::Tracer's heap pictures",
    .usage =
        "Usage: slotlight ppm2png DIR\n"
        "\n"
        "Converts the pictures of GC::Tracer.start_objspace_recording, from DIR/ppm/NAME.ppm to\n"
        "DIR/png/NAME.ppm.png. It leaves out a damaged picture, and then exits with 1.\n"
        "slotlight-objspace-convert DIR does this and adds a player.\n",
    .run = run,
};
