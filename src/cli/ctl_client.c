#include "cli/ctl_client.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/os.h"
#include "config/settings.h"
#include "util/errors.h"

enum {
    GRACE_SECONDS = 2,
    FINISH_FACTOR = 10,
    GENERATIONS_MAX = 4096,
};

/* ---- Finding ---- */

/* Anybody can make a socket of any name, so this is only a claim until it is connected. */
typedef struct {
    int pid;
    struct sockaddr_un address;
} endpoint;

bool sl_ctl_parse_pid(const char *text, int *pid)
{
    uint32_t number = 0;
    bool is_pid = !strchr(text, '_') && sl_parse_count(text, 1, INT32_MAX, &number);
    *pid = (int)number;
    return is_pid;
}

static sl_vector list_endpoints(void)
{
    static const char mark[] = " @" SL_CONTROL_PREFIX;
    sl_vector endpoints = SL_VECTOR_OF(endpoint);
    FILE *sockets = fopen("/proc/net/unix", "re");
    char line[512];
    while (sockets && fgets(line, sizeof line, sockets)) {
        const char *name = strstr(line, mark);
        if (!name)
            continue;
        endpoint found = {(int)strtol(name + strlen(mark), NULL, 10), {.sun_family = AF_UNIX}};
        snprintf(found.address.sun_path + 1, sizeof found.address.sun_path - 1, "%.*s",
                 (int)strcspn(name + 2, "\n"), name + 2);
        sl_append(&endpoints, &found);
    }
    if (sockets)
        fclose(sockets);
    return endpoints;
}

/* The first number of a line such as "PPid:" or "Uid:", or -1. */
static long read_status(int pid, const char *key)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", pid);
    FILE *status = fopen(line, "re");
    long value = -1;
    while (status && value < 0 && fgets(line, sizeof line, status)) {
        if (strncmp(line, key, strlen(key)) == 0)
            value = strtol(line + strlen(key), NULL, 10);
    }
    if (status)
        fclose(status);
    return value;
}

static bool descends_from(int pid, int ancestor)
{
    for (int i = 0; pid > 0 && i < GENERATIONS_MAX; i++) {
        pid = (int)read_status(pid, "PPid:");
        if (pid == ancestor)
            return true;
    }
    return false;
}

static int compare_pids(const void *one, const void *other)
{
    return sl_descending(((const endpoint *)other)->pid, ((const endpoint *)one)->pid);
}

sl_vector sl_ctl_descendants(int pid)
{
    sl_vector endpoints = list_endpoints();
    sl_vector pids = SL_VECTOR_OF(int);
    sl_vector_sort(&endpoints, compare_pids);
    SL_FOR_EACH (const endpoint, each, &endpoints) {
        if ((each == endpoints.items || each[-1].pid != each->pid) && descends_from(each->pid, pid))
            sl_append(&pids, &each->pid);
    }
    sl_vector_free(&endpoints);
    return pids;
}

/* The kernel says which process made the socket. Its user then may since have been dropped. */
static int connect_to(const endpoint *claimed)
{
    size_t size =
        offsetof(struct sockaddr_un, sun_path) + 1 + strlen(claimed->address.sun_path + 1);
    struct ucred peer;
    socklen_t peer_size = sizeof peer;
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && connect(fd, (const struct sockaddr *)&claimed->address, (socklen_t)size) == 0 &&
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 && peer.pid == claimed->pid)
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

/* Looks twice, since the kernel's list can skip a line while other sockets close. */
static int find_listener(int pid)
{
    int fd = -1;
    for (int look = 0; look < 2 && fd < 0; look++) {
        sl_vector endpoints = list_endpoints();
        SL_FOR_EACH (const endpoint, each, &endpoints) {
            if (fd < 0 && each->pid == pid)
                fd = connect_to(each);
        }
        sl_vector_free(&endpoints);
    }
    return fd;
}

bool sl_ctl_explain_silence(int pid)
{
    if (!sl_os_process_exists(pid))
        return SL_FAIL("there is no process %d", pid);
    return SL_FAIL("process %d does not listen: it needs `require \"slotlight\"` or `slotlight run "
                   "--idle`, without SLOTLIGHT_CONTROL=off, and in this container",
                   pid);
}

/* ---- Asking ---- */

static void fail(sl_ctl_answer *answer, const char *reason)
{
    sl_control_begin(&answer->packet, SL_VERB_FAILED);
    sl_control_add(&answer->packet, "message", reason);
    sl_control_parse(&answer->message, answer->packet.bytes, answer->packet.size);
}

static bool wait_for(int fd, uint64_t deadline_ns)
{
    for (uint64_t now_ns = 0; (now_ns = sl_os_monotonic_ns()) < deadline_ns;) {
        uint64_t left_ns = sl_lesser_of(deadline_ns - now_ns, SL_SECOND_NS);
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)(left_ns / 1000000) + 1) > 0)
            return true;
    }
    return false;
}

static void receive(int fd, uint64_t seconds, const char *if_late, sl_ctl_answer *answer)
{
    if (!wait_for(fd, sl_os_monotonic_ns() + seconds * SL_SECOND_NS)) {
        fail(answer, if_late);
        return;
    }
    char *bytes = answer->packet.bytes;
    ssize_t size = recv(fd, bytes, SL_CONTROL_BYTES_MAX, MSG_TRUNC);
    /* A process that refuses a request unread resets the connection, but its answer is there. */
    if (size < 0 && errno == ECONNRESET)
        size = recv(fd, bytes, SL_CONTROL_BYTES_MAX, MSG_TRUNC);
    if (size <= 0)
        fail(answer, "it ended before it answered");
    else if (!sl_control_parse(&answer->message, bytes, (size_t)size) ||
             answer->message.verb < SL_VERB_BEGUN)
        fail(answer, "its answer is not one that this release knows");
}

static void converse(int fd, const sl_control_packet *request, uint64_t seconds,
                     sl_ctl_answer *answer)
{
    answer->packet = *request;
    if (!sl_control_add_number(&answer->packet, "deadline",
                               sl_os_monotonic_ns() + seconds * SL_SECOND_NS)) {
        fail(answer, "the options are too long");
        return;
    }
    send(fd, answer->packet.bytes, answer->packet.size, MSG_NOSIGNAL);
    receive(fd, seconds + GRACE_SECONDS,
            "it did not answer in time, as when it is stopped; the request is withdrawn", answer);
    if (answer->message.verb == SL_VERB_BEGUN)
        receive(fd, seconds * FINISH_FACTOR + GRACE_SECONDS,
                "it has begun and is still at work; it will finish by itself", answer);
}

bool sl_ctl_ask(int pid, const sl_control_packet *request, uint32_t seconds, sl_ctl_answer *answer)
{
    int fd = find_listener(pid);
    if (fd < 0)
        return false;
    long user = read_status(pid, "Uid:");
    if (user < 0 || user == (long)geteuid()) {
        converse(fd, request, seconds, answer);
    } else {
        char *reason = sl_format("it answers only its own user, as in: sudo -u '#%ld' ...", user);
        fail(answer, reason);
        free(reason);
    }
    close(fd);
    return true;
}
