/* A C extension whose functions each hold, lose or return a known amount of memory. */
#include <pthread.h>
#include <ruby.h>
#include <stdlib.h>
#include <string.h>

#undef strdup
#define APART __attribute__((noinline))

enum {
    SIZE = 10000,
    SLOTS = 100000,
};

static void *volatile kept[SLOTS];
static void *volatile last;
static size_t count;

static inline __attribute__((always_inline)) void *new_entry(void)
{
    return malloc(SIZE); /* the inlined line */
}

static APART void keep_entry(void)
{
    kept[count++] = new_entry(); /* the inlining line */
}

/* The hidden function after an exported one must not get its name. */
APART void leaky_exported(void)
{
    last = NULL;
}

static APART void lose_buffer(void)
{
    last = malloc(SIZE); /* the losing line */
    leaky_exported();
}

static APART void copy_text(void)
{
    static char text[SIZE];
    kept[count++] = strdup(memset(text, 'x', SIZE - 1));
}

static APART void use_scratch(void)
{
    last = malloc(SIZE);
    free(last);
}

static APART void *work_apart(void *times)
{
    for (long i = 0; i < *(long *)times; i++)
        kept[count++] = malloc(SIZE);
    return NULL;
}

static void release_entry(void)
{
    free(count ? kept[--count] : NULL);
}

static VALUE leaky_keep(VALUE self, VALUE times)
{
    for (long i = 0; i < NUM2LONG(times); i++)
        keep_entry();
    return self;
}

static VALUE leaky_lose(VALUE self, VALUE times)
{
    for (long i = 0; i < NUM2LONG(times); i++)
        lose_buffer();
    return self;
}

static VALUE leaky_copy(VALUE self, VALUE times)
{
    for (long i = 0; i < NUM2LONG(times); i++)
        copy_text();
    return self;
}

static VALUE leaky_churn(VALUE self, VALUE times)
{
    for (long i = 0; i < NUM2LONG(times); i++)
        use_scratch();
    return self;
}

static VALUE leaky_release(VALUE self, VALUE times)
{
    for (long i = 0; i < NUM2LONG(times); i++)
        release_entry();
    return self;
}

static VALUE leaky_keep_in_thread(VALUE self, VALUE times)
{
    pthread_t thread;
    long number = NUM2LONG(times);
    pthread_create(&thread, NULL, work_apart, &number);
    pthread_join(thread, NULL);
    return self;
}

void Init_leaky(void)
{
    VALUE module = rb_define_module("Leaky");
    rb_define_singleton_method(module, "keep", leaky_keep, 1);
    rb_define_singleton_method(module, "lose", leaky_lose, 1);
    rb_define_singleton_method(module, "copy", leaky_copy, 1);
    rb_define_singleton_method(module, "churn", leaky_churn, 1);
    rb_define_singleton_method(module, "release", leaky_release, 1);
    rb_define_singleton_method(module, "keep_in_thread", leaky_keep_in_thread, 1);
}
