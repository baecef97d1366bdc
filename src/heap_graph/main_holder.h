/* What holds most of some objects, and who put them there.
 *
 * On the way from a root to the objects, one container fans out into many **entries**, each of
 * which holds its part of them. The line that made the entries is the one that leaks. */
#ifndef SL_HEAP_GRAPH_MAIN_HOLDER_H
#define SL_HEAP_GRAPH_MAIN_HOLDER_H

#include "heap_graph/heap_paths.h"

typedef struct {
    char *path; /* or NULL if nothing fans out, as with one string that grows */
    uint64_t objects;
    uint64_t held_bytes; /* of the chosen objects */

    /* Where most of them were allocated, or NULL and 0 if none has a site. */
    char *site;
    char *app_site;  /* the application's line that led there, or else `site` */
    uint32_t origin; /* 1 + an index into the recording's origins, which has the stack */
} sl_holder_entry;

typedef struct {
    char *path;          /* or NULL if no object was chosen */
    uint64_t bytes;      /* of the chosen objects, at the end of the path or beyond it */
    uint64_t site_bytes; /* of all the chosen objects */
    sl_holder_entry entry;
} sl_site_holder;

/* Finds the main holder of the chosen nodes (sl_node_id). Its cost follows their number, and not
 * the heap's size. */
sl_site_holder sl_main_holder_find(sl_heap_paths *paths, const sl_vector *chosen);
void sl_site_holder_free(sl_site_holder *holder);

#endif
