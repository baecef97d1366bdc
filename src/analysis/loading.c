#include "analysis/loading.h"

#include "util/containers.h"

typedef struct {
    sl_stack_id callers;
    sl_file_id file;
} load;

static bool is_loader(const sl_source_frame *frame)
{
    return (strcmp(frame->owner, "Kernel#") == 0 || strcmp(frame->owner, "Kernel.") == 0) &&
           (strcmp(frame->method, "require") == 0 || strcmp(frame->method, "load") == 0 ||
            strcmp(frame->method, "require_relative") == 0);
}

uint32_t *sl_number_loads(const sl_recording *recording, uint32_t *end)
{
    sl_table loads = SL_TABLE_OF(load, load);
    uint32_t *numbers = sl_zeroed(recording->stacks.count, sizeof *numbers);
    for (sl_stack_id stack = 1; stack < recording->stacks.count; stack++) {
        const sl_stack_node *node = sl_stack_at(recording, stack);
        const sl_source_frame *frame = sl_frame_at(recording, node->frame);
        numbers[stack] = is_loader(frame) ? SL_IN_LOADER : numbers[node->callers];
        /* Top-level code is named <main> or <top (required)>. */
        if (numbers[stack] == SL_IN_LOADER && *frame->method == '<' && frame->file)
            numbers[stack] += sl_intern(&loads, &(load){node->callers, frame->file});
    }
    *end = SL_FIRST_LOAD + loads.count;
    sl_table_free(&loads);
    return numbers;
}
