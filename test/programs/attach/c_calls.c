/* C calls that a careless tracer would harm. */
#include <errno.h>
#include <poll.h>
#include <ruby.h>
#include <ruby/thread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    WAIT_MS = 40,
    TURNS = 5000000,
};

static struct timespec period = {0, WAIT_MS * 1000000L};
static int epoll, sockets[2];

/* Returns the first errno that is no timeout. */
static void *wait_in_turn(void *unused)
{
    (void)unused;
    struct epoll_event event;
    sigset_t none;
    sigemptyset(&none);
    char byte = 0;
    bool has_failed = epoll_wait(epoll, &event, 1, WAIT_MS) < 0 || poll(NULL, 0, WAIT_MS) < 0 ||
                      nanosleep(&period, NULL) < 0 ||
                      (sigtimedwait(&none, NULL, &period) < 0 && errno != EAGAIN) ||
                      (read(sockets[0], &byte, 1) < 0 && errno != EAGAIN);
    return (void *)(intptr_t)(has_failed ? errno : 0);
}

static VALUE waits(VALUE self)
{
    (void)self;
    return INT2FIX((intptr_t)rb_thread_call_without_gvl(wait_in_turn, NULL, RUBY_UBF_IO, NULL));
}

/* Holds the GVL until a byte comes, and returns the errno if the wait fails. */
static VALUE await_input(VALUE self)
{
    (void)self;
    return INT2FIX(poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1) < 0 ? errno : 0);
}

typedef double vector __attribute__((vector_size(32)));

/* Counts in the whole width of several vector registers, and in the registers of arguments. */
__attribute__((target("avx"))) static VALUE keeps_registers(VALUE self)
{
    (void)self;
    vector one = {1, 2, 3, 4};
    vector first = {0};
    vector second = {0};
    long counts[4] = {0};
    for (long i = 0; i < TURNS; i++) {
        first += one;
        second -= one;
        counts[0]++, counts[1]++, counts[2]++, counts[3]++;
        __asm__ volatile(""
                         : "+x"(first), "+x"(second), "+a"(counts[0]), "+D"(counts[1]),
                           "+S"(counts[2]), "+c"(counts[3]));
    }
    bool is_right = true;
    for (int i = 0; i < 4; i++)
        is_right &= first[i] == TURNS * (i + 1) && second[i] == -first[i] && counts[i] == TURNS;
    return is_right ? Qtrue : Qfalse;
}

void Init_c_calls(void);

void Init_c_calls(void)
{
    epoll = epoll_create1(0);
    socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
    setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, WAIT_MS * 1000L},
               sizeof(struct timeval));
    VALUE calls = rb_define_module("CCalls");
    rb_define_module_function(calls, "waits", waits, 0);
    rb_define_module_function(calls, "await_input", await_input, 0);
    rb_define_module_function(calls, "keeps_registers?", keeps_registers, 0);
}
