/* An RGB picture, and the files that it is kept in. */
#ifndef SL_HEAP_MAP_IMAGE_H
#define SL_HEAP_MAP_IMAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    uint32_t width;
    uint32_t height;
    uint8_t *pixels; /* three bytes each, row by row */
} sl_image;

typedef struct {
    const char *name; /* also the files' extension */
    bool (*write)(const sl_image *image, FILE *out);
    const char *lack; /* why this build can't write it, or NULL */
} sl_image_format;

/* The formats. The first is the default, and the list ends with a NULL name. */
extern const sl_image_format sl_image_formats[];

/* Writes a picture to a file. */
bool sl_image_save(const sl_image *image, const sl_image_format *format, const char *path);

/* Reads a binary PPM file of the plain kind that Slotlight writes: no comments, a byte a colour.
 * The caller frees `image->pixels`, even if that fails. */
bool sl_ppm_read(const char *path, sl_image *image);

#endif
