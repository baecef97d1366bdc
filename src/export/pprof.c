/* Field numbers are those of proto/profile.proto in google/pprof. */
#include "export/pprof.h"

#include <math.h>

#include "export/label_pairs.h"
#include "export/protobuf.h"
#include "util/gzip.h"
#include "util/progress.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,

    TYPE_NAME = 1,
    TYPE_UNIT = 2,

    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,

    LABEL_KEY = 1,
    LABEL_TEXT = 2,

    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINES = 10,

    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,

    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,

    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4,
};

enum {
    PROGRAM_MAPPING = 1,
    UNCOMPRESSED_BYTES_MAX = 1 << 20,
};

typedef struct {
    const sl_export *export;
    sl_pprof_part *wanted;
    sl_column columns[SL_QUANTITIES * SL_MEASURES];
    size_t column_count;
    sl_string_set strings; /* the empty one is left out, as its index is 0 */
    bool *has_frame;       /* by id: it is in the profile */
    sl_table functions;    /* a method and its file */
    sl_table libraries;    /* the text of each; its mapping follows the program's */

    sl_gzip_stream *gzip;
    size_t compressed_size; /* of the bytes that have left `profile` */

    /* Bytes: the profile, one of its messages, and a part of that. */
    sl_vector profile;
    sl_vector message;
    sl_vector part;
} encoder;

static void put_text(encoder *coder, sl_vector *out, unsigned field, const char *text)
{
    sl_proto_number(out, field, *text ? sl_intern_text(&coder->strings, text) : 0);
}

/* Go names time for its kind, and tools know what to do with that. */
static const char *name_column(const sl_export *export, sl_column column)
{
    const bool *has_mode = export->profile.has_time_mode;
    if (sl_column_is_time(column) && has_mode[SL_TIME_CPU] != has_mode[SL_TIME_WALL])
        return sl_profile_time_mode(&export->profile);
    return column.measure->pprof_types[column.quantity];
}

static void put_type(encoder *coder, unsigned field, const char *name, sl_unit unit)
{
    put_text(coder, &coder->message, TYPE_NAME, name);
    put_text(coder, &coder->message, TYPE_UNIT, sl_unit_names[unit]);
    sl_proto_nest(&coder->profile, field, &coder->message);
}

static void put_columns(encoder *coder)
{
    const sl_export *export = coder->export;
    SL_FOR_EACH_MEASURE (measure) {
        bool is_shown = coder->wanted->measures & sl_measure_bit(measure);
        for (sl_quantity quantity = SL_QUANTITIES; is_shown && quantity-- > 0;) {
            sl_column column = {measure, quantity};
            coder->columns[coder->column_count++] = column;
            put_type(coder, PROFILE_SAMPLE_TYPE, name_column(export, column),
                     sl_column_unit(column));
        }
    }
    put_text(coder, &coder->profile, PROFILE_DEFAULT_TYPE,
             name_column(export, coder->wanted->column));
}

static void put_label(encoder *coder, const char *key, const char *text)
{
    put_text(coder, &coder->part, LABEL_KEY, key);
    put_text(coder, &coder->part, LABEL_TEXT, text);
    sl_proto_nest(&coder->message, SAMPLE_LABEL, &coder->part);
}

/* To pprof, a label with no text is a number. */
static void put_pairs(encoder *coder, const char *label)
{
    sl_vector pairs = sl_label_pairs(label, coder->wanted->taken_keys);
    char **texts = pairs.items;
    for (size_t i = 0; i < pairs.count; i += 2) {
        if (*texts[i + 1])
            put_label(coder, texts[i], texts[i + 1]);
    }
    sl_free_texts(&pairs);
}

static void put_labels(encoder *coder, const sl_cell *cell)
{
    const sl_profile *profile = &coder->export->profile;
    if (cell->label)
        put_pairs(coder, sl_profile_text(profile, cell->label));
    if (cell->class_name)
        put_label(coder, "class", sl_profile_text(profile, cell->class_name));
    if (!cell->thread)
        return;
    const sl_process_thread *thread = sl_symbols_thread(profile->symbols, cell->thread);
    put_label(coder, "thread", sl_profile_text(profile, thread->name));
    if (profile->processes.count > 1) {
        char *pid = sl_format("%u", (unsigned)sl_profile_process(profile, thread->process)->pid);
        put_label(coder, "pid", pid);
        free(pid);
    }
}

/* Returns its id. It has no system name: with one, pprof would take `<main>` for C++ and cut it. */
static uint32_t put_function(encoder *coder, const sl_code_frame *frame)
{
    uint32_t count = coder->functions.count;
    uint32_t id = sl_intern(&coder->functions, (uint32_t[]){frame->method, frame->file});
    if (id <= count)
        return id;
    sl_proto_number(&coder->message, FUNCTION_ID, id);
    put_text(coder, &coder->message, FUNCTION_NAME, sl_export_text(coder->export, frame->method));
    put_text(coder, &coder->message, FUNCTION_FILE, sl_export_text(coder->export, frame->file));
    sl_proto_nest(&coder->profile, PROFILE_FUNCTION, &coder->message);
    return id;
}

static void put_location(encoder *coder, uint32_t id)
{
    if (coder->has_frame[id])
        return;
    coder->has_frame[id] = true;
    const sl_code_frame *frame = sl_stack_table_frame(&coder->export->stacks.table, id);
    uint32_t function = put_function(coder, frame);
    sl_proto_number(&coder->message, LOCATION_ID, id);
    sl_proto_number(&coder->message, LOCATION_MAPPING,
                    PROGRAM_MAPPING +
                        (frame->library ? sl_intern(&coder->libraries, &frame->library) : 0));
    sl_proto_number(&coder->part, LINE_FUNCTION, function);
    sl_proto_number(&coder->part, LINE_NUMBER, (uint64_t)(int64_t)frame->line);
    sl_proto_nest(&coder->message, LOCATION_LINE, &coder->part);
    sl_proto_nest(&coder->profile, PROFILE_LOCATION, &coder->message);
}

/* Returns false, and puts nothing, if all are 0. */
static bool put_values(encoder *coder, uint32_t cell)
{
    bool has_value = false;
    for (size_t i = 0; i < coder->column_count; i++) {
        sl_amount amount =
            sl_cost_table_amount(coder->wanted->costs, coder->columns[i].measure, cell);
        double exact = fmax(fmin(sl_amount_of(amount, coder->columns[i].quantity), 9e18), -9e18);
        double value =
            exact == floor(exact) ? exact : floor(exact + coder->wanted->remainders[i] + 0.5);
        coder->wanted->remainders[i] += exact - value;
        has_value |= value != 0;
        sl_proto_varint(&coder->part, (uint64_t)llround(value));
    }
    if (has_value)
        sl_proto_nest(&coder->message, SAMPLE_VALUES, &coder->part);
    coder->part.count = 0;
    return has_value;
}

/* Its code follows it, so a part holds only what it needs and its size is known as it grows. */
static bool put_sample(encoder *coder, uint32_t id)
{
    const sl_stack_table *stacks = &coder->export->stacks.table;
    const sl_cell *cell = sl_cost_table_cell(coder->wanted->costs, id);
    if (!put_values(coder, id))
        return false;
    for (uint32_t at = cell->stack; at; at = sl_stack_table_callers(stacks, at))
        sl_proto_varint(&coder->part, sl_stack_table_stack(stacks, at)->key.frame);
    sl_proto_nest(&coder->message, SAMPLE_LOCATIONS, &coder->part);
    put_labels(coder, cell);
    sl_proto_nest(&coder->profile, PROFILE_SAMPLE, &coder->message);
    for (uint32_t at = cell->stack; at; at = sl_stack_table_callers(stacks, at))
        put_location(coder, sl_stack_table_stack(stacks, at)->key.frame);
    return true;
}

static void compress_so_far(encoder *coder)
{
    sl_gzip_add(coder->gzip, coder->profile.items, coder->profile.count);
    coder->compressed_size += coder->profile.count;
    coder->profile.count = 0;
}

static void put_samples(encoder *coder)
{
    sl_pprof_part *wanted = coder->wanted;
    for (size_t count = 0; wanted->cells_done < wanted->costs->cells.count;) {
        count += put_sample(coder, ++wanted->cells_done);
        if (coder->profile.count > UNCOMPRESSED_BYTES_MAX)
            compress_so_far(coder);
        size_t size = coder->compressed_size + coder->profile.count + coder->strings.bytes.count;
        if (count >= wanted->samples_max || size >= wanted->size_max)
            return;
    }
}

static void put_each_process(encoder *coder)
{
    const sl_vector *tables = &coder->export->process_costs;
    for (size_t i = 0; i < tables->count; i++) {
        sl_progress_show("Writing", i, tables->count);
        sl_cost_table costs = sl_export_process_costs(coder->export, i);
        coder->wanted->costs = &costs;
        coder->wanted->cells_done = 0;
        put_samples(coder);
        coder->wanted->costs = NULL;
        sl_cost_table_free(&costs);
    }
    sl_progress_clear();
}

/* Its flags tell pprof not to look for a binary with symbols. */
static void put_mapping(encoder *coder, uint32_t id, const char *file)
{
    sl_proto_number(&coder->message, MAPPING_ID, id);
    put_text(coder, &coder->message, MAPPING_FILE, file);
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
        sl_proto_number(&coder->message, field, true);
    sl_proto_nest(&coder->profile, PROFILE_MAPPING, &coder->message);
}

/* pprof merges and compares only profiles that have a period's type. */
static void put_period(encoder *coder)
{
    const sl_export *export = coder->export;
    const sl_measure *measure = coder->wanted->column.measure;
    uint64_t period = 1;
    if (measure->subject->mode == SL_MODE_TIME) {
        put_type(coder, PROFILE_PERIOD_TYPE, name_column(export, (sl_column){measure, SL_SIZE}),
                 SL_UNIT_NANOSECONDS);
        period = export->profile.hz ? SL_SECOND_NS / export->profile.hz : 0;
    } else if (measure->subject->mode == SL_MODE_ANY) {
        put_type(coder, PROFILE_PERIOD_TYPE, measure->pprof_types[SL_COUNT], SL_UNIT_COUNT);
    } else if (measure->subject->mode == SL_MODE_NATIVE) {
        put_type(coder, PROFILE_PERIOD_TYPE, "space", SL_UNIT_BYTES);
        period = sl_whole_number(export->profile.native_interval_bytes);
    } else if (coder->wanted->has_period_of_space) {
        put_type(coder, PROFILE_PERIOD_TYPE, "space", SL_UNIT_BYTES);
    } else {
        put_type(coder, PROFILE_PERIOD_TYPE, "objects", SL_UNIT_COUNT);
        period = sl_profile_process(&export->profile, 0)->interval;
    }
    sl_proto_number(&coder->profile, PROFILE_PERIOD, period);
}

static void put_profile(encoder *coder)
{
    const sl_export *export = coder->export;
    sl_range covered = sl_profile_covered(&export->profile);
    put_columns(coder);
    (coder->wanted->costs ? put_samples : put_each_process)(coder);
    put_mapping(coder, PROGRAM_MAPPING,
                sl_process_program(sl_profile_process(&export->profile, 0)));
    for (uint32_t id = 1; id <= coder->libraries.count; id++)
        put_mapping(coder, PROGRAM_MAPPING + id,
                    sl_export_text(export, *(uint32_t *)sl_table_entry(&coder->libraries, id)));
    put_period(coder);
    sl_proto_number(&coder->profile, PROFILE_TIME, coder->wanted->time_ns);
    sl_proto_number(&coder->profile, PROFILE_DURATION, covered.to_ns - covered.from_ns);
    SL_FOR_EACH (char *, note, &export->notes)
        put_text(coder, &coder->profile, PROFILE_COMMENT, *note);
    sl_proto_string(&coder->profile, PROFILE_STRING, "");
    for (uint32_t id = 1; id <= sl_string_set_count(&coder->strings); id++)
        sl_proto_string(&coder->profile, PROFILE_STRING, sl_string_set_at(&coder->strings, id));
}

sl_vector sl_pprof_encode(const sl_export *export, sl_pprof_part *part)
{
    encoder coder = {.export = export,
                     .wanted = part,
                     .has_frame = sl_zeroed(export->stacks.table.frames.count + 1, sizeof(bool)),
                     .functions = SL_TABLE_OF(uint32_t[2], uint32_t[2]),
                     .libraries = SL_TABLE_OF(uint32_t, uint32_t),
                     .strings = sl_string_set_new(),
                     .gzip = sl_gzip_begin(),
                     .profile = SL_VECTOR_OF(uint8_t),
                     .message = SL_VECTOR_OF(uint8_t),
                     .part = SL_VECTOR_OF(uint8_t)};
    put_profile(&coder);
    compress_so_far(&coder);
    free(coder.has_frame);
    sl_table_free(&coder.functions);
    sl_table_free(&coder.libraries);
    sl_string_set_free(&coder.strings);
    sl_vector_free(&coder.profile);
    sl_vector_free(&coder.message);
    sl_vector_free(&coder.part);
    return sl_gzip_end(coder.gzip);
}

static void write_profile(const sl_export *export, FILE *out)
{
    static const char *const own_keys[] = {"class", "thread", "pid", NULL};
    sl_pprof_part whole = {.measures = export->measures,
                           .column = export->column,
                           .time_ns = sl_export_start_ns(export) +
                                      sl_profile_covered(&export->profile).from_ns -
                                      export->profile.span.from_ns,
                           .taken_keys = own_keys,
                           .samples_max = SIZE_MAX,
                           .size_max = SIZE_MAX};
    sl_vector bytes = sl_pprof_encode(export, &whole);
    fwrite(bytes.items, 1, bytes.count, out);
    sl_vector_free(&bytes);
}

const sl_export_format sl_pprof_format = {
    .name = "pprof",
    .purpose = "for go tool pprof, and the services that take its profiles",
    .lack = SL_GZIP_LACK,
    .detail = SL_DETAIL_LINE,
    .columns = SL_COLUMNS_MANY,
    .has_signs = true,
    .has_tags = true,
    .is_by_process = true,
    .is_binary = true,
    .write = write_profile,
};
