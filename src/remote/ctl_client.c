#include "remote/ctl_client.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/os.h"
#include "config/settings.h"
#include "remote/peer.h"
#include "remote/process.h"
#include "util/errors.h"

enum {
    GRACE_SECONDS = 2,
    FINISH_FACTOR = 10,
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

/* The listeners in a process's network namespace. */
static sl_vector list_endpoints(int viewer)
{
    static const char mark[] = " @" SL_CONTROL_PREFIX;
    sl_vector endpoints = SL_VECTOR_OF(endpoint);
    FILE *sockets = fdopen(sl_process_open(viewer, "net/unix", O_RDONLY), "r");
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

/* The kernel says which process made the socket. Its user then may since have been dropped. */
static int connect_to(const endpoint *claimed, int pid, bool as_peer)
{
    const struct sockaddr *address = (const struct sockaddr *)&claimed->address;
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 +
                                 strlen(claimed->address.sun_path + 1));
    struct ucred maker;
    socklen_t maker_size = sizeof maker;
    int fd = as_peer ? sl_peer_connect_as(pid, address, size) : sl_peer_connect(address, size);
    if (fd >= 0 && getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &maker, &maker_size) == 0 &&
        maker.pid == pid)
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

/* Looks twice, since the kernel's list can skip a line while other sockets close. */
static int find_listener(int pid, bool as_peer)
{
    int named_pid = as_peer ? sl_process_status_of(pid).inner_pid : pid;
    int fd = -1;
    for (int look = 0; look < 2 && fd < 0; look++) {
        sl_vector endpoints = list_endpoints(pid);
        SL_FOR_EACH (const endpoint, each, &endpoints) {
            if (fd < 0 && each->pid == named_pid)
                fd = connect_to(each, pid, as_peer);
        }
        sl_vector_free(&endpoints);
    }
    return fd;
}

/* One that can't be reached as a peer may still be seen as it is. */
bool sl_ctl_is_listening(int pid)
{
    int fd = find_listener(pid, true);
    fd = fd < 0 ? find_listener(pid, false) : fd;
    return fd >= 0 && close(fd) == 0;
}

bool sl_ctl_explain_silence(int pid, const char *command)
{
    if (!sl_os_process_exists(pid))
        return SL_FAIL("there is no process %d", pid);
    if (sl_process_status_of(pid).state && !sl_process_is_alive(pid))
        return SL_FAIL("process %d has ended", pid);
    return SL_FAIL("process %d does not listen: it needs `require \"slotlight\"` or `slotlight run "
                   "--idle`, without SLOTLIGHT_CONTROL=off, and in this container; for a Ruby that "
                   "lacks Slotlight, use: slotlight %s %d",
                   pid, command, pid);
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
    int fd = find_listener(pid, false);
    if (fd < 0)
        return false;
    long user = sl_process_status_of(pid).user;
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

bool sl_ctl_ask_as_peer(int pid, const sl_control_packet *request, uint32_t seconds,
                        sl_ctl_answer *answer)
{
    int fd = find_listener(pid, true);
    if (fd < 0)
        return false;
    converse(fd, request, seconds, answer);
    close(fd);
    return true;
}

void sl_ctl_tell_as_peer(int pid, const sl_control_packet *request)
{
    int fd = find_listener(pid, true);
    if (fd < 0)
        return;
    send(fd, request->bytes, request->size, MSG_NOSIGNAL);
    close(fd);
}

bool sl_ctl_pass_on(int pid, const sl_ctl_answer *answer)
{
    const char *said = sl_control_value(&answer->message, "message", "");
    bool has_failed = answer->message.verb == SL_VERB_FAILED;
    if (*said || has_failed)
        sl_say("process %d: %s", pid, *said ? said : "it could not; see its stderr");
    return !has_failed;
}
