/* Gives each new object's class its name in the recording. It keeps no class alive.
 * For use inside a hook, within the session. */
#ifndef SL_RUBY_OBJECTS_CLASSES_H
#define SL_RUBY_OBJECTS_CLASSES_H

#include "adapters/ruby/vm/layout.h"
#include "adapters/ruby/vm/names.h"
#include "base/memo.h"

/* Returns an object's class, or a Fixnum that stands for a kind of object with no class of its own.
 */
static inline VALUE sl_class_key_of(VALUE object)
{
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
    if (type == T_IMEMO)
        return INT2FIX(RUBY_T_MASK + 1 + sl_vm_internal_kind(object));
    VALUE klass = RBASIC_CLASS(object);
    /* A new class's own class is a metaclass that may be half built. */
    if (!klass || type == T_CLASS || type == T_ICLASS)
        return INT2FIX(type);
    return RB_FL_TEST_RAW(klass, RUBY_FL_SINGLETON) ? rb_class_real(klass) : klass;
}

/* Whether the object may get a class later. Ruby builds some results with none, such as that of
 * `flatten`, and then shows them. */
static inline bool sl_class_key_is_hidden(VALUE key)
{
    return key == INT2FIX(T_ARRAY) || key == INT2FIX(T_STRING) || key == INT2FIX(T_HASH);
}

/* Names a class key. It needs no session. */
sl_text sl_class_text(sl_text_room *room, VALUE key);

/* Forgets all classes. */
void sl_classes_reset(void);

/* Returns a class key's name in the recording, which it creates at first sight. */
sl_name_id sl_class_name(VALUE key);

/* Forgets the classes that died, at the end of marking. It also removes them from a cache whose
 * keys have classes. */
void sl_classes_sweep(bool full, sl_memo *cache);

/* Replaces each class that is held weakly with what `visit` returns for it. */
void sl_classes_visit(sl_visitor *visit);

#endif
