#include "analysis/packed_costs.h"

#include <math.h>

#include "base/varint.h"

enum {
    CELL_WORDS = sizeof(sl_cell) / sizeof(uint32_t),
    KEY_WORDS = sizeof(sl_cost_key) / sizeof(uint32_t),
    SUM_NUMBERS = sizeof(sl_cost_sum) / sizeof(double),
    ITEM_BYTES_MAX = (2 + CELL_WORDS + SUM_NUMBERS) * SL_VARINT_MAX,
};

/* ---- Bytes ---- */

static uint64_t get_number(const uint8_t **at)
{
    uint64_t number = 0;
    sl_varint_get(at, *at + SL_VARINT_MAX, &number);
    return number;
}

/*  | a bit for each word that is not as in the item before | the signed step of each such word | */
static uint8_t *put_words(uint8_t *at, uint32_t *words, const void *item, unsigned count)
{
    uint8_t *changes = at++;
    *changes = 0;
    for (unsigned i = 0; i < count; i++) {
        uint32_t word = ((const uint32_t *)item)[i];
        if (word != words[i]) {
            *changes |= (uint8_t)(1U << i);
            at = sl_varint_put(at, sl_zigzag((int64_t)word - words[i]));
        }
        words[i] = word;
    }
    return at;
}

static void get_words(const uint8_t **at, void *item)
{
    for (unsigned changes = *(*at)++; changes; changes &= changes - 1)
        ((uint32_t *)item)[__builtin_ctz(changes)] += (uint32_t)sl_unzigzag(get_number(at));
}

/*  | a bit for each number that is not 0 | each of those: a whole one in zigzag, or 0 and 8 bytes |
 */
static uint8_t *put_sum(uint8_t *at, const sl_cost_sum *sum)
{
    double numbers[SUM_NUMBERS];
    memcpy(numbers, sum, sizeof numbers);
    uint8_t *present = at++;
    *present = 0;
    for (unsigned i = 0; i < SUM_NUMBERS; i++) {
        if (numbers[i] == 0)
            continue;
        *present |= (uint8_t)(1U << i);
        bool is_whole = fabs(numbers[i]) < 0x1p62 && (double)(int64_t)numbers[i] == numbers[i];
        at = sl_varint_put(at, is_whole ? sl_zigzag((int64_t)numbers[i]) : 0);
        if (!is_whole)
            at = mempcpy(at, &numbers[i], sizeof(double));
    }
    return at;
}

static void get_row(const uint8_t **at, sl_cost_row *row)
{
    get_words(at, &row->key);
    double numbers[SUM_NUMBERS] = {0};
    for (unsigned present = *(*at)++; present; present &= present - 1) {
        double *number = &numbers[__builtin_ctz(present)];
        *number = (double)sl_unzigzag(get_number(at));
        if (*number == 0) {
            memcpy(number, *at, sizeof *number);
            *at += sizeof *number;
        }
    }
    memcpy(&row->sum, numbers, sizeof numbers);
}

static void append_bytes(sl_vector *bytes, const uint8_t *start, const uint8_t *end)
{
    memcpy(sl_need(sl_vector_extend(bytes, (size_t)(end - start))), start, (size_t)(end - start));
}

/* ---- Packing ---- */

/* Only the cells that some row has are kept, in the order of their first rows. */
sl_packed_costs sl_costs_pack(const sl_cost_table *table, sl_cell_mapper *map, void *context)
{
    sl_packed_costs packed = {table->period_ns, .cells = SL_VECTOR_OF(uint8_t)};
    uint32_t *ids = sl_zeroed((size_t)table->cells.count + 1, sizeof *ids);
    uint32_t last_cell[CELL_WORDS] = {0};
    uint8_t item[ITEM_BYTES_MAX];
    SL_FOR_EACH_MEASURE (measure) {
        sl_vector *rows = &packed.rows[sl_measure_index(measure)];
        *rows = SL_VECTOR_OF(uint8_t);
        uint32_t last_key[KEY_WORDS] = {0};
        SL_FOR_EACH (const sl_cost_row, row, sl_cost_table_rows(table, measure)) {
            sl_cost_key key = row->key;
            if (sl_cost_sum_is_empty(&row->sum))
                continue;
            if (!ids[key.cell]) {
                sl_cell cell = *sl_cost_table_cell(table, key.cell);
                if (map)
                    map(context, &cell);
                append_bytes(&packed.cells, item, put_words(item, last_cell, &cell, CELL_WORDS));
                ids[key.cell] = ++packed.cell_count;
            }
            key.cell = ids[key.cell];
            append_bytes(rows, item,
                         put_sum(put_words(item, last_key, &key, KEY_WORDS), &row->sum));
        }
    }
    free(ids);
    return packed;
}

void sl_packed_costs_free(sl_packed_costs *packed)
{
    sl_vector_free(&packed->cells);
    for (size_t i = 0; i < SL_MEASURES; i++)
        sl_vector_free(&packed->rows[i]);
}

size_t sl_packed_costs_bytes(const sl_packed_costs *packed)
{
    size_t bytes = packed->cells.count;
    for (size_t i = 0; i < SL_MEASURES; i++)
        bytes += packed->rows[i].count;
    return bytes;
}

/* ---- Reading ---- */

typedef struct {
    const uint8_t *at;
    size_t left;
    sl_cost_row row;
} row_reader;

static row_reader rows_of(const sl_packed_costs *packed, const sl_measure *measure)
{
    const sl_vector *bytes = &packed->rows[sl_measure_index(measure)];
    return (row_reader){.at = bytes->items, .left = bytes->count};
}

static bool read_row(row_reader *reader)
{
    if (reader->left == 0)
        return false;
    const uint8_t *start = reader->at;
    get_row(&reader->at, &reader->row);
    reader->left -= (size_t)(reader->at - start);
    return true;
}

void sl_costs_unpack(sl_cost_table *table, const sl_packed_costs *packed, sl_cell_mapper *map,
                     void *context)
{
    uint32_t *copies = sl_zeroed((size_t)packed->cell_count + 1, sizeof *copies);
    const uint8_t *at = packed->cells.items;
    sl_cell cell = {0};
    for (uint32_t id = 1; id <= packed->cell_count; id++) {
        get_words(&at, &cell);
        sl_cell copy = cell;
        if (map)
            map(context, &copy);
        copies[id] = sl_intern(&table->cells, &copy);
    }
    SL_FOR_EACH_MEASURE (measure) {
        for (row_reader rows = rows_of(packed, measure); read_row(&rows);)
            sl_cost_table_add_row(table, measure, copies[rows.row.key.cell], &rows.row,
                                  packed->period_ns);
    }
    free(copies);
}

void sl_packed_costs_weigh(const sl_packed_costs *packed, const sl_measure *measure,
                           sl_amount *by_stack)
{
    row_reader rows = rows_of(packed, measure);
    uint32_t *stacks = sl_zeroed((size_t)packed->cell_count + 1, sizeof *stacks);
    const uint8_t *at = packed->cells.items;
    sl_cell cell = {0};
    for (uint32_t id = 1; rows.left > 0 && id <= packed->cell_count; id++) {
        get_words(&at, &cell);
        stacks[id] = cell.stack;
    }
    while (read_row(&rows))
        sl_amount_add(&by_stack[stacks[rows.row.key.cell]],
                      (sl_amount){fabs(rows.row.sum.amount.size), fabs(rows.row.sum.amount.count)});
    free(stacks);
}
