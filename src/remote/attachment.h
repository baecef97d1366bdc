/* A recording of processes that were running already. Slotlight is loaded into those that lack it,
 * and from then on they are reached through `ctl`. Each ends its recording by itself within seconds
 * if this command dies. */
#ifndef SL_REMOTE_ATTACHMENT_H
#define SL_REMOTE_ATTACHMENT_H

#include "config/control_message.h"
#include "remote/private_folder.h"
#include "remote/target.h"

typedef struct {
    int pid;
    bool needs_loading;
    sl_target target;         /* if it needs loading */
    sl_private_folder folder; /* if it can't write the output itself */
    char *file;               /* as the process names it, once it records */
} sl_attached_process;

typedef struct {
    /* Set by the caller. */
    int pid;
    bool takes_workers;
    uint32_t timeout;
    sl_control_packet start; /* a request with the settings, but for the two below */
    const char *output;      /* anchored */
    const char *journal;     /* for the processes that write the output themselves, or NULL */
    bool wants_text_report;

    uint64_t run;
    sl_vector processes;    /* sl_attached_process */
    sl_vector workers_left; /* ints: those that it could have taken too */
    pid_t renewer;
} sl_attachment;

/* Checks every process, and only then starts each. Returns false unless one records. Until
 * the end, the first SIGINT, SIGTERM or SIGHUP is only noted. */
bool sl_attachment_begin(sl_attachment *attachment);

/* Whether no such signal has come, and a process that records is still there. */
bool sl_attachment_goes_on(const sl_attachment *attachment);

/* Adds a path by which this process can read each recording as it grows. */
void sl_attachment_add_live_paths(const sl_attachment *attachment, sl_vector *paths);

/* Stops the recordings, with those of children that were forked meanwhile, and frees the
 * attachment. Adds the files that are not in the journal to `paths`. Call it after a failed start
 * too. */
bool sl_attachment_end(sl_attachment *attachment, sl_vector *paths);

#endif
