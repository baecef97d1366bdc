#include "export/stack_set.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

sl_stack_set sl_stack_set_new(sl_detail detail)
{
    return (sl_stack_set){detail,
                          sl_string_set_new(),
                          SL_TABLE_OF(sl_function, sl_function_key),
                          SL_TABLE_OF(sl_place, sl_place),
                          SL_TABLE_OF(sl_set_stack, sl_set_stack),
                          SL_VECTOR_OF(sl_set_thread)};
}

void sl_stack_set_free(sl_stack_set *set)
{
    sl_string_set_free(&set->texts);
    sl_table_free(&set->functions);
    sl_table_free(&set->places);
    sl_table_free(&set->stacks);
    sl_vector_free(&set->threads);
}

uint32_t sl_stack_set_intern(sl_stack_set *set, const char *text)
{
    return sl_need_id(sl_string_set_intern(&set->texts, text, strlen(text)));
}

uint32_t sl_stack_set_extend(sl_stack_set *set, uint32_t stack, uint32_t name)
{
    sl_place place = {sl_need_id(sl_table_intern(&set->functions, &(sl_function_key){name, 0})), 0};
    sl_set_stack longer = {stack, sl_need_id(sl_table_intern(&set->places, &place)),
                           sl_stack_set_stack(set, stack)->label};
    return sl_need_id(sl_table_intern(&set->stacks, &longer));
}

size_t sl_stack_set_depth(const sl_stack_set *set, uint32_t stack)
{
    size_t depth = 0;
    for (uint32_t at = stack; at; at = sl_stack_set_stack(set, at)->callers)
        depth++;
    return depth;
}

void sl_stack_set_trace(const sl_stack_set *set, uint32_t stack, sl_vector *path)
{
    size_t depth = sl_stack_set_depth(set, stack);
    path->count = 0;
    uint32_t *ids = sl_need(sl_vector_extend(path, depth));
    for (uint32_t at = stack; at; at = sl_stack_set_stack(set, at)->callers)
        ids[--depth] = at;
}

sl_importer sl_importer_new(sl_stack_set *set, const sl_recording *recording, uint32_t process)
{
    return (sl_importer){set,
                         recording,
                         process,
                         sl_zeroed(recording->frames.count, sizeof(uint32_t)),
                         sl_zeroed(recording->stacks.count, sizeof(uint32_t)),
                         sl_zeroed(recording->names.count, sizeof(uint32_t))};
}

void sl_importer_free(sl_importer *importer)
{
    free(importer->places);
    free(importer->stacks);
    free(importer->threads);
}

static uint32_t import_frame(sl_importer *importer, sl_frame_id id)
{
    if (importer->places[id])
        return importer->places[id];
    sl_stack_set *set = importer->set;
    const sl_source_frame *frame = sl_frame_at(importer->recording, id);
    const sl_source_file *file = sl_file_at(importer->recording, frame->file);
    char *name = sl_format("%s%s", frame->owner, frame->method);
    sl_function_key key = {sl_stack_set_intern(set, name), 0};
    free(name);
    if (frame->file && set->detail >= SL_DETAIL_FILE)
        key.file = sl_stack_set_intern(set, file->path);
    sl_place place = {sl_need_id(sl_table_intern(&set->functions, &key)), 0};
    ((sl_function *)sl_table_entry(&set->functions, place.function))->kind = file->kind;
    if (set->detail >= SL_DETAIL_LINE && frame->line != SL_NO_LINE)
        place.line = frame->line;
    return importer->places[id] = sl_need_id(sl_table_intern(&set->places, &place));
}

static void import_node(sl_importer *importer, sl_stack_id stack)
{
    const sl_stack_node *node = sl_stack_at(importer->recording, stack);
    sl_set_stack ours = {node->callers ? importer->stacks[node->callers] : 0,
                         import_frame(importer, node->frame), 0};
    if (node->label && importer->set->detail >= SL_DETAIL_LABEL)
        ours.label =
            sl_stack_set_intern(importer->set, sl_name_at(importer->recording, node->label));
    importer->stacks[stack] = sl_need_id(sl_table_intern(&importer->set->stacks, &ours));
}

uint32_t sl_importer_stack(sl_importer *importer, sl_stack_id stack)
{
    if (importer->stacks[stack])
        return importer->stacks[stack];
    sl_vector missing = SL_VECTOR_OF(sl_stack_id);
    sl_stack_id at = stack;
    do {
        sl_need(sl_vector_push(&missing, &at));
        at = sl_stack_at(importer->recording, at)->callers;
    } while (at && !importer->stacks[at]);
    while (missing.count > 0)
        import_node(importer, *(sl_stack_id *)sl_vector_at(&missing, --missing.count));
    sl_vector_free(&missing);
    return importer->stacks[stack];
}

uint32_t sl_importer_thread(sl_importer *importer, sl_name_id name)
{
    if (importer->threads[name])
        return importer->threads[name];
    const sl_recording *recording = importer->recording;
    sl_set_thread thread = {importer->process,
                            sl_stack_set_intern(importer->set, sl_name_at(recording, name)),
                            {.end_ns = recording->wall_ns}};
    uint32_t sampled = sl_table_find(&recording->time.threads, &name);
    if (sampled)
        thread.life = *(sl_thread *)sl_table_entry(&recording->time.threads, sampled);
    sl_need(sl_vector_push(&importer->set->threads, &thread));
    return importer->threads[name] = (uint32_t)importer->set->threads.count;
}

uint32_t sl_importer_sampled_thread(sl_importer *importer, const sl_sample *sample)
{
    const sl_thread *thread = sl_table_entry(&importer->recording->time.threads, sample->thread);
    return sl_importer_thread(importer, thread->name);
}
