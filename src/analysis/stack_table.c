#include "analysis/stack_table.h"

const char *const sl_code_kind_names[] = {[SL_CODE_APP] = "app",
                                          [SL_CODE_PACKAGE] = "gem",
                                          [SL_CODE_STDLIB] = "stdlib",
                                          [SL_CODE_BUILTIN] = "builtin"};

sl_stack_table sl_stack_table_new(sl_string_set *texts)
{
    return (sl_stack_table){texts, SL_TABLE_OF(sl_code_frame, sl_code_frame),
                            SL_TABLE_OF(sl_call_stack, sl_call_key)};
}

void sl_stack_table_free(sl_stack_table *table)
{
    sl_table_free(&table->frames);
    sl_table_free(&table->stacks);
}

static sl_code_kind kind_of(const sl_stack_table *table, uint32_t stack)
{
    return stack ? sl_stack_table_top(table, stack)->kind : SL_CODE_BUILTIN;
}

static bool is_in_c(const sl_stack_table *table, uint32_t stack)
{
    return stack && sl_stack_table_top(table, stack)->library;
}

/* In a thread that the runtime does not know, the C function is all that can be charged. */
static void charge_c_frame(const sl_stack_table *table, uint32_t id, sl_call_stack below)
{
    sl_call_stack *stack = sl_table_entry(&table->stacks, id);
    const sl_code_frame *frame = sl_stack_table_top(table, id);
    stack->function = frame->is_standard && is_in_c(table, below.function) ? below.function : id;
    bool has_caller = below.site && !is_in_c(table, below.site) &&
                      !sl_frame_is_marker(sl_stack_table_top(table, below.site));
    stack->site = has_caller ? below.site : stack->function;
    stack->app = has_caller ? below.app : stack->function;
    if (frame->kind != SL_CODE_BUILTIN && stack->function == id)
        stack->gem = id;
    else
        stack->gem = kind_of(table, below.gem) != SL_CODE_BUILTIN ? below.gem : stack->site;
}

/* A stack that is all built in is charged to its own top. */
uint32_t sl_stack_table_push(sl_stack_table *table, uint32_t callers, uint32_t frame)
{
    uint32_t count = table->stacks.count;
    uint32_t id = sl_intern(&table->stacks, &(sl_call_key){callers, frame});
    if (id <= count)
        return id;
    sl_call_stack below = callers ? *sl_stack_table_stack(table, callers) : (sl_call_stack){0};
    if (is_in_c(table, id)) {
        charge_c_frame(table, id, below);
        return id;
    }
    sl_call_stack *stack = sl_table_entry(&table->stacks, id);
    sl_code_kind kind = kind_of(table, id);
    bool defers = kind == SL_CODE_BUILTIN && kind_of(table, below.site) != SL_CODE_BUILTIN;
    stack->site = defers ? below.site : id;
    stack->gem = defers ? below.gem : id;
    stack->function = is_in_c(table, below.function) ? below.function : id;
    defers = kind != SL_CODE_APP && kind_of(table, below.app) == SL_CODE_APP;
    stack->app = defers ? below.app : stack->site;
    return id;
}

uint32_t sl_stack_table_marker(sl_stack_table *table, uint32_t name)
{
    return sl_intern(&table->frames, &(sl_code_frame){.method = name, .kind = SL_CODE_BUILTIN});
}

static uint32_t import_frame(sl_stack_table *table, const sl_recording *recording, sl_frame_id id)
{
    const sl_source_frame *source = sl_frame_at(recording, id);
    const sl_source_file *file = sl_file_at(recording, source->file);
    sl_code_frame frame = {.owner_size = (uint32_t)strlen(source->owner),
                           .root_size = (uint32_t)(file->short_path - file->path),
                           .kind = file->kind,
                           .line = source->line};
    frame.method =
        sl_intern_owned_text(table->texts, sl_format("%s%s", source->owner, source->method));
    if (source->file) {
        frame.file = sl_intern_text(table->texts, file->path);
        frame.package = sl_intern_text(table->texts, file->package);
    }
    if (sl_frame_is_c(source)) {
        frame.library = frame.file;
        frame.is_standard = source->is_standard;
        frame.kind = frame.kind == SL_CODE_APP ? SL_CODE_BUILTIN : frame.kind;
    }
    if (source->source) {
        frame.file = sl_intern_text(table->texts, source->source);
        frame.root_size =
            strncmp(source->source, file->path, frame.root_size) ? 0 : frame.root_size;
    }
    return sl_intern(&table->frames, &frame);
}

uint32_t *sl_stack_table_import(sl_stack_table *table, const sl_recording *recording)
{
    uint32_t *frames = sl_zeroed(recording->frames.count, sizeof *frames);
    uint32_t *stacks = sl_zeroed(recording->stacks.count, sizeof *stacks);
    for (sl_stack_id stack = 0; stack < recording->stacks.count; stack++) {
        const sl_stack_node *node = sl_stack_at(recording, stack);
        if (!frames[node->frame])
            frames[node->frame] = import_frame(table, recording, node->frame);
        stacks[stack] = sl_stack_table_push(table, node->callers ? stacks[node->callers] : 0,
                                            frames[node->frame]);
    }
    free(frames);
    return stacks;
}

size_t sl_stack_table_depth(const sl_stack_table *table, uint32_t stack)
{
    size_t depth = 0;
    for (uint32_t at = stack; at; at = sl_stack_table_callers(table, at))
        depth++;
    return depth;
}

void sl_stack_table_trace(const sl_stack_table *table, uint32_t stack, sl_vector *path)
{
    size_t depth = sl_stack_table_depth(table, stack);
    path->count = 0;
    uint32_t *ids = sl_need(sl_vector_extend(path, depth));
    for (uint32_t at = stack; at; at = sl_stack_table_callers(table, at))
        ids[--depth] = at;
}

sl_stack_copy sl_stack_copy_new(const sl_stack_table *source, sl_detail detail)
{
    return (sl_stack_copy){source, detail, sl_stack_table_new(source->texts),
                           SL_VECTOR_OF(uint32_t)};
}

void sl_stack_copy_free(sl_stack_copy *copy)
{
    sl_stack_table_free(&copy->table);
    sl_vector_free(&copy->copies);
}

static uint32_t copy_frame(sl_stack_copy *copy, const sl_code_frame *whole)
{
    if (copy->detail == SL_DETAIL_METHOD)
        return sl_stack_table_marker(&copy->table, whole->method);
    bool has_line = copy->detail == SL_DETAIL_LINE && whole->line != SL_NO_LINE;
    return sl_intern(&copy->table.frames, &(sl_code_frame){.method = whole->method,
                                                           .file = whole->file,
                                                           .kind = whole->kind,
                                                           .line = has_line ? whole->line : 0,
                                                           .library = whole->library});
}

/* It does not recurse, since a stack can be as deep as the program likes. */
uint32_t sl_stack_copy_add(sl_stack_copy *copy, uint32_t stack)
{
    sl_reach(&copy->copies, stack);
    uint32_t *copies = copy->copies.items;
    sl_vector missing = SL_VECTOR_OF(uint32_t);
    uint32_t at = stack;
    for (; at && !copies[at]; at = sl_stack_table_callers(copy->source, at))
        sl_append(&missing, &at);
    for (uint32_t callers = copies[at]; missing.count > 0; callers = copies[at]) {
        at = *(uint32_t *)sl_vector_at(&missing, --missing.count);
        copies[at] = sl_stack_table_push(&copy->table, callers,
                                         copy_frame(copy, sl_stack_table_top(copy->source, at)));
    }
    sl_vector_free(&missing);
    return copies[stack];
}
