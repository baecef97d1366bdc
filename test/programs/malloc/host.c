/* A Ruby at a fixed address that uses `free` as a pointer. That makes a stub in the program the
 * function's address for everyone. */
#include <ruby/ruby.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    void (*volatile release)(void *) = free;
    void *(*volatile allocate)(size_t) = malloc;
    release(allocate(1));
    ruby_sysinit(&count, &arguments);
    RUBY_INIT_STACK;
    ruby_init();
    return ruby_run_node(ruby_options(count, arguments));
}
