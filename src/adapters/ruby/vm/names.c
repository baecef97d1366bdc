#include "adapters/ruby/vm/names.h"

#include <string.h>

#include "base/characters.h"
#include "base/hash.h"

static sl_text_room shared_room;

static ID attached_object_variable, refined_class_variable, refining_module_variable;

void sl_text_prepare(void)
{
    attached_object_variable = rb_intern("__attached__");
    refined_class_variable = rb_intern("__refined_class__");
    refining_module_variable = rb_intern("__defined_at__");
}

sl_text sl_text_of_literal(const char *literal)
{
    return (sl_text){literal, strlen(literal), NULL};
}

sl_text sl_text_of_string(VALUE string)
{
    if (!RB_TYPE_P(string, T_STRING))
        return sl_text_of_literal("");
    int index = RB_ENCODING_GET_INLINED(string);
    /* Under LANG=C a path's UTF-8 bytes are labelled as binary or ASCII. */
    bool is_utf8 = index == rb_utf8_encindex() || index == rb_usascii_encindex() ||
                   index == rb_ascii8bit_encindex() || index == RUBY_ENCODING_INLINE_MAX;
    return (sl_text){RSTRING_PTR(string), (size_t)RSTRING_LEN(string),
                     is_utf8 ? NULL : rb_enc_name(rb_enc_from_index(index))};
}

uint32_t sl_text_hash(sl_text text)
{
    return (uint32_t)(sl_hash_bytes(text.bytes, text.size) >> 32) | 1;
}

static void start_building(sl_text_room *built)
{
    built->size = 0;
    built->encoding = NULL;
}

static void append_literal(sl_text_room *built, const char *literal)
{
    for (; *literal && built->size < sizeof built->bytes; literal++)
        built->bytes[built->size++] = *literal;
}

/* A full room may end in part of a character. */
static sl_text finish_building(const sl_text_room *built)
{
    size_t size =
        sl_fitting_size(built->bytes, built->size, built->encoding, sizeof built->bytes - 1);
    return (sl_text){built->bytes, size, built->encoding};
}

/* A class inside an anonymous one is called "#<Class:0x00007f...>::Inner". The address would make
 * a row of each, and differ from run to run. */
static void append_name(sl_text_room *built, VALUE name)
{
    sl_text text = sl_text_of_string(name);
    built->encoding = text.encoding ? text.encoding : built->encoding;
    for (size_t i = 0; i < text.size && built->size < sizeof built->bytes; i++) {
        bool is_address = text.size - i > 3 && memcmp(text.bytes + i, ":0x", 3) == 0;
        const char *end = is_address ? memchr(text.bytes + i, '>', text.size - i) : NULL;
        if (end)
            i = (size_t)(end - text.bytes);
        built->bytes[built->size++] = text.bytes[i];
    }
}

static bool is_class_or_module(VALUE object)
{
    return RB_TYPE_P(object, T_CLASS) || RB_TYPE_P(object, T_MODULE);
}

static void append_class(sl_text_room *built, VALUE klass)
{
    if (!NIL_P(rb_mod_name(klass))) {
        append_name(built, rb_mod_name(klass));
        return;
    }
    VALUE named = RB_TYPE_P(klass, T_CLASS) ? klass : 0;
    while (RTEST(named) && (!RB_TYPE_P(named, T_CLASS) || NIL_P(rb_mod_name(named))))
        named = rb_class_get_superclass(named);
    append_literal(built, "(anonymous ");
    append_name(built, rb_mod_name(RTEST(named) ? named : rb_cModule));
    append_literal(built, ")");
}

sl_text sl_text_of_class_in(sl_text_room *built, VALUE klass)
{
    start_building(built);
    append_class(built, klass);
    return finish_building(built);
}

sl_text sl_text_of_class(VALUE klass)
{
    return sl_text_of_class_in(&shared_room, klass);
}

static VALUE attached_object(VALUE singleton)
{
#if RUBY_API_VERSION_CODE >= 30200
    return rb_class_attached_object(singleton);
#else
    return rb_attr_get(singleton, attached_object_variable);
#endif
}

static bool is_singleton(VALUE klass)
{
    return RB_TYPE_P(klass, T_CLASS) && RB_FL_TEST_RAW(klass, RUBY_FL_SINGLETON);
}

/* After `module Shout; refine(String) { ... }; end`, they are String and Shout. */
typedef struct {
    VALUE target;
    VALUE module;
} refinement;

static bool read_refinement(VALUE owner, refinement *found)
{
    if (!RB_TYPE_P(owner, T_MODULE) || rb_class_real(RBASIC_CLASS(owner)) != rb_cRefinement)
        return false;
    *found = (refinement){rb_attr_get(owner, refined_class_variable),
                          rb_attr_get(owner, refining_module_variable)};
    return is_class_or_module(found->target) && is_class_or_module(found->module);
}

/* As Ruby spells it: "#<refinement:String@Shout>". */
static void append_refinement(sl_text_room *built, refinement refined)
{
    VALUE attached = is_singleton(refined.target) ? attached_object(refined.target) : Qnil;
    bool is_of_class = is_class_or_module(attached);
    append_literal(built, is_of_class ? "#<refinement:#<Class:" : "#<refinement:");
    append_class(built, is_of_class ? attached : refined.target);
    append_literal(built, is_of_class ? ">@" : "@");
    append_class(built, refined.module);
    append_literal(built, ">");
}

typedef struct {
    VALUE klass;
    const char *before;
    const char *after;
} owner_form;

static owner_form form_of(VALUE owner)
{
    /* Methods of an included module belong to a hidden stand-in for it. */
    while (RB_TYPE_P(owner, T_ICLASS))
        owner = RBASIC_CLASS(owner);
    if (!is_singleton(owner))
        return (owner_form){owner, "", "#"};
    VALUE attached = attached_object(owner);
    if (is_class_or_module(attached))
        return (owner_form){attached, "", "."};
    return (owner_form){rb_class_real(owner), "#<", ">."};
}

sl_text sl_text_of_owner(VALUE owner)
{
    owner_form form = form_of(owner);
    sl_text_room *built = &shared_room;
    start_building(built);
    if (is_class_or_module(form.klass)) {
        append_literal(built, form.before);
        refinement refined;
        if (read_refinement(form.klass, &refined))
            append_refinement(built, refined);
        else
            append_class(built, form.klass);
        append_literal(built, form.after);
    }
    return finish_building(built);
}

/* A temporary name is anything but a constant's path. */
static bool is_constant_path(sl_text name)
{
    for (size_t i = 0; i < name.size; i++) {
        unsigned char byte = (unsigned char)name.bytes[i];
        if (rb_isascii(byte) &&
            !(i ? rb_isalnum(byte) || byte == '_' || byte == ':' : rb_isupper(byte)))
            return false;
    }
    return name.size > 0;
}

static bool is_anonymous(VALUE klass)
{
    return is_class_or_module(klass) && !is_constant_path(sl_text_of_string(rb_mod_name(klass)));
}

__attribute__((noinline)) bool sl_owner_is_anonymous(VALUE owner)
{
    VALUE klass = form_of(owner).klass;
    refinement refined;
    if (read_refinement(klass, &refined))
        return is_anonymous(form_of(refined.target).klass) || is_anonymous(refined.module);
    return is_anonymous(klass);
}
