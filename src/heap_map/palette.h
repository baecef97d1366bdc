/* The heap map's colours, and the legend that explains them. */
#ifndef SL_HEAP_MAP_PALETTE_H
#define SL_HEAP_MAP_PALETTE_H

#include <stdio.h>

#include "reader/film.h"

typedef enum {
    SL_COLOR_AGE,
    SL_COLOR_TYPE,
    SL_COLOR_CLASS,
    SL_COLOR_SCHEMES,
} sl_color_scheme;

extern const char *const sl_color_scheme_names[SL_COLOR_SCHEMES];

/* Colours are 0xRRGGBB. */
enum {
    SL_COLOR_NO_PAGE = 0xffffff,
    SL_LEGEND_MAX = 16,
};

typedef struct {
    uint32_t color;
    const char *meaning; /* may point into the recording */
} sl_legend_entry;

typedef struct {
    uint32_t *slot_colors; /* by a slot's value */
    size_t legend_count;
    sl_legend_entry legend[SL_LEGEND_MAX];
} sl_palette;

/* Chooses the colours. `film` has been played to its end, and `uses` has the bytes taken by each of
 * its looks. */
sl_palette sl_palette_new(sl_color_scheme scheme, const sl_film *film, const sl_vector *uses);
void sl_palette_free(sl_palette *palette);

/* Prints the legend as text. */
void sl_palette_print(const sl_palette *palette, FILE *out);

/* How the legend's SVG begins, by which it is told from other files. */
#define SL_LEGEND_START "<svg xmlns='http://www.w3.org/2000/svg' width='480' height='"

void sl_palette_print_svg(const sl_palette *palette, FILE *out);

#endif
