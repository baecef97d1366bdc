#include "reader/c_frames.h"

#include <dlfcn.h>

#include "base/folder.h"
#include "reader/libraries.h"
#include "util/containers.h"
#include "util/unicode.h"

enum {
    /* Each reference to an earlier part can multiply the time that demangling takes. */
    RECORDED_REFERENCES_MAX = 24,
    MANGLED_SIZE_MAX = 1024,
};

typedef struct {
    bool is_known;
    sl_library *library;
} known_library;

typedef struct {
    bool is_named;
    sl_frame_run inlined;
} known_frame;

sl_c_frame_namer sl_c_frame_namer_new(sl_recording *recording)
{
    return (sl_c_frame_namer){recording, SL_VECTOR_OF(known_library), SL_VECTOR_OF(known_frame)};
}

void sl_c_frame_namer_free(sl_c_frame_namer *namer)
{
    sl_vector_free(&namer->libraries);
    sl_vector_free(&namer->calls);
}

/* ---- Symbols ---- */

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

/* The C++ library is loaded only for a program that used it. */
static char *demangle(const char *symbol)
{
    typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);
    static demangler *function;
    static bool is_tried;
    if (!is_tried) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
        function = library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
        is_tried = true;
    }
    return function ? function(symbol, NULL, NULL, &(int){0}) : NULL;
}

static bool is_safe_to_demangle(const char *symbol)
{
    size_t references = 0;
    for (const char *at = symbol; (at = strpbrk(at, "ST")); at++)
        references += at[1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_';
    return references <= RECORDED_REFERENCES_MAX;
}

static const char *keep(sl_recording *recording, const char *bytes)
{
    char *text = sl_unicode_from(bytes, strlen(bytes), "");
    sl_append_text(&recording->strings, text);
    return text;
}

/* Drops a version, and the suffix of a compiler's copy such as parse.isra.0 or parse.cold. */
static const char *spell(sl_recording *recording, const char *symbol, bool is_from_file)
{
    static const char *const copies[] = {".cold",      ".part.", ".isra.", ".constprop.",
                                         ".lto_priv.", ".llvm.", NULL};
    size_t size = 0;
    while (symbol[size] &&
           (!size || (symbol[size] != '@' && !starts_with_any(symbol + size, copies))))
        size++;
    char *plain = sl_need(strndup(symbol, size));
    bool is_mangled = strncmp(plain, "_Z", 2) == 0 && size <= MANGLED_SIZE_MAX;
    char *spelled =
        is_mangled && (is_from_file || is_safe_to_demangle(plain)) ? demangle(plain) : NULL;
    const char *text = keep(recording, spelled ? spelled : plain);
    free(spelled);
    free(plain);
    return text;
}

/* The templates of C++'s library are compiled into the code that uses them. */
static bool is_standard(const char *library, const char *symbol, const char *source)
{
    static const char *const symbols[] = {"_Znw",  "_Zna",  "_ZSt",          "_ZNSt", "_ZNKSt",
                                          "_ZNSs", "_ZNSa", "_ZN9__gnu_cxx", NULL};
    return sl_library_is_standard(library) || starts_with_any(symbol, symbols) ||
           (source && strstr(source, "/include/c++/"));
}

/* ---- Frames ---- */

static sl_source_frame describe(sl_recording *recording, sl_source_frame frame,
                                sl_source_place place)
{
    const char *library = sl_path_name(sl_file_at(recording, frame.file)->path);
    const char *symbol = place.function ? place.function : frame.method;
    frame.is_standard = is_standard(library, symbol, place.source);
    if (*symbol) {
        frame.method = spell(recording, symbol, place.function);
    } else {
        char *name = sl_format("%s+0x%x", library, (unsigned)frame.function);
        sl_append_text(&recording->strings, name);
        frame.method = name;
    }
    if (place.source && place.line > 0) {
        frame.source = keep(recording, place.source);
        frame.line = place.line;
    }
    return frame;
}

static sl_library *library_of(sl_c_frame_namer *namer, sl_file_id id)
{
    known_library *known = sl_reach(&namer->libraries, id);
    const sl_source_file *file = sl_file_at(namer->recording, id);
    if (!known->is_known)
        *known =
            (known_library){true, sl_library_find(file->path, file->build_id ? file->build_id : "",
                                                  namer->recording->start_unix_ns)};
    return known->library;
}

sl_frame_run sl_c_frame_name(sl_c_frame_namer *namer, sl_frame_id id)
{
    sl_recording *recording = namer->recording;
    known_frame *known = sl_reach(&namer->calls, id);
    sl_source_frame frame = *sl_frame_at(recording, id);
    if (known->is_named || !sl_frame_is_c(&frame))
        return known->inlined;
    *known = (known_frame){true, {(sl_frame_id)recording->frames.count, 0}};
    sl_library *library = library_of(namer, frame.file);
    const sl_vector *found =
        library ? sl_library_places(library, frame.function, frame.address) : NULL;
    const sl_source_place *places = found ? found->items : &(sl_source_place){0};
    ((sl_source_file *)sl_vector_at(&recording->files, frame.file))->lacks_names |=
        !library && !*frame.method;
    *(sl_source_frame *)sl_vector_at(&recording->frames, id) = describe(recording, frame, *places);
    frame.method = "(inlined)";
    /* A template's inner workings would be a dozen frames that say nothing. */
    bool is_within_standard = sl_frame_at(recording, id)->is_standard;
    for (size_t i = 1; found && i < found->count; i++) {
        sl_source_frame inlined = describe(recording, frame, places[i]);
        if (!inlined.is_standard || !is_within_standard)
            sl_append(&recording->frames, &inlined);
        is_within_standard = inlined.is_standard;
    }
    known->inlined.count = (uint32_t)recording->frames.count - known->inlined.first;
    return known->inlined;
}
