// An extension that loses blocks from C++'s operators, and frees as many.
#include <cstring>
#include <new>
#include <ruby/ruby.h>

struct alignas(128) Aligned {
    char bytes[16384];
};

struct Plain {
    char bytes[16384];
};

static void *volatile last;

template <typename Block> static Block *keep(Block *block)
{
    last = block;
    last = nullptr;
    return block;
}

static VALUE lose(VALUE self)
{
    keep(new Plain());
    keep(new Aligned());
    keep(new char[16384]());
    keep(new (std::nothrow) Plain());
    return self;
}

static VALUE release(VALUE self)
{
    delete keep(new Plain());
    delete keep(new Aligned());
    delete[] keep(new char[16384]());
    delete keep(new (std::nothrow) Plain());
    return self;
}

static VALUE throws(VALUE, VALUE size)
{
    try {
        keep(new char[NUM2SIZET(size)]);
        return Qfalse;
    } catch (const std::bad_alloc &) {
        return Qtrue;
    }
}

extern "C" void Init_operators()
{
    VALUE owner = rb_define_module("Operators");
    rb_define_singleton_method(owner, "lose", lose, 0);
    rb_define_singleton_method(owner, "release", release, 0);
    rb_define_singleton_method(owner, "throws", throws, 1);
}
