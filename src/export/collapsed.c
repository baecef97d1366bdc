/* A line for each stack: its methods from the root down joined by ";", a space and a number. */

#include "base/message.h"
#include "export/export.h"
#include "util/terminal.h"

/* flamegraph.pl takes a number at the end of a stack for the first of two counts. */
static bool is_before_number(const char *space)
{
    return space[1 + strspn(space + 1, "0123456789.")] == '\0';
}

/* As in `report --by stack`, what would be syntax becomes \xNN. The caller frees the text. */
static char *escape(const char *name)
{
    sl_draft text;
    sl_draft_open(&text);
    char *copy = sl_format("%s", name);
    char *piece = copy;
    for (char *at = copy; *at; at++) {
        if (*at != ';' && !(*at == ' ' && is_before_number(at)))
            continue;
        unsigned byte = (unsigned char)*at;
        *at = '\0';
        sl_terminal_put(text.out, piece);
        fprintf(text.out, "\\x%02X", byte);
        piece = at + 1;
    }
    sl_terminal_put(text.out, piece);
    free(copy);
    return sl_draft_close(&text);
}

static void write_lines(const sl_export *export, FILE *out)
{
    const sl_stack_table *table = &export->stacks.table;
    sl_vector names = SL_VECTOR_OF(char *); /* by frame */
    SL_FOR_EACH (const sl_code_frame, frame, &table->frames.entries)
        sl_append_text(&names, escape(sl_text_at(table->texts, frame->method)));
    sl_vector sums = sl_export_sums(export, export->column, false, NULL);
    sl_vector path = SL_VECTOR_OF(uint32_t);
    SL_FOR_EACH (const sl_stack_sum, sum, &sums) {
        sl_stack_table_trace(table, sum->key.stack, &path);
        for (size_t depth = 0; depth < path.count; depth++) {
            uint32_t frame =
                sl_stack_table_stack(table, *(uint32_t *)sl_vector_at(&path, depth))->key.frame;
            fputs(*(char **)sl_vector_at(&names, frame - 1), out);
            fputc(depth + 1 < path.count ? ';' : ' ', out);
        }
        fprintf(out, "%.0f\n", sum->value);
    }
    if (sums.count == 0)
        sl_say("warning: --view %s has no stacks, so the output is empty",
               export->column.measure->view);
    sl_vector_free(&path);
    sl_vector_free(&sums);
    sl_free_texts(&names);
}

const sl_export_format sl_collapsed_format = {
    .name = "collapsed",
    .purpose = "a line for each stack, for flamegraph.pl and its kin",
    .detail = SL_DETAIL_METHOD,
    .columns = SL_COLUMNS_ONE,
    .write = write_lines,
};
