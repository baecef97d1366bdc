#include "adapters/common/control.h"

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

#include "adapters/common/lease.h"
#include "base/os.h"

#define SWITCHED_OFF "the program has switched control off"

enum {
    BACKLOG = 64,
    REQUEST_WAIT_MS = 2000,
    POLL_MS = 2,
    DISPATCH_PERIOD_US = 20000,
    ACCEPT_RETRY_US = 100000,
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

static sem_t has_started, has_work;
static pthread_t listener, dispatcher;
static struct sockaddr_un address;
static socklen_t address_size;
static atomic_bool is_listening, is_switched_off;

static bool advance(request_stage from, request_stage to)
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
    if (owner != getpid())
        return;
    if (sl_os_monotonic_ns() <= deadline_ns && advance(WAITING, TAKEN)) {
        sl_control_act(host, &request, &answer);
        stage = ANSWERED;
        sem_post(&has_work);
    } else if (sl_lease_has_lapsed()) {
        sl_control_end_lease(host);
    }
}

/* With a lease to watch, it returns after a second at the latest. */
static void await_work(void)
{
    if (!sl_lease_id()) {
        await(&has_work);
        return;
    }
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    if (sem_timedwait(&has_work, &limit) != 0 && errno == ETIMEDOUT && stage != TAKEN)
        sl_lease_count_second();
}

static void *run_dispatcher(void *unused)
{
    pthread_setname_np(pthread_self(), "slotlight-req");
    for (await_work(); is_listening; await_work()) {
        if (sl_lease_has_lapsed())
            host->dispatch();
        for (; stage == WAITING; usleep(DISPATCH_PERIOD_US))
            host->dispatch();
    }
    return unused;
}

/* ---- One caller ---- */

static void send_packet(int caller, const sl_control_packet *packet)
{
    send(caller, packet->bytes, packet->size, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void send_message(int caller, sl_verb verb, const char *text)
{
    static sl_control_packet packet;
    sl_control_begin(&packet, verb);
    sl_control_add(&packet, "message", text);
    send_packet(caller, &packet);
}

static struct ucred credentials_of(int caller)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer
                                                                          : (struct ucred){0};
}

/* Asked each time, since a server may drop its privileges. A pid of 0 is in another container. */
static bool is_own_user(int caller)
{
    struct ucred peer = credentials_of(caller);
    return peer.pid != 0 && peer.uid == geteuid() && peer.uid == getuid();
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
static void hand_over(int caller)
{
    deadline_ns = sl_control_number(&request, "deadline");
    stage = WAITING;
    sem_post(&has_work);
    bool is_gone = false;
    while (stage == WAITING && !is_gone && !is_switched_off && sl_os_monotonic_ns() <= deadline_ns)
        is_gone = has_hung_up(caller, POLL_MS);
    if (advance(WAITING, VACANT)) {
        send_message(caller, SL_VERB_FAILED, is_switched_off ? SWITCHED_OFF : host->why_late);
        return;
    }
    send_message(caller, SL_VERB_BEGUN, "");
    while (stage == TAKEN && !is_switched_off && !has_hung_up(caller, POLL_MS))
        continue;
    if (stage == ANSWERED)
        send_packet(caller, &answer);
}

static void answer_caller(int caller)
{
    if (!is_own_user(caller))
        send_message(caller, SL_VERB_FAILED, "it answers only its own user");
    else if (is_switched_off)
        send_message(caller, SL_VERB_FAILED, SWITCHED_OFF);
    else if (stage == TAKEN)
        send_message(caller, SL_VERB_FAILED, "it is still at work on an earlier request");
    else if (!receive(caller))
        send_message(caller, SL_VERB_FAILED, "it did not understand the request");
    else if (request.verb == SL_VERB_STATUS && sl_control_value(&request, "lease", NULL))
        sl_lease_renew(sl_control_number(&request, "lease"));
    else if (request.verb == SL_VERB_STATUS && sl_control_describe(host, false, &answer))
        send_packet(caller, &answer);
    else if (!has_hung_up(caller, 0))
        hand_over(caller);
}

/* ---- The listener ---- */

/* An abstract name leaves no file behind, and nobody can take a random one first. */
static int open_socket(void)
{
    address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1,
                          SL_CONTROL_PREFIX "%d/%016" PRIx64, (int)owner, sl_os_random());
    address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    bool is_open = fd >= 0 && bind(fd, (struct sockaddr *)&address, address_size) == 0 &&
                   listen(fd, BACKLOG) == 0;
    return is_open ? fd : -1;
}

/* If it ends, its descriptors go with it. */
static void *run_listener(void *unused)
{
    pthread_setname_np(pthread_self(), "slotlight-ctl");
    int fd = sl_os_leave_descriptors() ? open_socket() : -1;
    is_listening = fd >= 0;
    sem_post(&has_started);
    if (fd < 0)
        return unused;
    while (is_listening) {
        int caller = accept4(fd, NULL, NULL, SOCK_CLOEXEC);
        if (caller < 0) {
            usleep(ACCEPT_RETRY_US);
            continue;
        }
        if (is_switched_off && credentials_of(caller).pid == owner)
            is_listening = false;
        else
            answer_caller(caller);
        close(caller);
    }
    close(fd);
    return unused;
}

static void end_dispatcher(void)
{
    sem_post(&has_work);
    pthread_join(dispatcher, NULL);
}

/* It waits for the socket, so that a program that says it is ready can be addressed. */
void sl_control_listen(const sl_control_host *wanted)
{
    is_switched_off = false;
    if (owner == getpid())
        return;
    host = wanted;
    stage = VACANT;
    owner = getpid();
    is_listening = false;
    sem_init(&has_started, 0, 0);
    sem_init(&has_work, 0, 0);
    if (sl_os_start_thread(&dispatcher, run_dispatcher) != 0)
        return;
    if (sl_os_start_thread(&listener, run_listener) == 0) {
        await(&has_started);
        if (is_listening)
            return;
        pthread_join(listener, NULL);
    }
    end_dispatcher();
}

/* No other thread has the listener's socket, so only a call can wake it. */
static bool call_listener(void)
{
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    int result = 0;
    do
        result = connect(fd, (struct sockaddr *)&address, address_size);
    while (result != 0 && errno == EINTR);
    close(fd);
    return result == 0;
}

void sl_control_switch_off(void)
{
    is_switched_off = true;
    if (owner != getpid() || !is_listening || !call_listener())
        return;
    pthread_join(listener, NULL);
    end_dispatcher();
    owner = 0;
}
