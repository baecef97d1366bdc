/* An extension that allocates in every way. Each `lose_` function drops its block, and each method
 * takes the block's size. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <ruby/ruby.h>
#include <ruby/thread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noinline))

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): leaking is the point */

static void *volatile last;
static void (*volatile early_free)(void *);

static void *fill(void *block, size_t size)
{
    last = memset(block, 1, size);
    last = NULL;
    return block;
}

static void *by_posix_memalign(size_t size)
{
    void *block = NULL;
    return posix_memalign(&block, 64, size) == 0 ? block : NULL;
}

static void *by_strdup(size_t size)
{
    char *text = memset(alloca(size), 'x', size);
    text[size - 1] = '\0';
    return strdup(text);
}

#define DEFINE(name, allocation, release)                                                          \
    APART static VALUE lose_##name(VALUE self, VALUE number)                                       \
    {                                                                                              \
        size_t size = NUM2SIZET(number);                                                           \
        fill(allocation, size);                                                                    \
        return self;                                                                               \
    }                                                                                              \
    APART static VALUE free_##name(VALUE self, VALUE number)                                       \
    {                                                                                              \
        size_t size = NUM2SIZET(number);                                                           \
        release(fill(allocation, size));                                                           \
        return self;                                                                               \
    }

#define WAYS(ROW)                                                                                  \
    ROW(malloc, malloc(size), free)                                                                \
    ROW(calloc, calloc(size / 8, 8), free)                                                         \
    ROW(realloc, realloc(fill(malloc(size / 2), 1), size), free)                                   \
    ROW(memalign, memalign(64, size), free)                                                        \
    ROW(aligned_alloc, aligned_alloc(64, size), free)                                              \
    ROW(posix_memalign, by_posix_memalign(size), free)                                             \
    ROW(valloc, valloc(size), free)                                                                \
    ROW(strdup, by_strdup(size), free)                                                             \
    ROW(xmalloc, ruby_xmalloc(size), ruby_xfree)                                                   \
    ROW(xcalloc, ruby_xcalloc(size / 8, 8), ruby_xfree)                                            \
    ROW(xrealloc, ruby_xrealloc2(ruby_xmalloc2(2, 8), size / 8, 8), ruby_xfree)

WAYS(DEFINE)

APART static void *lose_elsewhere(void *size)
{
    fill(malloc((size_t)size), (size_t)size);
    return NULL;
}

static VALUE lose_without_gvl(VALUE self, VALUE size)
{
    rb_thread_call_without_gvl(lose_elsewhere, (void *)NUM2SIZET(size), NULL, NULL);
    return self;
}

static void *allocate_and_free(void *size)
{
    free(fill(malloc((size_t)size), 1));
    return NULL;
}

static VALUE free_without_gvl(VALUE self, VALUE size)
{
    rb_thread_call_without_gvl(allocate_and_free, (void *)NUM2SIZET(size), NULL, NULL);
    return self;
}

static void *run_helper(void *size)
{
    pthread_setname_np(pthread_self(), "helper");
    return lose_elsewhere(size);
}

static VALUE lose_on_own_thread(VALUE self, VALUE size)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_helper, (void *)NUM2SIZET(size));
    pthread_join(thread, NULL);
    return self;
}

/* A batch, so that no address comes back until all are freed. */
static VALUE free_by_early_pointer(VALUE self, VALUE size)
{
    void *blocks[100];
    for (size_t i = 0; i < 100; i++)
        blocks[i] = fill(malloc(NUM2SIZET(size)), NUM2SIZET(size));
    for (size_t i = 0; i < 100; i++)
        early_free(blocks[i]);
    return self;
}

static VALUE release_by_early_pointer(VALUE self, VALUE address)
{
    early_free((void *)NUM2SIZET(address));
    return self;
}

static int wait_in_loader(struct dl_phdr_info *image, size_t size, void *has_entered)
{
    (void)image, (void)size;
    sem_post(has_entered);
    for (;;)
        pause();
}

static void *enter_loader(void *has_entered)
{
    dl_iterate_phdr(wait_in_loader, has_entered);
    return NULL;
}

/* As an unwinder on another thread does, but for good. */
static VALUE hold_loader(VALUE self)
{
    static sem_t has_entered;
    pthread_t thread;
    sem_init(&has_entered, 0, 0);
    pthread_create(&thread, NULL, enter_loader, &has_entered);
    sem_wait(&has_entered);
    return self;
}

/* As a binding keeps a pointer for Ruby code. */
APART static VALUE keep_as_integer(VALUE self, VALUE size)
{
    (void)self;
    return SIZET2NUM((size_t)fill(malloc(NUM2SIZET(size)), NUM2SIZET(size)));
}

static VALUE reserve(VALUE self, VALUE size)
{
    last = malloc(NUM2SIZET(size));
    return self;
}

static VALUE keeps_errno(VALUE self, VALUE size)
{
    (void)self;
    errno = EDOM;
    last = malloc(NUM2SIZET(size));
    bool is_kept = errno == EDOM;
    free(last);
    last = malloc(PTRDIFF_MAX - NUM2SIZET(size));
    return is_kept && !last && errno == ENOMEM ? Qtrue : Qfalse;
}

/* The files that malloc is in, for this library and for `dlsym`. */
static VALUE homes(VALUE self)
{
    (void)self;
    Dl_info imported;
    Dl_info named;
    dladdr((void *)malloc, &imported);
    dladdr(dlsym(RTLD_DEFAULT, "malloc"), &named);
    return rb_assoc_new(rb_str_new_cstr(imported.dli_fname), rb_str_new_cstr(named.dli_fname));
}

/* ---- Memory that is not from malloc ---- */

static VALUE map_pages(VALUE self, VALUE size)
{
    fill(mmap(NULL, NUM2SIZET(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
         NUM2SIZET(size));
    return self;
}

static VALUE map_file(VALUE self, VALUE path)
{
    int fd = open(StringValueCStr(path), O_RDONLY);
    last = mmap(NULL, (size_t)lseek(fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    close(fd);
    return self;
}

static VALUE use_stack(VALUE self, VALUE size)
{
    fill(alloca(NUM2SIZET(size)), NUM2SIZET(size));
    return self;
}

/* ---- Objects that own a buffer ---- */

typedef struct {
    size_t size;
    void *bytes;
} buffer;

static void free_buffer(void *data)
{
    free(((buffer *)data)->bytes);
    ruby_xfree(data);
}

static size_t size_buffer(const void *data)
{
    return sizeof(buffer) + ((const buffer *)data)->size;
}

static const rb_data_type_t reported = {"reported",
                                        .function = {.dfree = free_buffer, .dsize = size_buffer}};
static const rb_data_type_t unreported = {"unreported", .function = {.dfree = free_buffer}};

#define DEFINE_OWNER(type)                                                                         \
    APART static VALUE make_##type(VALUE self, VALUE size)                                         \
    {                                                                                              \
        buffer *data = NULL;                                                                       \
        VALUE object = TypedData_Make_Struct(self, buffer, &(type), data);                         \
        *data = (buffer){NUM2SIZET(size), fill(malloc(NUM2SIZET(size)), NUM2SIZET(size))};         \
        return object;                                                                             \
    }

DEFINE_OWNER(reported)
DEFINE_OWNER(unreported)

/* Its structure ends where readable memory does, as at the top of a thread's arena. */
static VALUE make_at_edge(VALUE self, VALUE size)
{
    static const rb_data_type_t type = {"at edge", .function = {.dsize = size_buffer}};
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + page, page, PROT_NONE);
    buffer *data = (buffer *)(pages + page) - 1;
    *data = (buffer){NUM2SIZET(size), fill(malloc(NUM2SIZET(size)), NUM2SIZET(size))};
    return TypedData_Wrap_Struct(self, &type, data);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

#define EXPORT(name) rb_define_singleton_method(owner, #name, name, 1);
#define EXPORT_WAY(name, ...) EXPORT(lose_##name) EXPORT(free_##name)

void Init_allocators(void);

void Init_allocators(void)
{
    VALUE owner = rb_define_class("Allocators", rb_cObject);
    rb_undef_alloc_func(owner);
    early_free = free;
    WAYS(EXPORT_WAY)
    EXPORT(lose_without_gvl)
    EXPORT(free_without_gvl)
    EXPORT(lose_on_own_thread)
    EXPORT(free_by_early_pointer)
    EXPORT(release_by_early_pointer)
    EXPORT(keep_as_integer)
    EXPORT(keeps_errno)
    EXPORT(reserve)
    EXPORT(map_pages)
    EXPORT(map_file)
    EXPORT(use_stack)
    EXPORT(make_at_edge)
    EXPORT(make_reported)
    EXPORT(make_unreported)
    rb_define_singleton_method(owner, "hold_loader", hold_loader, 0);
    rb_define_singleton_method(owner, "homes", homes, 0);
}
