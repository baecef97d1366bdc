#include "adapters/ruby/stacks/sources.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

#define BUILT_IN "<internal:"

enum {
    BUILT_IN_DEPTH_MAX = 32,
    STDLIB_ROOTS_MAX = 12,
};

static const char *const stdlib_keys[] = {"rubyarchdir",  "rubylibdir", "sitearchdir",
                                          "sitelibdir",   "sitedir",    "vendorarchdir",
                                          "vendorlibdir", "vendordir"};

/* Each as configured, and with its links resolved as `require` does. */
static char *stdlib_roots[2 * STDLIB_ROOTS_MAX];

static void add_stdlib_root(VALUE root)
{
    static size_t count;
    if (!RB_TYPE_P(root, T_STRING) || RSTRING_LEN(root) < 2 || count == SL_COUNT_OF(stdlib_roots))
        return;
    stdlib_roots[count++] = strdup(StringValueCStr(root));
    stdlib_roots[count++] = realpath(StringValueCStr(root), NULL);
}

static void add_configured_roots(VALUE config)
{
    for (size_t i = 0; i < SL_COUNT_OF(stdlib_keys); i++)
        add_stdlib_root(rb_hash_lookup(config, rb_str_new_cstr(stdlib_keys[i])));
}

/* Ruby marks the entries that its load path began with. */
static void add_initial_load_path(void)
{
    VALUE load_path = rb_gv_get("$:");
    for (long i = 0; i < RARRAY_LEN(load_path); i++) {
        VALUE entry = RARRAY_AREF(load_path, i);
        if (RTEST(rb_ivar_defined(entry, rb_intern("@gem_prelude_index"))))
            add_stdlib_root(entry);
    }
}

/* A job can't require a file. RbConfig is missing where RubyGems is disabled, and half made while
 * Ruby starts: its file defines `ruby` last. */
void sl_sources_prepare(void)
{
    ID name = rb_intern("RbConfig");
    VALUE module = rb_const_defined(rb_cObject, name) ? rb_const_get(rb_cObject, name) : Qnil;
    if (rb_respond_to(module, rb_intern("ruby")))
        add_configured_roots(rb_const_get(module, rb_intern("CONFIG")));
    else
        add_initial_load_path();
}

static bool has_at(sl_text text, size_t offset, const char *literal)
{
    size_t size = strlen(literal);
    return offset <= text.size && size <= text.size - offset &&
           memcmp(text.bytes + offset, literal, size) == 0;
}

static size_t skip(sl_text text, size_t offset, int (*is_wanted)(int))
{
    while (offset < text.size && is_wanted((unsigned char)text.bytes[offset]))
        offset++;
    return offset;
}

static int is_in_directory_name(int character)
{
    return character != '/';
}

static int is_in_library_name(int character)
{
    return character != '/' && character != '.';
}

/* An installed gem's directory is NAME-1.2.3[-PLATFORM]; Bundler names a git checkout NAME-SHA. */
static bool starts_version(sl_text path, size_t offset, bool is_checkout)
{
    size_t end = skip(path, offset, is_checkout ? rb_isxdigit : rb_isdigit);
    if (is_checkout)
        return end - offset == 12 && has_at(path, end, "/");
    return end > offset && (has_at(path, end, ".") || has_at(path, end, "/"));
}

/* The last match counts: version managers put "/gems/ruby-3.4.1/" earlier in the path. */
static bool classify_gem(sl_file_info *file)
{
    sl_text path = file->path;
    size_t prefix = strlen("/bundler");
    for (size_t at = path.size; at-- > 0;) {
        if (path.bytes[at] != '/' || !has_at(path, at, "/gems/"))
            continue;
        bool is_checkout = at >= prefix && has_at(path, at - prefix, "/bundler");
        size_t start = at + strlen("/gems/");
        size_t end = skip(path, start, is_in_directory_name);
        for (size_t dash = start + 1; end < path.size && dash < end; dash++) {
            if (path.bytes[dash] != '-' || !starts_version(path, dash + 1, is_checkout))
                continue;
            file->kind = SL_CODE_PACKAGE;
            file->package = (sl_text){path.bytes + start, dash - start, path.encoding};
            file->root_size = start;
            return true;
        }
    }
    return false;
}

/* One root can lie within another, and the longest counts. */
static void classify_stdlib(sl_file_info *file, size_t offset)
{
    size_t longest = 0;
    sl_text path = file->path;
    for (size_t i = 0; i < SL_COUNT_OF(stdlib_roots); i++) {
        const char *root = stdlib_roots[i];
        if (!root || strlen(root) <= longest || !has_at(path, offset, root) ||
            !has_at(path, offset + strlen(root), "/"))
            continue;
        longest = strlen(root);
        size_t start = offset + longest + 1;
        size_t end = skip(path, start, is_in_library_name);
        file->kind = SL_CODE_STDLIB;
        file->package = (sl_text){path.bytes + start, end - start, path.encoding};
        file->root_size = start;
    }
}

sl_file_info sl_source_classify(sl_text path)
{
    /* From 3.3, evaluated code with no file name is called after the place that evaluated it. */
    static const char evaluated[] = "(eval at ";
    size_t offset = has_at(path, 0, evaluated) ? strlen(evaluated) : 0;
    sl_file_info file = {.path = path, .kind = SL_CODE_APP};
    if (has_at(path, offset, BUILT_IN))
        file.kind = SL_CODE_BUILTIN;
    else if (!classify_gem(&file))
        classify_stdlib(&file, offset);
    if (offset)
        file.root_size = 0;
    return file;
}

/* Line 0 is that of a frame that only stands in, as while Ruby compiles the main script. */
sl_source_line sl_source_of_event(rb_trace_arg_t *event)
{
    sl_source_line found = {sl_text_of_string(rb_tracearg_path(event)),
                            FIX2INT(rb_tracearg_lineno(event))};
    if (found.line != 0 && !has_at(found.file, 0, BUILT_IN))
        return found;
    VALUE frames[BUILT_IN_DEPTH_MAX];
    int lines[BUILT_IN_DEPTH_MAX];
    int depth = rb_profile_frames(0, BUILT_IN_DEPTH_MAX, frames, lines);
    for (int i = 0; i < depth; i++) {
        sl_text file = sl_text_of_string(rb_profile_frame_path(frames[i]));
        if (lines[i] != 0 && file.size > 0 && !has_at(file, 0, BUILT_IN))
            return (sl_source_line){file, lines[i]};
    }
    return found.line != 0 ? found : (sl_source_line){sl_text_of_literal(""), 0};
}
