#include "adapters/ruby/vm/reachability.h"

#include <string.h>

#include "adapters/ruby/vm/ruby_api.h"

void rb_objspace_reachable_objects_from(VALUE object, void (*visit)(VALUE, void *), void *context);
void rb_objspace_reachable_objects_from_root(void (*visit)(const char *, VALUE, void *),
                                             void *context);

typedef struct {
    sl_table *reached;
    bool has_failed;
} search;

static void reach(VALUE object, void *context)
{
    search *walk = context;
    walk->has_failed |= !sl_table_intern(walk->reached, &object);
}

static void reach_root(const char *category, VALUE object, void *context)
{
    if (strcmp(category, "machine_context") != 0)
        reach(object, context);
}

/* Ids are given in order, so the table is its own queue. */
bool sl_reachability_find(sl_table *reached)
{
    search walk = {reached, false};
    rb_objspace_reachable_objects_from_root(reach_root, &walk);
    for (uint32_t id = 1; id <= reached->count && !walk.has_failed; id++)
        rb_objspace_reachable_objects_from(*(VALUE *)sl_table_entry(reached, id), reach, &walk);
    return !walk.has_failed;
}
