/* Draws the heap map. A page is a row, which it keeps in every frame. Rows are grouped by slot
 * size, smallest first, and a slot's width follows its size. */
#ifndef SL_HEAP_MAP_HEAP_PICTURE_H
#define SL_HEAP_MAP_HEAP_PICTURE_H

#include "heap_map/image.h"
#include "heap_map/palette.h"

typedef struct {
    uint32_t slot_size;
    uint32_t top;
} sl_row_group;

typedef struct {
    sl_vector frames; /* char *: the name of each, as GC.PHASE */
    bool is_damaged;
    uint32_t *page_tops; /* by a page's index */
    sl_vector groups;    /* sl_row_group */
    uint32_t row_height;
    uint32_t bytes_per_pixel;
    sl_color_scheme scheme;
    sl_palette palette;
    sl_image image; /* it has no pixels if there is no frame, or if it would be too big */
} sl_heap_picture;

/* Plays the film once, to lay out its pages and choose the colours of the frames in a range. */
sl_heap_picture sl_heap_picture_new(const sl_recording *recording, sl_range range,
                                    sl_color_scheme scheme);

/* Draws the film's present frame into `picture->image`. */
void sl_heap_picture_draw(sl_heap_picture *picture, const sl_film *film);

void sl_heap_picture_free(sl_heap_picture *picture);

#endif
