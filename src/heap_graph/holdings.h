/* Chosen objects, as one row for each path that holds some of them. Rows own their text, so they
 * outlive their graph. */
#ifndef SL_HEAP_GRAPH_HOLDINGS_H
#define SL_HEAP_GRAPH_HOLDINGS_H

#include "heap_graph/retention.h"

typedef struct {
    const char *class_name; /* or NULL for all */
    const char *site;       /* the whole FILE:LINE, as the site or the application's; or NULL */
    bool is_class_by_class; /* each class's rows retain what they would if it alone were chosen */
    bool is_compared;       /* with another heap's rows, which need not name the same keys */
    bool is_by_age;
    uint32_t age_max;
} sl_object_selection;

typedef struct {
    char *name;
    uint64_t objects;
} sl_site_count;

typedef struct {
    char *path;
    char *plain_path; /* with no keys, if the rows are compared; or NULL */
    sl_vector parts;  /* char * */
    char *class_name;
    char *example;   /* the text of one of the objects, or NULL */
    sl_vector sites; /* sl_site_count, the most objects first */

    /* A byte is retained by the nearest chosen object that dominates it, so rows add up. */
    sl_weight weight;
    sl_weight earlier; /* set by `sl_holdings_compare` */
} sl_holding;

/* Lists the chosen objects, as sl_node_id. */
sl_vector sl_objects_select(const sl_graph *graph, sl_object_selection choice);

/* Lists the paths that hold the chosen objects, as sl_holding, the most retained first. */
sl_vector sl_holdings_new(sl_heap_paths *paths, const sl_dominators *dominators,
                          sl_object_selection choice);

/* Keeps the rows that have more objects or bytes than before, the most new bytes first. Both lists
 * must have been made with `is_compared`. */
void sl_holdings_compare(sl_vector *holdings, const sl_vector *earlier);

/* The row's weight less the earlier one, and never below 0. */
sl_weight sl_holding_gain(const sl_holding *holding);

void sl_holdings_free(sl_vector *holdings);

#endif
