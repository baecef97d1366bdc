#include "reader/code_names.h"

#include "base/folder.h"
#include "util/containers.h"

enum {
    /* ActionView ends a template's name in a hash and an object id. */
    TEMPLATE_NUMBER_SIZE_MIN = 10,
    /* Each is compared with every file, and a program has two or three. */
    SCRIPTS_MAX = 32,
};

/* ---- Templates ---- */

/* The size of a compiled template's name without its numbers, or 0 for any other name. Rails makes
 * such as _app_views_show_html_erb__1234567890_4480, and Tilt such as __tilt_4480. */
static size_t size_of_stem(const char *method)
{
    size_t size = strlen(method);
    size_t stem = size;
    while (stem > 0 && strchr("0123456789_", method[stem - 1]))
        stem--;
    bool is_template = (*method == '_' && size - stem >= TEMPLATE_NUMBER_SIZE_MIN) ||
                       strncmp(method, "__tilt_", strlen("__tilt_")) == 0;
    return is_template ? stem : 0;
}

static bool has_template_extension(const char *path)
{
    static const char *const extensions[] = {".erb", ".rhtml", ".haml", ".slim"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < SL_COUNT_OF(extensions); i++) {
        if (strcmp(dot, extensions[i]) == 0)
            return true;
    }
    return false;
}

/* After an underscore, ActionView's stem is the path from the application's root, with an
 * underscore for all but lower-case letters. Returns that part of the path, or NULL. */
static const char *path_from_root(const char *path, const char *method, size_t stem)
{
    size_t size = strlen(path);
    if (stem < 2 || stem > size || path[size - stem] != '/')
        return NULL;
    const char *part = path + size - stem;
    for (size_t i = 1; i < stem; i++) {
        if (method[i] != '_' && method[i] != part[i])
            return NULL;
    }
    return part + 1;
}

static const char *last_folder_and_name(const char *path)
{
    const char *name = sl_path_name(path);
    const char *slash = name > path ? memrchr(path, '/', (size_t)(name - path) - 1) : NULL;
    return slash ? slash + 1 : path;
}

/* The name leaves out where the application lies, so that it is the same after a deploy. */
static const char *template_name(const sl_source_file *file, const char *method)
{
    if (file->short_path != file->path && file->kind == SL_CODE_PACKAGE &&
        strchr(file->short_path, '/'))
        return strchr(file->short_path, '/') + 1;
    const char *from_root = path_from_root(file->path, method, size_of_stem(method));
    if (from_root)
        return from_root;
    const char *dot = strrchr(sl_path_name(file->path), '.');
    return dot && strcmp(dot, ".rb") != 0 ? last_folder_and_name(file->path) : "(inline template)";
}

/* The code that defines a template's method is in its file too, and gets the same name. */
static void name_templates(sl_recording *recording)
{
    const char **compiled = sl_zeroed(recording->files.count, sizeof *compiled);
    SL_FOR_EACH (const sl_source_frame, frame, &recording->frames) {
        if (frame->file && !frame->address && size_of_stem(frame->method))
            compiled[frame->file] = frame->method;
    }
    SL_FOR_EACH (sl_source_frame, frame, &recording->frames) {
        const sl_source_file *file = sl_file_at(recording, frame->file);
        const char *method = compiled[frame->file] ? compiled[frame->file] : frame->method;
        if (frame->file && !frame->address &&
            (size_of_stem(frame->method) || has_template_extension(file->path)))
            *frame = (sl_source_frame){"", template_name(file, method), frame->file,
                                       .line = frame->line};
    }
    free(compiled);
}

/* ---- Binstubs ---- */

/* The size of a command's name without a Ruby's version, as in bundle3.1, or 0 for another file. */
static size_t size_of_command(const char *name)
{
    size_t size = strlen(name);
    while (size > 0 && strchr("0123456789.", name[size - 1]))
        size--;
    return memchr(name, '.', size) ? 0 : size;
}

/* Whether it runs a block or a method of its own, as a script that does any work will. */
static bool calls_itself(const sl_recording *recording, sl_file_id script)
{
    bool *is_within = sl_zeroed(recording->stacks.count, sizeof *is_within);
    bool does = false;
    for (sl_stack_id stack = 1; !does && stack < recording->stacks.count; stack++) {
        const sl_stack_node *node = sl_stack_at(recording, stack);
        const sl_source_frame *frame = sl_frame_at(recording, node->frame);
        /* Line 0 is that of a frame that only stands in for the main script. */
        bool is_its_own = frame->file == script && frame->line != 0;
        is_within[stack] = is_within[node->callers] || is_its_own;
        does = is_within[node->callers] && is_its_own;
    }
    free(is_within);
    return does;
}

static bool is_library_of(const char *path, const char *command, size_t size)
{
    const char *library = strstr(path, "/lib/");
    library = library ? library + strlen("/lib/") : "";
    return strncmp(library, command, size) == 0 && (library[size] == '/' || library[size] == '.');
}

/* A wrapper from RubyGems or Bundler loads a gem's command of its own name. One like bin/rails only
 * starts the library of its name. */
static const sl_source_file *find_wrapped(const sl_recording *recording, sl_file_id script)
{
    const char *command = sl_path_name(sl_file_at(recording, script)->path);
    size_t size = size_of_command(command);
    const sl_source_file *library = NULL;
    SL_FOR_EACH (const sl_source_file, file, &recording->files) {
        const char *name = sl_path_name(file->path);
        if (file->kind != SL_CODE_PACKAGE)
            continue;
        if (size_of_command(name) == size && strncmp(name, command, size) == 0)
            return file;
        if (!library && is_library_of(file->short_path, command, size))
            library = file;
    }
    return library && !calls_itself(recording, script) ? library : NULL;
}

static void give_binstubs_to_gems(sl_recording *recording)
{
    size_t scripts = 0;
    for (sl_file_id id = 1; id < recording->files.count && scripts < SCRIPTS_MAX; id++) {
        sl_source_file *file = sl_vector_at(&recording->files, id);
        if (file->kind != SL_CODE_APP || *file->path == '(' ||
            !size_of_command(sl_path_name(file->path)))
            continue;
        scripts++;
        const sl_source_file *wrapped = find_wrapped(recording, id);
        if (wrapped) {
            file->kind = SL_CODE_PACKAGE;
            file->package = wrapped->package;
        }
    }
}

/* From a checkout, the frames with which Slotlight labels requests would pass for the user's. */
static void find_own_library(sl_recording *recording)
{
    SL_FOR_EACH (sl_source_file, file, &recording->files) {
        const char *own = file->kind == SL_CODE_APP ? strstr(file->path, "/lib/slotlight") : NULL;
        const char *rest = own ? own + strlen("/lib/slotlight") : "";
        if (*rest == '/' || strcmp(rest, ".rb") == 0)
            *file = (sl_source_file){file->path, own + strlen("/lib/"), "slotlight",
                                     .kind = SL_CODE_PACKAGE};
    }
}

void sl_code_names_correct(sl_recording *recording)
{
    name_templates(recording);
    give_binstubs_to_gems(recording);
    find_own_library(recording);
}
