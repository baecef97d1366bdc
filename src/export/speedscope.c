/* speedscope's own format, as its file-format-schema.json has it: sampled profiles that share
 * their frames. Time is a profile for each thread, in the order that it passed. */

#include "export/export.h"

/* speedscope walks its call tree by recursion, and opens no file with a stack of 5,000 frames. */
enum {
    DEPTH_MAX = 2000,
};

typedef struct {
    const sl_export *export;
    sl_json_writer json;
    int64_t profiles;
    int64_t active; /* the profile to open with */
} writer;

static void put_frames(sl_json_writer *json, const sl_stack_table *table)
{
    sl_json_open(json, "shared", '{');
    sl_json_open(json, "frames", '[');
    SL_FOR_EACH (const sl_code_frame, frame, &table->frames.entries) {
        sl_json_open(json, NULL, '{');
        sl_json_text(json, "name", sl_text_at(table->texts, frame->method));
        if (frame->file)
            sl_json_text(json, "file", sl_text_at(table->texts, frame->file));
        sl_json_close(json, '}');
    }
    sl_json_literal(json, NULL, "{\"name\":\"(frames left out)\"}");
    sl_json_close(json, ']');
    sl_json_close(json, '}');
}

static void put_stack(sl_json_writer *json, const sl_stack_table *table, const sl_vector *path)
{
    const uint32_t *stacks = path->items;
    sl_json_open(json, NULL, '[');
    for (size_t depth = 0; depth < path->count; depth++) {
        if (depth == DEPTH_MAX / 2 && path->count > DEPTH_MAX) {
            sl_json_integer(json, NULL, table->frames.count);
            depth += path->count - DEPTH_MAX + 1;
        }
        sl_json_integer(json, NULL, sl_stack_table_stack(table, stacks[depth])->key.frame - 1);
    }
    sl_json_close(json, ']');
}

static void put_stacks(sl_json_writer *json, const sl_stack_table *table, const sl_vector *sums)
{
    sl_vector path = SL_VECTOR_OF(uint32_t);
    sl_json_open(json, "samples", '[');
    SL_FOR_EACH (const sl_stack_sum, sum, sums) {
        sl_stack_table_trace(table, sum->key.stack, &path);
        put_stack(json, table, &path);
    }
    sl_json_close(json, ']');
    sl_vector_free(&path);
}

/* Frees the name and the sums. */
static void put_profile(writer *to, char *name, sl_unit unit, sl_vector sums)
{
    static const char *const units[] = {
        [SL_UNIT_COUNT] = "none", [SL_UNIT_BYTES] = "bytes", [SL_UNIT_NANOSECONDS] = "nanoseconds"};
    sl_json_writer *json = &to->json;
    sl_json_open(json, NULL, '{');
    sl_json_text(json, "type", "sampled");
    sl_json_owned_text(json, "name", name);
    sl_json_text(json, "unit", units[unit]);
    put_stacks(json, &to->export->stacks.table, &sums);
    double total = 0;
    sl_json_open(json, "weights", '[');
    SL_FOR_EACH (const sl_stack_sum, sum, &sums) {
        sl_json_amount(json, NULL, sum->value);
        total += sum->value;
    }
    sl_json_close(json, ']');
    sl_json_integer(json, "startValue", 0);
    sl_json_amount(json, "endValue", total);
    sl_json_close(json, '}');
    sl_vector_free(&sums);
    to->profiles++;
}

static void put_column(writer *to, sl_column column)
{
    const sl_export *export = to->export;
    if (column.measure == export->column.measure && column.quantity == export->column.quantity)
        to->active = to->profiles;
    put_profile(to, sl_format("%s", column.measure->export_titles[column.quantity]),
                sl_column_unit(column), sl_export_sums(export, column, false, NULL));
}

static void put_thread(writer *to, uint32_t id)
{
    const sl_export *export = to->export;
    const sl_process_thread *thread = sl_symbols_thread(export->profile.symbols, id);
    const sl_process *process = sl_profile_process(&export->profile, thread->process);
    sl_vector sums = SL_VECTOR_OF(sl_stack_sum);
    SL_FOR_EACH (const sl_slice, slice, sl_export_slices(export, id))
        sl_append(&sums,
                  &(sl_stack_sum){{id, slice->stack}, (double)(slice->end_ns - slice->start_ns)});
    put_profile(to,
                sl_format("%s (%s time, pid %u)", sl_export_text(export, thread->name),
                          process->time_mode == SL_TIME_CPU ? "CPU" : "wall",
                          (unsigned)process->pid),
                SL_UNIT_NANOSECONDS, sums);
}

/* speedscope refuses a file with no profile, so time with no samples gets an empty one. */
static void put_time(writer *to)
{
    for (uint32_t id = 1; id <= to->export->profile.symbols->threads.count; id++) {
        if (sl_export_slices(to->export, id)->count > 0)
            put_thread(to, id);
    }
    if (to->profiles == 0)
        put_column(to, to->export->column);
}

static void put_profiles(writer *to)
{
    const sl_export *export = to->export;
    sl_column column = export->column;
    bool is_one = export->options.column.measure || export->options.has_quantity;
    if (sl_column_is_time(column))
        put_time(to);
    else if (is_one)
        put_column(to, column);
    SL_FOR_EACH_MEASURE (measure) {
        if (!is_one && export->measures & sl_measure_bit(measure) &&
            !sl_column_is_time((sl_column){measure, SL_SIZE})) {
            put_column(to, (sl_column){measure, SL_SIZE});
            put_column(to, (sl_column){measure, SL_COUNT});
        }
    }
}

/* The file's name is the only text of its own that speedscope shows. */
static char *name_file(const sl_export *export)
{
    sl_draft name;
    sl_draft_open(&name);
    fputs(sl_profile_process(&export->profile, 0)->title, name.out);
    SL_FOR_EACH (char *, note, &export->notes)
        fprintf(name.out, " [%s]", *note);
    return sl_draft_close(&name);
}

static void write_file(const sl_export *export, FILE *out)
{
    writer to = {export, {out, false}, 0, 0};
    sl_json_writer *json = &to.json;
    sl_json_open(json, NULL, '{');
    sl_json_text(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    sl_json_text(json, "exporter", "slotlight");
    sl_json_owned_text(json, "name", name_file(export));
    put_frames(json, &export->stacks.table);
    sl_json_open(json, "profiles", '[');
    put_profiles(&to);
    sl_json_close(json, ']');
    sl_json_integer(json, "activeProfileIndex", to.active);
    sl_json_end(json);
}

const sl_export_format sl_speedscope_format = {
    .name = "speedscope",
    .purpose = "for speedscope",
    .detail = SL_DETAIL_FILE,
    .depth_max = DEPTH_MAX,
    .columns = SL_COLUMNS_MANY_BY_DEFAULT,
    .timeline_parts = SL_TIMELINE_SAMPLES,
    .write = write_file,
};
