#include "adapters/mono/names.h"

#include <pthread.h>
#include <stdio.h>

#include "base/characters.h"
#include "base/string_set.h"

#define WRAPPER "(wrapper "

enum {
    OWNER_MAX = 512,
};

typedef struct {
    MonoVTable *vtable;
    sl_name_id name;
} named_class;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sl_table classes; /* named_class */

/* Each domain has its own vtable for a class, and all get one name. */
static sl_string_set class_texts;
static sl_vector class_names;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* ---- Methods ---- */

static void prepend_part(char owner[OWNER_MAX], const char *part)
{
    char inner[OWNER_MAX];
    memcpy(inner, owner, OWNER_MAX);
    if (*part && snprintf(owner, OWNER_MAX, "%s.%s", part, inner) >= OWNER_MAX)
        memcpy(owner + sl_fitting_length(owner, OWNER_MAX - sizeof "..."), "...", sizeof "...");
}

/* Shared code serves many instances of a generic class, so none is named: List`1.Add. */
static void format_owner(MonoClass *type, char owner[OWNER_MAX])
{
    const char *space = "";
    owner[0] = '\0';
    for (; type; type = mono_class_get_nesting_type(type)) {
        prepend_part(owner, mono_class_get_name(type));
        space = mono_class_get_namespace(type);
    }
    prepend_part(owner, space);
}

static sl_code_kind kind_of(const char *assembly)
{
    const char *extension = strrchr(assembly, '.');
    if (extension && strcmp(extension, ".exe") == 0)
        return SL_CODE_APP;
    if (strstr(assembly, "/lib/mono/"))
        return SL_CODE_STDLIB;
    return strstr(assembly, "/packages/") ? SL_CODE_PACKAGE : SL_CODE_APP;
}

static sl_file_id intern_file(MonoImage *image, const char *source)
{
    const char *assembly = mono_image_get_filename(image);
    const char *path = source ? source : assembly;
    sl_file_info file = {.path = sl_text_in_utf8(path), .kind = kind_of(assembly)};
    const char *slash = strrchr(path, '/');
    if (file.kind != SL_CODE_APP)
        file.package = sl_text_in_utf8(mono_image_get_name(image));
    if (slash && !source)
        file.root_size = (size_t)(slash + 1 - path);
    return sl_file_intern(sl_mono.recorder, &file);
}

/* It frees `location`. System.GC counts as built in, so that a collection is its caller's. */
static sl_frame_id intern_frame(MonoMethod *method, MonoDebugSourceLocation *location,
                                bool is_native)
{
    char owner[OWNER_MAX];
    MonoClass *type = mono_method_get_class(method);
    format_owner(type, owner);
    const char *source = location ? location->source_file : NULL;
    bool is_built_in = is_native || strcmp(owner, "System.GC.") == 0;
    sl_file_id file = is_built_in ? 0 : intern_file(mono_class_get_image(type), source);
    int32_t line = source ? (int32_t)location->row : SL_NO_LINE;
    mono_debug_free_source_location(location);
    return sl_frame_intern(sl_mono.recorder, sl_text_in_utf8(owner),
                           sl_text_in_utf8(mono_method_get_name(method)), file, file ? line : 0);
}

/* Mono files every dynamic method under System.Object, in mscorlib. */
static sl_frame_id intern_dynamic_frame(MonoMethod *method)
{
    sl_file_id file =
        sl_file_intern(sl_mono.recorder, &(sl_file_info){.path = sl_text_in_utf8("(dynamic)")});
    return sl_frame_intern(sl_mono.recorder, sl_text_in_utf8(""),
                           sl_text_in_utf8(mono_method_get_name(method)), file, SL_NO_LINE);
}

static MonoDebugSourceLocation *find_first_line(MonoMethod *method)
{
    MonoDebugMethodInfo *symbols = mono_debug_lookup_method(method);
    return symbols ? mono_debug_method_lookup_location(symbols, 0) : NULL;
}

static sl_method_info describe_wrapper(MonoMethod *method, const char *kind)
{
    const char *name = mono_method_get_name(method);
    bool is_callback = starts_with(kind, "native-to-managed)");
    bool is_dynamic = starts_with(kind, "dynamic-method)");
    bool is_helper = starts_with(name, "__icall_wrapper_");
    sl_method_info info = {
        .is_entry = is_callback || starts_with(kind, "runtime-invoke)"),
        .is_transient = is_callback || is_dynamic,
        .is_request_for_gc = strstr(kind, " System.GC:InternalCollect") != NULL,
    };
    if (is_dynamic)
        info.frame = intern_dynamic_frame(method);
    else if (starts_with(kind, "managed-to-native)") && !is_helper)
        info.frame = intern_frame(method, NULL, true);
    return info;
}

MonoDebugSourceLocation *sl_mono_names_locate(MonoMethod *method, uint32_t offset,
                                              MonoDomain *domain)
{
    MonoDebugSourceLocation *location =
        domain ? mono_debug_lookup_source_location(method, offset, domain) : NULL;
    return location ? location : find_first_line(method);
}

/* Only its full name tells that a method is a wrapper, and of which kind. */
sl_method_info sl_mono_names_describe(MonoMethod *method, uint32_t offset, MonoDomain *domain)
{
    sl_method_info info = {0};
    char *name = mono_method_full_name(method, false);
    if (starts_with(name, WRAPPER)) {
        info = describe_wrapper(method, name + strlen(WRAPPER));
    } else {
        info.frame = intern_frame(method, sl_mono_names_locate(method, offset, domain), false);
    }
    mono_free(name);
    return info;
}

sl_frame_id sl_mono_names_whole_method(MonoMethod *method)
{
    sl_frame_id frame = sl_mono_names_describe(method, 0, NULL).frame;
    return frame ? frame
                 : sl_frame_intern(sl_mono.recorder, sl_text_in_utf8(""),
                                   sl_text_in_utf8("(wrappers)"), 0, 0);
}

void sl_mono_names_format_method(MonoMethod *method, char name[SL_METHOD_NAME_MAX])
{
    char owner[OWNER_MAX];
    format_owner(mono_method_get_class(method), owner);
    sl_print(name, SL_METHOD_NAME_MAX, "%s%s", owner, mono_method_get_name(method));
}

/* ---- Classes ---- */

static sl_name_id intern_class_name(const char *text)
{
    uint32_t id = sl_string_set_intern(&class_texts, text, strlen(text));
    if (id > class_names.count) {
        sl_name_id name = sl_name_create(sl_mono.recorder, sl_text_in_utf8(text));
        id = sl_vector_push(&class_names, &name) ? id : 0;
    }
    return id ? *(sl_name_id *)sl_vector_at(&class_names, id - 1) : 0;
}

char *sl_mono_names_format_class(MonoVTable *vtable)
{
    return mono_type_get_name(mono_class_get_type(mono_vtable_class_internal(vtable)));
}

static sl_name_id learn_class(MonoVTable *vtable)
{
    char *text = sl_mono_names_format_class(vtable);
    pthread_mutex_lock(&lock);
    named_class info = {vtable, intern_class_name(text)};
    uint32_t id = info.name ? sl_table_intern(&classes, &vtable) : 0;
    if (id)
        *(named_class *)sl_table_entry(&classes, id) = info;
    pthread_mutex_unlock(&lock);
    mono_free(text);
    if (!id)
        sl_mono_fail_for_memory();
    return info.name;
}

sl_name_id sl_mono_names_class(MonoVTable *vtable)
{
    pthread_mutex_lock(&lock);
    uint32_t id = sl_table_find(&classes, &vtable);
    sl_name_id name = id ? ((named_class *)sl_table_entry(&classes, id))->name : 0;
    pthread_mutex_unlock(&lock);
    return name ? name : learn_class(vtable);
}

void sl_mono_names_start(void)
{
    pthread_mutex_lock(&lock);
    sl_table_free(&classes);
    sl_string_set_free(&class_texts);
    sl_vector_free(&class_names);
    classes = SL_TABLE_OF(named_class, MonoVTable *);
    class_texts = sl_string_set_new();
    class_names = SL_VECTOR_OF(sl_name_id);
    pthread_mutex_unlock(&lock);
}

void sl_mono_names_forget_addresses(void)
{
    pthread_mutex_lock(&lock);
    sl_table_free(&classes);
    pthread_mutex_unlock(&lock);
}
