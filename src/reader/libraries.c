#include "reader/libraries.h"

#include "base/folder.h"
#include "util/containers.h"

#define DEBUG_FOLDER "/usr/lib/debug"

enum {
    /* Debug information is unpacked in memory, which the command's cap must leave room for. */
    FILE_BYTES_PER_BYTE_OF_INPUT = 16,
};

typedef struct {
    uint32_t address;
    sl_vector places;
} known_call;

struct sl_library {
    sl_library *next;
    char *identity;
    bool has_build_id;
    sl_elf_symbols symbols;
    sl_debug_info *debug_info; /* or NULL */
    sl_table calls;            /* known_call */
};

static sl_library *libraries;

/* ---- Files ---- */

/* Takes the path over. */
static bool open_build(sl_elf_file *file, char *path, const char *build_id)
{
    bool is_open = sl_elf_open(file, path);
    free(path);
    if (is_open && strcmp(file->build_id, build_id) != 0)
        sl_elf_close(file);
    return file->fd >= 0;
}

/* These are the places where GDB looks. */
static bool open_debug_file(sl_elf_file *debug, const sl_elf_file *own, const char *path,
                            const char *build_id)
{
    size_t digits = strspn(build_id, "0123456789abcdef");
    if (digits < 3 || build_id[digits])
        return false;
    if (open_build(debug,
                   sl_format(DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id, build_id + 2),
                   build_id))
        return true;
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {DEBUG_FOLDER, ""}};
    char *link = sl_elf_debug_link(own);
    int folder = (int)(sl_path_name(path) - path);
    for (size_t i = 0; link && debug->fd < 0 && i < SL_COUNT_OF(places); i++) {
        open_build(debug, sl_format("%s%.*s%s%s", places[i][0], folder, path, places[i][1], link),
                   build_id);
        /* The link may be the library's own name. */
        if (!sl_elf_has_section(debug, ".symtab") && !sl_elf_has_section(debug, ".debug_info"))
            sl_elf_close(debug);
    }
    free(link);
    return debug->fd >= 0;
}

bool sl_library_is_standard(const char *path)
{
    static const char *const names[] = {"libc.so", "libc-",      "libc.musl", "ld-",   "libdl.so",
                                        "libdl-",  "libpthread", "libstdc++", "libc++"};
    bool is_standard = false;
    for (size_t i = 0; i < SL_COUNT_OF(names); i++)
        is_standard |= strncmp(sl_path_name(path), names[i], strlen(names[i])) == 0;
    return is_standard;
}

/* The lines within a standard library tell a user nothing, and reading them would slow every
 * report. */
static sl_library *read_library(const sl_elf_file *own, const char *path, const char *build_id,
                                const char *identity)
{
    sl_elf_file debug = {.fd = -1};
    bool is_apart =
        !sl_elf_has_section(own, ".debug_info") && open_debug_file(&debug, own, path, build_id);
    if (own->fd < 0 && !is_apart)
        return NULL;
    sl_memory_cap_note_input((own->size + debug.size) / FILE_BYTES_PER_BYTE_OF_INPUT);
    sl_library *library = sl_zeroed(1, sizeof *library);
    *library = (sl_library){
        libraries,
        sl_format("%s", identity),
        *build_id,
        sl_elf_read_symbols(sl_elf_has_section(&debug, ".symtab") ? &debug : own),
        sl_library_is_standard(path) ? NULL : sl_debug_info_open(is_apart ? &debug : own),
        SL_TABLE_OF(known_call, uint32_t)};
    sl_elf_close(&debug);
    return libraries = library;
}

sl_library *sl_library_find(const char *path, const char *build_id, uint64_t start_unix_ns)
{
    sl_elf_file own;
    open_build(&own, sl_format("%s", path), build_id);
    char *identity = *build_id
                         ? sl_format("id %s", build_id)
                         : sl_format("file %llu %s", (unsigned long long)own.changed_unix_ns, path);
    sl_library *library = NULL;
    if (*build_id || own.changed_unix_ns < start_unix_ns) {
        for (library = libraries; library && strcmp(library->identity, identity) != 0;)
            library = library->next;
        library = library ? library : read_library(&own, path, build_id, identity);
    }
    free(identity);
    sl_elf_close(&own);
    return library;
}

/* ---- Addresses ---- */

/* A symbol has more than debug information's name, such as a C++ function's class. With no build
 * id, a file is believed only where it agrees with the recording about a function's start. */
const sl_vector *sl_library_places(sl_library *library, uint32_t function, uint32_t address)
{
    known_call *call = sl_entry(&library->calls, &address);
    if (call->places.count > 0)
        return &call->places;
    call->places = SL_VECTOR_OF(sl_source_place);
    const sl_elf_function *symbol = sl_elf_find_function(&library->symbols, address - 1);
    bool is_believed = library->has_build_id || (symbol && symbol->start == function);
    if (is_believed && library->debug_info)
        sl_debug_info_find(library->debug_info, address - 1, &call->places);
    sl_source_place *outermost = sl_reach(&call->places, 0);
    if (is_believed && symbol)
        outermost->function = symbol->name;
    return &call->places;
}
