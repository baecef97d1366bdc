#include "html/packing.h"

#include <math.h>

#include "base/varint.h"
#include "util/gzip.h"

/* Times of samples are whole microseconds, and estimates are whole 256ths. viewer/packing.js has
 * the same list. */
enum {
    STEP_THOUSAND,
    STEP_ONE,
    STEP_PART,
    PARTS = 256,
};

/* Each number is a varint: its zigzag times 2, plus 1 if it is in 256ths. */
typedef struct {
    sl_vector bytes;
    unsigned step; /* the largest that all are a multiple of */
} column;

sl_grid sl_grid_new(const char *name, const char *columns)
{
    sl_grid grid = {name, columns, 0, SL_VECTOR_OF(column)};
    for (const char *at = columns; at; at = strchr(at + 1, ' '))
        sl_append(&grid.values, &(column){SL_VECTOR_OF(uint8_t), STEP_THOUSAND});
    return grid;
}

sl_grid sl_grid_of_ids(const char *name, const char *columns)
{
    sl_grid grid = sl_grid_new(name, columns);
    double *zeroes = sl_zeroed(grid.values.count, sizeof *zeroes);
    sl_grid_add(&grid, zeroes);
    free(zeroes);
    return grid;
}

/* A damaged file can give any number. */
static int64_t within_bounds(double value)
{
    return value < 1e18 ? (value > -1e18 ? (int64_t)value : (int64_t)-1e18) : (int64_t)1e18;
}

void sl_grid_add(sl_grid *grid, const double *row)
{
    SL_FOR_EACH (column, each, &grid->values) {
        double value = *row++;
        int64_t number = within_bounds(value);
        bool is_whole = (double)number == value;
        if (!is_whole)
            number = within_bounds(round(value * PARTS));
        if (!is_whole || (each->step == STEP_THOUSAND && number % 1000 != 0))
            each->step = is_whole ? STEP_ONE : STEP_PART;
        sl_pack_number(&each->bytes, sl_zigzag(number) << 1 | !is_whole);
    }
    grid->row_count++;
}

void sl_grid_free(sl_grid *grid)
{
    SL_FOR_EACH (column, each, &grid->values)
        sl_vector_free(&each->bytes);
    sl_vector_free(&grid->values);
}

void sl_pack_text(sl_vector *html, const char *text)
{
    size_t size = strlen(text);
    memcpy(sl_need(sl_vector_extend(html, size)), text, size);
}

void sl_pack_number(sl_vector *bytes, uint64_t number)
{
    if (bytes->capacity - bytes->count < SL_VARINT_MAX) {
        sl_need(sl_vector_extend(bytes, SL_VARINT_MAX));
        bytes->count -= SL_VARINT_MAX;
    }
    uint8_t *start = bytes->items;
    bytes->count = (size_t)(sl_varint_put(start + bytes->count, number) - start);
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

static int64_t in_steps(uint64_t stored, unsigned step)
{
    int64_t number = sl_unzigzag(stored >> 1);
    if (step == STEP_PART && !(stored & 1))
        return within_bounds((double)number * PARTS);
    return step == STEP_THOUSAND ? number / 1000 : number;
}

/*  | row count | the first column's step | its values, in zigzag varints of those | the second...
 * Like values that stand together compress better. */
void sl_pack_grid(sl_vector *html, const sl_grid *grid)
{
    sl_vector bytes = SL_VECTOR_OF(uint8_t);
    sl_pack_number(&bytes, grid->row_count);
    const char *name = grid->columns;
    SL_FOR_EACH (const column, each, &grid->values) {
        sl_pack_number(&bytes, each->step);
        const uint8_t *at = each->bytes.items;
        int64_t before = 0;
        for (size_t row = 0; row < grid->row_count; row++) {
            uint64_t stored = 0;
            sl_varint_get(&at, at + SL_VARINT_MAX, &stored);
            int64_t number = in_steps(stored, each->step);
            sl_pack_number(&bytes, sl_zigzag(number - before));
            before = *name == '+' ? number : 0;
        }
        name += strcspn(name, " ");
        name += *name == ' ';
    }
    pack(html, grid->name, grid->columns, bytes.items, bytes.count);
    sl_vector_free(&bytes);
}
