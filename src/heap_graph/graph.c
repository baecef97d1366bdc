#include "heap_graph/graph.h"

#include "util/containers.h"

sl_graph sl_graph_new(void)
{
    return (sl_graph){.texts = sl_string_set_new(),
                      .types = SL_VECTOR_OF(sl_graph_type),
                      .nodes = SL_VECTOR_OF(sl_node),
                      .edges = SL_VECTOR_OF(sl_edge),
                      .lines = SL_VECTOR_OF(sl_graph_lines),
                      .warnings = SL_VECTOR_OF(char *)};
}

void sl_graph_free(sl_graph *graph)
{
    sl_string_set_free(&graph->texts);
    sl_vector_free(&graph->types);
    sl_vector_free(&graph->nodes);
    sl_vector_free(&graph->edges);
    sl_free_texts(&graph->warnings);
    free(graph->ages);
    free(graph->origins);
    sl_vector_free(&graph->lines);
    graph->ages = graph->origins = NULL;
}

uint32_t sl_graph_intern(sl_graph *graph, const char *text)
{
    return *text ? sl_intern_text(&graph->texts, text) : 0;
}

uint32_t sl_graph_keep_text(sl_graph *graph, char *text)
{
    uint32_t id = sl_graph_intern(graph, text);
    free(text);
    return id;
}

const char *sl_graph_keyword(const sl_graph *graph, uint32_t class_name)
{
    const char *name = sl_graph_text(graph, class_name);
    return strcmp(name, "Class") == 0 ? "class " : strcmp(name, "Module") == 0 ? "module " : "";
}
