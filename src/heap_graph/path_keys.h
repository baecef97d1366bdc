/* Adds hashes' keys to the paths of some objects. A key that names a part of a record tells where
 * they are, but a table's keys would split one path into thousands. So which keys show depends on
 * how the objects are spread over them. */
#ifndef SL_HEAP_GRAPH_PATH_KEYS_H
#define SL_HEAP_GRAPH_PATH_KEYS_H

#include "heap_graph/heap_paths.h"

/* Which of the keys at one step of a plain path are shown. */
typedef enum {
    SL_KEYS_ALL,
    SL_KEYS_FEW,    /* all if they are few, and else those with a good part of the bytes */
    SL_KEYS_MAIN,   /* one that leads to nearly all of the bytes */
    SL_KEYS_SHARED, /* one that leads to all the objects, so that no path is split */
} sl_key_rule;

/* Gives new paths to the chosen nodes and to all on the way to them. They last until the next
 * call. The cost follows the number of those nodes, and not the heap's size. */
void sl_path_keys_name(sl_heap_paths *paths, const sl_node_id *chosen, size_t count,
                       sl_key_rule rule);

#endif
