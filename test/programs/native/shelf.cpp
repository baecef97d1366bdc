// A C++ extension that keeps vectors of 10,000 bytes.
#include <list>
#include <ruby.h>
#include <vector>

namespace store {
struct Shelf {
    std::list<std::vector<char>> boxes;
    void fill(long count);
};

__attribute__((noinline)) void Shelf::fill(long count)
{
    while (count-- > 0)
        boxes.emplace_back(10000);
}
} // namespace store

static VALUE shelf_fill(VALUE self, VALUE count)
{
    static auto *shelf = new store::Shelf;
    shelf->fill(NUM2LONG(count));
    return self;
}

extern "C" void Init_shelf()
{
    rb_define_singleton_method(rb_define_module("Shelf"), "fill", shelf_fill, 1);
}
