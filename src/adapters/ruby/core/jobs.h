/* Owns the adapter's one postponed job, which does at Ruby's next safe point what no hook may do.
 *
 * A job runs on whichever Ruby thread gets there first, in any Ractor, and may change errno. At a
 * nearly full machine stack none runs, and each stays due. A job must call no method, which could
 * swallow another thread's `raise`, unless it holds interrupts first. */
#ifndef SL_RUBY_CORE_JOBS_H
#define SL_RUBY_CORE_JOBS_H

#include <stdbool.h>

/* The jobs, in the order in which they run. */
typedef enum {
    SL_JOB_SAMPLER,   /* gives time samples their stacks */
    SL_JOB_MALLOC,    /* gives sampled blocks their stacks */
    SL_JOB_HOOKS,     /* puts hooks back, or takes them off */
    SL_JOB_RECORDING, /* sizes objects, turns light mode, and closes a recorder that has failed */
    SL_JOB_THRESHOLD, /* takes the snapshot of `--snapshot-at` */
    SL_JOB_PROBES,    /* follows a tracer that comes or goes */
    SL_JOB_LISTENER,  /* starts control's threads in a forked child */
    SL_JOB_CONTROL,   /* serves a request of `slotlight ctl` */
    SL_JOBS,
} sl_job;

/* Registers with Ruby when the extension loads. Returns false if Ruby has no room for a job. */
bool sl_jobs_prepare(void);

/* Gives a job its function, before its first request. */
void sl_job_define(sl_job job, void (*run)(void));

/* Requests a job from a Ruby thread: also inside a hook, a GC or a fork handler. */
void sl_job_request(sl_job job);

/* Whether jobs can be requested from a native thread. Ask in the main Ractor, outside any hook. */
bool sl_jobs_allow_native_threads(void);

/* Requests a job from a native thread, with no malloc. The caller then interrupts a Ruby thread. */
void sl_job_request_natively(sl_job job);

/* While this is on, a Ruby thread's request waits for the next one. It is for a job that mallocs,
 * since under GC.stress each malloc would request that job again. */
void sl_jobs_defer(bool defers);

/* Lets a forked child's native threads request jobs. For the fork handler. */
void sl_jobs_after_fork(void);

#endif
