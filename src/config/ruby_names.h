/* How Ruby's roots and internal objects appear in paths. Snapshots and dumps must agree on it. */
#ifndef SL_CONFIG_RUBY_NAMES_H
#define SL_CONFIG_RUBY_NAMES_H

#include <string.h>

#include "slotlight/snapshots.h"

typedef struct {
    const char *name;
    unsigned flags;
} sl_ruby_root;

static inline sl_ruby_root sl_ruby_root_of(const char *category)
{
    if (strcmp(category, "machine_context") == 0)
        return (sl_ruby_root){"(machine stack)",
                              SL_TYPE_ROOT | SL_TYPE_LAST_RESORT | SL_TYPE_CONSERVATIVE};
    return (sl_ruby_root){strcmp(category, "global_tbl") == 0   ? "(globals)"
                          : strcmp(category, "finalizers") == 0 ? "(finalizers)"
                          : strcmp(category, "end_proc") == 0   ? "(at_exit)"
                                                                : "(VM)",
                          SL_TYPE_ROOT};
}

/* An environment, and from 4.0 a list of fields, is how one of the program's objects holds another.
 * The other internal objects are code and its caches. */
static inline unsigned sl_ruby_flags_of_internal(const char *kind)
{
    bool holds_data = strcmp(kind, "env") == 0 || strcmp(kind, "fields") == 0;
    return SL_TYPE_FOLDED | (holds_data ? 0 : SL_TYPE_LAST_RESORT);
}

/* What a path calls the references of an extension's C struct. It takes the type's name as "%.*s".
 */
#define SL_RUBY_C_TYPE_FORMAT "(C type %.*s)"
enum {
    SL_RUBY_C_TYPE_NAME_MAX = 200,
};

/* The key of a worker's property that says whether its parent called Process.warmup. A Ruby without
 * that method has none. */
#define SL_WARMUP_PROPERTY "warmup"
#define SL_WARMUP_NOT_CALLED "not called"

#endif
