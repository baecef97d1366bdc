/* The demo's C extension. It has a leak: the early return forgets the pixels. */
#include <ruby.h>

enum {
    PIXEL_BYTES = 48 * 1024,
};

void Init_thumbnail(void);

static VALUE render_thumbnail(VALUE self, VALUE product)
{
    (void)self;
    int number = NUM2INT(product);
    unsigned char *pixels = ruby_xmalloc(PIXEL_BYTES);
    memset(pixels, number, PIXEL_BYTES);
    if (number % 4 == 0)
        return Qnil;
    VALUE image = rb_str_new((const char *)pixels, 600);
    ruby_xfree(pixels);
    return image;
}

void Init_thumbnail(void)
{
    rb_define_module_function(rb_define_module("Thumbnail"), "render", render_thumbnail, 1);
}
