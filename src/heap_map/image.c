#include "heap_map/image.h"

#include <errno.h>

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
