#include "adapters/mono/fields.h"

#include <string.h>

#include "base/characters.h"

enum {
    FIELD_IS_STATIC = 0x10,
    FIELD_IS_LITERAL = 0x40,
    FIELD_HAS_RVA = 0x100,
};

/* A thread's own static has the offset -1, and so is never found. */
static MonoClassField *find_field(MonoClass *type, size_t offset, bool is_static)
{
    MonoClassField *best = NULL;
    for (; type && !best; type = is_static ? NULL : mono_class_get_parent(type)) {
        void *position = NULL;
        for (MonoClassField *field = NULL; (field = mono_class_get_fields(type, &position));) {
            uint32_t kind =
                mono_field_get_flags(field) & (FIELD_IS_STATIC | FIELD_IS_LITERAL | FIELD_HAS_RVA);
            if (kind == (is_static ? FIELD_IS_STATIC : 0) &&
                mono_field_get_offset(field) <= offset &&
                (!best || mono_field_get_offset(field) > mono_field_get_offset(best)))
                best = field;
        }
    }
    return best;
}

/* As the source has it: a property's hidden field is "<Name>k__BackingField". */
static void append(char name[SL_FIELD_NAME_MAX], MonoClassField *field)
{
    const char *own = mono_field_get_name(field);
    const char *end = *own == '<' ? strchr(own, '>') : NULL;
    if (strcmp(own, "m_target") == 0 &&
        strcmp(mono_class_get_name(mono_field_get_parent(field)), "Delegate") == 0)
        own = "Target";
    else if (strcmp(own, "$this") == 0 || strcmp(own, "<>4__this") == 0)
        own = "this";
    else if (end && end > own + 1)
        own++;
    size_t size = strlen(name);
    sl_print(name + size, SL_FIELD_NAME_MAX - size, "%s%.*s", size ? "." : "",
             (int)strcspn(own, *own == '<' ? "" : ">"), own);
}

void sl_fields_append_name(char name[SL_FIELD_NAME_MAX], MonoClass *type, size_t offset,
                           bool is_static)
{
    for (MonoClassField *field = NULL; (field = find_field(type, offset, is_static));
         is_static = false) {
        append(name, field);
        if (!mono_type_is_struct(mono_field_get_type(field)))
            return;
        type = mono_class_from_mono_type(mono_field_get_type(field));
        /* A struct's offsets are those of its boxed form. */
        offset = offset - mono_field_get_offset(field) + SL_MONO_HEADER_SIZE;
    }
}
