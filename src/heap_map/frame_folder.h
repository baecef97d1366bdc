/* Writes a heap map into a folder: a picture for each frame, and legend.svg. The legend lists the
 * pictures, so that the next heap map in that folder can delete those and no other file. */
#ifndef SL_HEAP_MAP_FRAME_FOLDER_H
#define SL_HEAP_MAP_FRAME_FOLDER_H

#include "heap_map/heap_picture.h"

/* Draws the frames that `picture` was made for, which are those of `recording` in `range`. It
 * fails, with nothing changed, if a file that it did not write has a name that it needs. */
bool sl_frame_folder_write(const char *path, const sl_image_format *format,
                           sl_heap_picture *picture, const sl_recording *recording, sl_range range);

#endif
