/* A dump's classes: their names, and which are singleton classes.
 *
 * From 3.1 a class's line says so, and gives its superclass. Before that both must be read off its
 * references, which is why all answers wait until the graph is linked. */
#ifndef SL_HEAP_GRAPH_DUMP_CLASSES_H
#define SL_HEAP_GRAPH_DUMP_CLASSES_H

#include "heap_graph/builder.h"
#include "heap_graph/dump_line.h"

typedef struct {
    uint64_t address;
    uint64_t metaclass;
    uint64_t superclass;
    uint32_t name;
    uint32_t real_name; /* of a singleton class's real class, if the line has it */
    bool is_class;      /* and no module */
    bool is_singleton;
    bool is_included_module; /* Ruby's hidden stand-in for one, among a class's ancestors */
} sl_dump_class;

typedef struct {
    sl_builder *builder;
    sl_table by_address; /* sl_dump_class */
    bool has_superclasses;
} sl_dump_classes;

sl_dump_classes sl_dump_classes_new(sl_builder *builder);
void sl_dump_classes_free(sl_dump_classes *classes);

/* Adds the line of a CLASS, MODULE or ICLASS. Returns its name, or 0. */
uint32_t sl_dump_classes_add(sl_dump_classes *classes, const sl_dump_line *line);

/* Works out what the lines left unsaid, once the graph is linked. */
void sl_dump_classes_finish(sl_dump_classes *classes);

/* What the objects of the class at this address are called, or 0 if the dump does not say. */
uint32_t sl_dump_classes_name_instances(const sl_dump_classes *classes, uint64_t address);

#endif
