/* Packs data into the page: each piece is an element with gzip in base64, which viewer/packing.js
 * reads. Nothing that a recording says is ever markup. */
#ifndef SL_HTML_PACKING_H
#define SL_HTML_PACKING_H

#include "util/containers.h"
#include "util/json_writer.h"

/* Rows of numbers, which are kept to a 256th. `columns` has their names, parted by spaces. One that
 * begins with "+" is stored as steps from the row before, which suits a sorted column. */
typedef struct {
    const char *name;
    const char *columns;
    size_t row_count;
    sl_vector values; /* for each column, its numbers so far in a few bytes each */
} sl_grid;

sl_grid sl_grid_new(const char *name, const char *columns);

/* Ids count from 1, so this grid begins with a row of zeroes. */
sl_grid sl_grid_of_ids(const char *name, const char *columns);

void sl_grid_add(sl_grid *grid, const double *row);
void sl_grid_free(sl_grid *grid);

/* These append to a vector of char. */
void sl_pack_text(sl_vector *html, const char *text);
void sl_pack_grid(sl_vector *html, const sl_grid *grid);
void sl_pack_bytes(sl_vector *html, const char *name, const void *bytes, size_t size);

/* Ends the page's JSON with the texts that its grids refer to, and appends it. Closes the draft. */
void sl_pack_facts(sl_vector *html, sl_json_writer *json, sl_draft *draft,
                   const sl_string_set *texts);

/* Appends a varint to a vector of bytes. */
void sl_pack_number(sl_vector *bytes, uint64_t number);

#endif
