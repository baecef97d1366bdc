#include "heap_map/heap_picture.h"

#include <inttypes.h>

#include "util/containers.h"

enum {
    /* A small heap gets taller rows, so that its picture is no thin strip. */
    WANTED_HEIGHT = 800,
    ROW_HEIGHT_MAX = 8,
    GROUP_GAP = 8,
    PIXELS_MAX = 1 << 29,
};

typedef struct {
    uint32_t slot_size;
    uint32_t index;
} row;

static int compare_rows(const void *left_row, const void *right_row)
{
    const row *left = left_row;
    const row *right = right_row;
    int order = sl_ascending(left->slot_size, right->slot_size);
    return order ? order : sl_ascending(left->index, right->index);
}

static void lay_out(sl_heap_picture *picture, const sl_vector *pages)
{
    sl_vector rows = SL_VECTOR_OF(row);
    uint32_t widest = 0;
    for (uint32_t index = 0; index < pages->count; index++) {
        const sl_film_page *page = sl_vector_at(pages, index);
        sl_append(&rows, &(row){page->slot_size, index});
        if (page->slot_size * page->slot_count > widest)
            widest = page->slot_size * page->slot_count;
    }
    sl_vector_sort(&rows, compare_rows);
    const row *sorted = rows.items;
    picture->row_height =
        (uint32_t)sl_greater_of(sl_lesser_of(WANTED_HEIGHT / rows.count, ROW_HEIGHT_MAX), 1);
    picture->bytes_per_pixel = sorted[0].slot_size;
    picture->page_tops = sl_zeroed(rows.count, sizeof(uint32_t));
    uint64_t height = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (i == 0 || sorted[i].slot_size != sorted[i - 1].slot_size) {
            height += i ? GROUP_GAP : 0;
            sl_append(&picture->groups, &(sl_row_group){sorted[i].slot_size, (uint32_t)height});
        }
        picture->page_tops[sorted[i].index] = (uint32_t)height;
        height += picture->row_height;
    }
    uint32_t width = widest / picture->bytes_per_pixel;
    if (height * width <= PIXELS_MAX)
        picture->image = (sl_image){width, (uint32_t)height, sl_zeroed(height * width, 3)};
    sl_vector_free(&rows);
}

static void count_uses(const sl_film *film, sl_vector *uses)
{
    sl_need(sl_vector_extend(uses, film->looks.count - uses->count));
    double *counts = uses->items;
    SL_FOR_EACH (const sl_film_page, page, &film->pages) {
        for (uint32_t i = 0; page->slots && i < page->slot_count; i++) {
            if (page->slots[i])
                counts[(page->slots[i] >> 1) - 1] += page->slot_size;
        }
    }
}

sl_heap_picture sl_heap_picture_new(const sl_recording *recording, sl_range range,
                                    sl_color_scheme scheme)
{
    sl_film film = sl_film_open(recording);
    sl_vector uses = SL_VECTOR_OF(double);
    sl_heap_picture picture = {
        .scheme = scheme, .frames = SL_VECTOR_OF(char *), .groups = SL_VECTOR_OF(sl_row_group)};
    while (sl_film_advance_within(&film, range)) {
        count_uses(&film, &uses);
        sl_append_format(&picture.frames, "%08" PRIu64 ".%d", film.collection, (int)film.phase);
    }
    sl_need(sl_vector_extend(&uses, film.looks.count - uses.count));
    picture.is_damaged = film.is_damaged;
    picture.palette = sl_palette_new(scheme, &film, &uses);
    if (picture.frames.count > 0 && film.pages.count > 0)
        lay_out(&picture, &film.pages);
    sl_vector_free(&uses);
    sl_film_free(&film);
    return picture;
}

static void draw_page(const sl_heap_picture *picture, const sl_film_page *page, uint8_t *line)
{
    uint32_t width = page->slot_size * page->slot_count / picture->bytes_per_pixel;
    for (size_t x = 0; x < width; x++) {
        uint32_t color =
            picture->palette
                .slot_colors[page->slots[x * picture->bytes_per_pixel / page->slot_size]];
        memcpy(line + 3 * x,
               (uint8_t[]){(uint8_t)(color >> 16), (uint8_t)(color >> 8), (uint8_t)color}, 3);
    }
    for (size_t y = 1; y < picture->row_height; y++)
        memcpy(line + 3 * y * picture->image.width, line, 3 * (size_t)width);
}

void sl_heap_picture_draw(sl_heap_picture *picture, const sl_film *film)
{
    const sl_image *image = &picture->image;
    size_t line_size = 3 * (size_t)image->width;
    memset(image->pixels, SL_COLOR_NO_PAGE & 0xff, line_size * image->height);
    for (size_t index = 0; index < film->pages.count; index++) {
        const sl_film_page *page = sl_vector_at(&film->pages, index);
        if (page->slots)
            draw_page(picture, page, image->pixels + line_size * picture->page_tops[index]);
    }
}

void sl_heap_picture_free(sl_heap_picture *picture)
{
    sl_free_texts(&picture->frames);
    sl_palette_free(&picture->palette);
    sl_vector_free(&picture->groups);
    free(picture->page_tops);
    free(picture->image.pixels);
}
