#include "adapters/ruby/gc_tracer/picture.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/ruby/gc_tracer/file.h"
#include "adapters/ruby/vm/heap_pages.h"
#include "base/compiler.h"

enum {
    FREE = 0x1f77b4,
    OLD = 0xff7f0e,
    YOUNG = 0x2ca02c,
    PIXEL_SIZE = 3,
};

/* D3's category20, as the gc_tracer gem assigns it. The last three types are newer than the gem. */
static const uint32_t type_colors[RUBY_T_MASK + 1] = {
    [T_NONE] = FREE,       [T_OBJECT] = 0xaec7e8, [T_CLASS] = 0xff7f0e,   [T_MODULE] = 0xffbb78,
    [T_FLOAT] = 0x2ca02c,  [T_STRING] = 0x98df8a, [T_REGEXP] = 0xd62728,  [T_ARRAY] = 0xff9896,
    [T_HASH] = 0x9467bd,   [T_STRUCT] = 0xc5b0d5, [T_BIGNUM] = 0x8c564b,  [T_FILE] = 0xc49c94,
    [T_DATA] = 0xe377c2,   [T_MATCH] = 0xf7b6d2,  [T_COMPLEX] = 0x7f7f7f, [T_RATIONAL] = 0xc7c7c7,
    [T_NODE] = 0xdbdb8d,   [T_ICLASS] = 0x17becf, [T_ZOMBIE] = 0x9edae5,  [T_IMEMO] = 0xbcbd22,
    [T_SYMBOL] = 0x393b79, [T_MOVED] = 0xffffff,
};

/* It reads only the flags, which is safe in a dead or half-built object. */
static uint32_t color_of(VALUE slot, sl_picker picker)
{
    unsigned type = RB_BUILTIN_TYPE(slot);
    if (picker == SL_PICK_TYPE || type == T_NONE)
        return type_colors[type];
    return RB_FL_ALL_RAW(slot, RUBY_FL_PROMOTED) ? OLD : YOUNG;
}

static void draw_row(uint8_t *pixel, const sl_heap_page *page, sl_picker picker)
{
    for (VALUE slot = page->start; slot < page->end; slot += page->slot_size) {
        uint32_t color = color_of(slot, picker);
        *pixel++ = (uint8_t)(color >> 16);
        *pixel++ = (uint8_t)(color >> 8);
        *pixel++ = (uint8_t)color;
    }
}

static size_t most_slots(const sl_vector *pages)
{
    size_t most = 1;
    SL_FOR_EACH (const sl_heap_page, page, pages) {
        size_t slots = (page->end - page->start + page->slot_size - 1) / page->slot_size;
        most = sl_greater_of(most, slots);
    }
    return most;
}

static int write_picture(const sl_tracer_file *file, sl_picker picker, const sl_vector *pages)
{
    char header[64];
    size_t width = most_slots(pages);
    snprintf(header, sizeof header, "P6\n%zu %zu\n255\n", width, pages->count);
    uint8_t *row = malloc(width * PIXEL_SIZE);
    if (!row)
        return ENOMEM;
    int error = sl_tracer_file_write(file, header, strlen(header));
    for (size_t i = 0; i < pages->count && !error; i++) {
        memset(row, 0, width * PIXEL_SIZE);
        draw_row(row, sl_vector_at(pages, i), picker);
        error = sl_tracer_file_write(file, row, width * PIXEL_SIZE);
    }
    free(row);
    return error;
}

static int explain(const sl_tracer_file *file, const char *prefix, const char *name, uint32_t color)
{
    char line[64];
    snprintf(line, sizeof line, "%s%s\t#%06x\n", prefix, name, (unsigned)color);
    return sl_tracer_file_write(file, line, strlen(line));
}

static int write_legend(const sl_tracer_file *file, sl_picker picker)
{
    if (picker == SL_PICK_AGE) {
        int error = explain(file, "", "empty slot", FREE);
        error = error ? error : explain(file, "", "old slot", OLD);
        return error ? error : explain(file, "", "young slot", YOUNG);
    }
    int error = explain(file, "RUBY_", "T_NONE", FREE);
    for (unsigned type = 0; type <= RUBY_T_MASK && !error; type++) {
        if (sl_heap_type_name(type))
            error = explain(file, "RUBY_", sl_heap_type_name(type), type_colors[type]);
    }
    return error;
}

/* With no pages it writes the legend. Half a file is removed. */
static int save(const char *path, sl_picker picker, const sl_vector *pages)
{
    sl_tracer_file file;
    int error = sl_tracer_file_open(&file, path);
    if (error)
        return error;
    error = pages ? write_picture(&file, picker, pages) : write_legend(&file, picker);
    int closing_error = sl_tracer_file_close(&file);
    if (error || closing_error)
        unlink(path);
    return error ? error : closing_error;
}

int sl_tracer_picture_save(const char *path, sl_picker picker, const sl_vector *pages)
{
    return save(path, picker, pages);
}

int sl_tracer_picture_save_legend(const char *path, sl_picker picker)
{
    return save(path, picker, NULL);
}
