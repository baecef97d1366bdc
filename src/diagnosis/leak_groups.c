#include "diagnosis/leak_groups.h"

#include <math.h>

enum {
    /* A hash's entry and its spare room. A container with more holds something else. */
    CONTAINER_BYTES_PER_OBJECT = 160,
    /* A block that a line passes to a library becomes an object within this many calls. */
    CLOSURE_DEPTH_MAX = 4,
};

/* Of a line's leak: what one label needs for the line to be that route's own. */
static const double own_label_share = 0.8;

typedef enum {
    OF_LABEL,
    OF_METHOD,
    OF_LIBRARIES,
    OF_CONTAINER,
} group_kind;

typedef struct {
    uint32_t kind;
    uint32_t name;
    uint32_t file;
} group_key;

typedef struct {
    group_key key;
    uint32_t joined; /* the id of the group that it has become part of, or 0 */
    sl_amount amount;
    double library_bytes;
} group;

typedef struct {
    uint32_t frame;
    bool calls_another; /* that leaks */
    sl_vector charges;
    uint32_t label; /* that has most of them, or 0 */
} line;

typedef struct {
    const sl_examination *exam;
    const sl_charge *charges;
    size_t count;
    sl_table lines;
    sl_table groups;
    uint32_t *group_of; /* by charge */
} grouping;

size_t sl_closure_depth(const sl_examination *exam, const sl_charge *charge)
{
    if (strcmp(sl_profile_text(exam->profile, charge->cell.class_name), "Proc") != 0)
        return SIZE_MAX;
    const sl_call_stack *stack = sl_stack_table_stack(exam->stacks, charge->cell.stack);
    size_t depth = sl_stack_table_depth(exam->stacks, stack->site) -
                   sl_stack_table_depth(exam->stacks, stack->app);
    return depth <= CLOSURE_DEPTH_MAX ? depth : SIZE_MAX;
}

static line *line_of(const grouping *work, uint32_t frame)
{
    uint32_t id = sl_table_find(&work->lines, &frame);
    return id ? sl_table_entry(&work->lines, id) : NULL;
}

/* The stack of the application's next line below a stack's own, or 0. */
static uint32_t next_app_call(const sl_stack_table *stacks, uint32_t stack)
{
    uint32_t callers = sl_stack_table_callers(stacks, sl_stack_table_stack(stacks, stack)->app);
    uint32_t next = callers ? sl_stack_table_stack(stacks, callers)->app : 0;
    return next && sl_stack_table_top(stacks, next)->kind == SL_CODE_APP ? next : 0;
}

/* Stacks share their callers, so a deep recursion would pass each once for every callee. */
static bool is_first_visit(sl_vector *visitors, uint32_t stack, uint32_t visitor)
{
    uint32_t *last = sl_reach(visitors, stack);
    bool is_first = *last != visitor;
    *last = visitor;
    return is_first;
}

static void find_lines(grouping *work)
{
    const sl_stack_table *stacks = work->exam->stacks;
    sl_vector visitors = SL_VECTOR_OF(uint32_t);
    for (size_t i = 0; i < work->count; i++) {
        const sl_charge *charge = &work->charges[i];
        if (charge->leak->is_container || !sl_is_app_line(stacks, charge->line))
            continue;
        line *own = sl_entry(&work->lines, &charge->line);
        own->charges.item_size = sizeof *charge;
        sl_append(&own->charges, charge);
    }
    SL_FOR_EACH (line, own, &work->lines.entries) {
        sl_heaviest label = sl_find_heaviest(&own->charges, SL_CHARGE_FIELD(cell.label));
        if (label.share >= own_label_share && sl_names_work(work->exam, label.id))
            own->label = label.id;
        SL_FOR_EACH (const sl_charge, charge, &own->charges) {
            for (uint32_t at = charge->cell.stack;
                 (at = next_app_call(stacks, at)) && is_first_visit(&visitors, at, own->frame);) {
                line *caller = line_of(work, sl_stack_table_stack(stacks, at)->key.frame);
                if (caller && caller != own)
                    caller->calls_another = true;
            }
        }
    }
    sl_vector_free(&visitors);
}

/* A middleware's line leads to all that the framework makes, and is the cause of none of it. */
static bool is_suspect(const grouping *work, const sl_charge *charge)
{
    const line *own = charge->leak->is_container ? NULL : line_of(work, charge->line);
    return own && (!own->calls_another || charge->site == charge->line);
}

static group *group_at(const grouping *work, uint32_t id)
{
    group *own = sl_table_entry(&work->groups, id);
    while (own->joined)
        own = sl_table_entry(&work->groups, own->joined);
    return own;
}

static uint32_t id_of(const grouping *work, const group *own)
{
    return (uint32_t)(own - (const group *)work->groups.entries.items) + 1;
}

static void join(const grouping *work, group *own, group *other)
{
    if (own == other)
        return;
    own->joined = id_of(work, other);
    sl_amount_add(&other->amount, own->amount);
}

static void put(grouping *work, size_t index, group_key key)
{
    work->group_of[index] = sl_intern(&work->groups, &key);
    sl_amount_add(&group_at(work, work->group_of[index])->amount, work->charges[index].amount);
}

static group_key method_key(const sl_code_frame *frame)
{
    return (group_key){OF_METHOD, frame->method, frame->file};
}

static void group_suspects(grouping *work)
{
    const sl_stack_table *stacks = work->exam->stacks;
    for (size_t i = 0; i < work->count; i++) {
        const sl_charge *charge = &work->charges[i];
        if (!is_suspect(work, charge))
            continue;
        uint32_t label = line_of(work, charge->line)->label;
        put(work, i,
            label ? (group_key){OF_LABEL, label, 0}
                  : method_key(sl_stack_table_frame(stacks, charge->line)));
    }
    sl_vector visitors = SL_VECTOR_OF(uint32_t);
    for (size_t i = 0; i < work->count; i++) {
        uint32_t id = work->group_of[i];
        if (!id || group_at(work, id)->key.kind != OF_METHOD)
            continue;
        for (uint32_t at = work->charges[i].cell.stack;
             (at = next_app_call(stacks, at)) &&
             is_first_visit(&visitors, at, id_of(work, group_at(work, id)));) {
            group_key key = method_key(sl_stack_table_top(stacks, at));
            uint32_t caller = sl_table_find(&work->groups, &key);
            if (caller)
                join(work, group_at(work, id), group_at(work, caller));
        }
    }
    sl_vector_free(&visitors);
}

/* What a server made for a request before it had a label goes with the route that keeps the rest of
 * its requests. */
static void group_libraries(grouping *work)
{
    group_key rest = {OF_LIBRARIES, 0, 0};
    for (size_t i = 0; i < work->count; i++) {
        const sl_charge *charge = &work->charges[i];
        if (work->group_of[i] || charge->leak->is_container)
            continue;
        group_key key = {OF_LABEL, charge->cell.label, 0};
        if (sl_is_app_line(work->exam->stacks, charge->line) && !sl_table_find(&work->groups, &key))
            key = method_key(sl_stack_table_frame(work->exam->stacks, charge->line));
        put(work, i, sl_table_find(&work->groups, &key) ? key : rest);
        group_at(work, work->group_of[i])->library_bytes += charge->amount.size;
    }
    uint32_t id = sl_table_find(&work->groups, &rest);
    group *keeper = NULL;
    SL_FOR_EACH (group, own, &work->groups.entries) {
        if (id && own->key.kind != OF_LIBRARIES &&
            own->library_bytes >
                (keeper ? keeper->library_bytes : group_at(work, id)->amount.size / 10))
            keeper = own;
    }
    if (keeper)
        join(work, group_at(work, id), keeper);
}

/* A route's block keeps what its thread had made for the request before that had a label. */
static void group_requests(grouping *work)
{
    sl_vector keepers = SL_VECTOR_OF(uint32_t); /* by thread */
    for (size_t i = 0; i < work->count; i++) {
        const sl_charge *charge = &work->charges[i];
        if (is_suspect(work, charge) && sl_closure_depth(work->exam, charge) != SIZE_MAX &&
            group_at(work, work->group_of[i])->key.kind == OF_LABEL)
            *(uint32_t *)sl_reach(&keepers, charge->cell.thread) = work->group_of[i];
    }
    for (size_t i = 0; i < work->count; i++) {
        const sl_cell *cell = &work->charges[i].cell;
        uint32_t keeper = *(uint32_t *)sl_reach(&keepers, cell->thread);
        group *own = work->group_of[i] ? group_at(work, work->group_of[i]) : NULL;
        if (keeper && own && !sl_names_work(work->exam, cell->label) && own->key.kind != OF_LABEL)
            join(work, own, group_at(work, keeper));
    }
    sl_vector_free(&keepers);
}

/* A container goes with the smallest pile that could fill it, or else with the code that grows it.
 */
static void group_containers(grouping *work)
{
    for (size_t i = 0; i < work->count; i++) {
        const sl_charge *charge = &work->charges[i];
        if (work->group_of[i])
            continue;
        const group *pile = NULL;
        SL_FOR_EACH (const group, own, &work->groups.entries) {
            if (!own->joined &&
                own->amount.count * CONTAINER_BYTES_PER_OBJECT >= charge->amount.size &&
                (!pile || own->amount.count < pile->amount.count))
                pile = own;
        }
        if (pile)
            put(work, i, pile->key);
        else if (charge->block)
            put(work, i,
                sl_names_work(work->exam, charge->cell.label)
                    ? (group_key){OF_LABEL, charge->cell.label, 0}
                    : method_key(sl_stack_table_frame(work->exam->stacks, charge->line)));
        else if (charge->leak->is_confirmed)
            put(work, i, (group_key){OF_CONTAINER, charge->line, 0});
    }
}

sl_vector sl_group_leaks(const sl_examination *exam, const sl_vector *charges)
{
    grouping work = {exam,
                     charges->items,
                     charges->count,
                     SL_TABLE_OF(line, uint32_t),
                     SL_TABLE_OF(group, group_key),
                     sl_zeroed(charges->count, sizeof(uint32_t))};
    find_lines(&work);
    group_suspects(&work);
    group_libraries(&work);
    group_requests(&work);
    group_containers(&work);
    sl_vector result = SL_VECTOR_OF(sl_leak_group);
    for (uint32_t id = 1; id <= work.groups.count; id++)
        sl_append(&result, &(sl_leak_group){SL_VECTOR_OF(sl_charge), SL_VECTOR_OF(sl_charge)});
    for (size_t i = 0; i < work.count; i++) {
        if (!work.group_of[i])
            continue;
        sl_leak_group *own =
            sl_vector_at(&result, id_of(&work, group_at(&work, work.group_of[i])) - 1);
        sl_append(&own->charges, &work.charges[i]);
        if (is_suspect(&work, &work.charges[i]))
            sl_append(&own->suspects, &work.charges[i]);
    }
    SL_FOR_EACH (line, own, &work.lines.entries)
        sl_vector_free(&own->charges);
    sl_table_free(&work.lines);
    sl_table_free(&work.groups);
    free(work.group_of);
    return result;
}

void sl_leak_group_free(sl_leak_group *own)
{
    sl_vector_free(&own->charges);
    sl_vector_free(&own->suspects);
}
