/* What the adapter calls in Mono 6. The module links no library, and takes these from the process
 * that loads it. Declaring them here lets it be built where there is no Mono. */
#ifndef SL_ADAPTERS_MONO_MONO_API_H
#define SL_ADAPTERS_MONO_MONO_API_H

#include <stdint.h>

typedef struct MonoClass MonoClass;
typedef struct MonoClassField MonoClassField;
typedef struct MonoDebugMethodInfo MonoDebugMethodInfo;
typedef struct MonoDomain MonoDomain;
typedef struct MonoImage MonoImage;
typedef struct MonoJitInfo MonoJitInfo;
typedef struct MonoMethod MonoMethod;
typedef struct MonoProfiler MonoProfiler;
typedef struct MonoProfilerDesc *MonoProfilerHandle;
typedef struct MonoType MonoType;
typedef struct MonoVTable MonoVTable;

typedef struct {
    MonoVTable *vtable;
} MonoObject;

typedef struct {
    char *source_file;
    uint32_t row;
} MonoDebugSourceLocation;

typedef enum {
    MONO_GC_EVENT_START = 0,
    MONO_GC_EVENT_END = 5,
    MONO_GC_EVENT_PRE_STOP_WORLD = 6,
    MONO_GC_EVENT_POST_STOP_WORLD = 7,
    MONO_GC_EVENT_PRE_START_WORLD = 8,
    MONO_GC_EVENT_POST_START_WORLD = 9,
    MONO_GC_EVENT_POST_START_WORLD_UNLOCKED = 11,
} MonoProfilerGCEvent;

typedef enum {
    MONO_ROOT_SOURCE_STACK = 1,
    MONO_ROOT_SOURCE_STATIC = 3,
    MONO_ROOT_SOURCE_THREAD_STATIC = 4,
    MONO_ROOT_SOURCE_CONTEXT_STATIC = 5,
    MONO_ROOT_SOURCE_GC_HANDLE = 6,
    MONO_ROOT_SOURCE_HANDLE = 14,
} MonoGCRootSource;

enum {
    SL_MONO_HEADER_SIZE = 2 * sizeof(void *), /* of an object */
    MONO_DEBUG_FORMAT_MONO = 1,
};

/* ---- Callbacks ---- */

MonoProfilerHandle mono_profiler_create(MonoProfiler *profiler);
int mono_profiler_enable_allocations(void);

#define SL_MONO_CALLBACK(name, ...)                                                                \
    void mono_profiler_set_##name##_callback(MonoProfilerHandle handle,                            \
                                             void (*callback)(MonoProfiler *, ##__VA_ARGS__))

SL_MONO_CALLBACK(runtime_initialized);
SL_MONO_CALLBACK(runtime_shutdown_begin);
SL_MONO_CALLBACK(runtime_shutdown_end);
SL_MONO_CALLBACK(domain_loaded, MonoDomain *);
SL_MONO_CALLBACK(domain_unloading, MonoDomain *);
SL_MONO_CALLBACK(image_loaded, MonoImage *);
SL_MONO_CALLBACK(jit_begin, MonoMethod *);
SL_MONO_CALLBACK(jit_failed, MonoMethod *);
SL_MONO_CALLBACK(jit_done, MonoMethod *, MonoJitInfo *);
SL_MONO_CALLBACK(gc_allocation, MonoObject *);
SL_MONO_CALLBACK(gc_event, MonoProfilerGCEvent, uint32_t generation, int32_t flag);
SL_MONO_CALLBACK(gc_roots, uint64_t count, const uint8_t *const *, MonoObject *const *);
SL_MONO_CALLBACK(gc_root_register, const uint8_t *, uintptr_t size, MonoGCRootSource,
                 const void *key, const char *name);
SL_MONO_CALLBACK(gc_root_unregister, const uint8_t *);
SL_MONO_CALLBACK(thread_started, uintptr_t pthread);
SL_MONO_CALLBACK(thread_stopping, uintptr_t pthread);
SL_MONO_CALLBACK(thread_name, uintptr_t pthread, const char *);

/* ---- These take no lock and are no safepoint ---- */

extern int32_t mono_use_interpreter;

int mono_gc_get_generation(MonoObject *object);
int mono_gc_max_generation(void);
int mono_gc_collection_count(int generation);
int64_t mono_gc_get_heap_size(void);
int64_t mono_gc_get_used_size(void);
/* Visits every object, while the world is stopped. A size of 0 means more of the same object. */
int mono_gc_walk_heap(int flags,
                      int (*visit)(MonoObject *, MonoClass *, uintptr_t size, uintptr_t count,
                                   MonoObject **targets, uintptr_t *offsets, void *),
                      void *context);
unsigned mono_object_get_size_internal(MonoObject *object);
MonoClass *mono_vtable_class_internal(MonoVTable *vtable);
MonoDomain *mono_vtable_domain_internal(MonoVTable *vtable);
MonoClass *mono_get_string_class(void);
MonoDomain *mono_domain_get(void);
void *mono_thread_info_current_unchecked(void);
void *mono_jit_info_get_code_start(MonoJitInfo *code);
MonoMethod *mono_jit_info_get_method(MonoJitInfo *code);

/* ---- Safepoints: a thread can be parked in these until a GC is over ---- */

void mono_gc_collect(int generation);
void *mono_thread_current(void);
char *mono_thread_get_name_utf8(void *thread);
char *mono_get_runtime_build_info(void);
void mono_free(void *memory);

MonoJitInfo *mono_jit_info_table_find(MonoDomain *domain, void *address);
void mono_stack_walk_no_il(int32_t (*visit)(MonoMethod *, int32_t offset, int32_t il_offset,
                                            int32_t is_managed, void *),
                           void *context);

char *mono_method_full_name(MonoMethod *method, int32_t with_signature);
const char *mono_method_get_name(MonoMethod *method);
MonoClass *mono_method_get_class(MonoMethod *method);
uint32_t mono_method_get_token(MonoMethod *method);
const char *mono_class_get_name(MonoClass *type);
const char *mono_class_get_namespace(MonoClass *type);
MonoClass *mono_class_get_nesting_type(MonoClass *type);
MonoImage *mono_class_get_image(MonoClass *type);
MonoType *mono_class_get_type(MonoClass *type);
char *mono_type_get_name(MonoType *type);
const char *mono_image_get_name(MonoImage *image);
const char *mono_image_get_filename(MonoImage *image);

MonoClass *mono_class_get_parent(MonoClass *type);
MonoClass *mono_class_get_element_class(MonoClass *type);
MonoClass *mono_class_from_mono_type(MonoType *type);
int mono_class_get_rank(MonoClass *type);
int32_t mono_class_is_valuetype(MonoClass *type);
int32_t mono_class_array_element_size(MonoClass *element);
int32_t mono_type_is_struct(MonoType *type);
MonoClassField *mono_class_get_fields(MonoClass *type, void **position);
const char *mono_field_get_name(MonoClassField *field);
MonoClass *mono_field_get_parent(MonoClassField *field);
MonoType *mono_field_get_type(MonoClassField *field);
uint32_t mono_field_get_flags(MonoClassField *field);
uint32_t mono_field_get_offset(MonoClassField *field);

int32_t mono_debug_enabled(void);
void mono_debug_init(int format);
MonoDebugMethodInfo *mono_debug_lookup_method(MonoMethod *method);
MonoDebugSourceLocation *mono_debug_method_lookup_location(MonoDebugMethodInfo *method,
                                                           int il_offset);
MonoDebugSourceLocation *mono_debug_lookup_source_location(MonoMethod *method, uint32_t offset,
                                                           MonoDomain *domain);
void mono_debug_free_source_location(MonoDebugSourceLocation *location);

void mono_threads_attach_tools_thread(void);
void *mono_threads_enter_gc_unsafe_region(void **stack);
void mono_threads_exit_gc_unsafe_region(void *cookie, void **stack);
void *mono_threads_enter_gc_safe_region(void **stack);
void mono_threads_exit_gc_safe_region(void *cookie, void **stack);

#endif
