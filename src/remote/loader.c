#include "remote/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os.h"
#include "remote/ctl_client.h"
#include "remote/process.h"
#include "remote/waits.h"
#include "util/errors.h"

enum {
    LOOK_PERIOD_MS = 5,
    /* Ruby sets itself up in a fraction of this much CPU time. */
    SET_UP_CPU_MS = 30,
    /* Long enough for a main thread that waits for the GVL to get its turn. */
    REMINDER_DELAY_MS = 250,
    GRACE_SECONDS = 2,
    PAGE_BYTES = 4096,
};

/* One page in the process. */
typedef struct {
    struct {
        uintptr_t handler, flags, restorer, mask;
    } action; /* for rt_sigaction to fill */
    char path[PAGE_BYTES - 4 * sizeof(uintptr_t)];
} shared_page;

typedef struct {
    const sl_target *target;
    sl_libc_tables libc;
    int command; /* a pipe, which closes when the command ends or gives up */
    uint64_t deadline_ns;
    uintptr_t page;
} loading;

/* ---- Waiting ---- */

static bool is_same_program(const loading *load)
{
    char byte = 0;
    return sl_address_space_read(&load->target->space, load->target->sigreturn, &byte, 1);
}

static bool is_abandoned(const loading *load, int wait_ms)
{
    return poll(&(struct pollfd){load->command, POLLIN, 0}, 1, wait_ms) != 0;
}

/* Returns whether there is any point in going on. */
static bool pause_briefly(const loading *load)
{
    return !is_abandoned(load, LOOK_PERIOD_MS) && sl_os_monotonic_ns() < load->deadline_ns &&
           is_same_program(load);
}

/* A job could run before Ruby has all its classes. Nothing exported says when that is over, but it
 * never sleeps until then. */
static bool await_set_up(const loading *load)
{
    const sl_target *target = load->target;
    uintptr_t name = 0;
    while (!sl_address_space_read(&target->space, target->program_name, &name, sizeof name) ||
           !name) {
        if (!pause_briefly(load))
            return false;
    }
    uint64_t enough_ns = sl_process_cpu_ns(target->pid) + SET_UP_CPU_MS * SL_MILLISECOND_NS;
    while (sl_process_status_of(target->pid).state != 'S' &&
           sl_process_cpu_ns(target->pid) < enough_ns) {
        if (!pause_briefly(load))
            return false;
    }
    return true;
}

static bool await_listener(const loading *load, uint64_t until_ns)
{
    while (!sl_ctl_is_listening(load->target->pid)) {
        if (sl_os_monotonic_ns() >= until_ns || !pause_briefly(load))
            return false;
    }
    return true;
}

/* ---- In the stopped thread ---- */

static uintptr_t path_address(const loading *load)
{
    return load->page + offsetof(shared_page, path);
}

static bool write_path(const loading *load, const char *path)
{
    size_t size = strlen(path) + 1;
    return size <= sizeof((shared_page *)NULL)->path &&
           pwrite(load->target->space.memory, path, size, (off_t)path_address(load)) ==
               (ssize_t)size;
}

static bool map_path(loading *load, sl_tracee *thread, const char *path)
{
    const uintptr_t mapping[] = {
        0, sizeof(shared_page), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, (uintptr_t)-1,
        0};
    long page = sl_tracee_system_call(thread, SYS_mmap, mapping);
    if (page < 0)
        return false;
    load->page = (uintptr_t)page;
    return write_path(load, path);
}

static bool queue_job(const loading *load, sl_tracee *thread)
{
    const uintptr_t job[] = {0, load->target->load_extension, path_address(load)};
    return sl_tracee_call(thread, load->target->register_job, job);
}

/* Ruby has one handler for all the signals that it catches. Called for SIGKILL, which no program
 * can trap, it wakes the main thread and has nothing else to do. */
static void wake_as_signal_does(const loading *load, sl_tracee *thread)
{
    static const int caught[] = {SIGALRM, SIGTERM, SIGUSR2, SIGUSR1, SIGHUP, SIGINT};
    const sl_target *target = load->target;
    for (size_t i = 0; i < SL_COUNT_OF(caught); i++) {
        const uintptr_t query[SL_TRACEE_ARGUMENTS] = {(uintptr_t)caught[i], 0, load->page,
                                                      sizeof(uint64_t)};
        uintptr_t handler = 0;
        if (sl_tracee_system_call(thread, SYS_rt_sigaction, query) != 0 ||
            !sl_address_space_read(&target->space, load->page, &handler, sizeof handler))
            return;
        if (sl_address_space_image_at(&target->space, handler) == target->ruby) {
            sl_tracee_call(thread, handler, (uintptr_t[3]){SIGKILL});
            return;
        }
    }
}

/* ---- The steps ---- */

static bool post(loading *load, const char *path)
{
    int pid = load->target->pid;
    sl_tracee *thread = sl_tracee_stop(pid, load->target->sigreturn);
    if (!thread && errno != ESRCH)
        return SL_FAIL("cannot trace process %d: %s; it takes CAP_SYS_PTRACE, and a seccomp "
                       "profile that allows ptrace",
                       pid, strerror(errno));
    bool is_queued = false;
    if (thread) {
        sl_wait_kind wait = sl_wait_at(load->target, &load->libc, sl_tracee_where(thread));
        is_queued =
            is_same_program(load) && map_path(load, thread, path) && queue_job(load, thread);
        sl_tracee_resume(thread, is_queued && wait == SL_WAIT_FOR_FILE);
    }
    if (!is_queued && is_same_program(load))
        return SL_FAIL("process %d is out of memory or stack, or is ending; it is as it was", pid);
    return true;
}

/* The job is queued again, since a fiber that ends takes the interrupt with it. Before 3.3 the main
 * thread sleeps in ppoll, and Ruby's handler would start a timer whose signal can fail a later
 * call. */
static void remind(const loading *load)
{
    const sl_target *target = load->target;
    sl_tracee *thread = sl_tracee_stop(target->pid, target->sigreturn);
    if (!thread)
        return;
    sl_wait_kind wait = sl_wait_at(target, &load->libc, sl_tracee_where(thread));
    bool is_queued = is_same_program(load) && queue_job(load, thread);
    if (is_queued && wait == SL_WAIT_FOR_THREAD && strverscmp(target->version, "3.3") >= 0)
        wake_as_signal_does(load, thread);
    sl_tracee_resume(thread, is_queued && wait == SL_WAIT_FOR_FILE);
}

static bool has_extension(int pid)
{
    sl_address_space space;
    sl_address_space_open(&space, pid);
    bool is_mapped = sl_address_space_image_named(&space, SL_EXTENSION_NAME);
    sl_address_space_close(&space);
    return is_mapped;
}

static bool explain_failure(const loading *load)
{
    int pid = load->target->pid;
    if (is_abandoned(load, 0))
        return false;
    if (!is_same_program(load))
        return SL_FAIL("process %d ended, or began another program, before it could be recorded",
                       pid);
    if (has_extension(pid))
        return SL_FAIL("process %d has loaded Slotlight but does not listen yet; try again, on "
                       "Linux 5.9 or later",
                       pid);
    return SL_FAIL("process %d came to no safe point in time, as when its main thread is in a long "
                   "C call; the request is withdrawn, and --timeout gives it longer",
                   pid);
}

/* Ruby has no way to take a job back. With a path that is no library, the job loads nothing, and
 * Ruby drops its error. */
static bool load_and_wait(loading *load, const char *path)
{
    if (!await_set_up(load))
        return explain_failure(load);
    if (!post(load, path))
        return false;
    if (await_listener(load, sl_os_monotonic_ns() + REMINDER_DELAY_MS * SL_MILLISECOND_NS))
        return true;
    if (pause_briefly(load))
        remind(load);
    if (await_listener(load, load->deadline_ns))
        return true;
    write_path(load, "/");
    return explain_failure(load);
}

/* The alarm ends a wait for a thread that never stops, as in a dead network file system. */
_Noreturn static void run_child(loading *load, const char *path, uint32_t seconds)
{
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGALRM);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    setsid();
    signal(SIGALRM, SIG_DFL);
    alarm(seconds + GRACE_SECONDS);
    load->deadline_ns = sl_os_monotonic_ns() + seconds * SL_SECOND_NS;
    load->libc = sl_libc_tables_read(load->target);
    _exit(load_and_wait(load, path) ? 0 : 1);
}

bool sl_loader_load(const sl_target *target, const char *path, uint32_t seconds)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return SL_FAIL("cannot make a pipe: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0) {
        close(ends[1]);
        run_child(&(loading){target, .command = ends[0]}, path, seconds);
    }
    int status = 0;
    bool has_ended = child > 0 && waitpid(child, &status, 0) == child;
    int error = errno;
    close(ends[0]);
    close(ends[1]);
    if (child < 0)
        return SL_FAIL("cannot start a process: %s", strerror(error));
    while (!has_ended && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        return SL_FAIL("tracing process %d was cut short: %s; the process goes on", target->pid,
                       strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0;
}
