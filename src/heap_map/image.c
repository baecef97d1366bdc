#include "heap_map/image.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

#include "util/errors.h"

#if SL_HAVE_PNG

#include <png.h>

#define PNG_LACK NULL

static bool write_png(const sl_image *image, FILE *out)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
    return png_image_write_to_stdio(&png, out, 0, image->pixels, 0, NULL);
}

#else

#define PNG_LACK "PNG needs libpng: apt-get install libpng-dev, then install Slotlight again"
#define write_png NULL

#endif

static bool write_ppm(const sl_image *image, FILE *out)
{
    fprintf(out, "P6\n%u %u\n255\n", (unsigned)image->width, (unsigned)image->height);
    return fwrite(image->pixels, 3 * (size_t)image->width, image->height, out) == image->height;
}

const sl_image_format sl_image_formats[] = {
    {"png", write_png, PNG_LACK},
    {"ppm", write_ppm, NULL},
    {NULL, NULL, NULL},
};

bool sl_image_save(const sl_image *image, const sl_image_format *format, const char *path)
{
    FILE *out = fopen(path, "we");
    bool is_saved = out && format->write(image, out);
    if (out)
        is_saved &= fclose(out) == 0;
    return is_saved || SL_FAIL("cannot write %s: %s", path, strerror(errno));
}

/* ---- Reading PPM ---- */

enum {
    SIDE_MAX = 1 << 24,
};

/* Also takes the one blank that ends the number. Returns 0 for a bad one. */
static uint32_t read_number(FILE *in)
{
    int next = fgetc(in);
    while (isspace(next))
        next = fgetc(in);
    uint32_t number = 0;
    for (; isdigit(next) && number <= SIDE_MAX; next = fgetc(in))
        number = number * 10 + (uint32_t)(next - '0');
    return isspace(next) && number <= SIDE_MAX ? number : 0;
}

static bool read_picture(FILE *in, uint64_t file_size, sl_image *image)
{
    char magic[2];
    if (fread(magic, sizeof magic, 1, in) != 1 || memcmp(magic, "P6", sizeof magic) != 0)
        return false;
    image->width = read_number(in);
    image->height = read_number(in);
    uint64_t size = 3 * (uint64_t)image->width * image->height;
    if (read_number(in) != UINT8_MAX || size == 0 || size > file_size)
        return false;
    image->pixels = sl_zeroed(size, 1);
    return fread(image->pixels, size, 1, in) == 1;
}

bool sl_ppm_read(const char *path, sl_image *image)
{
    *image = (sl_image){0};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    FILE *in = exists && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!exists || (!in && S_ISREG(status.st_mode)))
        return SL_FAIL("%s is left out: %s", path, strerror(errno));
    bool is_read = in && read_picture(in, (uint64_t)status.st_size, image);
    if (in)
        fclose(in);
    return is_read || SL_FAIL("%s is left out: it is not a whole binary PPM picture", path);
}
