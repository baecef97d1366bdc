#include "remote/peer.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os.h"
#include "remote/process.h"

static int open_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* With no address, it is a trial. */
static bool is_connected(int fd, const struct sockaddr *address, socklen_t size)
{
    return !address || connect(fd, address, size) == 0;
}

int sl_peer_connect(const struct sockaddr *address, socklen_t size)
{
    int fd = open_socket();
    if (fd >= 0 && !is_connected(fd, address, size)) {
        close(fd);
        return -1;
    }
    return fd;
}

static bool has_succeeded(pid_t child)
{
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

/* A rootless container's other namespaces are open only from within its user namespace. */
static bool join_namespaces(int pid)
{
    const char *const names[] = {geteuid() == 0 ? NULL : "ns/user", "ns/net", "ns/pid"};
    bool has_joined = true;
    for (size_t i = 0; has_joined && i < sizeof names / sizeof *names; i++) {
        if (!names[i] || sl_process_shares(pid, names[i]))
            continue;
        int fd = sl_process_open(pid, names[i], O_RDONLY);
        has_joined = fd >= 0 && setns(fd, 0) == 0;
        if (fd >= 0)
            close(fd);
    }
    return has_joined;
}

/* Only a new process enters a pid namespace. The container can see it, and may not trace it. */
static bool connect_from_within(int pid, int fd, const struct sockaddr *address, socklen_t size)
{
    int own = join_namespaces(pid) ? open_socket() : -1;
    if (own < 0)
        return false;
    dup3(own, fd, O_CLOEXEC);
    close(own);
    uid_t user = (uid_t)sl_process_status_of(pid).user;
    prctl(PR_SET_DUMPABLE, 0);
    pid_t child = fork();
    if (child == 0) {
        sl_os_close_all_but(fd, fd);
        _exit(seteuid(user) == 0 && is_connected(fd, address, size) ? 0 : 1);
    }
    return has_succeeded(child);
}

/* The child shares our table of descriptors, so its socket takes the place of `fd`. */
int sl_peer_connect_as(int pid, const struct sockaddr *address, socklen_t size)
{
    if (sl_process_status_of(pid).user == (long)geteuid() && sl_process_shares(pid, "ns/net") &&
        sl_process_shares(pid, "ns/pid"))
        return sl_peer_connect(address, size);
    int fd = open_socket();
    pid_t child = fd < 0 ? -1 : (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        _exit(connect_from_within(pid, fd, address, size) ? 0 : 1);
    if (has_succeeded(child))
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

bool sl_peer_is_possible(int pid)
{
    int fd = sl_peer_connect_as(pid, NULL, 0);
    return fd >= 0 && close(fd) == 0;
}
