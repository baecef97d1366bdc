/* An extension whose structs hold Ruby objects: each Cabinet's, and one that has no class. */
#include <ruby.h>

typedef struct {
    VALUE contents;
} cabinet;

static void mark(void *data)
{
    rb_gc_mark(((cabinet *)data)->contents);
}

static const rb_data_type_t cabinet_type = {"office/cabinet",
                                            .function = {mark, .dfree = RUBY_DEFAULT_FREE}};
static const rb_data_type_t vault_type = {"office/vault",
                                          .function = {mark, .dfree = RUBY_DEFAULT_FREE}};

static VALUE wrap(VALUE klass, const rb_data_type_t *type, VALUE contents)
{
    cabinet *data = NULL;
    VALUE object = TypedData_Make_Struct(klass, cabinet, type, data);
    data->contents = contents;
    return object;
}

static VALUE make_cabinet(VALUE klass, VALUE contents)
{
    return wrap(klass, &cabinet_type, contents);
}

static VALUE lock_away(VALUE klass, VALUE contents)
{
    rb_gc_register_mark_object(wrap(0, &vault_type, contents));
    return klass;
}

void Init_cabinet(void)
{
    VALUE klass = rb_define_class("Cabinet", rb_cObject);
    rb_undef_alloc_func(klass);
    rb_define_singleton_method(klass, "of", make_cabinet, 1);
    rb_define_singleton_method(klass, "lock_away", lock_away, 1);
}
