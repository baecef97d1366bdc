#include "reader/loads.h"

#include "reader/rotation.h"
#include "util/containers.h"

/* What is known of one stack. */
typedef struct {
    /* Of a mark. */
    bool is_mark;
    sl_stack_id callers;
    sl_frame_id loader;
    sl_file_id noted_file;
    sl_file_id run_file; /* whose top-level code the loader called */
    sl_frame_id loading; /* or 0 if no file is known */

    /* Of a stack in a loader. */
    sl_stack_id mark;
    bool ends_in_loader;
} role;

void sl_loads_read(sl_recording *recording, sl_fields *record)
{
    sl_finished_load load = {.stack = sl_fields_within(record, 0, recording->stacks.count - 1)};
    load.thread = sl_name_read(recording, record, false);
    load.time.from_ns = sl_fields_number(record);
    load.time.to_ns = load.time.from_ns + sl_fields_number(record);
    load.own_ns = (double)sl_fields_number(record);
    record->is_invalid |= load.time.to_ns < load.time.from_ns;
    if (record->is_invalid)
        return;
    sl_append(&recording->loads, &load);
    recording->wall_ns = sl_greater_of(recording->wall_ns, load.time.to_ns);
}

static void find_files(const sl_recording *recording, role *roles)
{
    for (sl_stack_id stack = 1; stack < recording->stacks.count; stack++) {
        const sl_stack_node *node = sl_stack_at(recording, stack);
        const sl_source_frame *frame = sl_frame_at(recording, node->frame);
        roles[stack].is_mark = strcmp(frame->owner, SL_LOAD_MARK_OWNER) == 0;
        roles[stack].callers = node->callers;
        roles[node->callers].loader = node->frame;
        role *load = &roles[roles[node->callers].callers];
        if (load->is_mark && strcmp(frame->method, SL_LOADING_METHOD) == 0)
            load->noted_file = frame->file;
        else if (load->is_mark && sl_is_top_level(frame->method))
            load->run_file = frame->file;
    }
}

/* A load that never ended has noted no file. */
static sl_frame_id add_loading_frame(sl_recording *recording, const role *load)
{
    bool is_whole = *sl_file_at(recording, load->noted_file)->path == '/';
    sl_file_id file = is_whole || !load->run_file ? load->noted_file : load->run_file;
    if (!file)
        return 0;
    sl_append(&recording->frames, &(sl_source_frame){"", SL_LOADING_METHOD, .file = file});
    return (sl_frame_id)recording->frames.count - 1;
}

/* A mark becomes the loader's frame, so that the stack after it is free to name the file. */
static void rewrite(sl_recording *recording, role *roles, sl_stack_id stack)
{
    sl_stack_node *node = sl_vector_at(&recording->stacks, stack);
    role *own = &roles[stack];
    const role *below = &roles[node->callers];
    if (own->is_mark) {
        own->loading = add_loading_frame(recording, own);
        if (own->loading)
            node->frame = own->loader;
        else
            *node = *sl_stack_at(recording, node->callers);
    } else if (below->is_mark && !below->loading) {
        node->callers = below->callers;
    } else if (below->ends_in_loader &&
               sl_is_top_level(sl_frame_at(recording, node->frame)->method)) {
        node->callers = below->mark;
    } else if (below->is_mark || below->mark) {
        own->ends_in_loader = below->is_mark;
        own->mark = below->is_mark ? node->callers : below->mark;
        *node = (sl_stack_node){own->mark, roles[own->mark].loading, node->label};
    }
}

void sl_loads_finish(sl_recording *recording)
{
    bool has_marks = false;
    SL_FOR_EACH (const sl_source_frame, frame, &recording->frames)
        has_marks |= strcmp(frame->owner, SL_LOAD_MARK_OWNER) == 0;
    if (!has_marks)
        return;
    role *roles = sl_zeroed(recording->stacks.count, sizeof *roles);
    find_files(recording, roles);
    for (sl_stack_id stack = 1; stack < recording->stacks.count; stack++)
        rewrite(recording, roles, stack);
    free(roles);
}
