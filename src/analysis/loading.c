#include "analysis/loading.h"

#include "util/containers.h"

typedef struct {
    sl_stack_id callers;
    sl_file_id file;
} load;

static const char kernel[] = "Kernel#";

static bool is_of_kernel(const char *name)
{
    return strncmp(name, kernel, strlen(kernel)) == 0 ||
           strncmp(name, "Kernel.", strlen(kernel)) == 0;
}

static bool loads_files(const char *method)
{
    return strcmp(method, "require") == 0 || strcmp(method, "load") == 0 ||
           strcmp(method, "require_relative") == 0;
}

bool sl_is_loader(const char *method)
{
    return is_of_kernel(method) && loads_files(method + strlen(kernel));
}

static bool is_loader(const sl_source_frame *frame)
{
    return is_of_kernel(frame->owner) && loads_files(frame->method);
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
