#include "adapters/mono/snapshots.h"

#include <errno.h>

#include "adapters/mono/heap_copy.h"
#include "adapters/mono/names.h"
#include "adapters/mono/roots.h"
#include "base/table.h"

enum {
    /* The first may only finish a concurrent collection, which leaves garbage. */
    COLLECTIONS_MAX = 3,
    ARRAY_HEADER_SIZE = 4 * sizeof(void *),
};

typedef enum {
    IDLE,
    WAITING,
    COPIED,
    BEGUN,
} stage;

typedef struct {
    MonoVTable *vtable;
    sl_type_id id;
    MonoClass *with_fields; /* its class, or its elements'; NULL for an array of references */
    size_t element_size;    /* or 0 */
} type_entry;

typedef struct {
    MonoClass *type;
    uintptr_t offset;
} field_key;

typedef struct {
    field_key key;
    sl_name_id name;
} field_entry;

static _Thread_local stage own_stage;
static sl_recorder *recorder;
static sl_table types, fields;
static sl_type_id root_types[2]; /* by whether it is a last resort */

/* ---- In the collection ---- */

void sl_mono_snapshots_note_roots(uint64_t count, const uint8_t *const *slots,
                                  MonoObject *const *roots)
{
    for (uint64_t i = 0; own_stage == WAITING && i < count; i++)
        sl_heap_copy_add_root(slots[i], roots[i]);
}

void sl_mono_snapshots_note_event(MonoProfilerGCEvent event, bool is_whole)
{
    static bool has_marked_all;
    if (event == MONO_GC_EVENT_PRE_STOP_WORLD || event == MONO_GC_EVENT_END)
        has_marked_all = event == MONO_GC_EVENT_END && is_whole;
    if (own_stage == WAITING && event == MONO_GC_EVENT_START) {
        sl_heap_copy_forget_roots();
    } else if (own_stage == WAITING && event == MONO_GC_EVENT_PRE_START_WORLD && has_marked_all) {
        sl_heap_copy_add_objects();
        own_stage = COPIED;
    } else if (own_stage == COPIED && event == MONO_GC_EVENT_POST_START_WORLD_UNLOCKED &&
               sl_heap_copy_is_whole() && sl_snapshot_begin(recorder) == SL_OK) {
        own_stage = BEGUN;
    }
}

/* ---- After it ---- */

/* The classes in which mcs and Roslyn keep a closure's variables. */
static bool is_closure(MonoClass *type)
{
    const char *name = mono_class_get_name(type);
    return *name == '<' && (strstr(name, ">c__AnonStorey") || strstr(name, ">c__DisplayClass"));
}

static type_entry learn_type(MonoVTable *vtable)
{
    MonoClass *type = mono_vtable_class_internal(vtable);
    char *name = sl_mono_names_format_class(vtable);
    type_entry entry = {vtable, .with_fields = type};
    entry.id = sl_snapshot_add_type(recorder, sl_text_in_utf8(name), 0,
                                    is_closure(type) ? SL_TYPE_FOLDED : 0);
    mono_free(name);
    if (mono_class_get_rank(type) > 0) {
        MonoClass *element = mono_class_get_element_class(type);
        entry.with_fields = mono_class_is_valuetype(element) ? element : NULL;
        entry.element_size = (size_t)mono_class_array_element_size(element);
    }
    return entry;
}

static const type_entry *type_of(MonoVTable *vtable)
{
    type_entry *entry = sl_table_intern_entry(&types, &vtable);
    if (entry && !entry->id)
        *entry = learn_type(vtable);
    return entry;
}

static sl_name_id field_name_at(const type_entry *type, uintptr_t offset)
{
    if (!type->with_fields)
        return 0;
    if (type->element_size)
        offset = (offset - ARRAY_HEADER_SIZE) % type->element_size + SL_MONO_HEADER_SIZE;
    uint32_t count_before = fields.count;
    field_entry *entry = sl_table_intern_entry(&fields, &(field_key){type->with_fields, offset});
    if (!entry)
        return 0;
    if (fields.count > count_before) {
        char name[SL_FIELD_NAME_MAX] = "";
        sl_fields_append_name(name, type->with_fields, offset, false);
        entry->name = *name ? sl_name_create(recorder, sl_text_in_utf8(name)) : 0;
    }
    return entry->name;
}

static void add_object(const sl_copied_object *object)
{
    const type_entry *type = type_of(object->vtable);
    if (!type) {
        sl_recorder_fail(recorder, strerror(ENOMEM));
        return;
    }
    sl_reference references[SL_COPY_REFERENCES_MAX];
    for (size_t i = 0; i < object->count; i++)
        references[i] = (sl_reference){object->targets[i], field_name_at(type, object->offsets[i])};
    sl_snapshot_add_object(recorder, &(sl_object){object->address, object->bytes, type->id,
                                                  .references = references,
                                                  .reference_count = object->count});
}

static void add_root(uintptr_t slot, uintptr_t object)
{
    char name[SL_FIELD_NAME_MAX] = "";
    bool is_last_resort = sl_roots_name(slot, name);
    sl_snapshot_add_object(recorder, &(sl_object){.type = root_types[is_last_resort],
                                                  .title = sl_text_in_utf8(name),
                                                  .references = &(sl_reference){object, 0},
                                                  .reference_count = 1});
}

static void write_copy(void)
{
    types = SL_TABLE_OF(type_entry, MonoVTable *);
    fields = SL_TABLE_OF(field_entry, field_key);
    root_types[false] = sl_snapshot_add_type(recorder, (sl_text){0}, 0, SL_TYPE_ROOT);
    root_types[true] =
        sl_snapshot_add_type(recorder, (sl_text){0}, 0, SL_TYPE_ROOT | SL_TYPE_LAST_RESORT);
    sl_heap_copy_visit_roots(add_root);
    sl_heap_copy_visit_objects(add_object);
    sl_snapshot_end(recorder);
    sl_table_free(&fields);
    sl_table_free(&types);
}

static void explain_failure(void)
{
    const char *text = own_stage == WAITING ? "no snapshot was taken: Mono would not collect"
                                            : "no snapshot was taken: out of memory";
    sl_say("%s", text);
    sl_recorder_warn(recorder, "snapshot", text);
}

bool sl_mono_snapshots_take(sl_recorder *wanted)
{
    recorder = wanted;
    own_stage = WAITING;
    for (int i = 0; i < COLLECTIONS_MAX && own_stage == WAITING; i++)
        mono_gc_collect(mono_gc_max_generation());
    bool is_copied = own_stage == BEGUN && sl_roots_copy_ranges();
    if (is_copied)
        write_copy();
    else if (!sl_recorder_has_failed(recorder))
        explain_failure();
    own_stage = IDLE;
    sl_roots_free_copy();
    sl_heap_copy_free();
    return is_copied && !sl_recorder_has_failed(recorder);
}
