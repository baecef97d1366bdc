/* A line for each stack: its methods from the root down joined by ";", a space and a number. */
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "export/export.h"
#include "util/alloc.h"
#include "util/terminal.h"

/* flamegraph.pl takes a number at the end of a stack for the first of two counts. */
static bool is_before_number(const char *space)
{
    return space[1 + strspn(space + 1, "0123456789.")] == '\0';
}

/* As in `report --by stack`, what would be syntax becomes \xNN. The caller frees the text. */
static char *escape(const char *name)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = sl_need(open_memstream(&text, &size));
    char *copy = sl_format("%s", name);
    char *piece = copy;
    for (char *at = copy; *at; at++) {
        if (*at != ';' && !(*at == ' ' && is_before_number(at)))
            continue;
        unsigned byte = (unsigned char)*at;
        *at = '\0';
        sl_terminal_put(out, piece);
        fprintf(out, "\\x%02X", byte);
        piece = at + 1;
    }
    sl_terminal_put(out, piece);
    free(copy);
    return sl_need(!ferror(out) && fclose(out) == 0 ? text : NULL);
}

static sl_vector escape_all(const sl_stack_set *set)
{
    sl_vector names = SL_VECTOR_OF(char *);
    for (uint32_t id = 1; id <= set->functions.count; id++) {
        char *name = escape(sl_stack_set_text(set, sl_stack_set_function(set, id)->key.name));
        sl_need(sl_vector_push(&names, &name));
    }
    return names;
}

static void write_lines(const sl_export *export, FILE *out)
{
    const sl_stack_set *set = &export->stacks;
    sl_vector names = escape_all(set);
    sl_vector sums = sl_tally_sum(&export->tally, export->column, false, NULL);
    sl_vector path = SL_VECTOR_OF(uint32_t);
    for (size_t i = 0; i < sums.count; i++) {
        const sl_stack_sum *sum = sl_vector_at(&sums, i);
        sl_stack_set_trace(set, sum->key.stack, &path);
        for (size_t depth = 0; depth < path.count; depth++) {
            uint32_t function = sl_stack_set_top(set, *(uint32_t *)sl_vector_at(&path, depth));
            fputs(*(char **)sl_vector_at(&names, function - 1), out);
            fputc(depth + 1 < path.count ? ';' : ' ', out);
        }
        fprintf(out, "%.0f\n", sum->value);
    }
    if (sums.count == 0)
        sl_say("warning: --view %s has no stacks, so the output is empty",
               sl_export_views[export->column.view].name);
    sl_vector_free(&path);
    sl_vector_free(&sums);
    sl_free_texts(&names);
}

const sl_export_format sl_collapsed_format = {
    .name = "collapsed",
    .purpose = "a line for each stack, for flamegraph.pl and its kin",
    .views = SL_EVERY_VIEW,
    .detail = SL_DETAIL_METHOD,
    .columns = SL_COLUMNS_ONE,
    .write = write_lines,
};
