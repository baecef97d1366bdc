/* Field numbers are those of proto/profile.proto in google/pprof. */
#include "export/pprof.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "export/label_pairs.h"
#include "export/protobuf.h"
#include "util/alloc.h"

#if SL_HAVE_ZLIB
#include <zlib.h>
#endif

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
};

enum {
    TYPE_NAME = 1,
    TYPE_UNIT = 2
};
enum {
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3
};
enum {
    LABEL_KEY = 1,
    LABEL_TEXT = 2
};
enum {
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINES = 10
};
enum {
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4
};
enum {
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2
};
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4
};

enum {
    ONLY_MAPPING = 1,
};

typedef struct {
    const sl_export *export;
    sl_pprof_part *wanted;
    sl_column columns[2 * SL_EXPORT_VIEWS];
    size_t column_count;
    sl_string_set strings; /* the empty one is left out, as its index is 0 */
    bool *has_place;       /* by id: it is in the profile */
    bool *has_function;

    /* Bytes: the profile, one of its messages, and a part of that. */
    sl_vector profile;
    sl_vector message;
    sl_vector part;
} encoder;

static void put_text(encoder *coder, sl_vector *out, unsigned field, const char *text)
{
    sl_proto_number(out, field,
                    *text ? sl_need_id(sl_string_set_intern(&coder->strings, text, strlen(text)))
                          : 0);
}

/* Where Go has a name, tools know what to do with it. */
static const char *name_column(const sl_export *export, sl_column column)
{
    static const char *const names[SL_EXPORT_VIEWS][2] = {
        [SL_EXPORT_ALLOCATIONS] = {"alloc_space", "alloc_objects"},
        [SL_EXPORT_LIVE] = {"inuse_space", "inuse_objects"},
        [SL_EXPORT_PEAK] = {"peak_space", "peak_objects"},
        [SL_EXPORT_GROWTH] = {"growth_space", "growth_objects"},
        [SL_EXPORT_GC] = {"pause", "collections"},
        [SL_EXPORT_TIME] = {"time", "samples"},
    };
    const bool *has_mode = export->profile.time.has_mode;
    if (column.view == SL_EXPORT_TIME && !column.is_count &&
        has_mode[SL_TIME_CPU] != has_mode[SL_TIME_WALL])
        return sl_time_profile_mode(&export->profile.time);
    return names[column.view][column.is_count];
}

static void put_type(encoder *coder, unsigned field, const char *name, sl_unit unit)
{
    static const char *const units[] = {[SL_UNIT_COUNT] = "count",
                                        [SL_UNIT_BYTES] = "bytes",
                                        [SL_UNIT_NANOSECONDS] = "nanoseconds"};
    put_text(coder, &coder->message, TYPE_NAME, name);
    put_text(coder, &coder->message, TYPE_UNIT, units[unit]);
    sl_proto_nest(&coder->profile, field, &coder->message);
}

static void put_columns(encoder *coder)
{
    const sl_export *export = coder->export;
    for (sl_export_view view = 0; view < SL_EXPORT_VIEWS; view++) {
        for (int is_size = 0; is_size < 2 && coder->wanted->views & SL_VIEW_BIT(view); is_size++) {
            sl_column column = {view, !is_size};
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

static void put_labels(encoder *coder, sl_tally_key key)
{
    const sl_stack_set *set = &coder->export->stacks;
    const sl_profile *profile = &coder->export->profile;
    if (sl_stack_set_stack(set, key.stack)->label)
        put_pairs(coder, sl_stack_set_text(set, sl_stack_set_stack(set, key.stack)->label));
    if (key.class_name)
        put_label(coder, "class", sl_stack_set_text(set, key.class_name));
    if (!key.thread)
        return;
    const sl_set_thread *thread = sl_stack_set_thread(set, key.thread);
    put_label(coder, "thread", sl_stack_set_text(set, thread->name));
    if (profile->processes.count > 1) {
        char *pid = sl_format("%u", (unsigned)sl_profile_process(profile, thread->process)->pid);
        put_label(coder, "pid", pid);
        free(pid);
    }
}

/* It has no system name. With one, pprof would take `<main>` for C++ and cut it away. */
static void put_function(encoder *coder, uint32_t id)
{
    const sl_stack_set *set = &coder->export->stacks;
    sl_function_key function = sl_stack_set_function(set, id)->key;
    sl_proto_number(&coder->message, FUNCTION_ID, id);
    put_text(coder, &coder->message, FUNCTION_NAME, sl_stack_set_text(set, function.name));
    put_text(coder, &coder->message, FUNCTION_FILE, sl_stack_set_text(set, function.file));
    sl_proto_nest(&coder->profile, PROFILE_FUNCTION, &coder->message);
    coder->has_function[id] = true;
}

static void put_place(encoder *coder, uint32_t id)
{
    const sl_place *place = sl_stack_set_place(&coder->export->stacks, id);
    sl_proto_number(&coder->message, LOCATION_ID, id);
    sl_proto_number(&coder->message, LOCATION_MAPPING, ONLY_MAPPING);
    sl_proto_number(&coder->part, LINE_FUNCTION, place->function);
    sl_proto_number(&coder->part, LINE_NUMBER, (uint64_t)(int64_t)place->line);
    sl_proto_nest(&coder->message, LOCATION_LINE, &coder->part);
    sl_proto_nest(&coder->profile, PROFILE_LOCATION, &coder->message);
    coder->has_place[id] = true;
    if (!coder->has_function[place->function])
        put_function(coder, place->function);
}

/* Returns false, and puts nothing, if all are 0. */
static bool put_values(encoder *coder, const sl_tally_row *row)
{
    bool has_value = false;
    for (size_t i = 0; i < coder->column_count; i++) {
        double exact = fmax(fmin(sl_tally_value(row, coder->columns[i]), 9e18), -9e18);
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
static bool put_sample(encoder *coder, const sl_tally_row *row)
{
    const sl_stack_set *set = &coder->export->stacks;
    if (!put_values(coder, row))
        return false;
    for (uint32_t at = row->key.stack; at; at = sl_stack_set_stack(set, at)->callers)
        sl_proto_varint(&coder->part, sl_stack_set_stack(set, at)->place);
    sl_proto_nest(&coder->message, SAMPLE_LOCATIONS, &coder->part);
    put_labels(coder, row->key);
    sl_proto_nest(&coder->profile, PROFILE_SAMPLE, &coder->message);
    for (uint32_t at = row->key.stack; at; at = sl_stack_set_stack(set, at)->callers) {
        if (!coder->has_place[sl_stack_set_stack(set, at)->place])
            put_place(coder, sl_stack_set_stack(set, at)->place);
    }
    return true;
}

static void put_samples(encoder *coder)
{
    sl_pprof_part *wanted = coder->wanted;
    for (size_t count = 0; wanted->rows_done < wanted->rows->count;) {
        count += put_sample(coder, sl_table_entry(wanted->rows, ++wanted->rows_done));
        if (count >= wanted->samples_max ||
            coder->profile.count + coder->strings.bytes.count >= wanted->size_max)
            return;
    }
}

/* Its flags tell pprof not to look for a binary with symbols. */
static void put_mapping(encoder *coder)
{
    sl_proto_number(&coder->message, MAPPING_ID, ONLY_MAPPING);
    put_text(coder, &coder->message, MAPPING_FILE, sl_export_program(coder->export, 0));
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
        sl_proto_number(&coder->message, field, true);
    sl_proto_nest(&coder->profile, PROFILE_MAPPING, &coder->message);
}

/* pprof merges and compares only profiles that have a period's type. */
static void put_period(encoder *coder)
{
    const sl_export *export = coder->export;
    sl_export_view view = coder->wanted->column.view;
    uint64_t period = 1;
    if (view == SL_EXPORT_TIME) {
        put_type(coder, PROFILE_PERIOD_TYPE, name_column(export, (sl_column){view, false}),
                 SL_UNIT_NANOSECONDS);
        period = export->profile.time.hz ? SL_SECOND_NS / export->profile.time.hz : 0;
    } else if (view == SL_EXPORT_GC) {
        put_type(coder, PROFILE_PERIOD_TYPE, "collections", SL_UNIT_COUNT);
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
    put_columns(coder);
    put_samples(coder);
    put_mapping(coder);
    put_period(coder);
    sl_proto_number(&coder->profile, PROFILE_TIME, coder->wanted->time_ns);
    sl_proto_number(&coder->profile, PROFILE_DURATION, sl_export_duration_ns(export));
    for (size_t i = 0; i < export->notes.count; i++)
        put_text(coder, &coder->profile, PROFILE_COMMENT, sl_export_note(export, i));
    sl_proto_string(&coder->profile, PROFILE_STRING, "");
    for (uint32_t id = 1; id <= sl_string_set_count(&coder->strings); id++)
        sl_proto_string(&coder->profile, PROFILE_STRING, sl_string_set_at(&coder->strings, id));
}

#if SL_HAVE_ZLIB

#define LACK NULL

static sl_vector gzip(const sl_vector *plain)
{
    enum {
        GZIP_WINDOW = MAX_WBITS + 16,
        MEMORY_LEVEL = 8,
        CHUNK = 1 << 16
    };
    z_stream stream = {.next_in = plain->items};
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    sl_need_id(status == Z_OK);
    sl_vector packed = SL_VECTOR_OF(uint8_t);
    while (status != Z_STREAM_END) {
        size_t left = plain->count - stream.total_in;
        stream.avail_in = left < CHUNK ? (uInt)left : CHUNK;
        stream.next_out = sl_need(sl_vector_extend(&packed, CHUNK));
        stream.avail_out = CHUNK;
        status = deflate(&stream, left <= CHUNK ? Z_FINISH : Z_NO_FLUSH);
        packed.count -= stream.avail_out;
    }
    deflateEnd(&stream);
    return packed;
}

#else

#define LACK "zlib: apt-get install zlib1g-dev"

static sl_vector gzip(const sl_vector *plain)
{
    (void)plain;
    return SL_VECTOR_OF(uint8_t);
}

#endif

sl_vector sl_pprof_encode(const sl_export *export, sl_pprof_part *part)
{
    encoder coder = {.export = export,
                     .wanted = part,
                     .has_place = sl_zeroed(export->stacks.places.count + 1, sizeof(bool)),
                     .has_function = sl_zeroed(export->stacks.functions.count + 1, sizeof(bool)),
                     .strings = sl_string_set_new(),
                     .profile = SL_VECTOR_OF(uint8_t),
                     .message = SL_VECTOR_OF(uint8_t),
                     .part = SL_VECTOR_OF(uint8_t)};
    put_profile(&coder);
    sl_vector packed = gzip(&coder.profile);
    free(coder.has_place);
    free(coder.has_function);
    sl_string_set_free(&coder.strings);
    sl_vector_free(&coder.profile);
    sl_vector_free(&coder.message);
    sl_vector_free(&coder.part);
    return packed;
}

static void write_profile(const sl_export *export, FILE *out)
{
    static const char *const own_keys[] = {"class", "thread", "pid", NULL};
    sl_pprof_part whole = {.rows = &export->tally,
                           .views = export->views,
                           .column = export->column,
                           .time_ns = sl_export_start_ns(export),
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
    .lack = LACK,
    .views = SL_EVERY_VIEW,
    .detail = SL_DETAIL_LABEL,
    .columns = SL_COLUMNS_MANY,
    .has_signs = true,
    .is_binary = true,
    .write = write_profile,
};
