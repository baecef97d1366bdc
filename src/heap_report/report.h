/* What `slotlight heap` says of one heap, ready to print as text or JSON. */
#ifndef SL_HEAP_REPORT_REPORT_H
#define SL_HEAP_REPORT_REPORT_H

#include <stdio.h>

#include "heap_graph/class_names.h"
#include "heap_graph/heap_file.h"
#include "heap_graph/holdings.h"
#include "heap_graph/main_holder.h"

typedef struct {
    sl_heap_source heap;
    sl_heap_source earlier; /* for --since: with a number and no path, it is in the same file */
    const char *class_name; /* or NULL */
    const char *site;       /* FILE:LINE, or NULL */
    sl_grouping style;
    uint32_t top; /* rows to show, or 0 for all */
} sl_heap_query;

typedef enum {
    SL_COMPARED_NOT,
    SL_COMPARED_BY_OBJECT,
    SL_COMPARED_BY_PATH,
} sl_comparison;

typedef struct {
    sl_heap_query
        query; /* with the earlier snapshot's number, and its class's or site's whole name */
    sl_heap_file file;
    sl_graph graph;
    sl_dominators dominators;
    sl_heap_paths paths;
    sl_weight total;
    sl_weight unreached;
    uint64_t with_site; /* objects */

    /* With a class, a site or an earlier heap. */
    sl_comparison comparison;
    char *earlier_path;    /* or NULL if that heap is in the same file */
    sl_class_names known;  /* to either heap */
    sl_vector holdings;    /* sl_holding */
    sl_weight chosen;      /* the sum of their gains */
    sl_site_holder holder; /* with a class or a site, unless totals are compared */
    char *whole_site;

    /* Set where the query has none of those. */
    sl_vector classes;  /* sl_class_row */
    sl_vector holders;  /* sl_node_id */
    sl_vector branches; /* sl_branch */
} sl_heap_report;

/* Reads the heap and answers the query. The report must be freed even if that fails. */
bool sl_heap_report_make(sl_heap_report *report, sl_heap_query query);
void sl_heap_report_free(sl_heap_report *report);

/* What the heap's source cannot tell, as sentences. The list ends with NULL. */
void sl_heap_report_notes(const sl_heap_report *report, const char *notes[static 4]);

void sl_heap_report_print(sl_heap_report *report, FILE *out);
void sl_heap_report_print_json(sl_heap_report *report, FILE *out);

/* The class or the site that was asked about, or NULL. */
static inline const char *sl_heap_report_subject(const sl_heap_report *report)
{
    return report->query.site ? report->query.site : report->query.class_name;
}

static inline bool sl_heap_report_has_holdings(const sl_heap_report *report)
{
    return sl_heap_report_subject(report) || report->comparison != SL_COMPARED_NOT;
}

static inline size_t sl_heap_report_shown(const sl_heap_report *report, const sl_vector *rows)
{
    return report->query.top && report->query.top < rows->count ? report->query.top : rows->count;
}

#endif
