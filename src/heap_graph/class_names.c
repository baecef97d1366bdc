#include "heap_graph/class_names.h"

#include "util/errors.h"
#include "util/spelling.h"

sl_class_names sl_class_names_new(void)
{
    return (sl_class_names){sl_string_set_new(), sl_string_set_new()};
}

void sl_class_names_free(sl_class_names *names)
{
    sl_string_set_free(&names->with_objects);
    sl_string_set_free(&names->all);
}

static void learn(sl_string_set *set, const char *name)
{
    if (*name)
        sl_intern_text(set, name);
}

void sl_class_names_add(sl_class_names *names, const sl_graph *graph, const sl_recording *recording)
{
    SL_FOR_EACH (const sl_graph_type, type, &graph->types) {
        learn(&names->with_objects, sl_graph_text(graph, type->name));
        learn(&names->all, sl_graph_text(graph, type->name));
    }
    for (sl_node_id node = 1; node < sl_graph_size(graph); node++) {
        if (sl_graph_is_anchor(graph, node) &&
            *sl_graph_keyword(graph, sl_graph_type_of(graph, node)->name))
            learn(&names->all, sl_graph_text(graph, sl_graph_node(graph, node)->title));
    }
    SL_FOR_EACH (const sl_origin, origin, &recording->origins) {
        learn(&names->all, sl_name_at(recording, origin->class_name));
    }
}

static bool ends_in_name(const char *whole, const char *name)
{
    size_t start = strlen(whole) - strlen(name);
    return strlen(whole) > strlen(name) && strchr(":.+/", whole[start - 1]) &&
           strcmp(whole + start, name) == 0;
}

static void find_in_namespaces(const sl_string_set *set, const char *typed, const char *found[2])
{
    for (uint32_t id = 1; id <= sl_string_set_count(set); id++) {
        if (ends_in_name(sl_string_set_at(set, id), typed))
            found[found[0] != NULL] = sl_string_set_at(set, id);
    }
}

/* The namespace that was typed may be the wrong part, or a Mono class's type arguments missing. */
static size_t distance_of(const char *known, const char *typed)
{
    const char *last_part = typed + strlen(typed);
    while (last_part > typed && !strchr(":.", last_part[-1]))
        last_part--;
    char *bare = sl_need(strndup(known, strcspn(known, "<")));
    size_t loose = sl_spelling_distance(bare, last_part) + 1;
    size_t strict = sl_spelling_distance(known, typed);
    free(bare);
    return strict < loose ? strict : loose;
}

static void say_unknown(const sl_string_set *set, const char *typed)
{
    char *nearest = sl_spelling_nearest(set, typed, distance_of);
    sl_say("--why %s is no class that this heap knows%s%s", typed,
           *nearest ? "; the nearest names are " : "", nearest);
    free(nearest);
}

const char *sl_class_names_find(const sl_class_names *names, const char *typed)
{
    for (uint32_t id = 1; id <= sl_string_set_count(&names->all); id++) {
        if (strcmp(sl_string_set_at(&names->all, id), typed) == 0)
            return sl_string_set_at(&names->all, id);
    }
    const char *found[2] = {NULL, NULL};
    find_in_namespaces(&names->with_objects, typed, found);
    if (!found[0])
        find_in_namespaces(&names->all, typed, found);
    if (found[1])
        sl_say("--why %s could be %s or %s; give the whole name", typed, found[0], found[1]);
    else if (!found[0])
        say_unknown(&names->all, typed);
    return found[1] ? NULL : found[0];
}
