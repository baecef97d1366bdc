#include "analysis/call_tree.h"

typedef struct {
    uint32_t id;
    uint32_t callers;
    size_t last_row;
    bool is_listed;
    sl_call call;
} node;

/* A list of neighbours is a tree of one level. */
typedef struct {
    sl_stack_table stacks;
    sl_vector nodes; /* node, by stack */
} call_trie;

typedef struct {
    call_trie calls;
    call_trie callers;
    call_trie callees;
    sl_call focus;
    const regex_t *match;
    size_t row; /* the one being added, from 1 */
    double row_size;
} builder;

/* A stack counts once for a node, however often it recurses through it. */
static node *charge(const builder *building, call_trie *to, uint32_t callers, uint32_t method)
{
    uint32_t id =
        sl_stack_table_push(&to->stacks, callers, sl_stack_table_marker(&to->stacks, method));
    node *found = sl_reach(&to->nodes, id);
    if (!found->id) {
        const char *name = sl_text_at(to->stacks.texts, method);
        *found = (node){id, callers, .call.method = method,
                        .is_listed =
                            !building->match || regexec(building->match, name, 0, NULL, 0) == 0};
    }
    found->call.total += found->last_row == building->row ? 0 : building->row_size;
    found->last_row = building->row;
    return found;
}

/* `methods` has the root first. */
static void add_path(builder *building, const uint32_t *methods, size_t count)
{
    uint32_t callers = 0;
    for (size_t depth = 0; depth < count; depth++) {
        node *found = charge(building, &building->calls, callers, methods[depth]);
        found->call.depth = (uint32_t)depth;
        found->call.self += depth + 1 == count ? building->row_size : 0;
        callers = found->id;
    }
}

/* Returns the depth of the outermost call of the focus, or `count` if there is none. */
static size_t add_neighbours(builder *building, const uint32_t *methods, size_t count)
{
    size_t outermost = count;
    for (size_t depth = count; depth-- > 0;) {
        if (methods[depth] != building->focus.method)
            continue;
        outermost = depth;
        if (depth > 0)
            charge(building, &building->callers, 0, methods[depth - 1]);
        if (depth + 1 < count)
            charge(building, &building->callees, 0, methods[depth + 1]);
        else
            building->focus.self += building->row_size;
    }
    building->focus.total += outermost < count ? building->row_size : 0;
    return outermost;
}

/* By callers, and among those the smallest first. */
static int compare_nodes(const void *left_node, const void *right_node)
{
    const node *left = left_node;
    const node *right = right_node;
    int order = sl_descending(right->callers, left->callers);
    order = order ? order : sl_descending(right->call.total, left->call.total);
    return order ? order : sl_descending(left->id, right->id);
}

/* Frees the tree. No recursion, since a stack can be as deep as the program likes. */
static sl_vector list_depth_first(call_trie *from)
{
    node *nodes = sl_reach(&from->nodes, 0);
    size_t count = from->nodes.count;
    for (size_t id = count - 1; id > 0; id--)
        nodes[nodes[id].callers].is_listed |= nodes[id].is_listed;
    qsort(nodes + 1, count - 1, sizeof *nodes, compare_nodes);
    size_t *first_callee = sl_zeroed(count, sizeof *first_callee); /* by id */
    for (size_t place = count - 1; place > 0; place--)
        first_callee[nodes[place].callers] = place;
    sl_vector calls = SL_VECTOR_OF(sl_call);
    sl_vector waiting = SL_VECTOR_OF(size_t);
    for (sl_append(&waiting, &(size_t){0}); waiting.count > 0;) {
        const node *next = &nodes[*(size_t *)sl_vector_at(&waiting, --waiting.count)];
        if (next->id)
            sl_append(&calls, &next->call);
        for (size_t at = first_callee[next->id]; at && at < count && nodes[at].callers == next->id;
             at++) {
            if (nodes[at].is_listed)
                sl_append(&waiting, &at);
        }
    }
    free(first_callee);
    sl_vector_free(&waiting);
    sl_vector_free(&from->nodes);
    sl_stack_table_free(&from->stacks);
    return calls;
}

sl_call_tree sl_call_tree_new(const sl_ranking *stacks, const char *focus, const regex_t *match)
{
    const sl_stack_table *methods = &stacks->namer.methods.table;
    const call_trie empty = {sl_stack_table_new(methods->texts), SL_VECTOR_OF(node)};
    builder building = {empty, empty, empty,
                        .focus.method = focus ? sl_intern_text(methods->texts, focus) : 0,
                        .match = match};
    sl_vector path = SL_VECTOR_OF(uint32_t);
    SL_FOR_EACH (const sl_row, row, &stacks->rows) {
        building.row++;
        building.row_size = row->figures.amount.size;
        sl_stack_table_trace(methods, row->key.name, &path);
        SL_FOR_EACH (uint32_t, call, &path)
            *call = sl_stack_table_top(methods, *call)->method;
        size_t root = focus ? add_neighbours(&building, path.items, path.count) : 0;
        add_path(&building, (uint32_t *)path.items + root, path.count - root);
    }
    sl_vector_free(&path);
    return (sl_call_tree){list_depth_first(&building.calls), building.focus,
                          list_depth_first(&building.callers), list_depth_first(&building.callees)};
}

void sl_call_tree_free(sl_call_tree *tree)
{
    sl_vector_free(&tree->nodes);
    sl_vector_free(&tree->callers);
    sl_vector_free(&tree->callees);
}
