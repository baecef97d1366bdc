/* Reads binary PPM files of the plain kind that Slotlight writes: no comments, a byte a colour. */
#ifndef SL_HEAP_MAP_PPM_H
#define SL_HEAP_MAP_PPM_H

#include "heap_map/image.h"

/* Reads a picture. The caller frees `image->pixels`, even if that fails. */
bool sl_ppm_read(const char *path, sl_image *image);

#endif
