#include "cli/group_signal_detector.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/os.h"

_Noreturn static void serve(int socket)
{
    /* A service manager signals its processes one after another. */
    static const struct timespec patience = {.tv_nsec = 10000000};
    for (int number = 0; read(socket, &number, sizeof number) == sizeof number;) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        bool saw = sigtimedwait(&only, NULL, &patience) == number;
        sl_os_write_all(socket, &saw, sizeof saw);
    }
    _exit(0);
}

sl_group_signal_detector sl_group_signal_detector_start(char **command)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return (sl_group_signal_detector){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        sl_os_die_with_parent();
        /* Or `pkill slotlight` would reach it, and the program would never get that signal. */
        sl_os_rename_process("signal-witness", command);
        sl_os_close_all_but(sockets[1], sockets[1]);
        serve(sockets[1]);
    }
    close(sockets[1]);
    if (pid > 0)
        return (sl_group_signal_detector){pid, sockets[0]};
    close(sockets[0]);
    return (sl_group_signal_detector){-1, -1};
}

bool sl_group_signal_detector_saw(sl_group_signal_detector detector, int signal_number)
{
    bool saw = false;
    /* It may have been stopped with the group, and the launcher continued alone. */
    siginfo_t stop = {0};
    if (detector.pid > 0 && waitid(P_PID, (id_t)detector.pid, &stop, WSTOPPED | WNOHANG) == 0 &&
        stop.si_pid)
        kill(detector.pid, SIGCONT);
    return send(detector.socket, &signal_number, sizeof signal_number, MSG_NOSIGNAL) > 0 &&
           read(detector.socket, &saw, sizeof saw) == sizeof saw && saw;
}

void sl_group_signal_detector_stop(sl_group_signal_detector detector)
{
    if (detector.pid < 0)
        return;
    close(detector.socket);
    kill(detector.pid, SIGKILL);
    waitpid(detector.pid, NULL, 0);
}
