/* speedscope's own format, as its file-format-schema.json has it: sampled profiles that share
 * their frames. Time is a profile for each thread, in the order that it passed. */
#include <stdlib.h>

#include "export/export.h"
#include "export/json_stream.h"
#include "util/alloc.h"

/* speedscope walks its call tree by recursion, and opens no file with a stack of 5,000 frames. */
enum {
    DEPTH_MAX = 2000,
};

typedef struct {
    const sl_export *export;
    sl_json_stream json;
    int64_t profiles;
    int64_t active; /* the profile to open with */
} writer;

static void put_frames(sl_json_stream *json, const sl_stack_set *set)
{
    sl_stream_open(json, "shared", '{');
    sl_stream_open(json, "frames", '[');
    for (uint32_t id = 1; id <= set->functions.count; id++) {
        sl_function_key function = sl_stack_set_function(set, id)->key;
        sl_stream_open(json, NULL, '{');
        sl_stream_text(json, "name", sl_stack_set_text(set, function.name));
        if (function.file)
            sl_stream_text(json, "file", sl_stack_set_text(set, function.file));
        sl_stream_close(json, '}');
    }
    sl_stream_literal(json, NULL, "{\"name\":\"(frames left out)\"}");
    sl_stream_close(json, ']');
    sl_stream_close(json, '}');
}

static void put_stack(sl_json_stream *json, const sl_stack_set *set, const sl_vector *path)
{
    const uint32_t *stacks = path->items;
    sl_stream_open(json, NULL, '[');
    for (size_t depth = 0; depth < path->count; depth++) {
        if (depth == DEPTH_MAX / 2 && path->count > DEPTH_MAX) {
            sl_stream_integer(json, NULL, set->functions.count);
            depth += path->count - DEPTH_MAX + 1;
        }
        sl_stream_integer(json, NULL, sl_stack_set_top(set, stacks[depth]) - 1);
    }
    sl_stream_close(json, ']');
}

static void put_stacks(sl_json_stream *json, const sl_stack_set *set, const sl_vector *sums)
{
    sl_vector path = SL_VECTOR_OF(uint32_t);
    sl_stream_open(json, "samples", '[');
    for (size_t i = 0; i < sums->count; i++) {
        sl_stack_set_trace(set, ((const sl_stack_sum *)sl_vector_at(sums, i))->key.stack, &path);
        put_stack(json, set, &path);
    }
    sl_stream_close(json, ']');
    sl_vector_free(&path);
}

/* Frees the name and the sums. */
static void put_profile(writer *to, char *name, sl_unit unit, sl_vector sums)
{
    static const char *const units[] = {
        [SL_UNIT_COUNT] = "none", [SL_UNIT_BYTES] = "bytes", [SL_UNIT_NANOSECONDS] = "nanoseconds"};
    sl_json_stream *json = &to->json;
    sl_stream_open(json, NULL, '{');
    sl_stream_text(json, "type", "sampled");
    sl_stream_owned_text(json, "name", name);
    sl_stream_text(json, "unit", units[unit]);
    put_stacks(json, &to->export->stacks, &sums);
    double total = 0;
    sl_stream_open(json, "weights", '[');
    for (size_t i = 0; i < sums.count; i++) {
        double value = ((const sl_stack_sum *)sl_vector_at(&sums, i))->value;
        sl_stream_amount(json, NULL, value);
        total += value;
    }
    sl_stream_close(json, ']');
    sl_stream_integer(json, "startValue", 0);
    sl_stream_amount(json, "endValue", total);
    sl_stream_close(json, '}');
    sl_vector_free(&sums);
    to->profiles++;
}

static void put_column(writer *to, sl_column column)
{
    const sl_export *export = to->export;
    if (column.view == export->column.view && column.is_count == export->column.is_count)
        to->active = to->profiles;
    put_profile(to, sl_format("%s", sl_column_title(column)), sl_column_unit(column),
                sl_tally_sum(&export->tally, column, false, NULL));
}

static void put_thread(writer *to, uint32_t id)
{
    const sl_export *export = to->export;
    const sl_vector *slices = sl_timeline_slices(&export->timeline, id);
    const sl_set_thread *thread = sl_stack_set_thread(&export->stacks, id);
    const sl_process *process = sl_profile_process(&export->profile, thread->process);
    sl_vector sums = SL_VECTOR_OF(sl_stack_sum);
    for (size_t i = 0; i < slices->count; i++) {
        const sl_slice *slice = sl_vector_at(slices, i);
        sl_stack_sum sum = {{id, slice->stack}, (double)(slice->end_ns - slice->start_ns)};
        sl_need(sl_vector_push(&sums, &sum));
    }
    put_profile(to,
                sl_format("%s (%s time, pid %u)", sl_stack_set_text(&export->stacks, thread->name),
                          process->time_mode == SL_TIME_CPU ? "CPU" : "wall",
                          (unsigned)process->pid),
                SL_UNIT_NANOSECONDS, sums);
}

/* speedscope refuses a file with no profile, so time with no samples gets an empty one. */
static void put_time(writer *to)
{
    for (uint32_t id = 1; id <= to->export->stacks.threads.count; id++) {
        if (sl_timeline_slices(&to->export->timeline, id)->count > 0)
            put_thread(to, id);
    }
    if (to->profiles == 0)
        put_column(to, (sl_column){SL_EXPORT_TIME, false});
}

static void put_profiles(writer *to)
{
    const sl_export *export = to->export;
    sl_column column = export->column;
    bool is_one = export->options.has_view || export->options.has_measure;
    if (column.view == SL_EXPORT_TIME && !column.is_count)
        put_time(to);
    else if (is_one)
        put_column(to, column);
    for (sl_export_view view = 0; !is_one && view < SL_EXPORT_TIME; view++) {
        if (export->views & SL_VIEW_BIT(view)) {
            put_column(to, (sl_column){view, false});
            put_column(to, (sl_column){view, true});
        }
    }
}

/* The file's name is the only text of its own that speedscope shows. */
static char *name_file(const sl_export *export)
{
    char *name = sl_format("%s", sl_export_program(export, 0));
    for (size_t i = 0; i < export->notes.count; i++) {
        char *longer = sl_format("%s [%s]", name, sl_export_note(export, i));
        free(name);
        name = longer;
    }
    return name;
}

static void write_file(const sl_export *export, FILE *out)
{
    writer to = {export, {out, false}, 0, 0};
    sl_json_stream *json = &to.json;
    sl_stream_open(json, NULL, '{');
    sl_stream_text(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    sl_stream_text(json, "exporter", "slotlight");
    sl_stream_owned_text(json, "name", name_file(export));
    put_frames(json, &export->stacks);
    sl_stream_open(json, "profiles", '[');
    put_profiles(&to);
    sl_stream_close(json, ']');
    sl_stream_integer(json, "activeProfileIndex", to.active);
    sl_stream_close(json, '}');
    fputc('\n', out);
}

const sl_export_format sl_speedscope_format = {
    .name = "speedscope",
    .purpose = "for speedscope",
    .lack = SL_JSON_LACK,
    .views = SL_EVERY_VIEW,
    .detail = SL_DETAIL_FILE,
    .depth_max = DEPTH_MAX,
    .columns = SL_COLUMNS_MANY_BY_DEFAULT,
    .has_timeline = true,
    .write = write_file,
};
