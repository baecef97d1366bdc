#include "analysis/require_tree.h"

#include "analysis/loading.h"
#include "reader/loads.h"

typedef struct {
    uint32_t parent; /* always a lower id, or 0 */
    uint32_t file;
} node_key;

typedef struct {
    node_key key;
    sl_require_row row;
    uint32_t gem; /* an id among the gems */
    uint32_t first_child, next;
    bool is_wanted;
} node;

typedef struct {
    uint32_t name;
    sl_require_row row;
    size_t open; /* its files on the way to the one in hand */
} gem;

static const sl_measure_id measures[SL_REQUIRE_FIGURES] = {SL_MEASURE_LIVE, SL_MEASURE_NATIVE,
                                                           SL_MEASURE_REQUIRES};

static node *node_at(const sl_require_tree *tree, uint32_t id)
{
    return sl_table_entry(&tree->nodes, id);
}

/* ---- Recordings ---- */

/* A block of a file's top-level code has that name too, but its caller is no loader. */
static bool begins_file(const sl_stack_table *stacks, uint32_t stack)
{
    const sl_code_frame *frame = sl_stack_table_top(stacks, stack);
    const char *method = sl_text_at(stacks->texts, frame->method);
    uint32_t callers = sl_stack_table_callers(stacks, stack);
    if (!frame->file || !callers)
        return false;
    return strcmp(method, SL_LOADING_METHOD) == 0 ||
           (sl_is_top_level(method) &&
            sl_is_loader(sl_text_at(stacks->texts, sl_stack_table_top(stacks, callers)->method)));
}

static void place_new_stacks(sl_require_tree *tree, const sl_stack_table *stacks)
{
    sl_vector *known = &tree->nodes_by_stack;
    for (sl_reach(known, 0); known->count <= stacks->stacks.count;) {
        uint32_t stack = (uint32_t)known->count;
        uint32_t id = *(uint32_t *)sl_vector_at(known, sl_stack_table_callers(stacks, stack));
        if (begins_file(stacks, stack)) {
            id = sl_intern(&tree->nodes, &(node_key){id, sl_stack_table_top(stacks, stack)->file});
            node_at(tree, id)->row.frame = sl_stack_table_stack(stacks, stack)->key.frame;
        }
        sl_append(known, &id);
    }
}

static bool add_recording(void *context, sl_aggregation *aggregation)
{
    sl_require_tree *tree = context;
    sl_process *process = sl_vector_at(&tree->profile->processes, aggregation->process);
    const sl_recording *recording = aggregation->reader.recording;
    uint32_t known = tree->nodes.count;
    place_new_stacks(tree, &aggregation->symbols->stacks);
    const uint32_t *nodes = tree->nodes_by_stack.items;
    for (sl_require_figure figure = 0; figure < SL_REQUIRE_FIGURES; figure++) {
        const sl_measure *measure = &sl_measures[measures[figure]];
        if (!sl_profile_counts(tree->profile, process, measure))
            continue;
        SL_FOR_EACH (const sl_cost_row, row, sl_cost_table_rows(&aggregation->table, measure)) {
            uint32_t id = nodes[sl_cost_table_cell(&aggregation->table, row->key.cell)->stack];
            if (id)
                node_at(tree, id)->row.own[figure] += row->sum.amount.size;
        }
    }
    if (recording->loads.count == 0 && tree->nodes.count > known)
        sl_append_format(&process->warnings,
                         "it has no record of a load that ended, so files have no time, and their "
                         "compiled code may count for the file that required them");
    return true;
}

void sl_require_tree_begin(sl_require_tree *tree, sl_profile *profile)
{
    *tree = (sl_require_tree){profile, SL_TABLE_OF(node, node_key), SL_VECTOR_OF(uint32_t),
                              .files = SL_VECTOR_OF(sl_require_row),
                              .gems = SL_VECTOR_OF(sl_require_row)};
    for (sl_require_figure figure = 0; figure < SL_REQUIRE_FIGURES; figure++) {
        const sl_measure *measure = &sl_measures[measures[figure]];
        if (sl_filter_applies_to(&profile->filter, measure))
            profile->measures |= sl_measure_bit(measure);
    }
    sl_append(&profile->observers, &(sl_observer){add_recording, tree});
}

/* ---- The result ---- */

static void add_figures(double *sums, const double *more)
{
    for (sl_require_figure figure = 0; figure < SL_REQUIRE_FIGURES; figure++)
        sums[figure] += more[figure];
}

static char *name_of(const sl_require_tree *tree, const sl_require_row *row, sl_key key)
{
    const sl_stack_table *stacks = &tree->profile->symbols->stacks;
    return sl_frame_name(stacks, sl_stack_table_frame(stacks, row->frame), key);
}

static bool matches(const sl_require_tree *tree, const sl_require_row *row, sl_key key,
                    const regex_t *match)
{
    char *name = name_of(tree, row, key);
    bool does = !match || regexec(match, name, 0, NULL, 0) == 0;
    free(name);
    return does;
}

static bool has_cost(const sl_require_row *row)
{
    return row->total[SL_REQUIRE_BYTES] != 0 || row->total[SL_REQUIRE_NATIVE] != 0 ||
           row->total[SL_REQUIRE_TIME] != 0;
}

static void sum_up(sl_require_tree *tree, const regex_t *match)
{
    for (uint32_t id = tree->nodes.count; id > 0; id--) {
        node *own = node_at(tree, id);
        node *parent = own->key.parent ? node_at(tree, own->key.parent) : NULL;
        add_figures(own->row.total, own->row.own);
        add_figures(parent ? parent->row.total : tree->totals, own->row.total);
        own->is_wanted |= has_cost(&own->row) && matches(tree, &own->row, SL_KEY_FILE, match);
        if (parent)
            parent->is_wanted |= own->is_wanted;
    }
}

static int compare_nodes(const void *left, const void *right, void *context)
{
    const sl_require_tree *tree = context;
    uint32_t one = *(const uint32_t *)left;
    uint32_t other = *(const uint32_t *)right;
    int order = sl_descending(node_at(tree, other)->row.total[tree->order],
                              node_at(tree, one)->row.total[tree->order]);
    return order ? order : sl_descending(one, other);
}

/* Each is put before its siblings, from the smallest on. Returns the first of the roots. */
static uint32_t link_children(sl_require_tree *tree)
{
    uint32_t count = tree->nodes.count;
    uint32_t *ids = sl_zeroed(count, sizeof *ids);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = i + 1;
    qsort_r(ids, count, sizeof *ids, compare_nodes, tree);
    uint32_t first_root = 0;
    for (uint32_t i = 0; i < count; i++) {
        node *own = node_at(tree, ids[i]);
        uint32_t *first =
            own->key.parent ? &node_at(tree, own->key.parent)->first_child : &first_root;
        own->next = *first;
        *first = ids[i];
    }
    free(ids);
    return first_root;
}

/* A gem's total has each of its files that no other of them led to. */
static void enter(sl_require_tree *tree, sl_table *gems, node *own)
{
    own->row.depth = own->key.parent ? node_at(tree, own->key.parent)->row.depth + 1 : 0;
    if (own->is_wanted)
        sl_append(&tree->files, &own->row);
    uint32_t name =
        sl_intern_owned_text(&tree->profile->symbols->texts, name_of(tree, &own->row, SL_KEY_GEM));
    own->gem = sl_intern(gems, &name);
    gem *owner = sl_table_entry(gems, own->gem);
    owner->row.frame = own->row.frame;
    add_figures(owner->row.own, own->row.own);
    if (owner->open++ == 0)
        add_figures(owner->row.total, own->row.total);
}

static void walk(sl_require_tree *tree, sl_table *gems)
{
    for (uint32_t id = link_children(tree); id;) {
        node *own = node_at(tree, id);
        enter(tree, gems, own);
        for (id = own->first_child; !id && own;) {
            ((gem *)sl_table_entry(gems, own->gem))->open--;
            id = own->next;
            own = own->key.parent ? node_at(tree, own->key.parent) : NULL;
        }
    }
}

static int compare_gems(const void *left_row, const void *right_row, void *order)
{
    const sl_require_row *left = left_row;
    const sl_require_row *right = right_row;
    sl_require_figure figure = *(sl_require_figure *)order;
    int by_figure = sl_descending(left->own[figure], right->own[figure]);
    return by_figure ? by_figure : sl_descending(right->frame, left->frame);
}

void sl_require_tree_finish(sl_require_tree *tree, const regex_t *match)
{
    sl_table gems = SL_TABLE_OF(gem, uint32_t);
    tree->order = sl_profile_has_objects(tree->profile) ? SL_REQUIRE_BYTES : SL_REQUIRE_TIME;
    sum_up(tree, match);
    walk(tree, &gems);
    SL_FOR_EACH (const gem, each, &gems.entries) {
        if (has_cost(&each->row) && matches(tree, &each->row, SL_KEY_GEM, match))
            sl_append(&tree->gems, &each->row);
    }
    if (tree->gems.count > 0)
        qsort_r(tree->gems.items, tree->gems.count, sizeof(sl_require_row), compare_gems,
                &tree->order);
    sl_table_free(&gems);
}

void sl_require_tree_free(sl_require_tree *tree)
{
    sl_table_free(&tree->nodes);
    sl_vector_free(&tree->nodes_by_stack);
    sl_vector_free(&tree->files);
    sl_vector_free(&tree->gems);
}
