#include "recorder/stack_storage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/varint.h"
#include "recorder/recorder.h"

enum {
    OVERFLOW_LABELS = 65536,
};

typedef struct {
    uint32_t path;
    uint32_t kind;
    uint32_t package;
    uint32_t root_size;
    uint32_t build_id;
} file_key;

typedef struct {
    uint32_t owner;
    uint32_t method;
    sl_file_id file;
    int32_t line;
    uint32_t function;
    uint32_t address; /* 0 unless it is in a library */
} frame_key;

typedef struct {
    sl_stack_id callers;
    sl_frame_id frame; /* or IS_LABEL and a name */
} stack_key;

#define IS_LABEL (UINT32_C(1) << 31)

sl_stack_storage sl_stack_storage_new(void)
{
    return (sl_stack_storage){
        .strings = sl_string_set_new(),
        .files = SL_TABLE_OF(file_key, file_key),
        .frames = SL_TABLE_OF(frame_key, frame_key),
        .stacks = SL_TABLE_OF(stack_key, stack_key),
    };
}

void sl_stack_storage_free(sl_stack_storage *storage)
{
    sl_string_set_free(&storage->strings);
    sl_table_free(&storage->files);
    sl_table_free(&storage->frames);
    sl_table_free(&storage->stacks);
}

/*  | path string | kind | package string | root size | build id string, if any | */
static void emit_file(sl_recorder *recorder, sl_file_id id)
{
    const file_key *key = sl_table_entry(&recorder->storage.files, id);
    const uint64_t fields[] = {key->path, key->kind, key->package, key->root_size, key->build_id};
    sl_recorder_emit_numbers(recorder, SL_TAG_FILE, fields, key->build_id ? 5 : 4);
}

/*  | owner string | method string | file | line (signed) | in a library: function | address | */
static void emit_frame(sl_recorder *recorder, sl_frame_id id)
{
    const frame_key *key = sl_table_entry(&recorder->storage.frames, id);
    const uint64_t fields[] = {key->owner,           key->method,   key->file,
                               sl_zigzag(key->line), key->function, key->address};
    sl_recorder_emit_numbers(recorder, SL_TAG_FRAME, fields, key->address ? 6 : 4);
}

/*  | how many stacks back its callers are, or 0 for none | frame |
 *  | how many stacks back the same one without a label is | 0 | label name | */
static void emit_stack(sl_recorder *recorder, sl_stack_id id)
{
    const stack_key *key = sl_table_entry(&recorder->storage.stacks, id);
    sl_record_number(&recorder->record, key->callers ? id - key->callers : 0);
    if (key->frame & IS_LABEL)
        sl_record_number(&recorder->record, 0);
    sl_record_number(&recorder->record, key->frame & ~IS_LABEL);
    sl_recorder_emit(recorder, SL_TAG_STACK);
}

/* The set has each as it is encoded: two runs of bytes, each after its size. */
static void repeat_string(sl_recorder *recorder, uint32_t id)
{
    const uint8_t *at = (const uint8_t *)sl_string_set_at(&recorder->storage.strings, id);
    for (int part = 0; part < 2; part++) {
        uint64_t size = 0;
        sl_varint_get(&at, at + SL_VARINT_MAX, &size);
        sl_record_bytes(&recorder->record, (const char *)at, size);
        at += size;
    }
    sl_recorder_emit(recorder, SL_TAG_STRING);
}

void sl_stack_storage_repeat(sl_recorder *recorder)
{
    const sl_stack_storage *storage = &recorder->storage;
    for (uint32_t id = 1; id <= sl_string_set_count(&storage->strings); id++)
        repeat_string(recorder, id);
    for (uint32_t id = 1; id <= storage->files.count; id++)
        emit_file(recorder, id);
    for (uint32_t id = 1; id <= storage->frames.count; id++)
        emit_frame(recorder, id);
    for (uint32_t id = 1; id <= storage->stacks.count; id++)
        emit_stack(recorder, id);
}

/* Each kind of record numbers itself from 1 in the file, as its table does here. */
static uint32_t intern(sl_recorder *recorder, sl_table *table, const void *key,
                       void (*emit)(sl_recorder *recorder, uint32_t id))
{
    uint32_t count_before = table->count;
    uint32_t id = sl_table_intern(table, key);
    if (id > count_before)
        emit(recorder, id);
    sl_recorder_check(recorder, id ? 0 : ENOMEM);
    return id;
}

/* The encoded form is the key, so equal bytes in two encodings stay apart. */
static uint32_t intern_string(sl_recorder *recorder, sl_text text)
{
    if (text.size == 0)
        return 0;
    sl_string_set *strings = &recorder->storage.strings;
    sl_record *record = &recorder->record;
    uint32_t count_before = sl_string_set_count(strings);
    sl_record_text(record, text);
    uint32_t id = sl_string_set_intern(strings, (const char *)record->payload, record->size);
    if (id > count_before)
        sl_recorder_emit(recorder, SL_TAG_STRING);
    record->size = 0;
    sl_recorder_check(recorder, id ? 0 : ENOMEM);
    return id;
}

static sl_frame_id intern_frame(sl_recorder *recorder, sl_text owner, sl_text method, frame_key key)
{
    key.owner = intern_string(recorder, owner);
    key.method = intern_string(recorder, method);
    return intern(recorder, &recorder->storage.frames, &key, emit_frame);
}

static sl_stack_id add_stack(sl_recorder *recorder, const stack_key *key)
{
    return intern(recorder, &recorder->storage.stacks, key, emit_stack);
}

sl_stack_id sl_stack_storage_overflow(sl_recorder *recorder)
{
    sl_stack_storage *storage = &recorder->storage;
    if (storage->overflow_stack)
        return storage->overflow_stack;
    char text[160];
    snprintf(text, sizeof text,
             "the cap of %" PRIu32 " stacks was reached, so newer ones are counted as (overflow); "
             "raise it with --max-stacks",
             recorder->max_stacks);
    sl_recorder_warn(recorder, "overflow", text);
    storage->overflow_frame =
        intern_frame(recorder, sl_text_of(""), sl_text_of("(overflow)"), (frame_key){0});
    storage->overflow_stack = add_stack(recorder, &(stack_key){0, storage->overflow_frame});
    return storage->overflow_stack;
}

static bool has_room_for_frames(const sl_recorder *recorder)
{
    const sl_stack_storage *storage = &recorder->storage;
    return storage->frames.count < recorder->max_stacks &&
           storage->files.count < recorder->max_stacks;
}

static bool is_valid_file(const sl_file_info *file)
{
    return file && sl_text_is_valid(file->path) && sl_text_is_valid(file->package) &&
           file->kind <= SL_CODE_BUILTIN && file->root_size <= file->path.size;
}

static sl_file_id intern_file_and_leave(sl_recorder *recorder, const sl_file_info *file,
                                        sl_text build_id)
{
    sl_file_id id = 0;
    if (has_room_for_frames(recorder)) {
        file_key key = {.path = intern_string(recorder, file->path),
                        .kind = file->kind,
                        .root_size = (uint32_t)file->root_size};
        key.package = intern_string(recorder, file->package);
        key.build_id = intern_string(recorder, build_id);
        id = intern(recorder, &recorder->storage.files, &key, emit_file);
    }
    sl_recorder_leave(recorder);
    return id;
}

sl_file_id sl_file_intern(sl_recorder *recorder, const sl_file_info *file)
{
    if (!SL_ENTER_IF(recorder, is_valid_file(file)))
        return 0;
    return intern_file_and_leave(recorder, file, sl_text_of(""));
}

sl_file_id sl_library_intern(sl_recorder *recorder, const sl_file_info *file, sl_text build_id)
{
    if (!SL_ENTER_IF(recorder, is_valid_file(file) && sl_text_is_valid(build_id)))
        return 0;
    return intern_file_and_leave(recorder, file, build_id);
}

static sl_frame_id intern_frame_and_leave(sl_recorder *recorder, sl_text owner, sl_text method,
                                          frame_key key)
{
    sl_frame_id id = 0;
    if (has_room_for_frames(recorder))
        id = intern_frame(recorder, owner, method, key);
    else if (sl_stack_storage_overflow(recorder))
        id = recorder->storage.overflow_frame;
    sl_recorder_leave(recorder);
    return id;
}

sl_frame_id sl_frame_intern(sl_recorder *recorder, sl_text owner, sl_text method, sl_file_id file,
                            int32_t line)
{
    if (!SL_ENTER_IF(recorder, sl_text_is_valid(owner) && sl_text_is_valid(method) &&
                                   file <= recorder->storage.files.count))
        return 0;
    return intern_frame_and_leave(recorder, owner, method, (frame_key){.file = file, .line = line});
}

sl_frame_id sl_library_frame_intern(sl_recorder *recorder, sl_file_id library, sl_text symbol,
                                    uint32_t function, uint32_t address)
{
    if (!SL_ENTER_IF(recorder, sl_text_is_valid(symbol) && function < address &&
                                   library <= recorder->storage.files.count))
        return 0;
    frame_key key = {.file = library, .line = SL_NO_LINE, .function = function, .address = address};
    return intern_frame_and_leave(recorder, sl_text_of(""), symbol, key);
}

/* A label outlasts the cap, so that a big suite's last tests still have their figures. */
static sl_stack_id overflow_for(sl_recorder *recorder, stack_key key)
{
    const sl_table *stacks = &recorder->storage.stacks;
    key.callers = sl_stack_storage_overflow(recorder);
    if (!(key.frame & IS_LABEL) || !key.callers)
        return key.callers;
    sl_stack_id id = sl_table_find(stacks, &key);
    if (!id && stacks->count < recorder->max_stacks + OVERFLOW_LABELS)
        id = add_stack(recorder, &key);
    return id ? id : key.callers;
}

sl_stack_id sl_stack_storage_overflow_like(sl_recorder *recorder, sl_stack_id stack)
{
    const sl_table *stacks = &recorder->storage.stacks;
    return overflow_for(recorder,
                        stack ? *(stack_key *)sl_table_entry(stacks, stack) : (stack_key){0});
}

static sl_stack_id intern_stack(sl_recorder *recorder, stack_key key)
{
    const sl_stack_storage *storage = &recorder->storage;
    sl_stack_id id = sl_table_find(&storage->stacks, &key);
    if (id)
        return id;
    bool overflows = storage->stacks.count >= recorder->max_stacks ||
                     key.frame == storage->overflow_frame ||
                     (key.callers && key.callers == storage->overflow_stack);
    return overflows ? overflow_for(recorder, key) : add_stack(recorder, &key);
}

sl_stack_id sl_stack_push(sl_recorder *recorder, sl_stack_id callers, sl_frame_id frame)
{
    if (!SL_ENTER_IF(recorder, sl_knows_stack(recorder, callers) &&
                                   frame - 1 < recorder->storage.frames.count))
        return 0;
    sl_stack_id id = intern_stack(recorder, (stack_key){callers, frame});
    sl_recorder_leave(recorder);
    return id;
}

sl_stack_id sl_stack_with_label(sl_recorder *recorder, sl_stack_id stack, sl_name_id label)
{
    if (!SL_ENTER_IF(recorder, sl_knows_stack(recorder, stack) && label &&
                                   sl_knows_name(recorder, label) && !(label & IS_LABEL)))
        return 0;
    sl_stack_id id = intern_stack(recorder, (stack_key){stack, IS_LABEL | label});
    sl_recorder_leave(recorder);
    return id;
}

/* ---- Another recorder's stacks ---- */

typedef struct {
    uint32_t source;
    uint32_t own;
} imported_id;

sl_stack_import sl_stack_import_new(sl_stack_storage source)
{
    return (sl_stack_import){source, SL_TABLE_OF(imported_id, uint32_t),
                             SL_TABLE_OF(imported_id, uint32_t), SL_VECTOR_OF(sl_stack_id)};
}

void sl_stack_import_free(sl_stack_import *import)
{
    sl_stack_storage_free(&import->source);
    sl_table_free(&import->stacks);
    sl_table_free(&import->frames);
    sl_vector_free(&import->unknown);
}

/* The name of the encoding comes last, and the set puts a NUL after it. */
static sl_text text_in(const sl_stack_storage *storage, uint32_t id)
{
    if (!id)
        return sl_text_of("");
    const uint8_t *at = (const uint8_t *)sl_string_set_at(&storage->strings, id);
    uint64_t size = 0;
    sl_varint_get(&at, at + SL_VARINT_MAX, &size);
    return (sl_text){(const char *)at, size, (const char *)at + size + 1};
}

static uint32_t note_import(sl_recorder *recorder, sl_table *ids, imported_id id)
{
    imported_id *entry = sl_table_intern_entry(ids, &id.source);
    if (entry)
        *entry = id;
    sl_recorder_check(recorder, entry ? 0 : ENOMEM);
    return id.own;
}

static sl_frame_id import_frame(sl_recorder *recorder, sl_stack_import *import, sl_frame_id frame)
{
    const imported_id *known = sl_table_find_entry(&import->frames, &frame);
    if (known)
        return known->own;
    const sl_stack_storage *source = &import->source;
    const frame_key *key = sl_table_entry(&source->frames, frame);
    sl_file_id file = 0;
    if (key->file) {
        const file_key *of = sl_table_entry(&source->files, key->file);
        sl_text path = text_in(source, of->path);
        file =
            sl_file_intern(recorder, &(sl_file_info){path, of->kind, text_in(source, of->package),
                                                     sl_lesser_of(of->root_size, path.size)});
    }
    sl_frame_id own = sl_frame_intern(recorder, text_in(source, key->owner),
                                      text_in(source, key->method), file, key->line);
    return note_import(recorder, &import->frames, (imported_id){frame, own});
}

sl_stack_id sl_stack_storage_import(sl_recorder *recorder, sl_stack_import *import,
                                    sl_stack_id stack)
{
    const sl_table *stacks = &import->source.stacks;
    sl_vector *unknown = &import->unknown;
    const imported_id *known = NULL;
    for (; stack && !(known = sl_table_find_entry(&import->stacks, &stack));
         stack = ((const stack_key *)sl_table_entry(stacks, stack))->callers) {
        if (!sl_recorder_check(recorder, sl_vector_push(unknown, &stack) ? 0 : ENOMEM))
            break;
    }
    sl_stack_id own = known ? known->own : 0;
    while (unknown->count > 0) {
        stack = *(sl_stack_id *)sl_vector_at(unknown, --unknown->count);
        const stack_key *key = sl_table_entry(stacks, stack);
        if (!(key->frame & IS_LABEL))
            own = sl_stack_push(recorder, own, import_frame(recorder, import, key->frame));
        note_import(recorder, &import->stacks, (imported_id){stack, own});
    }
    return own;
}
