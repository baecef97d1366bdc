#include "remote/attachment.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/os.h"
#include "remote/ctl_client.h"
#include "remote/loader.h"
#include "remote/peer.h"
#include "remote/process.h"
#include "util/errors.h"

static volatile sig_atomic_t is_interrupted;

static void note_interrupt(SL_UNUSED int signal)
{
    is_interrupted = true;
}

/* A signal that is ignored stays so, as nohup means it to. */
static void handle_interrupts(void (*handler)(int))
{
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < SL_COUNT_OF(interrupts); i++) {
        if (interrupts[i] != SIGHUP || signal(SIGHUP, SIG_IGN) != SIG_IGN)
            sigaction(interrupts[i], &action, NULL);
    }
}

/* ---- Checking ---- */

static bool add_process(sl_attachment *attachment, int pid)
{
    sl_attached_process *process =
        sl_append(&attachment->processes,
                  &(sl_attached_process){pid, .needs_loading = !sl_ctl_is_listening(pid)});
    if (process->needs_loading && !sl_target_open(&process->target, pid))
        return false;
    if (!sl_peer_is_possible(pid))
        return SL_FAIL("process %d is another user's or in a container, which takes CAP_SETUID and "
                       "CAP_SYS_ADMIN; use sudo on the host",
                       pid);
    if (sl_private_folder_is_needless(pid))
        return true;
    if (attachment->wants_text_report)
        return SL_FAIL(
            "process %d is another user's or in a container, so it can't write --report; "
            "use slotlight report --view threads afterwards",
            pid);
    return sl_private_folder_make(&process->folder, pid);
}

static bool add_processes(sl_attachment *attachment)
{
    bool is_fine = add_process(attachment, attachment->pid);
    sl_vector descendants = sl_process_descendants(attachment->pid);
    SL_FOR_EACH (const int, pid, &descendants) {
        if (!is_fine || !sl_target_has_runtime(*pid))
            continue;
        if (attachment->takes_workers)
            is_fine = add_process(attachment, *pid);
        else
            sl_append(&attachment->workers_left, pid);
    }
    sl_vector_free(&descendants);
    return is_fine;
}

/* ---- Keeping the lease ---- */

/* Children inherit a recording, and may outlive their parent. */
static sl_vector list_family(const sl_attachment *attachment)
{
    sl_vector pids = SL_VECTOR_OF(int);
    SL_FOR_EACH (const sl_attached_process, process, &attachment->processes)
        sl_append(&pids, &process->pid);
    sl_process_add_descendants(&pids);
    return pids;
}

static void write_lease_request(const sl_attachment *attachment, sl_verb verb,
                                sl_control_packet *request)
{
    sl_control_begin(request, verb);
    sl_control_add_number(request, "lease", attachment->run);
}

/* A process of its own, since the command waits for one recording's end while the others go on. */
static bool start_renewer(sl_attachment *attachment)
{
    pid_t command = getpid();
    attachment->renewer = fork();
    if (attachment->renewer != 0)
        return attachment->renewer > 0 || SL_FAIL("cannot start a process: %s", strerror(errno));
    sl_os_die_with_parent();
    handle_interrupts(SIG_IGN);
    sl_control_packet request;
    write_lease_request(attachment, SL_VERB_STATUS, &request);
    for (sleep(1); getppid() == command; sleep(1)) {
        sl_vector pids = list_family(attachment);
        SL_FOR_EACH (const int, pid, &pids)
            sl_ctl_tell_as_peer(*pid, &request);
        sl_vector_free(&pids);
    }
    _exit(0);
}

/* ---- Starting ---- */

static bool load(const sl_attachment *attachment, const sl_attached_process *process)
{
    const sl_target *target = &process->target;
    const sl_private_folder *folder = &process->folder;
    if (!folder->path)
        return sl_loader_load(target, target->extension, attachment->timeout);
    const char *name = sl_path_name(target->extension);
    char *copy = sl_format("%s/%s", folder->path, name);
    bool is_loaded = sl_private_folder_put(folder, target->extension) &&
                     sl_loader_load(target, copy, attachment->timeout);
    unlinkat(folder->fd, name, 0);
    free(copy);
    return is_loaded;
}

static bool write_start(const sl_attachment *attachment, const sl_private_folder *folder,
                        sl_control_packet *request)
{
    char *output = folder->path ? sl_format("%s/%s", folder->path, sl_path_name(attachment->output))
                                : sl_format("%s", attachment->output);
    const char *journal = folder->path || !attachment->journal ? "" : attachment->journal;
    *request = attachment->start;
    bool fits = sl_control_add(request, "--output", output) &&
                sl_control_add(request, "journal", journal) &&
                sl_control_add_number(request, "run", attachment->run) &&
                sl_control_add_number(request, "lease", attachment->run);
    free(output);
    return fits || SL_FAIL("the options are too long");
}

static bool start(const sl_attachment *attachment, sl_attached_process *process)
{
    sl_control_packet request;
    sl_ctl_answer answer;
    if (!write_start(attachment, &process->folder, &request) ||
        (process->needs_loading && !load(attachment, process)))
        return false;
    if (!sl_ctl_ask_as_peer(process->pid, &request, attachment->timeout, &answer))
        return SL_FAIL("process %d ended before it could be recorded", process->pid);
    if (!sl_ctl_pass_on(process->pid, &answer))
        return false;
    process->file = sl_format("%s", sl_control_value(&answer.message, "file", ""));
    return true;
}

/* A worker that fails leaves the others worth recording. */
bool sl_attachment_begin(sl_attachment *attachment)
{
    attachment->processes = SL_VECTOR_OF(sl_attached_process);
    attachment->workers_left = SL_VECTOR_OF(int);
    attachment->run = sl_os_random();
    if (!add_processes(attachment) || !start_renewer(attachment))
        return false;
    handle_interrupts(note_interrupt);
    bool has_started = false;
    SL_FOR_EACH (sl_attached_process, process, &attachment->processes) {
        if (!is_interrupted)
            has_started |= start(attachment, process);
    }
    return has_started;
}

bool sl_attachment_goes_on(const sl_attachment *attachment)
{
    SL_FOR_EACH (const sl_attached_process, process, &attachment->processes) {
        if (!is_interrupted && process->file && sl_process_is_alive(process->pid))
            return true;
    }
    return false;
}

void sl_attachment_add_live_paths(const sl_attachment *attachment, sl_vector *paths)
{
    SL_FOR_EACH (const sl_attached_process, process, &attachment->processes) {
        if (process->file && process->folder.path)
            sl_append_format(paths, "/proc/self/fd/%d",
                             sl_private_folder_open(&process->folder, sl_path_name(process->file)));
        else if (process->file)
            sl_append_format(paths, "%s", process->file);
    }
}

/* ---- Ending ---- */

/* One at a time, so that a server's workers never all pause together. */
static bool stop_all(const sl_attachment *attachment)
{
    sl_control_packet request;
    sl_ctl_answer answer;
    write_lease_request(attachment, SL_VERB_STOP, &request);
    sl_vector pids = list_family(attachment);
    bool is_fine = true;
    SL_FOR_EACH (const int, pid, &pids) {
        if (sl_ctl_ask_as_peer(*pid, &request, attachment->timeout, &answer) &&
            sl_process_is_alive(*pid))
            is_fine &= sl_ctl_pass_on(*pid, &answer);
    }
    sl_vector_free(&pids);
    return is_fine;
}

static bool release(const sl_attachment *attachment, sl_attached_process *process, sl_vector *paths)
{
    char destination[PATH_MAX];
    sl_path_folder(destination, attachment->output);
    bool is_fine =
        !process->folder.path || sl_private_folder_take_files(&process->folder, destination, paths);
    if (process->file && !process->folder.path && !attachment->journal)
        sl_append_format(paths, "%s", process->file);
    sl_private_folder_close(&process->folder);
    if (process->needs_loading)
        sl_target_close(&process->target);
    free(process->file);
    return is_fine;
}

bool sl_attachment_end(sl_attachment *attachment, sl_vector *paths)
{
    bool is_fine = true;
    if (attachment->renewer > 0) {
        is_fine = stop_all(attachment);
        kill(attachment->renewer, SIGKILL);
        waitpid(attachment->renewer, NULL, 0);
    }
    SL_FOR_EACH (sl_attached_process, process, &attachment->processes)
        is_fine &= release(attachment, process, paths);
    sl_vector_free(&attachment->processes);
    sl_vector_free(&attachment->workers_left);
    handle_interrupts(SIG_DFL);
    return is_fine;
}
