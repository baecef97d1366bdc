#include "adapters/ruby/objects/checkpoints.h"

#include "adapters/common/poller.h"
#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/vm/threads.h"

static bool can_request_job;

/* The session's recorder does not change between opening and closing. */
static void write_checkpoint(void)
{
    if (sl_recorder_checkpoint(sl_session.recorder) != SL_OK || !can_request_job)
        return;
    sl_job_request_natively(SL_JOB_RECORDING);
    sl_vm_interrupt_running();
}

void sl_checkpoints_attach(void)
{
    can_request_job = sl_session_counts_objects() && sl_jobs_allow_native_threads();
}

void sl_checkpoints_open(void)
{
    sl_poller_start(SL_POLL_CHECKPOINTS, write_checkpoint);
}

void sl_checkpoints_close(void)
{
    sl_poller_stop(SL_POLL_CHECKPOINTS);
}
