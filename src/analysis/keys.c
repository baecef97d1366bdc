#include "analysis/keys.h"

#include "base/folder.h"
#include "util/paths.h"

const char *const sl_key_names[SL_KEY_COUNT] = {"class", "site",    "method",   "file",
                                                "gem",   "thread",  "stack",    "label",
                                                "path",  "library", "function", "class"};

bool sl_key_is_code(sl_key key)
{
    return key == SL_KEY_SITE || key == SL_KEY_METHOD || key == SL_KEY_FILE || key == SL_KEY_GEM ||
           key == SL_KEY_OWNER || sl_key_is_of_c(key);
}

static char *name_gem(sl_code_kind kind, const char *package)
{
    if (kind == SL_CODE_PACKAGE)
        return sl_format("%s", package);
    if (kind == SL_CODE_STDLIB)
        return sl_format("%s (stdlib)", package);
    return sl_format("%s", kind == SL_CODE_APP ? "(app)" : "(built in)");
}

char *sl_frame_name(const sl_stack_table *stacks, const sl_code_frame *frame, sl_key key)
{
    const char *method = sl_text_at(stacks->texts, frame->method);
    const char *file = sl_text_at(stacks->texts, frame->file);
    if (key == SL_KEY_LIBRARY)
        return sl_format("%s",
                         frame->library ? sl_text_at(stacks->texts, frame->library) : "(unknown)");
    if (key == SL_KEY_METHOD || key == SL_KEY_FUNCTION || sl_frame_is_marker(frame) ||
        (key == SL_KEY_SITE && !frame->file))
        return sl_format("%s", method);
    if (key == SL_KEY_OWNER && frame->owner_size)
        return sl_format("%.*s", (int)frame->owner_size - 1, method);
    if (key == SL_KEY_OWNER)
        return sl_format("(no class)");
    if (key == SL_KEY_SITE && frame->line == SL_NO_LINE)
        return sl_format("%s:%s", file, method);
    if (key == SL_KEY_SITE)
        return sl_format("%s:%d", file, (int)frame->line);
    if (key == SL_KEY_FILE && frame->file)
        return sl_format("%s", file);
    return name_gem(frame->kind, sl_text_at(stacks->texts, frame->package));
}

char *sl_frame_short_name(const sl_stack_table *stacks, const sl_code_frame *frame, sl_key key)
{
    char *text = sl_frame_name(stacks, frame, key);
    const char *rest = key == SL_KEY_LIBRARY ? sl_path_name(text) : text;
    if (key == SL_KEY_SITE || key == SL_KEY_FILE)
        rest = frame->root_size > 0 && frame->root_size < strlen(text) ? text + frame->root_size
                                                                       : sl_shorten_path(text);
    return memmove(text, rest, strlen(rest) + 1);
}

uint32_t sl_charged_stack(const sl_stack_table *stacks, uint32_t stack, sl_grouping grouping)
{
    const sl_call_stack *parts = sl_stack_table_stack(stacks, stack);
    if (sl_key_is_of_c(grouping.key))
        return parts->function;
    if (grouping.to_app)
        return parts->app;
    bool needs_file = grouping.key == SL_KEY_FILE || grouping.key == SL_KEY_GEM;
    bool is_own = grouping.keeps_builtins &&
                  (!needs_file || sl_frame_is_marker(sl_stack_table_top(stacks, stack)));
    if (is_own || grouping.key == SL_KEY_STACK)
        return stack;
    return grouping.key == SL_KEY_GEM ? parts->gem : parts->site;
}

sl_namer sl_namer_new(const sl_stack_table *stacks, sl_grouping grouping)
{
    return (sl_namer){grouping, sl_stack_copy_new(stacks, SL_DETAIL_METHOD),
                      SL_VECTOR_OF(uint32_t)};
}

void sl_namer_free(sl_namer *namer)
{
    sl_stack_copy_free(&namer->methods);
    sl_vector_free(&namer->frame_names);
}

static sl_row_name name_code(sl_namer *namer, uint32_t stack)
{
    const sl_stack_table *stacks = namer->methods.source;
    uint32_t charged = sl_charged_stack(stacks, stack, namer->grouping);
    if (namer->grouping.key == SL_KEY_STACK)
        return (sl_row_name){sl_stack_copy_add(&namer->methods, charged), 0};
    uint32_t frame = sl_stack_table_stack(stacks, charged)->key.frame;
    uint32_t *known = sl_reach(&namer->frame_names, frame);
    if (!*known)
        *known = sl_intern_owned_text(
            stacks->texts,
            sl_frame_name(stacks, sl_stack_table_frame(stacks, frame), namer->grouping.key));
    return (sl_row_name){*known, frame};
}

sl_row_name sl_namer_name(sl_namer *namer, const sl_cell *cell)
{
    switch (namer->grouping.key) {
    case SL_KEY_CLASS:
        return (sl_row_name){cell->class_name, 0};
    case SL_KEY_THREAD:
        return (sl_row_name){cell->thread_name, 0};
    case SL_KEY_LABEL:
        return (sl_row_name){cell->label, 0};
    case SL_KEY_PATH:
        return (sl_row_name){cell->path, 0};
    default:
        return name_code(namer, cell->stack);
    }
}

/* A semicolon in a method's name would read as two frames. */
static char *spell_stack(const sl_stack_table *methods, uint32_t stack)
{
    sl_draft name;
    sl_draft_open(&name);
    sl_vector path = SL_VECTOR_OF(uint32_t);
    sl_stack_table_trace(methods, stack, &path);
    SL_FOR_EACH (const uint32_t, call, &path) {
        const char *at = sl_text_at(methods->texts, sl_stack_table_top(methods, *call)->method);
        for (size_t size = 0; at[size = strcspn(at, ";")]; at += size + 1)
            fprintf(name.out, "%.*s\\x3B", (int)size, at);
        fputs(at, name.out);
        fputs(*call == stack ? "" : ";", name.out);
    }
    sl_vector_free(&path);
    return sl_draft_close(&name);
}

char *sl_namer_spell(const sl_namer *namer, sl_row_name name)
{
    const sl_stack_table *methods = &namer->methods.table;
    return namer->grouping.key == SL_KEY_STACK
               ? spell_stack(methods, name.id)
               : sl_format("%s", sl_text_at(methods->texts, name.id));
}

char *sl_namer_spell_short(const sl_namer *namer, sl_row_name name)
{
    const sl_stack_table *stacks = namer->methods.source;
    return sl_key_is_code(namer->grouping.key)
               ? sl_frame_short_name(stacks, sl_stack_table_frame(stacks, name.frame),
                                     namer->grouping.key)
               : sl_namer_spell(namer, name);
}
