#include "html/packing.h"

#include <math.h>

#include "base/varint.h"
#include "util/gzip.h"

sl_grid sl_grid_new(const char *name, const char *columns)
{
    size_t width = 1;
    for (const char *at = columns; *at; at++)
        width += *at == ' ';
    return (sl_grid){name, columns, {.item_size = width * sizeof(double)}};
}

void sl_grid_add(sl_grid *grid, const double *row)
{
    sl_need(sl_vector_push(&grid->rows, row));
}

void sl_grid_free(sl_grid *grid)
{
    sl_vector_free(&grid->rows);
}

void sl_pack_text(sl_vector *html, const char *text)
{
    size_t size = strlen(text);
    memcpy(sl_need(sl_vector_extend(html, size)), text, size);
}

void sl_pack_number(sl_vector *bytes, uint64_t number)
{
    uint8_t *at = sl_need(sl_vector_extend(bytes, SL_VARINT_MAX));
    bytes->count -= SL_VARINT_MAX - (size_t)(sl_varint_put(at, number) - at);
}

/* Without padding, which browsers don't need. */
static void put_base64(sl_vector *html, const sl_vector *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *in = bytes->items;
    size_t count = (bytes->count * 8 + 5) / 6;
    char *out = sl_need(sl_vector_extend(html, count));
    for (size_t i = 0; i < count; i++) {
        size_t at = i * 6 / 8;
        unsigned pair = (unsigned)in[at] << 8 | (at + 1 < bytes->count ? in[at + 1] : 0);
        out[i] = digits[pair >> (10 - i * 6 % 8) & 63];
    }
}

static void pack(sl_vector *html, const char *name, const char *columns, const void *bytes,
                 size_t size)
{
    char *start = sl_format("<script type=\"application/gzip\" id=\"data-%s\" data-columns=\"%s\">",
                            name, columns);
    sl_vector packed = sl_gzip(bytes, size);
    sl_pack_text(html, start);
    put_base64(html, &packed);
    sl_pack_text(html, "</script>\n");
    sl_vector_free(&packed);
    free(start);
}

void sl_pack_bytes(sl_vector *html, const char *name, const void *bytes, size_t size)
{
    pack(html, name, "", bytes, size);
}

void sl_pack_facts(sl_vector *html, sl_json_writer *json, sl_draft *draft,
                   const sl_string_set *texts)
{
    sl_json_open(json, "texts", '[');
    for (uint32_t id = 0; id <= sl_string_set_count(texts); id++)
        sl_json_text(json, NULL, sl_text_at(texts, id));
    sl_json_close(json, ']');
    sl_json_end(json);
    char *text = sl_draft_close(draft);
    sl_pack_bytes(html, "facts", text, draft->size);
    free(text);
}

static double value_at(const sl_grid *grid, size_t row, size_t column)
{
    return ((const double *)sl_vector_at(&grid->rows, row))[column];
}

/* Times of samples are whole microseconds, and estimates are whole 256ths. viewer/packing.js has
 * the same list. */
static const double steps[] = {1000, 1, 1.0 / 256};

static size_t choose_step(const sl_grid *grid, size_t column)
{
    size_t step = 0;
    for (size_t row = 0; row < grid->rows.count; row++) {
        while (step + 1 < SL_COUNT_OF(steps) && fmod(value_at(grid, row, column), steps[step]) != 0)
            step++;
    }
    return step;
}

/*  | row count | the first column's step | its values, in zigzag varints of those | the second...
 * Like values that stand together compress better. */
void sl_pack_grid(sl_vector *html, const sl_grid *grid)
{
    sl_vector bytes = SL_VECTOR_OF(uint8_t);
    sl_pack_number(&bytes, grid->rows.count);
    const char *name = grid->columns;
    for (size_t column = 0; *name; column++) {
        size_t step = choose_step(grid, column);
        sl_pack_number(&bytes, step);
        int64_t before = 0;
        for (size_t row = 0; row < grid->rows.count; row++) {
            double value = value_at(grid, row, column) / steps[step];
            int64_t number = llround(fmax(fmin(value, 1e18), -1e18));
            sl_pack_number(&bytes, sl_zigzag(number - before));
            before = *name == '+' ? number : 0;
        }
        name += strcspn(name, " ");
        name += *name == ' ';
    }
    pack(html, grid->name, grid->columns, bytes.items, bytes.count);
    sl_vector_free(&bytes);
}
