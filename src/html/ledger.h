/* All that the page can break down by stack, merged over recordings.
 *
 * A cell is a process, a stack, a class, a thread, a path and a label. A sheet has the figures of
 * one measure by cell, and some also by period, which is a 256th of the process's run. Names are
 * labels. */
#ifndef SL_HTML_LEDGER_H
#define SL_HTML_LEDGER_H

#include "analysis/keys.h"
#include "html/packing.h"

enum {
    SL_PERIOD_BITS = 8,
    SL_PERIODS = 1 << SL_PERIOD_BITS,
    SL_SHEET_WIDTH = 4,
};

typedef struct {
    uint32_t method;
    uint32_t site;
    uint32_t file;
    uint32_t root; /* what a short form of the file's path drops */
    uint32_t gem;
    uint32_t kind; /* sl_code_kind */
    uint32_t is_marker;
    int32_t line;
} sl_page_frame;

typedef struct {
    uint32_t callers; /* a lower id, or 0 */
    uint32_t frame;
} sl_page_node;

/* The path of a collection is its reason, and that of a sample is its state. */
typedef struct {
    uint32_t process;
    uint32_t node;
    uint32_t class_name;
    uint32_t thread;
    uint32_t path;
    uint32_t label;
} sl_page_cell;

typedef struct {
    uint32_t cell;
    uint32_t period;
} sl_sheet_key;

typedef struct {
    sl_sheet_key key;
    double values[SL_SHEET_WIDTH];
} sl_sheet_row;

typedef enum {
    /* Of the whole run: objects, bytes, and the error of each. */
    SL_SHEET_ALLOCATED,
    SL_SHEET_LIVE,
    SL_SHEET_PEAK,
    SL_SHEET_GROWTH,
    SL_SHEET_DEGRADED,
    SL_SHEET_PINNED,
    SL_SHEET_STRAGGLERS,
    /* By period. */
    SL_SHEET_FLOW, /* objects and bytes allocated, and the change in those alive */
    SL_SHEET_GC,   /* collections, the full ones, and pause ns */
    SL_SHEET_TIME, /* samples, and their microseconds */
    SL_SHEETS,
} sl_sheet;

typedef struct {
    sl_table frames;            /* sl_page_frame */
    sl_table nodes;             /* sl_page_node */
    sl_table cells;             /* sl_page_cell */
    sl_table sheets[SL_SHEETS]; /* sl_sheet_row */
    unsigned joined[SL_SHEETS]; /* 2 to this many periods are one, under the last one's number */
} sl_ledger;

sl_ledger sl_ledger_new(void);
void sl_ledger_free(sl_ledger *ledger);

void sl_ledger_add(sl_ledger *ledger, sl_sheet sheet, sl_sheet_key key,
                   const double values[static SL_SHEET_WIDTH]);

/* Joins a sheet's periods in pairs. Returns false if it has only one. */
bool sl_ledger_coarsen(sl_ledger *ledger, sl_sheet sheet);

void sl_ledger_pack(const sl_ledger *ledger, sl_vector *html);

static inline uint32_t sl_period_of(uint64_t time_ns, uint64_t duration_ns)
{
    return time_ns >= duration_ns
               ? SL_PERIODS - 1
               : (uint32_t)((double)time_ns / ((double)duration_ns + 1) * SL_PERIODS) % SL_PERIODS;
}

#endif
