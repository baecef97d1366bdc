#include "html/source_lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/compiler.h"
#include "util/alloc.h"
#include "util/unicode.h"

enum {
    CONTEXT_LINES = 6,
    LINE_SIZE_MAX = 400,
    FILE_SIZE_MAX = 1 << 24,
};

static int compare_frames(const void *left_frame, const void *right_frame)
{
    const sl_code_frame *left = left_frame;
    const sl_code_frame *right = right_frame;
    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    if (left->file != right->file)
        return left->file < right->file ? -1 : 1;
    return (left->line > right->line) - (left->line < right->line);
}

/* A recording can name anything, and opening a pipe would wait. */
static FILE *open_source(const char *path, struct stat *status)
{
    bool is_source = stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_size > 0 &&
                     status->st_size <= FILE_SIZE_MAX;
    return is_source ? fopen(path, "re") : NULL;
}

static uint32_t intern_line(sl_string_set *texts, const char *line, size_t size)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t start = strncmp(line, byte_order_mark, 3) == 0 ? 3 : 0;
    while (size > start && (line[size - 1] == '\n' || line[size - 1] == '\r'))
        size--;
    bool is_cut = size > LINE_SIZE_MAX;
    for (size = is_cut ? LINE_SIZE_MAX : size;
         is_cut && size > start && (line[size] & 0xc0) == 0x80;)
        size--;
    char *text = sl_unicode_from(line + start, size - start, "");
    char *shown = sl_format("%s%s", text, is_cut ? "..." : "");
    uint32_t id = sl_intern_text(texts, shown);
    free(shown);
    free(text);
    return id;
}

/* The frames are of one file, in the order of their lines. Returns the bytes taken. */
static size_t read_lines(sl_grid *lines, sl_string_set *texts, FILE *in, const sl_code_frame *frame,
                         const sl_code_frame *end)
{
    char *line = NULL;
    size_t capacity = 0;
    size_t taken = 0;
    ssize_t size = 0;
    for (int32_t number = 1; (size = getline(&line, &capacity, in)) >= 0; number++) {
        while (frame < end && frame->line < number - CONTEXT_LINES)
            frame++;
        if (frame == end)
            break;
        if (frame->line > number + CONTEXT_LINES)
            continue;
        sl_grid_add(lines, (double[]){frame->file, number, intern_line(texts, line, (size_t)size)});
        taken += size < LINE_SIZE_MAX ? (size_t)size : LINE_SIZE_MAX;
    }
    free(line);
    return taken;
}

sl_source_lines sl_source_lines_read(const sl_stack_table *stacks, uint64_t start_unix_ns,
                                     size_t budget)
{
    sl_source_lines source = {.lines = sl_grid_new("lines", "+file +line +text")};
    sl_vector frames = SL_VECTOR_OF(sl_code_frame);
    SL_FOR_EACH (const sl_code_frame, frame, &stacks->frames.entries) {
        if (frame->kind != SL_CODE_BUILTIN && frame->line > 0)
            sl_need(sl_vector_push(&frames, frame));
    }
    sl_vector_sort(&frames, compare_frames);
    const sl_code_frame *sorted = frames.items;
    for (size_t first = 0, end = 0, taken = 0; first < frames.count; first = end) {
        while (end < frames.count && sorted[end].file == sorted[first].file)
            end++;
        struct stat status;
        FILE *in = open_source(sl_text_at(stacks->texts, sorted[first].file), &status);
        if (!in)
            continue;
        uint64_t changed_ns =
            (uint64_t)status.st_mtim.tv_sec * SL_SECOND_NS + (uint64_t)status.st_mtim.tv_nsec;
        source.omitted_files += taken > budget;
        source.changed_files += taken <= budget && changed_ns > start_unix_ns;
        if (taken <= budget)
            taken += read_lines(&source.lines, stacks->texts, in, sorted + first, sorted + end);
        fclose(in);
    }
    sl_vector_free(&frames);
    return source;
}
