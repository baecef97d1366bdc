#include "heap_graph/class_names.h"

#include "util/errors.h"
#include "util/spelling.h"

enum {
    NEAREST_MAX = 3,
};

typedef struct {
    const char *name;
    size_t distance;
    size_t size_gap; /* to the name that was typed */
} candidate;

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

static int compare_candidates(const void *left, const void *right)
{
    const candidate *one = left;
    const candidate *other = right;
    if (one->distance != other->distance)
        return one->distance < other->distance ? -1 : 1;
    if (one->size_gap != other->size_gap)
        return one->size_gap < other->size_gap ? -1 : 1;
    return strcmp(one->name, other->name);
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
    sl_vector candidates = SL_VECTOR_OF(candidate);
    for (uint32_t id = 1; id <= sl_string_set_count(set); id++) {
        const char *name = sl_string_set_at(set, id);
        size_t size_gap = (size_t)labs((long)strlen(name) - (long)strlen(typed));
        sl_append(&candidates, &(candidate){name, distance_of(name, typed), size_gap});
    }
    sl_vector_sort(&candidates, compare_candidates);
    const candidate *nearest = candidates.items;
    char *text = sl_format("is no class that this heap knows");
    for (size_t i = 0; i < candidates.count && i < NEAREST_MAX; i++) {
        char *longer =
            sl_format("%s%s%s", text, i ? ", " : "; the nearest names are ", nearest[i].name);
        free(text);
        text = longer;
    }
    sl_vector_free(&candidates);
    sl_say("--why %s %s", typed, text);
    free(text);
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
