#include "cli/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/command.h"
#include "cli/group_signal_detector.h"

/* As a shell has them. */
enum {
    EXIT_NOT_RUNNABLE = 126,
    EXIT_NOT_FOUND = 127,
};

typedef struct {
    sigset_t mask;
    struct sigaction on_child;
} signal_state;

/* Tells the launcher through `report_fd`, which a successful exec closes, if it fails. */
_Noreturn static void become(char **command, const signal_state *original, int report_fd)
{
    /* SIGKILL can't be forwarded, and must not leave the program running unseen. */
    sl_os_die_with_parent();
    sigaction(SIGCHLD, &original->on_child, NULL);
    sigprocmask(SIG_SETMASK, &original->mask, NULL);
    execvp(command[0], command);
    int error = errno;
    sl_say("cannot run %s: %s", command[0], strerror(error));
    sl_os_write_all(report_fd, "!", 1);
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE);
}

static bool is_stop_signal(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* The launcher stops with the program when a shell is waiting to see that. It must not when someone
 * has stopped the program by its pid, since they will continue only that. */
static bool has_ended(pid_t child, bool was_told_to_stop, int *status)
{
    if (waitpid(child, status, WNOHANG | WUNTRACED) != child)
        return false;
    if (!WIFSTOPPED(*status))
        return true;
    bool is_in_foreground = tcgetpgrp(STDERR_FILENO) == getpgrp();
    if (is_stop_signal(WSTOPSIG(*status)) && (was_told_to_stop || is_in_foreground))
        raise(SIGSTOP);
    return false;
}

static int wait_and_forward(pid_t child, sl_group_signal_detector detector, const sigset_t *signals)
{
    bool was_told_to_stop = false;
    for (int status = 0;;) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);
        if (number == SIGCHLD && has_ended(child, was_told_to_stop, &status))
            return status;
        if (number < 0 || number == SIGCHLD)
            continue;
        was_told_to_stop = is_stop_signal(number) || (was_told_to_stop && number != SIGCONT);
        /* What the program sends to its parent is not for itself. */
        if (!sl_group_signal_detector_saw(detector, number) &&
            !(info.si_code <= 0 && info.si_pid == child))
            kill(child, number);
    }
}

/* Signals stay blocked afterwards, so that a second Ctrl-C can't change the exit status. */
sl_outcome sl_supervise(char **command)
{
    signal_state original;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &original.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original.on_child);

    sl_group_signal_detector detector = sl_group_signal_detector_start(command);
    int report[2];
    pid_t child = pipe2(report, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        sl_say("cannot run %s: %s", command[0], strerror(errno));
        return (sl_outcome){false, 0, sl_wait_status(EXIT_NOT_RUNNABLE, 0)};
    }
    if (child == 0)
        become(command, &original, report[1]);
    close(report[1]);
    char failure = 0;
    bool has_started = read(report[0], &failure, 1) != 1;
    /* A pipe or a socket must close when the program closes it. */
    sl_os_close_all_but(STDERR_FILENO, detector.socket);
    sl_outcome outcome = {has_started, child, wait_and_forward(child, detector, &all)};
    sl_group_signal_detector_stop(detector);
    return outcome;
}

int sl_outcome_pass_on(sl_outcome outcome)
{
    if (!WIFSIGNALED(outcome.wait_status))
        return WEXITSTATUS(outcome.wait_status);
    int number = WTERMSIG(outcome.wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    /* The program's core file must not be replaced by ours. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return SL_EXIT_SIGNAL_BASE + number;
}
