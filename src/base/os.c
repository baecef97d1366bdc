#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/hash.h"

static uint64_t clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * SL_SECOND_NS + (uint64_t)time.tv_nsec;
}

uint64_t sl_os_monotonic_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

uint64_t sl_os_unix_ns(void)
{
    return clock_ns(CLOCK_REALTIME);
}

uint64_t sl_os_process_cpu_ns(void)
{
    return clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

/* The library knows it with no system call, and renews it at a fork, but gives it out only so. */
uint32_t sl_os_thread_id(void)
{
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    return ~(uint32_t)clock >> 3;
}

/* The library would read the memory of a thread that may be gone. The kernel checks this id. */
uint64_t sl_os_thread_cpu_ns(uint32_t thread_id)
{
    const uint32_t of_one_thread_by_scheduler = 6;
    return clock_ns((clockid_t)(~thread_id << 3 | of_one_thread_by_scheduler));
}

uint64_t sl_os_random(void)
{
    uint64_t value = 0;
    if (getrandom(&value, sizeof value, GRND_NONBLOCK) == sizeof value)
        return value;
    return sl_hash_add(sl_os_unix_ns(), (uint64_t)getpid());
}

/* `text` must be zeroed, and stays empty if the file can't be read. */
static void read_small_file(const char *path, char *text, size_t capacity)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    if (read(fd, text, capacity - 1) < 0)
        text[0] = '\0';
    close(fd);
}

void sl_os_read_command_line(char *text, size_t capacity)
{
    read_small_file("/proc/self/cmdline", text, capacity);
}

const char *const sl_os_usage_names[SL_OS_USAGE_COUNT] = {"ru_utime",   "ru_stime",  "ru_maxrss",
                                                          "ru_minflt",  "ru_majflt", "ru_inblock",
                                                          "ru_oublock", "ru_nvcsw",  "ru_nivcsw"};

static int64_t microseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000 + time.tv_usec;
}

void sl_os_usage(int64_t values[SL_OS_USAGE_COUNT])
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    const int64_t fields[SL_OS_USAGE_COUNT] = {microseconds(usage.ru_utime),
                                               microseconds(usage.ru_stime),
                                               usage.ru_maxrss,
                                               usage.ru_minflt,
                                               usage.ru_majflt,
                                               usage.ru_inblock,
                                               usage.ru_oublock,
                                               usage.ru_nvcsw,
                                               usage.ru_nivcsw};
    memcpy(values, fields, sizeof fields);
}

/* `field` counts from 0. */
static int64_t read_statm_bytes(unsigned field)
{
    char pages[160] = "";
    read_small_file("/proc/self/statm", pages, sizeof pages);
    char *at = pages;
    for (; field > 0; field--)
        strtoll(at, &at, 10);
    return strtoll(at, NULL, 10) * sysconf(_SC_PAGESIZE);
}

int64_t sl_os_resident_bytes(void)
{
    return read_statm_bytes(1);
}

int64_t sl_os_data_bytes(void)
{
    return read_statm_bytes(5);
}

bool sl_os_thread_is_runnable(uint32_t thread_id)
{
    char path[48];
    char stat[128] = "";
    snprintf(path, sizeof path, "/proc/self/task/%u/stat", thread_id);
    read_small_file(path, stat, sizeof stat);
    const char *name_end = strrchr(stat, ')');
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

void sl_os_find_own_stack(uintptr_t *low, uintptr_t *high)
{
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &start, &size);
        pthread_attr_destroy(&attributes);
    }
    *low = (uintptr_t)start;
    *high = *low + size;
}

/* The default stack is the program's `ulimit -s`, and counts against its `ulimit -v`. */
static int create_thread(pthread_t *thread, void *(*run)(void *))
{
    static const size_t stack_size = 1 << 20;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    int error = pthread_create(thread, &attributes, run, NULL);
    pthread_attr_destroy(&attributes);
    /* The program's thread-local variables are part of each stack, and may not fit. */
    return error == EINVAL ? pthread_create(thread, NULL, run, NULL) : error;
}

/* A write to the recording can fault, and its guard must be able to answer. */
int sl_os_start_thread(pthread_t *thread, void *(*run)(void *))
{
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = create_thread(thread, run);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

/* The kernel answers a bad address with an error. Sandboxes forbid the calls that are meant for it.
 */
bool sl_os_read_safely(void *copy, uintptr_t address, size_t size)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    bool is_read = write(ends[1], (const void *)address, size) == (ssize_t)size &&
                   read(ends[0], copy, size) == (ssize_t)size;
    close(ends[0]);
    close(ends[1]);
    return is_read;
}

/* Field 22 of /proc/self/stat, or 0. Field 2 is the program's name, which may hold spaces. */
static uint64_t start_ticks(void)
{
    char stat[512] = "";
    read_small_file("/proc/self/stat", stat, sizeof stat);
    const char *field = strrchr(stat, ')');
    for (int number = 2; field && number < 22; number++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

uint64_t sl_os_process_identity(void)
{
    return (start_ticks() << 24) ^ (uint64_t)getpid();
}

static atomic_size_t pages_in_use;

size_t sl_os_pages_in_use(void)
{
    return pages_in_use;
}

static sl_own_memory_watcher *_Atomic own_memory_watcher;

void sl_os_watch_own_memory(sl_own_memory_watcher *watcher)
{
    own_memory_watcher = watcher;
}

void sl_os_note_own_memory(const void *address, size_t size, bool is_mapping)
{
    sl_own_memory_watcher *watcher = own_memory_watcher;
    if (watcher && address)
        watcher((uintptr_t)address, size, is_mapping);
}

void *sl_os_pages_allocate(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    pages_in_use += size;
    sl_os_note_own_memory(pages, size, true);
    return pages;
}

void *sl_os_pages_grow(void *pages, size_t size, size_t new_size)
{
    if (!pages)
        return sl_os_pages_allocate(new_size);
    pages = mremap(pages, size, new_size, MREMAP_MAYMOVE);
    if (pages == MAP_FAILED)
        return NULL;
    pages_in_use += new_size - size;
    sl_os_note_own_memory(pages, new_size, true);
    return pages;
}

void sl_os_pages_free(void *pages, size_t size)
{
    sl_os_note_own_memory(pages, size, true);
    if (pages && munmap(pages, size) == 0)
        pages_in_use -= size;
}

/* These locks belong to the open file, so the program can't drop one by reading the recording. */
bool sl_os_file_lock(int fd)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool sl_os_file_is_locked(int fd)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

int sl_os_move_fd_away(int fd)
{
    static const int far_enough = 200;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, far_enough);
    if (moved < 0)
        return fd;
    close(fd);
    return moved;
}

uint64_t sl_os_file_size_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    return limit.rlim_cur;
}

int sl_os_write_all(int fd, const void *bytes, size_t size)
{
    const char *at = bytes;
    while (size > 0) {
        ssize_t written = write(fd, at, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return written < 0 ? errno : ENOSPC;
        at += written;
        size -= (size_t)written;
    }
    return 0;
}

bool sl_os_process_exists(int pid)
{
    return kill(pid, 0) == 0 || errno != ESRCH;
}

typedef struct {
    const char *const *arguments;
    int error;
} spawn_request;

static int spawn_and_wait(void *address)
{
    spawn_request *task = address;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    task->error = posix_spawn(&child, task->arguments[0], NULL, &attributes,
                              (char *const *)task->arguments, environ);
    if (!task->error)
        waitpid(child, NULL, 0);
    return 0;
}

/* An exec makes any child an ordinary one again, so a silent child stands in between. */
int sl_os_run_unseen(const char *const *arguments)
{
    static const size_t stack_size = 1 << 18;
    char *stack = sl_os_pages_allocate(stack_size);
    if (!stack)
        return ENOMEM;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    spawn_request task = {arguments, 0};
    pid_t child = clone(spawn_and_wait, stack + stack_size, CLONE_VM | CLONE_VFORK, &task);
    if (child < 0)
        task.error = errno;
    else
        waitpid(child, NULL, __WALL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    sl_os_pages_free(stack, stack_size);
    return task.error;
}

void sl_os_die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void sl_os_rename_process(const char *name, char **last_arguments)
{
    char *start = program_invocation_name;
    char *end = start;
    for (; *last_arguments; last_arguments++)
        end = *last_arguments + strlen(*last_arguments);
    if (end > start) {
        memset(start, 0, (size_t)(end - start));
        snprintf(start, (size_t)(end - start), "%s", name);
    }
    prctl(PR_SET_NAME, name);
}

const char *sl_os_directory_next(sl_os_directory *directory)
{
    if (directory->at == directory->size) {
        long size =
            syscall(SYS_getdents64, directory->fd, directory->entries, sizeof directory->entries);
        if (size <= 0)
            return NULL;
        directory->at = 0;
        directory->size = (size_t)size;
    }
    /* | inode: 8 | offset: 8 | size: 2 | type: 1 | name | */
    const char *entry = directory->entries + directory->at;
    uint16_t size = 0;
    memcpy(&size, entry + 16, sizeof size);
    directory->at += size;
    return entry + 19;
}

static bool close_listed(const char *listing, int kept, int also_kept)
{
    sl_os_directory descriptors = {.fd = open(listing, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (descriptors.fd < 0)
        return false;
    for (const char *name = NULL; (name = sl_os_directory_next(&descriptors));) {
        int fd = (int)strtol(name, NULL, 10);
        if (name[0] != '.' && fd != kept && fd != also_kept && fd != descriptors.fd)
            close(fd);
    }
    close(descriptors.fd);
    return true;
}

void sl_os_close_all_but(int kept, int also_kept)
{
    close_listed("/proc/self/fd", kept, also_kept);
}

/* The first way needs Linux 5.9, and containers often forbid the second. */
bool sl_os_leave_descriptors(void)
{
    /* Older headers lack the number, which is the same on x86-64 and arm64. */
    const long close_range_call = 436;
    const unsigned after_unsharing = 2;
    if (syscall(close_range_call, 0U, ~0U, after_unsharing) == 0)
        return true;
    return unshare(CLONE_FILES) == 0 && close_listed("/proc/thread-self/fd", -1, -1);
}
