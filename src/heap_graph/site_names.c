#include "heap_graph/site_names.h"

#include "base/folder.h"
#include "util/containers.h"
#include "util/errors.h"
#include "util/spelling.h"

enum {
    /* Another file is further off than any line of the same one. */
    LINES_PER_LETTER = 100000,
};

bool sl_site_is_line(const char *typed)
{
    const char *colon = strrchr(typed, ':');
    return colon && colon > typed && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
}

static bool ends_in(const char *path, const char *end)
{
    end += strncmp(end, "./", 2) == 0 ? 2 : 0;
    size_t size = strlen(path);
    size_t end_size = strlen(end);
    return size >= end_size && strcmp(path + size - end_size, end) == 0 &&
           (size == end_size || path[size - end_size - 1] == '/');
}

/* A main script is recorded as it was named, which may be less than was typed. */
static bool matches(const char *known, const char *typed)
{
    return ends_in(known, typed) || (*typed == '/' && ends_in(typed, known));
}

static void learn(sl_string_set *known, const sl_graph *graph, uint32_t text, bool *is_known)
{
    if (!is_known[text] && sl_site_is_line(sl_graph_text(graph, text)))
        sl_intern_text(known, sl_graph_text(graph, text));
    is_known[text] = true;
}

static sl_string_set list_lines(const sl_graph *graph)
{
    sl_string_set known = sl_string_set_new();
    bool *is_known = sl_zeroed((size_t)sl_string_set_count(&graph->texts) + 1, sizeof *is_known);
    SL_FOR_EACH (const sl_graph_lines, lines, &graph->lines) {
        learn(&known, graph, lines->site, is_known);
        learn(&known, graph, lines->app_site, is_known);
    }
    for (sl_node_id node = 1; !graph->origins && node < sl_graph_size(graph); node++)
        learn(&known, graph, sl_graph_node(graph, node)->site, is_known);
    free(is_known);
    return known;
}

static size_t distance_of(const char *known, const char *typed)
{
    char *files[] = {sl_format("%s", known), sl_format("%s", typed)};
    unsigned long lines[2];
    for (size_t i = 0; i < SL_COUNT_OF(files); i++) {
        char *colon = strrchr(files[i], ':');
        lines[i] = strtoul(colon + 1, NULL, 10);
        *colon = '\0';
    }
    size_t letters = sl_lesser_of(sl_spelling_distance(files[0], files[1]),
                                  sl_spelling_distance(files[0], sl_path_name(files[1])) + 1);
    size_t gap = sl_greater_of(lines[0], lines[1]) - sl_lesser_of(lines[0], lines[1]);
    free(files[0]);
    free(files[1]);
    return letters * LINES_PER_LETTER + sl_lesser_of(gap, LINES_PER_LETTER - 1);
}

static void say_unknown(const sl_string_set *known, const char *typed)
{
    char *nearest = sl_spelling_nearest(known, typed, distance_of);
    if (*nearest)
        sl_say(
            "--why %s is no line at which this heap's objects were allocated; the nearest are %s",
            typed, nearest);
    else
        sl_say("--why %s needs allocation sites, and this heap has none; record allocations, or "
               "trace them before a dump",
               typed);
    free(nearest);
}

char *sl_site_find(const sl_graph *graph, const char *typed)
{
    sl_string_set known = list_lines(graph);
    const char *found[2] = {NULL, NULL};
    for (uint32_t id = 1; id <= sl_string_set_count(&known); id++) {
        if (matches(sl_string_set_at(&known, id), typed))
            found[found[0] != NULL] = sl_string_set_at(&known, id);
    }
    if (sl_string_set_find(&known, typed, strlen(typed))) {
        found[0] = typed;
        found[1] = NULL;
    }
    if (found[1])
        sl_say("--why %s could be %s or %s; give more of its path", typed, found[0], found[1]);
    else if (!found[0])
        say_unknown(&known, typed);
    char *whole = found[0] && !found[1] ? sl_format("%s", found[0]) : NULL;
    sl_string_set_free(&known);
    return whole;
}
