#include "adapter/control.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "adapter/control_actions.h"
#include "base/os.h"

enum {
    BACKLOG = 64,
    REQUEST_WAIT_MS = 2000,
    GLANCE_MS = 2,
    NUDGE_PERIOD_US = 20000,
    REST_US = 100000,
};

/* The listener owns the request and the answer, except from WAITING until ANSWERED. */
typedef enum {
    VACANT,
    WAITING,
    TAKEN,
    ANSWERED,
} request_stage;

static const sl_control_host *host;
static pid_t owner;
static _Atomic request_stage stage;
static sl_control_packet request_bytes, answer;
static sl_control_message request;
static _Atomic uint64_t deadline_ns;

static sem_t has_settled, has_work;
static bool is_listening;

static bool move_on(request_stage from, request_stage to)
{
    return atomic_compare_exchange_strong(&stage, &from, to);
}

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

/* A child that was forked meanwhile has a copy of the request. */
void sl_control_serve(void)
{
    if (owner != getpid() || sl_os_monotonic_ns() > deadline_ns || !move_on(WAITING, TAKEN))
        return;
    sl_control_act(host, &request, &answer);
    stage = ANSWERED;
}

static void *run_porter(void *unused)
{
    pthread_setname_np(pthread_self(), "slotlight-port");
    for (await(&has_work); is_listening; await(&has_work)) {
        for (; stage == WAITING; usleep(NUDGE_PERIOD_US))
            host->nudge();
    }
    return unused;
}

/* ---- One caller ---- */

static void send_packet(int caller, const sl_control_packet *packet)
{
    send(caller, packet->bytes, packet->size, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void send_word(int caller, sl_verb verb, const char *text)
{
    static sl_control_packet packet;
    sl_control_begin(&packet, verb);
    sl_control_add(&packet, "message", text);
    send_packet(caller, &packet);
}

/* Asked each time, since a server may drop its privileges. A pid of 0 is in another container. */
static bool is_own_user(int caller)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid != 0 &&
           peer.uid == geteuid() && peer.uid == getuid();
}

static bool has_hung_up(int caller, int wait_ms)
{
    return poll(&(struct pollfd){caller, POLLRDHUP, 0}, 1, wait_ms) > 0;
}

static bool receive(int caller)
{
    if (poll(&(struct pollfd){caller, POLLIN, 0}, 1, REQUEST_WAIT_MS) <= 0)
        return false;
    ssize_t size =
        recv(caller, request_bytes.bytes, sizeof request_bytes.bytes, MSG_DONTWAIT | MSG_TRUNC);
    return size > 0 && sl_control_parse(&request, request_bytes.bytes, (size_t)size) &&
           request.verb <= SL_VERB_STATUS;
}

/* A request is withdrawn when its caller leaves or its time is up, so it never acts by surprise. */
static void see_through(int caller)
{
    deadline_ns = sl_control_number(&request, "deadline");
    stage = WAITING;
    sem_post(&has_work);
    bool is_gone = false;
    while (stage == WAITING && !is_gone && sl_os_monotonic_ns() <= deadline_ns)
        is_gone = has_hung_up(caller, GLANCE_MS);
    if (move_on(WAITING, VACANT)) {
        send_word(caller, SL_VERB_FAILED, host->why_late);
        return;
    }
    send_word(caller, SL_VERB_BEGUN, "");
    while (stage == TAKEN && !has_hung_up(caller, GLANCE_MS))
        continue;
    if (stage == ANSWERED)
        send_packet(caller, &answer);
}

static void attend(int caller)
{
    if (!is_own_user(caller))
        send_word(caller, SL_VERB_FAILED, "it answers only its own user");
    else if (stage == TAKEN)
        send_word(caller, SL_VERB_FAILED, "it is still at work on an earlier request");
    else if (!receive(caller))
        send_word(caller, SL_VERB_FAILED, "it did not understand the request");
    else if (request.verb == SL_VERB_STATUS && sl_control_describe(host, false, &answer))
        send_packet(caller, &answer);
    else if (!has_hung_up(caller, 0))
        see_through(caller);
}

/* ---- The listener ---- */

/* An abstract name leaves no file behind, and nobody can take a random one first. */
static int open_socket(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1,
                          SL_CONTROL_PREFIX "%d/%016" PRIx64, (int)owner, sl_os_random());
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    bool is_open =
        fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, BACKLOG) == 0;
    return is_open ? fd : -1;
}

/* If it ends, its descriptors go with it. */
static void *run_listener(void *unused)
{
    pthread_setname_np(pthread_self(), "slotlight-ctl");
    int fd = sl_os_leave_descriptors() ? open_socket() : -1;
    is_listening = fd >= 0;
    sem_post(&has_settled);
    if (fd < 0)
        return unused;
    for (;;) {
        int caller = accept4(fd, NULL, NULL, SOCK_CLOEXEC);
        if (caller < 0) {
            usleep(REST_US);
            continue;
        }
        attend(caller);
        close(caller);
    }
}

static bool start_thread(void *(*run)(void *))
{
    pthread_t thread;
    return sl_os_start_deaf_thread(&thread, run) == 0 && pthread_detach(thread) == 0;
}

/* It waits for the socket, so that a program that says it is ready can be addressed. */
void sl_control_listen(const sl_control_host *wanted)
{
    if (owner == getpid())
        return;
    host = wanted;
    stage = VACANT;
    owner = getpid();
    is_listening = false;
    sem_init(&has_settled, 0, 0);
    sem_init(&has_work, 0, 0);
    if (!start_thread(run_porter))
        return;
    if (start_thread(run_listener))
        await(&has_settled);
    if (!is_listening)
        sem_post(&has_work);
}
