/* The classes that a heap knows, with or without objects, for looking up a name that was typed. */
#ifndef SL_HEAP_GRAPH_CLASS_NAMES_H
#define SL_HEAP_GRAPH_CLASS_NAMES_H

#include "heap_graph/graph.h"
#include "reader/recording.h"

typedef struct {
    sl_string_set with_objects;
    sl_string_set all;
} sl_class_names;

sl_class_names sl_class_names_new(void);
void sl_class_names_free(sl_class_names *names);

/* Adds a heap's classes. A Mono snapshot has only classes with objects, so those that `recording`
 * saw count too. */
void sl_class_names_add(sl_class_names *names, const sl_graph *graph,
                        const sl_recording *recording);

/* Returns the whole name of `typed`, which may lack its namespace. Fails if no class has that name,
 * or two do. */
const char *sl_class_names_find(const sl_class_names *names, const char *typed);

#endif
