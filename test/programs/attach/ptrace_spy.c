/* Preloaded into a tracer. With $DIE_AT it is killed before its call of ptrace of that number. With
 * $STOPS it adds to that file the microseconds for which it held each thread. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    DETACH = 17,
    SEIZE = 0x4206,
};

static long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

long ptrace(int request, pid_t pid, void *address, void *data);

/* The thread runs again as soon as it is let go, and may take the tracer's core. */
long ptrace(int request, pid_t pid, void *address, void *data)
{
    static long calls;
    static long start_us;
    const char *last = getenv("DIE_AT");
    const char *name = getenv("STOPS");
    if (last && ++calls == strtol(last, NULL, 10))
        raise(SIGKILL);
    if (request == SEIZE)
        start_us = now_us();
    long held_us = now_us() - start_us;
    long result = syscall(SYS_ptrace, request, pid, address, data);
    FILE *stops = request == DETACH && name ? fopen(name, "a") : NULL;
    if (stops) {
        fprintf(stops, "%ld\n", held_us);
        fclose(stops);
    }
    return result;
}
