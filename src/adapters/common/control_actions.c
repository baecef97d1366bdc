#include "adapters/common/control_actions.h"

#include <stdio.h>
#include <string.h>

#include "adapters/common/lease.h"

/* Static, since the thread that serves may have a fiber's small stack. */
static sl_control_status status;
static sl_settings settings;
static char file[PATH_MAX];
static char said[SL_MESSAGE_MAX];

bool sl_control_describe(const sl_control_host *host, bool is_serving, sl_control_packet *answer)
{
    if (!host->read_status(&status, is_serving))
        return false;
    sl_control_begin(answer, SL_VERB_DONE);
    sl_control_add(answer, "runtime", status.runtime);
    sl_control_add(answer, "state", status.is_recording ? "recording" : "idle");
    if (status.file[0])
        sl_control_add(answer, "file", status.file);
    if (status.is_recording) {
        sl_control_add(answer, "alloc", sl_alloc_modes[status.alloc]);
        sl_control_add(answer, "time", sl_time_modes[status.time]);
    }
    return true;
}

/* The processes that one command addresses are one run, so that none replaces another's file. */
static bool apply_options(const sl_control_message *request)
{
    if (sl_control_value(request, "--output", NULL) || !settings.journal[0])
        settings.run = sl_control_number(request, "run");
    const char *journal = sl_control_value(request, "journal", NULL);
    if (journal)
        snprintf(settings.journal, sizeof settings.journal, "%s", journal);
    for (size_t i = 0; i < request->count; i++) {
        const sl_control_pair *pair = &request->pairs[i];
        if (strncmp(pair->name, "--", 2) == 0 &&
            !sl_settings_set(&settings, pair->name + 2, pair->value))
            return false;
    }
    return true;
}

/* A snapshot never takes the name that is meant for recordings. */
static bool configure(const sl_control_host *host, const sl_control_message *request)
{
    bool is_fine = host->configure(&settings) && apply_options(request);
    if (request->verb == SL_VERB_SNAPSHOT)
        settings.has_output = sl_control_value(request, "--output", NULL);
    settings.has_snapshot_strings = sl_control_value(request, "--snapshot-strings", NULL);
    if (!settings.has_output)
        snprintf(settings.output, sizeof settings.output, "%s/" SL_DEFAULT_OUTPUT,
                 sl_control_value(request, "directory", "."));
    settings.idle = false;
    settings.has_alloc = true;
    if (!is_fine)
        sl_say("%s", settings.error);
    return is_fine;
}

static sl_verb start(const sl_control_host *host, const sl_control_message *request)
{
    /* A worker that was forked since its parent got this request has obeyed it already. */
    static uint64_t last_started_run;
    uint64_t run = sl_control_number(request, "run");
    if (status.is_recording && run == last_started_run) {
        memcpy(file, status.file, sizeof file);
        return SL_VERB_DONE;
    }
    if (status.is_recording) {
        sl_say("already recording to %s; stop that recording first", status.file);
        return SL_VERB_FAILED;
    }
    if (!configure(host, request) || !host->start(&settings, file))
        return SL_VERB_FAILED;
    last_started_run = run;
    sl_lease_set(sl_control_number(request, "lease"));
    return SL_VERB_DONE;
}

/* A request that names a lease stops no other recording. */
static sl_verb stop(const sl_control_host *host, uint64_t lease)
{
    if (lease && lease != sl_lease_id())
        return SL_VERB_NEEDLESS;
    sl_lease_set(0);
    if (!status.is_recording)
        return SL_VERB_NEEDLESS;
    return host->stop(file) ? SL_VERB_DONE : SL_VERB_FAILED;
}

static sl_verb perform(const sl_control_host *host, const sl_control_message *request)
{
    host->read_status(&status, true);
    if (request->verb == SL_VERB_START)
        return start(host, request);
    if (request->verb == SL_VERB_STOP)
        return stop(host, sl_control_number(request, "lease"));
    bool is_done = configure(host, request) && host->snapshot(&settings, file);
    return is_done ? SL_VERB_DONE : SL_VERB_FAILED;
}

void sl_control_act(const sl_control_host *host, const sl_control_message *request,
                    sl_control_packet *answer)
{
    if (request->verb == SL_VERB_STATUS) {
        sl_control_describe(host, true, answer);
        return;
    }
    file[0] = said[0] = '\0';
    sl_say_into(said);
    sl_verb outcome = perform(host, request);
    sl_say_into(NULL);
    sl_control_begin(answer, outcome);
    sl_control_add(answer, "message", said);
    if (outcome == SL_VERB_DONE)
        sl_control_add(answer, "file", file);
}

void sl_control_end_lease(const sl_control_host *host)
{
    said[0] = '\0';
    sl_say_into(said);
    host->read_status(&status, true);
    stop(host, 0);
    sl_say_into(NULL);
}
